// The page's view of waits.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { picture, saved, visit } from "./support.js";
import { overflow, show } from "./views.js";

const STORED = new URL("../fixtures/1.1.0/hybrid.nprof", import.meta.url);

test("long calls, lines and causes leave room for the function and the figures", () =>
  visit(picture("html", saved("hybrid.nprof", readFileSync(STORED))), async (page) => {
    const waits = await show(page, "waits");
    const texts = waits.locator('td.text:not([data-column="part"]) bdi');
    assert.ok((await texts.count()) > 0);
    await texts.evaluateAll((all) => all.forEach((text) => text.append("std::map<".repeat(40))));
    assert.equal(await overflow(page), 0);
    assert.ok((await waits.locator("th.label").boundingBox()).width > 250);
  }));

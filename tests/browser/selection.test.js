// A page of a part of a two-rank job, and the ways on from its first screen.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertSame, json, picture, recordJob, saved, visit } from "./support.js";
import { overflow, row, rows, selected, view } from "./views.js";

const STORED = new URL("../fixtures/v1/flame.nprof", import.meta.url);

const job = recordJob();
const url = picture("html", job, "--rank", "0");

test("it names its selection, and the size of the job", () =>
  visit(url, async (page) => {
    assert.match(await page.locator("header").innerText(), /Selection: rank 0 of 2/);
    assert.match(await view(page, "overview").innerText(), /Ranks\s+1 of 2/);
    assert.equal(await overflow(page), 0);
  }));

test("an MPI hot spot leads to its function, which has that total", () =>
  visit(url, async (page) => {
    const named = ({ name }) => name === "MPI_Sendrecv";
    const calls = view(page, "overview").locator(".waiting");
    const hot = (await rows(calls)).find(named);
    await row(calls, "MPI_Sendrecv").click();
    const functions = view(page, "functions");
    assert.match(await selected(functions).innerText(), /MPI_Sendrecv/);
    assertSame((await rows(functions)).find(named).figures.total, hot.figures.self, "its total");
    assert.match(await functions.locator(".callers").innerText(), /\w/);
  }));

test("the first screen has the report's budget, as a bar and a key", () =>
  visit(url, async (page) => {
    const { budget } = json("report", job, "--rank", "0");
    const wall = Object.values(budget).reduce((sum, seconds) => sum + seconds);
    const whole = await page.locator(".budget").boundingBox();
    for (const [part, seconds] of Object.entries(budget).filter(([, s]) => s > 0.02 * wall)) {
      const { width } = await page.locator(`.budget .part-${part}`).boundingBox();
      assert.ok(Math.abs(width / whole.width - seconds / wall) < 0.005, part);
      const key = page.locator(`.budget-key [data-part=${part}]`);
      const percent = parseFloat(await key.locator("b").innerText());
      assert.ok(Math.abs(percent - (100 * seconds) / wall) < 0.1, part);
    }
  }));

test("a diagnosis leads to its evidence", () =>
  visit(picture("html", saved("stored.nprof", readFileSync(STORED))), async (page) => {
    assert.equal(await page.locator(".budget").count(), 0);
    const first = await page.locator(".diagnoses li").first().boundingBox();
    assert.ok(first.y + first.height <= page.viewportSize().height);
    await page.locator(".diagnoses [data-kind=late-rank] a").click();
    await view(page, "ranks").waitFor();
  }));

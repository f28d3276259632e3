// The page's view of memory.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertSame, eventually, json, picture, saved, text, visit } from "./support.js";
import { overflow, row, rows, selected, show, view } from "./views.js";

const STORED = new URL("../fixtures/1.1.0/hybrid.nprof", import.meta.url);
const MIB = 1 << 20;
const SCRIPT = `
def large(): return b"1" * (48 << 20)
def small(): return b"1" * (16 << 20)
kept = small()
large()
`;

const script = saved("holders.py", SCRIPT);
text("run", "-q", "-o", "held.nprof", "/usr/bin/python3", script);
text("run", "-q", "-o", "off.nprof", "--no-heap", "/usr/bin/python3", script);
const url = picture("html", "held.nprof");

test("it has the holders of `memory`", () =>
  visit(url, async (page) => {
    const shown = await rows(await show(page, "memory"));
    const expected = json("memory", "held.nprof").rows;
    assert.equal(shown[0].name, "large");
    for (const name of ["large", "small", "[not on the heap]"]) {
      const [ours, theirs] = [shown, expected].map((all) => all.find((one) => one.name === name));
      for (const key of ["peak", "at_end", "allocated"]) {
        assertSame(ours.figures[key], theirs[key], `${key} of ${name}`);
      }
    }
    assert.ok(Math.abs(shown[0].figures.peak - 48 * MIB) < MIB);
    assert.match(await view(page, "memory").innerText(), /whole job\s+(≥ )?[\d.]+ MiB/);
    assert.equal(await overflow(page), 0);
  }));

test("its flame graph is of the peak, in bytes, and a holder can be selected", () =>
  visit(url, async (page) => {
    const memory = await show(page, "memory");
    const { peak } = json("memory", "held.nprof");
    assert.match(await memory.locator(".breadcrumbs").innerText(), /MiB \(100\.0%\)/);
    await memory.locator("input[type=search]").fill("^large$");
    await eventually(async () => {
      const share = Number(await memory.locator(".matched").getAttribute("data-value"));
      assert.ok(Math.abs(share * peak - 48 * MIB) < MIB, `${share} of ${peak}`);
    });
    await row(memory, "small").click();
    await eventually(async () => assert.match(await selected(memory).innerText(), /small/));
  }));

test("a library has the colour that it has in the flame graph of time", () =>
  visit(picture("html", saved("hybrid.nprof", readFileSync(STORED))), async (page) => {
    const keyOf = async (name) =>
      (await show(page, name))
        .locator(".legend li")
        .evaluateAll((all) => all.map((item) => [item.textContent, item.firstChild.style.background]));
    const ofTime = new Map(await keyOf("flame"));
    const ofHeap = await keyOf("memory");
    assert.ok(ofHeap.filter(([library]) => ofTime.has(library)).length > 2);
    for (const [library, colour] of ofHeap) assert.equal(colour, ofTime.get(library) ?? colour);
    assert.equal(new Set(ofHeap.map(([, colour]) => colour)).size, ofHeap.length);
  }));

test("without a heap it says why, and has the resident size", () =>
  visit(picture("html", "off.nprof"), async (page) => {
    const words = await (await show(page, "memory")).innerText();
    assert.match(words, /Resident, largest process\s+[\d.]+ MiB/);
    assert.match(words, /without --no-heap/);
  }));

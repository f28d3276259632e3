// The page's view of ranks against time.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, picture, saved, text, visit } from "./support.js";
import { fragment, names, overflow, rows, show } from "./views.js";

const SCRIPT = `
import time
def first():
    end = time.process_time() + 0.5
    while time.process_time() < end: sum(range(50000))
def second():
    end = time.process_time() + 0.5
    while time.process_time() < end: sum(range(50000))
first()
second()
`;

text("run", "-q", "-o", "two.nprof", "/usr/bin/python3", saved("two.py", SCRIPT));
const url = picture("html", "two.nprof");

async function drag(page, from, to) {
  const box = await page.locator(".strip[data-lane='0']").boundingBox();
  const y = box.y + box.height / 2;
  await page.mouse.move(box.x + from * box.width, y);
  await page.mouse.down();
  await page.mouse.move(box.x + to * box.width, y, { steps: 3 });
  await page.mouse.up();
}

const functions = async (section) =>
  (await names(section)).filter((name) => ["first", "second"].includes(name));

test("dragging over a stretch shows its functions, and Back undoes it", () =>
  visit(url, async (page) => {
    const timeline = await show(page, "timeline");
    assert.deepEqual((await functions(timeline)).sort(), ["first", "second"]);
    const shares = (await rows(timeline)).map(({ figures }) => figures.share);
    assert.ok(Math.abs(shares.reduce((a, b) => a + b) - 1) < 0.1, String(shares));
    await drag(page, 0.999, 0.85);
    await eventually(async () => assert.deepEqual(await functions(timeline), ["second"]));
    assert.match(fragment(page).get("stretch"), /^0-\d+-\d+$/);
    await page.goBack();
    await eventually(async () => assert.equal((await functions(timeline)).length, 2));
    assert.equal(await overflow(page), 0);
  }));

test("the arrows move and resize the stretch, and Escape clears it", () =>
  visit(url, async (page) => {
    const timeline = await show(page, "timeline");
    const stretch = () => fragment(page).get("stretch")?.split("-").map(Number);
    const press = async (key, check) => {
      await timeline.locator(".timeline").press(key);
      await eventually(() => assert.ok(check(stretch()), `${key}: ${stretch()}`));
    };
    await press("ArrowRight", (now) => now?.[1] === 0);
    const [, , length] = stretch();
    assert.ok(!(await functions(timeline)).includes("second"));
    await press("ArrowRight", ([, first, end]) => first > 0 && end - first === length);
    await press("Shift+ArrowRight", ([, first, end]) => end - first > length);
    await press("Escape", (now) => !now);
  }));

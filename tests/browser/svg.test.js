// The SVG files of `graph` and `flame`, each opened by itself.
import assert from "node:assert/strict";
import { test } from "node:test";
import { LAPTOP } from "./browser.js";
import { AWKWARD, FOLDED, MARKUP_NAMES } from "./profiles.js";
import { eventually, picture, saved, visit } from "./support.js";

const solver = saved("solver.folded", FOLDED);
const graph = picture("graph", solver);
const flame = picture("flame", solver);

const node = (page, name) => page.locator(".node", { hasText: name }).first();
const box = (page, name) => page.locator(".box", { hasText: name }).first();
const place = (part) => part.evaluate((element) => element.getBoundingClientRect().toJSON());
const widthOf = async (page, name) => (await place(box(page, name).locator("rect"))).width;

function assertNear(actual, expected) {
  assert.ok(Math.abs(actual - expected) <= 2, `${actual} pixels, expected ${expected}`);
}

test("the graph opens fitted to the window, with the hottest node legible", async () => {
  for (const viewport of [LAPTOP, { width: 700, height: 900 }]) {
    const check = async (page) => {
      for (const each of await page.locator(".node").all()) {
        const { left, top, right, bottom } = await place(each);
        assert.ok(left >= 0 && top >= 0 && right <= viewport.width && bottom <= viewport.height);
      }
      assert.ok((await place(node(page, "multiply").locator("text").first())).height >= 12);
    };
    await visit(graph, check, { viewport });
  }
});

test("labels stay in their boxes in a wider font", () =>
  visit(graph, async (page) => {
    for (const each of await page.locator(".node").all()) {
      await each.evaluate((element) => element.setAttribute("font-family", "monospace"));
      const { width } = await place(each.locator("rect"));
      for (const line of await each.locator("text").all()) assert.ok((await place(line)).width < width);
    }
  }));

test("the graph follows a drag", () =>
  visit(graph, async (page) => {
    const before = await place(node(page, "multiply"));
    await page.mouse.move(600, 300);
    await page.mouse.down();
    await page.mouse.move(700, 260, { steps: 4 });
    await page.mouse.up();
    const after = await place(node(page, "multiply"));
    assertNear(after.x - before.x, 100);
    assertNear(after.y - before.y, -40);
  }));

test("the wheel zooms the graph about the pointer, and Escape fits it again", () =>
  visit(graph, async (page) => {
    const hottest = node(page, "multiply");
    const before = await place(hottest);
    await page.mouse.move(Math.round(before.x), Math.round(before.y));
    await page.mouse.wheel(0, -200);
    await eventually(async () => assert.ok((await place(hottest)).width > 1.2 * before.width));
    assertNear((await place(hottest)).x, before.x);
    assertNear((await place(hottest)).y, before.y);
    await page.keyboard.press("Escape");
    assertNear((await place(hottest)).width, before.width);
  }));

test("a click zooms the flame graph, and Back undoes it", () =>
  visit(flame, async (page) => {
    const whole = await widthOf(page, "main");
    assertNear(await widthOf(page, "assemble"), 0.225 * whole);
    await box(page, "assemble").click();
    await box(page, "solve").waitFor({ state: "hidden" });
    assertNear(await widthOf(page, "assemble"), whole);
    assertNear(await widthOf(page, "integrate"), (200 / 225) * whole);
    await page.goBack();
    await box(page, "solve").waitFor();
    assertNear(await widthOf(page, "assemble"), 0.225 * whole);
  }));

test("a search of the flame graph counts each stack once", () =>
  visit(flame, async (page) => {
    const status = page.locator(".status");
    await page.keyboard.press("/");
    await page.keyboard.type("multiply");
    await eventually(async () => assert.match(await status.textContent(), /2 boxes, 50\.0%/));
    await page.locator("input").fill("multiply|precondition");
    await eventually(async () => assert.match(await status.textContent(), /3 boxes, 65\.0%/));
  }));

for (const command of ["graph", "flame"]) {
  test(`awkward names stay text in the SVG of ${command}`, () =>
    visit(picture(command, saved("awkward.folded", AWKWARD)), async (page) => {
      assert.equal(await page.locator("parsererror, img, image").count(), 0);
      const text = await page.evaluate(() => document.documentElement.textContent);
      for (const name of MARKUP_NAMES) assert.ok(text.includes(name), name);
    }));
}

test("the keyboard zooms the flame graph in and out", () =>
  visit(flame, async (page) => {
    const whole = await widthOf(page, "main");
    const fills = (name, share) =>
      eventually(async () => assertNear(await widthOf(page, name), share * whole));
    for (const key of ["/", ..."integrate", "Enter", "ArrowUp"]) await page.keyboard.press(key);
    assert.match(await page.locator(".cursor").textContent(), /^assemble/);
    for (const key of ["ArrowLeft", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    await fills("multiply", 1);
    await page.keyboard.press("Backspace");
    await fills("multiply", 400 / 700);
    await page.keyboard.press("Escape");
    await fills("multiply", 0.4);
  }));

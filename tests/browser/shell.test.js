// What holds across views: the focus, each tab's scroll, the theme, and why a view is missing.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CALLGRIND, FOLDED } from "./profiles.js";
import { comparison, eventually, generated, picture, saved, visit } from "./support.js";
import { selected, show, view } from "./views.js";

const solver = saved("solver.folded", FOLDED);
const url = picture("html", solver);
const steps = Array.from({ length: 90 }, (_, i) => `step${i}`);
const deep = steps.map((_, i) => `${steps.slice(0, i + 1).join(";")} 10\n`).join("");

const hasFocus = (part) => part.evaluate((element) => element === document.activeElement);
const theme = (page) => page.locator("html").getAttribute("data-theme");

test("the keyboard goes on in the view that it opens", () =>
  visit(url, async (page) => {
    for (const key of ["3", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    assert.match(await selected(view(page, "functions")).innerText(), /integrate/);
    for (const key of ["2", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    await eventually(async () => assert.match(await page.locator(".breadcrumbs").innerText(), /_start/));
    assert.ok(await hasFocus((await show(page, "graph")).locator(".graph")));
    assert.ok(await hasFocus(await show(page, "details")));
    await page.goBack();
    await eventually(async () => assert.ok(await hasFocus(page.locator(".graph"))));
  }));

test("the focus stays in the view when its button goes", () =>
  visit(`${url}#view=flame&zoom=2`, async (page) => {
    await page.getByRole("button", { name: "All" }).press("Enter");
    assert.ok(await hasFocus(page.locator("canvas")));
  }));

test("each tab keeps its own scroll", () =>
  visit(
    picture("html", saved("deep.folded", deep)),
    async (page) => {
      const panes = { overview: "main", flame: ".scroll", functions: ".fill .table", details: "main" };
      const scroll = (name) => page.locator(panes[name]).evaluate((pane) => pane.scrollTop);
      const places = Object.keys(panes).map((name, i) => [name, 40 + 10 * i]);
      for (const [name, top] of places) {
        await show(page, name);
        assert.equal(await scroll(name), 0, name);
        await page.locator(panes[name]).evaluate((pane, top) => pane.scrollTo(0, top), top);
      }
      for (const [name, top] of places) {
        await show(page, name);
        assert.equal(await scroll(name), top, name);
      }
    },
    { viewport: { width: 1280, height: 460 } },
  ));

function refuseStorage() {
  Object.defineProperty(window, "localStorage", {
    get() {
      throw new DOMException("Access is denied for this document.", "SecurityError");
    },
  });
}

for (const refused of [false, true]) {
  test(`the theme survives a reload${refused ? " where storage is refused" : ""}`, () =>
    visit(url, async (page) => {
      if (refused) await page.addInitScript(refuseStorage);
      await page.reload();
      for (const expected of ["dark", "light"]) {
        await page.locator(".theme").click();
        await show(page, "functions");
        await page.reload();
        assert.equal(await theme(page), expected);
      }
      await page.emulateMedia({ colorScheme: "dark" });
      await eventually(async () => assert.equal(await theme(page), "dark"));
    }));
}

/** Follows a link to each view, and expects the reason that it is missing. */
const assertReasons = (address, reasons) =>
  visit(address, async (page) => {
    for (const [name, reason] of Object.entries(reasons)) {
      await page.goto(`${address}#view=${name}`);
      await eventually(async () => assert.match(await page.locator(".why").innerText(), reason));
    }
  });

test("an imported file's page says why it lacks a view", () =>
  assertReasons(picture("html", saved("a.cg", CALLGRIND)), {
    flame: /no whole call paths/,
    source: /made without --source/,
    timers: /imported \(callgrind\), and has no nested timers/,
    ranks: /one rank/,
    timeline: /imported \(callgrind\)\. Only nestprof run/,
    "<b>": /meant for another page/,
  }));

test("a run's page says why it lacks a view", () =>
  assertReasons(picture("html", generated(2), "--rank", "1"), {
    ranks: /One rank is chosen/,
    stacks: /still runs or was killed/,
  }));

test("a diff's page says why it lacks a view", () =>
  assertReasons(comparison("diff.html", "diff", solver, solver), { timers: /if every profile/ }));

test("the page lists what it lacks, and tells of Graphviz and of source not found", () => {
  const { PATH } = process.env;
  process.env.PATH = "";
  let bare;
  try {
    bare = picture("html", saved("bare.cg", CALLGRIND), "--source");
  } finally {
    process.env.PATH = PATH;
  }
  return visit(bare, async (page) => {
    await page.getByRole("link", { name: "Other views" }).click();
    const said = await view(page, "missing").innerText();
    assert.match(said, /Call graph\s+Graphviz's dot is not on PATH/);
    assert.match(said, /Source\s+No file of the hottest functions can be read.*--source-path/);
  });
});

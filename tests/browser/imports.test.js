// Pages of other profilers' files show what the file has, and no more.
import assert from "node:assert/strict";
import { test } from "node:test";
import { AWKWARD, CALLGRIND, FOLDED, MARKUP_NAMES, PETSC_XML } from "./profiles.js";
import { assertSame, json, picture, saved, visit } from "./support.js";
import { names, overflow, rows, show, tabs } from "./views.js";

const FILES = [
  { name: "a.folded", text: FOLDED, has: ["flame", "functions", "graph"], lacks: ["timers"] },
  { name: "a.xml", text: PETSC_XML, has: ["timers", "flame"], lacks: [] },
  { name: "a.cg", text: CALLGRIND, has: ["functions", "graph"], lacks: ["timers", "flame"] },
];

for (const { name, text, has, lacks } of FILES) {
  const profile = saved(name, text);
  const url = picture("html", profile);

  test(`${name} has only the views that its data supports`, () =>
    visit(url, async (page) => {
      const views = await tabs(page);
      for (const view of has) assert.ok(views.includes(view), `no ${view}`);
      for (const view of [...lacks, "ranks"]) assert.ok(!views.includes(view), `has ${view}`);
      for (const view of views) {
        assert.doesNotMatch(await (await show(page, view)).innerText(), /NaN|undefined|null/, view);
        assert.equal(await overflow(page), 0, view);
      }
    }));

  test(`${name} has the figures of --format json`, () =>
    visit(url, async (page) => {
      const [view, command] = has.includes("timers") ? ["timers", "timers"] : ["functions", "top"];
      const shown = await rows(await show(page, view));
      for (const expected of json(command, profile).rows) {
        const { figures } = shown.find((row) => row.name === expected.name);
        for (const column of ["self", "total", "calls"]) {
          assertSame(figures[column], expected[column], `${column} of ${expected.name}`);
        }
      }
    }));
}

test("awkward names stay text, and do not widen the page", () =>
  visit(picture("html", saved("<b>&awkward.folded", AWKWARD)), async (page) => {
    const functions = await show(page, "functions");
    const shown = await names(functions);
    for (const name of MARKUP_NAMES) assert.ok(shown.includes(name), name);
    assert.equal(shown.length, json("top", "<b>&awkward.folded", "-n", "0").rows.length);
    await functions.locator("tr[data-id]", { hasText: "longlong" }).click();
    for (const view of await tabs(page)) {
      await show(page, view);
      assert.equal(await page.locator("img, image").count(), 0, view);
      assert.equal(await overflow(page), 0, view);
    }
  }));

test("the top levels of Python's files are told apart", () => {
  const files = ["/app/job.py", "/lib/pandas/__init__.py"];
  const document = {
    $schema: "https://www.speedscope.app/file-format-schema.json",
    shared: { frames: files.map((file) => ({ name: "<module>", file })) },
    profiles: [{ type: "sampled", unit: "seconds", samples: [[0], [0, 1]], weights: [2, 1] }],
  };
  return visit(picture("html", saved("modules.json", JSON.stringify(document))), async (page) => {
    const shown = await names(await show(page, "functions"));
    assert.deepEqual(shown, ["<module> job.py", "<module> pandas/__init__.py"]);
  });
});

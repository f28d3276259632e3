// The pictures of `diff` and `scale`, on small files with known answers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { AWKWARD, FOLDED } from "./profiles.js";
import { comparison, eventually, saved, visit } from "./support.js";
import { names, overflow, rows, search, show, tabs, view } from "./views.js";

// Integrating costs 600 more, a checkpoint of 50 is new, and the output of 75 has vanished.
const CHANGED = FOLDED.replace("integrate 200", "integrate 800").replace(
  "write_output 75",
  "checkpoint 50",
);
const sides = [saved("old.folded", FOLDED), saved("new.folded", CHANGED)];
const diff = comparison("diff.html", "diff", ...sides);

/** PETSc's CSV log of a solve that scales, and `serial` seconds of output that do not. */
function log(name, ranks, serial, size = 1000) {
  const times = { summary: 64 / ranks + serial, KSPSolve: 64 / ranks, VecView: serial };
  const lines = Object.entries(times).flatMap(([event, time]) =>
    Array.from({ length: ranks }, (_, rank) => `Main Stage,${event},${rank},1,${time},0,0,0,0\n`),
  );
  const head = "Stage Name,Event Name,Rank,Count,Time,Num Messages,Message Length,Num Reductions";
  const foot = `METADATA\nMode,Discretization,NumProc,NumCells\nA,B,${ranks},${size}\n`;
  return saved(name, `${head},FLOP,${ranks}\n${lines.join("")}${foot}`);
}

const study = [4, 1, 2].map((ranks) => log(`n${ranks}.csv`, ranks, 16));

function assertNear(actual, expected) {
  assert.equal(actual.length, expected.length);
  actual.forEach((value, i) => assert.ok(Math.abs(value - expected[i]) < 0.01, `${actual}`));
}

const attribute = (parts, name) =>
  parts.evaluateAll((all, name) => all.map((part) => part.getAttribute(name)), name);

/** The heights of a plot's points from left to right, if its ideal line ends at `ideal`. */
async function heights(page, name, ideal) {
  const plot = page.locator(`[data-plot=${name}]`);
  const [zero] = await attribute(plot.locator(".axis"), "y1");
  const [end] = await attribute(plot.locator(".ideal"), "y2");
  const points = await attribute(plot.locator("circle"), "cy");
  return points.map((y) => (ideal * (zero - y)) / (zero - end)).reverse();
}

/** The tooltip and the colour of the box on a level, at a share of the flame graph's width. */
async function box(flame, level, across) {
  const canvas = flame.locator("canvas");
  const position = { x: across * (await canvas.boundingBox()).width, y: 22 * level + 3 };
  await canvas.hover({ position });
  const [red, , blue] = await canvas.evaluate(
    (canvas, { x, y }) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data],
    position,
  );
  return { text: await flame.locator(".tooltip").innerText(), warmth: red - blue, position };
}

test("changes come largest first, are marked, and can be sorted and filtered", () =>
  visit(diff, async (page) => {
    const changes = view(page, "changes");
    const first = (await rows(changes)).slice(0, 3).map((row) => [row.name, row.figures.delta]);
    assert.deepEqual(first.flat(), ["integrate", 600, "write_output", -75, "checkpoint", 50]);
    assert.deepEqual(await changes.locator("mark").allInnerTexts(), ["vanished", "new"]);
    assert.deepEqual(await tabs(page), ["changes", "flame"]);
    assert.equal(await overflow(page), 0);
    await changes.locator("th[data-column=old]").click();
    await eventually(async () => assert.equal((await names(changes))[0], "multiply"));
    await search(changes).fill("check");
    await eventually(async () => assert.deepEqual(await names(changes), ["checkpoint"]));
  }));

test("the columns say whether they are self or total", async () => {
  const assertTitles = (url, cost) =>
    visit(url, async (page) => {
      const columns = page.locator("th:is([data-column=delta], [data-column=old], [data-column=new])");
      const titles = ["Change in", "Old", "New"].map((title) => `${title} ${cost}`);
      assert.deepEqual(await columns.allTextContents(), titles);
    });
  await assertTitles(diff, "self");
  await assertTitles(comparison("totals.html", "diff", study[1], study[2]), "total");
});

test("the flame graph is warm where cost rose, and old widths show what vanished", () =>
  visit(diff, async (page) => {
    const flame = await show(page, "flame");
    const risen = await box(flame, 3, 0.5);
    assert.match(risen.text, /^assemble\s+225 → 825: \+600/);
    assert.ok(risen.warmth > 50);
    await flame.getByText("Old widths", { exact: true }).click();
    const vanished = await box(flame, 3, 0.26);
    assert.match(vanished.text, /^write_output\s+75 → 0: −75/);
    assert.ok(vanished.warmth < -20);
    await flame.locator("canvas").click({ position: vanished.position });
    assert.match((await box(flame, 0, 0.9)).text, /^write_output/);
    await flame.getByText("New widths", { exact: true }).click();
    assert.match((await box(flame, 0, 0.9)).text, /^main/);
  }));

test("a search counts the change in each stack once", () =>
  visit(`${diff}#view=flame&q=assemble|integrate`, async (page) => {
    assert.equal(await page.locator(".matched").getAttribute("data-value"), "600");
  }));

test("awkward names stay text", () => {
  const awkward = saved("awkward.folded", AWKWARD);
  return visit(comparison("awkward.html", "diff", awkward, awkward), async (page) => {
    assert.ok((await names(view(page, "changes"))).includes("</script><script>alert(1)</script>"));
    await show(page, "flame");
  });
});

for (const file of ["scale.html", "scale.svg"]) {
  test(`the points of ${file} lie at the runs' figures`, () =>
    visit(comparison(file, "scale", ...study), async (page) => {
      assertNear(await heights(page, "speedup", 4), [1, 80 / 48, 80 / 32]);
      assertNear(await heights(page, "efficiency", 1), [1, 40 / 48, 20 / 32]);
      assert.equal(await page.locator("[data-plot=throughput] circle").count(), 3);
    }));
}

test("the scaling page lists the runs, and the first cause", () =>
  visit(comparison("tables.html", "scale", ...study), async (page) => {
    const scaling = view(page, "scaling");
    const times = (await rows(scaling)).map((run) => run.figures.time);
    assert.deepEqual(times, [80, 48, 32]);
    const [cause] = await rows(scaling.locator(".fill"));
    assert.deepEqual([cause.name, cause.figures.lost], ["VecView", 12]);
    assert.equal(await overflow(page), 0);
  }));

test("a wide range of ranks is spaced by ratio", () => {
  const wide = [1, 8, 64].map((ranks) => log(`<w&${ranks}>.csv`, ranks, 1));
  return visit(comparison("wide.svg", "scale", ...wide), async (page) => {
    const [a, b, c] = await attribute(page.locator("[data-plot=speedup] circle"), "cx");
    assertNear([(c - b) / (b - a)], [1]);
  });
});

test("runs of different sizes have a throughput, and no speed-up", () => {
  const sizes = [log("small.csv", 2, 1, 100), log("large.csv", 2, 90, 5000)];
  return visit(comparison("sizes.svg", "scale", ...sizes), async (page) => {
    assert.deepEqual(await attribute(page.locator(".plot"), "data-plot"), ["throughput"]);
  });
});

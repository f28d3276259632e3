// The page of a real two-rank MPI job with timers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSame, json, picture, recordJob, text, visit } from "./support.js";
import { overflow, row, rows, selected, show, tabs, view } from "./views.js";

const job = recordJob();
const url = picture("html", job);

function assertFigures(shown, expected, columns) {
  for (const column of columns) {
    assertSame(shown.figures[column], expected[column], `${column} of ${shown.name}`);
  }
}

test("it has every view, and opens on the findings", () =>
  visit(url, async (page) => {
    const all = ["overview", "timers", "flame", "functions", "graph", "ranks", "timeline"];
    assert.deepEqual(await tabs(page), [...all, "messages", "waits", "io", "memory", "details"]);
    assert.match(await view(page, "overview").innerText(), /chemistry/);
  }));

test("the overview's outline is the report's timers, and leads to them", () =>
  visit(url, async (page) => {
    const outline = view(page, "overview").locator(".card", { hasText: "Where it goes" });
    const step = (await rows(outline)).find(({ name }) => name === "time step");
    assertFigures(step, json("timers", job).rows.find(({ name }) => name === step.name), ["total"]);
    await row(outline, step.name).click();
    assert.match(await selected(view(page, "timers")).innerText(), /time step/);
  }));

test("the timers equal those of `timers`", () =>
  visit(url, async (page) => {
    const shown = await rows(await show(page, "timers"));
    const expected = json("timers", job, "--threshold", "0").rows;
    for (const name of ["time step", "chemistry", "diffusion", "exchange"]) {
      const named = (row) => row.name === name;
      assertFigures(shown.find(named), expected.find(named), ["total", "calls", "min", "max"]);
    }
  }));

for (const [name, command] of Object.entries({ timers: "timers", functions: "top" })) {
  test(`the ${name} have every column of the text`, () =>
    visit(url, async (page) => {
      const markdown = text(command, job, "--format", "markdown").replaceAll("\\", "");
      const heads = markdown.match(/^\|.*(?=\n\| *:?--)/gm).join("");
      assert.match(heads, /max @rank/);
      const renamed = { seconds: "mean", cpu: "sampled cpu", module: "library", name: "" };
      const titles = await (await show(page, name)).locator("th").allTextContents();
      for (const title of heads.split("|").map((cell) => cell.trim())) {
        const wanted = (renamed[title] ?? title).toLowerCase();
        assert.ok(!wanted || titles.some((each) => each.toLowerCase() === wanted), title);
      }
    }));
}

test("the hottest function has its instruction mix, as `top` gives it", () =>
  visit(url, async (page) => {
    const [hottest] = json("top", job).rows;
    const said = await (await show(page, "functions")).locator("aside .mix").allTextContents();
    const shares = said.map((words) => Number(words.match(/([\d.]+)% are on memory/)[1]));
    assert.equal(shares.length, hottest.memory_share === null ? 0 : 1);
    for (const share of shares) assert.ok(Math.abs(share - 100 * hottest.memory_share) <= 0.1);
  }));

test("a timer folds and unfolds by the keyboard", () =>
  visit(url, async (page) => {
    const timers = await show(page, "timers");
    await row(timers, "time step").press("ArrowLeft");
    await row(timers, "chemistry").waitFor({ state: "hidden" });
    await page.keyboard.press("ArrowRight");
    await row(timers, "chemistry").waitFor();
  }));

test("the functions equal those of `top`", () =>
  visit(url, async (page) => {
    const shown = await rows(await show(page, "functions"));
    for (const expected of json("top", job, "-n", "3").rows) {
      const row = shown.find((row) => row.name === expected.name);
      assertFigures(row, expected, ["self", "total"]);
    }
  }));

test("the ranks equal those of `ranks`", () =>
  visit(url, async (page) => {
    const shown = await rows(await show(page, "ranks"));
    assert.equal(shown.length, 2);
    for (const expected of json("ranks", job).ranks) {
      assertFigures(shown[expected.rank], expected, ["useful", "mpi"]);
    }
  }));

test("the details name the command", () =>
  visit(url, async (page) => {
    assert.match(await (await show(page, "details")).innerText(), /\.\/flame/);
  }));

test("every view is light or dark as asked, and fits a laptop", async () => {
  const backgrounds = new Set();
  for (const colorScheme of ["light", "dark"]) {
    const check = async (page) => {
      for (const name of await tabs(page)) {
        await show(page, name);
        assert.equal(await overflow(page), 0, `${name}, ${colorScheme}`);
      }
      backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    };
    await visit(url, check, { colorScheme });
  }
  assert.equal(backgrounds.size, 2);
});

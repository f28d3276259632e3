// What a search finds and says, where a picture is pruned and where names are pasted.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PETSC_XML } from "./profiles.js";
import { eventually, picture, saved, visit } from "./support.js";
import { names, search, view } from "./views.js";

// Of 1,000 samples, `copy` has 25 and `fill` 50, in branches of 0.3% at most. `pack` calls
// all of `copy` and half of `fill`.
const thin = Array.from({ length: 25 }, (_, i) => `main;step${i}`).flatMap((step) => [
  `${step};pack;copy 1`,
  `${step};pack;fill 1`,
  `${step};fill 1`,
]);
const wide = ["main;solve 700", "main;Grid::operator() 100", "main;Vec::operator+ 75"];
const stacks = saved("thin.folded", `${[...thin, ...wide, "main;[unknown] 50"].join("\n")}\n`);
const timers = picture("html", saved("timers.xml", PETSC_XML));

const SHARES = {
  "^copy": "2.5%",
  "^main$": "100.0%",
  "copy|fill": "7.5%",
  "solve|copy": "72.5%",
  "pack|fill": "at least 5.0%",
  "solve|operator()": "80.0%",
  "[unknown]": "5.0%",
  absent: "nothing",
};

async function assertShares(field, status) {
  for (const [query, share] of Object.entries(SHARES)) {
    await field.fill(query);
    await eventually(async () => {
      const said = (await status.textContent()).toLowerCase();
      assert.equal(said.match(/(at least )?[\d.]+%|nothing/)?.[0], share, query);
    });
  }
}

for (const options of [[], ["--inverted"]]) {
  test(`a search of a pruned SVG counts what was gathered ${options}`, () =>
    visit(picture("flame", stacks, "--threshold", "6", ...options), (page) =>
      assertShares(page.locator("input"), page.locator(".status")),
    ));
}

test("a search of a pruned page counts what was gathered", () =>
  visit(`${picture("html", stacks, "--threshold", "1")}#view=flame`, (page) =>
    assertShares(search(view(page, "flame")), page.locator(".matched")),
  ));

test("the flame graph names the time outside timers, and finds it", () =>
  visit(`${timers}#view=flame&q=[outside timers]`, async (page) => {
    assert.match(await page.locator(".matched").textContent(), /^10\.0% matched, in 1 name$/);
    const canvas = page.locator("canvas");
    await canvas.hover({ position: { x: 0.97 * (await canvas.boundingBox()).width, y: 33 } });
    assert.equal(await page.locator(".tooltip strong").textContent(), "[outside timers]");
  }));

test("a filter of the timers shows what is inside a match", () =>
  visit(`${timers}#view=timers`, async (page) => {
    const table = view(page, "timers");
    await table.getByText("Collapse all").click();
    await search(table).fill("KSPSolve");
    await eventually(async () => assert.deepEqual(await names(table), ["KSPSolve", "MatMult"]));
  }));

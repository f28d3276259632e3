// The choice of a rank and a metric.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { assertSame, generated, json, picture, saved, text, visit } from "./support.js";
import { fragment, overflow, rows, show, view } from "./views.js";

const TWO_EVENTS = `# callgrind format
events: Ir Dr
fn=main
1 100 7
cfn=solve
calls=2 10
2 900 3
fn=solve
10 900 3
`;

const small = generated(3);
const smallUrl = picture("html", small);
const late = json("ranks", small).late_rank;

const menu = (page, name) => page.getByLabel(name, { exact: true });
const offered = (page, name) =>
  menu(page, name).evaluate(({ options }) => [...options].map(({ value }) => value));

async function assertEqualsTop(page, profile, ...options) {
  const shown = await rows(view(page, "functions"));
  const expected = json("top", profile, ...options).rows;
  assert.deepEqual(
    shown.map(({ name }) => name).sort(),
    expected.map(({ name }) => name).sort(),
  );
  for (const row of expected) {
    const { figures } = shown.find(({ name }) => name === row.name);
    for (const column of ["self", "total"]) {
      assertSame(figures[column], row[column], `${column} of ${row.name} with ${options}`);
    }
  }
}

test("every choice in a small job has the functions of `top`", () =>
  visit(`${smallUrl}#view=functions`, async (page) => {
    const [ranks, metrics] = [await offered(page, "Rank"), await offered(page, "Metric")];
    assert.deepEqual(ranks, ["", "0", "1", "2"]);
    assert.deepEqual(metrics, ["", "wall", "heap-peak", "heap-live", "heap-allocated"]);
    for (const rank of ranks) {
      await menu(page, "Rank").selectOption(rank);
      for (const metric of metrics) {
        await menu(page, "Metric").selectOption(metric);
        const options = [rank && `--rank=${rank}`, metric && `--metric=${metric}`];
        await assertEqualsTop(page, small, ...options.filter(Boolean));
      }
    }
  }));

test("a link to a choice opens the flame graph of `tree`", () =>
  visit(`${smallUrl}#view=flame&rank=${late}&metric=wall&q=refine_mesh`, async (page) => {
    const tree = json("tree", small, "--rank", String(late), "--metric", "wall", "--threshold=0");
    const matches = tree.rows.filter(({ name }) => name === "refine_mesh");
    const cost = matches.reduce((sum, { total }) => sum + total, 0);
    assert.ok(cost > 0);
    const flame = view(page, "flame");
    const share = await flame.locator(".matched").getAttribute("data-value");
    assertSame(Number(share), cost / tree.total, "its share");
    assert.match(await flame.innerText(), new RegExp(`wall time of rank ${late}`));
  }));

test("the late rank leads to its functions, other views say that they stay, and Back returns", () =>
  visit(`${smallUrl}#view=ranks`, async (page) => {
    await page.locator(`tr[data-rank="${late}"]`).click();
    await assertEqualsTop(page, small, "--rank", String(late));
    assert.equal(await menu(page, "Rank").inputValue(), String(late));
    assert.ok(await page.locator(".context").isHidden());
    await show(page, "timers");
    assert.match(await page.locator(".context").innerText(), /does not follow the choice of rank/);
    assert.equal(await overflow(page), 0);
    await page.goBack();
    await page.goBack();
    await view(page, "ranks").waitFor();
    assert.equal(fragment(page).get("rank"), null);
    assert.ok(await menu(page, "Rank").isHidden());
  }));

test("a large job has its notable ranks, and for another a command that works", async () => {
  const large = generated(40);
  const url = picture("html", large, "--exclude", "it's MPI");
  assert.ok(statSync(fileURLToPath(url)).size < 1e6);
  const { late_rank: late, ranks } = json("ranks", large);
  await visit(`${url}#view=functions&rank=${late}`, async (page) => {
    await assertEqualsTop(page, large, "--rank", String(late));
    const held = await offered(page, "Rank");
    assert.ok(held.length >= 4 && held.length <= 8, String(held));
    const other = ranks.find(({ rank }) => !held.includes(String(rank))).rank;
    await page.goto(`${url}#view=functions&rank=${other}&metric=wall`);
    const options = `--exclude 'it'\\''s MPI' --rank ${other} --metric wall -o part.html`;
    assert.equal(await page.locator(".command").innerText(), `nestprof html ${large} ${options}`);
    assert.equal(await page.locator("main table").count(), 0);
    assert.match(await (await show(page, "details")).innerText(), /Of 205 choices/);
  });
});

test("the events of callgrind are metrics, and an address cannot make up others", () => {
  const profile = saved("events.callgrind", TWO_EVENTS);
  assert.match(text("info", profile), /Ir, Dr/);
  return visit(`${picture("html", profile)}#view=functions&rank=5&metric=none`, async (page) => {
    assert.ok(await menu(page, "Rank").isHidden());
    await assertEqualsTop(page, profile);
    await menu(page, "Metric").selectOption("Dr");
    await assertEqualsTop(page, profile, "--metric", "Dr");
  });
});

test("names come first on a laptop, and the lesser columns are a click away", () =>
  visit(`${smallUrl}#view=functions`, async (page) => {
    const header = (key) => page.locator(`.fill th[data-column=${key}]`);
    assert.ok((await header("name").boundingBox()).width >= 340);
    assert.ok(await header("running").isHidden());
    assert.equal(await overflow(page), 0);
    await page.getByRole("button", { name: "All columns" }).click();
    assert.ok(await header("running").isVisible());
    assert.ok((await header("name").boundingBox()).width >= 340);
  }));

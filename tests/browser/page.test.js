// Finding one's way about the page, on folded stacks with known answers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { FOLDED } from "./profiles.js";
import { assertSame, eventually, picture, saved, visit } from "./support.js";
import { fragment, names, row, rows, search, selected, show, tab, view } from "./views.js";

const url = picture("html", saved("solver.folded", FOLDED));

/** Clicks down the canvas at a share of its width until the flame graph zooms into `name`. */
async function zoomInto(flame, name, across) {
  const canvas = flame.locator("canvas");
  const { width, height } = await canvas.boundingBox();
  for (let y = 5; y < height; y += 10) {
    await canvas.click({ position: { x: across * width, y } });
    if ((await flame.locator(".breadcrumbs").innerText()).includes(name)) return;
  }
  assert.fail(`no click zoomed into ${name}`);
}

const pixels = (flame) => flame.locator("canvas").evaluate((canvas) => canvas.toDataURL());

test("a tab shows its view, and Back returns", () =>
  visit(url, async (page) => {
    await show(page, "functions");
    await show(page, "flame");
    assert.equal(fragment(page).get("view"), "flame");
    assert.equal(await view(page, "functions").isVisible(), false);
    await page.goBack();
    await view(page, "functions").waitFor();
    await page.goBack();
    await view(page, "overview").waitFor();
  }));

test("functions come by self, and sort by a click on a header", () =>
  visit(url, async (page) => {
    const functions = await show(page, "functions");
    const column = async (name) => (await rows(functions)).map((row) => row.figures[name]);
    assert.deepEqual(await column("self"), [500, 200, 150, 75, 50, 25, 0, 0]);
    await functions.locator("th[data-column=total]").first().click();
    const totals = [1000, 1000, 700, 500, 250, 225, 200, 75];
    await eventually(async () => assert.deepEqual(await column("total"), totals));
    assert.equal(fragment(page).get("sort"), "total");
  }));

test("typing filters the functions", () =>
  visit(url, async (page) => {
    const functions = await show(page, "functions");
    await search(functions).pressSequentially("ate");
    await eventually(async () => assert.deepEqual(await names(functions), ["integrate"]));
    await search(functions).fill("(no such[");
    await eventually(async () => assert.deepEqual(await names(functions), []));
  }));

test("a selection shows its callers and callees, and follows to other views and links", () =>
  visit(url, async (page) => {
    const functions = await show(page, "functions");
    const id = await row(functions, "precondition").getAttribute("data-id");
    await row(functions, "precondition").click();
    await selected(functions).waitFor();
    const flows = async (side) =>
      (await rows(functions.locator(side))).map(({ name, figures }) => [name, figures.total]);
    assert.deepEqual(await flows(".callers"), [["solve", 250]]);
    assert.deepEqual(await flows(".callees"), [["multiply", 100]]);
    const overview = await show(page, "overview");
    assert.equal(await selected(overview).getAttribute("data-id"), id);
    const marked = await pixels(await show(page, "flame"));
    await visit(`${url}#view=flame`, async (plain) => {
      assert.notEqual(await pixels(view(plain, "flame")), marked);
    });
    await visit(`${url}#view=functions&fn=${id}`, async (linked) => {
      assert.match(await selected(view(linked, "functions")).innerText(), /precondition/);
    });
  }));

test("the call graph zooms, pans, and shares its selection", () =>
  visit(`${url}#view=graph`, async (page) => {
    const graph = view(page, "graph");
    const node = graph.locator(".node", { hasText: "integrate" }).first();
    const fitted = await node.boundingBox();
    await graph.getByRole("button", { name: "Zoom in" }).click();
    const zoomed = await node.boundingBox();
    assert.ok(zoomed.width > 1.2 * fitted.width);
    await graph.locator(".graph").press("ArrowLeft");
    assert.ok((await node.boundingBox()).x > zoomed.x);
    await graph.getByRole("button", { name: "Fit" }).click();
    assert.deepEqual(await node.boundingBox(), fitted);
    await node.click();
    assert.match(await selected(await show(page, "functions")).innerText(), /integrate/);
  }));

test("the keyboard alone opens a view and selects a row", () =>
  visit(url, async (page) => {
    async function tabTo(target) {
      for (let presses = 0; presses < 40; presses++) {
        await page.keyboard.press("Tab");
        if (await target.evaluate((element) => element === document.activeElement)) return;
      }
      assert.fail(`Tab does not reach ${target}`);
    }
    const functions = view(page, "functions");
    await tabTo(tab(page, "functions"));
    await page.keyboard.press("Enter");
    await tabTo(row(functions, "multiply"));
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await eventually(async () => assert.match(await selected(functions).innerText(), /integrate/));
  }));

test("a click zooms the flame graph, and Back undoes it", () =>
  visit(`${url}#view=flame`, async (page) => {
    const flame = view(page, "flame");
    const whole = await pixels(flame);
    await zoomInto(flame, "assemble", 0.8);
    assert.ok(fragment(page).has("zoom"));
    assert.notEqual(await pixels(flame), whole);
    await page.goBack();
    const breadcrumbs = flame.locator(".breadcrumbs");
    await eventually(async () => assert.doesNotMatch(await breadcrumbs.innerText(), /assemble/));
  }));

test("the inverted flame graph starts at the leaves", () =>
  visit(`${url}#view=flame&inverted=1`, async (page) => {
    const flame = view(page, "flame");
    await zoomInto(flame, "multiply", 0.2);
    assert.doesNotMatch(await flame.locator(".breadcrumbs").innerText(), /solve/);
  }));

for (const inverted of ["", "&inverted=1"]) {
  test(`a search of the ${inverted && "inverted "}flame graph counts each stack once`, () =>
    visit(`${url}#view=flame${inverted}`, async (page) => {
      const flame = view(page, "flame");
      // "ti" is in multiply and in precondition, which calls it.
      for (const [text, share] of Object.entries({ multiply: 0.5, ti: 0.65, nowhere: 0 })) {
        await search(flame).fill(text);
        await eventually(async () => {
          const matched = await flame.locator(".matched").getAttribute("data-value");
          assertSame(parseFloat(matched), share, text);
        });
      }
    }));
}

test("a link that fits no view or row still shows the page", async () => {
  for (const link of ["view=ranks", "view=flame&zoom=999&fn=-1", "view=functions&sort=x&q=%"]) {
    await visit(`${url}#${link}`, async (page) => {
      assert.equal(await page.locator("section[id^=view-]:visible").count(), 1, link);
    });
  }
});

// Lines and text stand out in both themes, by WCAG's ratios, measured on the screen's own pixels.
import assert from "node:assert/strict";
import { test } from "node:test";
import { drawn } from "./browser.js";
import { FOLDED } from "./profiles.js";
import { comparison, picture, saved, visit } from "./support.js";

const LINES = 3;
const TEXT = 4.5;

const solver = saved("solver.folded", FOLDED);
const slower = saved("slower.folded", FOLDED.replace("integrate 200", "integrate 800"));
const html = picture("html", solver);
const diff = comparison("diff.html", "diff", solver, slower);

/** The highest contrast between a pixel before `change` and the same pixel after it. */
async function contrastOf(page, change) {
  const shots = [await page.screenshot()];
  await change();
  await drawn(page);
  shots.push(await page.screenshot());
  const compare = async (encoded) => {
    const [before, after] = await Promise.all(
      encoded.map(async (text) => {
        const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
        const image = await createImageBitmap(new Blob([bytes]));
        const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
        context.drawImage(image, 0, 0);
        return context.getImageData(0, 0, image.width, image.height).data;
      }),
    );
    const linear = (byte) => (byte < 11 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
    const light = (data, at) =>
      [0.2126, 0.7152, 0.0722].reduce((sum, part, i) => sum + part * linear(data[at + i]), 0.05);
    let best = 1;
    for (let at = 0; at < before.length; at += 4) {
      if (before[at] === after[at]) continue;
      const ratio = light(before, at) / light(after, at);
      best = Math.max(best, ratio, 1 / ratio);
    }
    return best;
  };
  return page.evaluate(
    compare,
    shots.map((shot) => shot.toString("base64")),
  );
}

async function assertStandsOut(page, selector, least) {
  const hide = (all) => all.forEach((part) => (part.style.visibility = "hidden"));
  const ratio = await contrastOf(page, () => page.locator(selector).evaluateAll(hide));
  assert.ok(ratio >= least, `${selector} has a contrast of ${ratio}`);
}

/** The best contrast with a box's own colour along its top edge, in the second row of a canvas. */
function outlineContrast(canvas) {
  const pixel = (y) => canvas.getContext("2d").getImageData(canvas.width / 2, y, 1, 1).data;
  const light = (y) => {
    const [red, green, blue] = [...pixel(y)].map((byte) => ((byte / 255 + 0.055) / 1.055) ** 2.4);
    return 0.05 + 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const ratios = [22, 23, 24].map((y) => light(y) / light(33));
  return Math.max(...ratios.flatMap((ratio) => [ratio, 1 / ratio]));
}

for (const colorScheme of ["light", "dark"]) {
  const look = (url, use) => visit(url, use, { colorScheme });

  for (const [name, url] of [
    ["page", `${html}#view=graph`],
    ["SVG", picture("graph", solver)],
  ]) {
    test(`the call graph of the ${name} can be seen in the ${colorScheme} theme`, () =>
      look(url, async (page) => {
        await assertStandsOut(page, ".edge text", TEXT);
        await assertStandsOut(page, ".edge path[stroke]", LINES);
        await assertStandsOut(page, ".node text", TEXT);
      }));
  }

  test(`the flame graphs' outlines can be seen in the ${colorScheme} theme`, async () => {
    const assertOutlined = async (page) => {
      const ratio = await page.locator("canvas").evaluate(outlineContrast);
      assert.ok(ratio >= LINES, `the outline has a contrast of ${ratio}`);
    };
    await look(`${diff}#view=flame&q=_start`, assertOutlined);
    await look(`${html}#view=flame&unfolded=1`, async (page) => {
      const canvas = page.locator("canvas");
      await canvas.click({ position: { x: 600, y: 33 } });
      await page.locator(".breadcrumbs button", { hasText: "All" }).click();
      await drawn(page);
      await assertOutlined(page);
      await canvas.hover({ position: { x: 100, y: 77 } });
      await assertStandsOut(page, ".cursor", LINES);
    });
  });

  test(`the flame graph's SVG can be read in the ${colorScheme} theme`, () =>
    look(`${picture("flame", solver)}#search=solve`, async (page) => {
      const hover = () => page.locator(".box:not(.missed)").first().hover();
      assert.ok((await contrastOf(page, hover)) >= LINES);
      for (const selector of [".missed text", ".box text", ".notes", ".status"]) {
        await assertStandsOut(page, selector, TEXT);
      }
    }));
}

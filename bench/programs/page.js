// node page.js FILE: prints the milliseconds that the page's flame graph takes to open and to zoom.
import { pathToFileURL } from "node:url";
import { drawn, LAPTOP, launch } from "../../tests/browser/browser.js";

const LOADS = 3;
const ZOOMS = 10;

/** Runs in the page: the time from a change of the fragment to the frame after its drawing. */
function timeFragment(fragment) {
  return new Promise((done) => {
    const start = performance.now();
    const stop = () => done(performance.now() - start);
    addEventListener("hashchange", () => requestAnimationFrame(() => setTimeout(stop)), {
      once: true,
    });
    location.hash = fragment;
  });
}

async function timeLoad(page, url) {
  await page.goto("about:blank");
  await page.goto(`${url}#view=flame`);
  await page.locator("body[data-ready]").waitFor();
  await drawn(page);
  return page.evaluate(() => performance.now());
}

const browser = await launch();
const page = await browser.newPage({ viewport: LAPTOP, offline: true });
const url = pathToFileURL(process.argv[2]).href;
const times = { loads: [], zooms: [] };
for (let load = 0; load < LOADS; load++) times.loads.push(await timeLoad(page, url));
// The first rows are the heaviest path, so they have the most to draw.
for (let zoom = 0; zoom < ZOOMS; zoom++) {
  times.zooms.push(await page.evaluate(timeFragment, `view=flame&zoom=${1 + (zoom % 3)}`));
}
await browser.close();
console.log(JSON.stringify(times));

// Every view and picture works in Firefox too.
import assert from "node:assert/strict";
import { test } from "node:test";
import { withFirefox } from "./firefox.js";
import { CALLGRIND, FOLDED } from "./profiles.js";
import { comparison, eventually, picture, recordJob, saved } from "./support.js";

const ENTER = "\uE007"; // as WebDriver numbers it

/** Runs in the page. Draws each view at once, so that its error cannot come too late. */
function openEveryView() {
  const errors = [];
  addEventListener("error", (event) => errors.push(event.message));
  const drawn = [...document.querySelectorAll("nav a:not([hidden])")].flatMap((link) => {
    history.pushState(null, "", link.href);
    dispatchEvent(new Event("hashchange"));
    const { id, innerText } = document.querySelector("section");
    return innerText && !/NaN|undefined/.test(innerText) ? [id] : (errors.push(innerText), []);
  });
  return { ready: document.body.dataset.ready, errors, drawn };
}

async function assertViews(tab, url, expected) {
  await tab.goto(url);
  const { ready, errors, drawn } = await tab.evaluate(openEveryView);
  assert.deepEqual([ready, errors], ["true", []]);
  for (const name of expected) assert.ok(drawn.includes(`view-${name}`), `${name} in ${drawn}`);
}

async function assertThemeLasts(tab) {
  const theme = () => tab.evaluate(() => document.documentElement.dataset.theme);
  const first = await theme();
  await tab.evaluate(() => document.querySelector(".theme").click());
  await tab.reload();
  assert.notEqual(await theme(), first);
}

async function assertSearch(tab, url, expected) {
  await tab.goto(url);
  await tab.type(`/assemble${ENTER}`);
  const status = () => document.querySelector(".status").textContent;
  await eventually(async () => assert.match(await tab.evaluate(status), expected));
  const inSight = () => {
    const { left, right, width } = document.querySelector("input").getBoundingClientRect();
    return left > 0 && right < innerWidth && width > 100;
  };
  assert.ok(await tab.evaluate(inSight));
}

test("Firefox opens every view with no error, and searches the pictures", () =>
  withFirefox(async (tab) => {
    const views = "overview timers flame functions source graph ranks timeline messages details";
    await assertViews(tab, picture("html", recordJob(), "--source"), views.split(" "));
    await assertThemeLasts(tab);
    await assertViews(tab, picture("html", saved("a.cg", CALLGRIND)), ["graph", "missing"]);
    const solver = saved("solver.folded", FOLDED);
    await assertViews(tab, comparison("diff.html", "diff", solver, solver), ["changes", "flame"]);
    await assertSearch(tab, picture("graph", solver), /^1 node$/);
    await assertSearch(tab, picture("flame", solver), /^1 box, 22\.5%/);
    await tab.type(ENTER);
    await eventually(async () => assert.match(await tab.evaluate(() => location.hash), /box=/));
  }));

// The parts of the page of `nestprof html`, and what a user does with them.
import { drawn } from "./browser.js";

export const view = (page, name) => page.locator(`section#view-${name}`);
export const tab = (page, name) => page.locator(`nav [data-view=${name}]`);
export const search = (section) => section.locator("input[type=search]");
export const selected = (section) => section.locator("tr[aria-selected=true]").first();

export function tabs(page) {
  return page.locator("nav [data-view]").evaluateAll((all) => all.map((tab) => tab.dataset.view));
}

export function fragment(page) {
  return new URLSearchParams(new URL(page.url()).hash.slice(1));
}

export async function show(page, name) {
  await tab(page, name).click();
  await view(page, name).waitFor();
  await drawn(page);
  return view(page, name);
}

export function row(section, name) {
  const label = section.page().getByText(name, { exact: true });
  return section.locator("table").first().locator("tr[data-id]", { has: label }).first();
}

/** The rows of a view's first table: the name, and the raw figure of each column. */
export function rows(section) {
  return section
    .locator("table")
    .first()
    .locator("tbody tr")
    .evaluateAll((all) =>
      all.map((row) => {
        const cells = [...row.querySelectorAll("[data-column][data-value]")];
        const figures = cells.map(({ dataset }) => [dataset.column, Number(dataset.value)]);
        const name = row.querySelector(".name")?.textContent;
        return { name, figures: Object.fromEntries(figures) };
      }),
    );
}

export async function names(section) {
  return (await rows(section)).map((row) => row.name);
}

/** By how many pixels the page, or the worst of its panes, scrolls sideways. */
export function overflow(page) {
  return page.evaluate(() => {
    const scrolls = (part) => ["auto", "scroll"].includes(getComputedStyle(part).overflowX);
    const panes = [...document.querySelectorAll("*")].filter(scrolls);
    panes.push(document.documentElement);
    return Math.max(...panes.map((pane) => pane.scrollWidth - pane.clientWidth));
  });
}

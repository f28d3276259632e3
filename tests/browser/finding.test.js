// Finding a C++ function by its pasted name, in each view and picture, and reading that name.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PETSC_XML } from "./profiles.js";
import { comparison, eventually, picture, saved, visit } from "./support.js";
import { names, search, show, view } from "./views.js";

const STRING = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >";
const AT = "fem::Grid<double, 3ul>::operator[]";
const LOOKUP = `std::_Rb_tree<${STRING}, std::pair<${STRING} const, ${STRING} > >::_M_lower_bound`;
// Each name as the profile has it, and as it may be pasted.
const PASTED = {
  [AT]: [
    `${AT}(unsigned long) const`,
    "#3  0x00005555 in fem::Grid<double, 3>::operator[] (this=0x7ffe, s=\"a|(\") at grid.h:12",
    "frame #0: 0x1234 app`fem::Grid<double,3>::operator[](this=0x7ffe, i=3) const at grid.h:12",
    "Grid<double,3>::operator[]",
  ],
  [LOOKUP]: [`${LOOKUP.replaceAll("> >", ">>")}(std::_Rb_tree_node_base*, ${STRING} const&)`],
  "(anonymous namespace)::go<float>": ["float (anonymous namespace)::go<float>(void (*)(int))"],
  "run::{lambda#1}::operator()": ["run(int) const::{lambda(double)#1}::operator()(double) const"],
  "std::operator< <char>": ["bool std::operator< <char>(A<char> const&, A<char> const&)"],
  "Flags::operator|": ["Flags::operator|(Flags) const"],
  "operator new": ["operator new(unsigned long)"],
  "Mesh::name": ["Mesh::name[abi:cxx11]() const [clone .isra.0]", "#1 0x12 in Mesh::name() ()"],
};
const LOOKALIKES = ["fem::Grid<float, 3ul>::operator[]", "Mesh::names", "Flags::operator&", "run"];
const TRUNK = "_start;App::launch;App::execute;main";
const leaves = [...Object.keys(PASTED), ...LOOKALIKES].map((name) => `${TRUNK};${name} 1000\n`);
const profile = saved("names.folded", `${leaves.join("")}${TRUNK};run;tiny 1\n`);
const url = picture("html", profile);
const [graph, flame] = ["graph", "flame"].map((command) => picture(command, profile));

const says = (part, words) => eventually(async () => assert.match(await part.textContent(), words));
const titles = async (parts) =>
  (await parts.locator("> title").allTextContents()).map((title) => title.split("\n")[0]);
const focusedName = (page) => page.locator("tr:focus .name").textContent();

async function assertFindsEach(field, found) {
  for (const [name, forms] of Object.entries(PASTED)) {
    for (const pasted of forms) {
      await field.fill(pasted);
      await eventually(async () => assert.deepEqual(await found(), [name], pasted));
    }
  }
}

test("a pasted name finds its function alone, in the page", () =>
  visit(url, async (page) => {
    const functions = await show(page, "functions");
    await assertFindsEach(search(functions), () => names(functions));
    const calls = await show(page, "graph");
    await assertFindsEach(search(calls), () => titles(calls.locator(".found")));
    await search(await show(page, "flame")).fill(PASTED[AT][1]);
    await says(page.locator(".matched"), /^8\.3% matched, in 1 name$/);
  }));

test("a pasted name finds its function alone, in the SVG files", async () => {
  for (const [address, found] of [
    [graph, ".found"],
    [flame, ".box:not(.missed)"],
  ]) {
    await visit(address, (page) =>
      assertFindsEach(page.locator("input"), () => titles(page.locator(found))),
    );
  }
});

test("brackets in a timer's name or a regular expression are not a signature's", () => {
  const stacks = ["Setup", "Setup (phase 1)", "Setup (phase 2)", "Setups"].map((n) => `${n} 5\n`);
  return visit(picture("html", saved("phases.folded", stacks.join(""))), async (page) => {
    const functions = await show(page, "functions");
    await search(functions).fill("Setup (phase 2)");
    assert.deepEqual(await names(functions), ["Setup (phase 2)"]);
    await search(functions).fill("Setup(s|x)");
    assert.deepEqual(await names(functions), ["Setups"]);
  });
});

test("a search finds a function that is folded into the trunk", async () => {
  const query = "App::launch(int, char**)";
  await visit(`${url}#view=graph&q=${query}`, async (page) => {
    await says(page.locator(".matched"), /^1 folded into the trunk\s*$/);
    assert.deepEqual(await titles(page.locator(".found")), ["main"]);
    await search(await show(page, "flame")).fill(query);
    await page.keyboard.press("Enter");
    await says(page.locator(".tooltip strong"), /› App::launch ›.* calls folded/);
  });
  for (const address of [graph, flame]) {
    await visit(address, async (page) => {
      await page.locator("input").fill(query);
      await says(page.locator(".status"), /folded into the trunk/i);
    });
  }
});

test("the page's graph has its key, and leads to matches that it leaves out", () =>
  visit(`${url}#view=graph&q=tiny`, async (page) => {
    await says(page.locator(".graph-key"), /colour show self cost.*Left out: 1 node/);
    await says(page.locator(".matched"), /^No node matches 1 left out/);
    await page.locator(".matched a").click();
    await eventually(async () => assert.deepEqual(await names(view(page, "functions")), ["tiny"]));
  }));

test("the graph's search stays in its corner, and takes keys that would zoom", () =>
  visit(graph, async (page) => {
    const before = await page.locator("input").boundingBox();
    for (const key of ["+", "+", "ArrowLeft", "/"]) await page.keyboard.press(key);
    const zoomed = await page.locator(":root").getAttribute("viewBox");
    await page.keyboard.type("0-");
    assert.equal(await page.locator(":root").getAttribute("viewBox"), zoomed);
    assert.ok(Math.abs((await page.locator("input").boundingBox()).x - before.x) < 2);
    await page.locator("input").fill("Mesh::");
    const visited = [];
    for (const key of ["Enter", "ArrowDown"]) {
      await page.keyboard.press(key);
      visited.push(...(await titles(page.locator(".visited"))));
    }
    assert.deepEqual(visited.sort(), ["Mesh::name", "Mesh::names"]);
  }));

for (const key of ["Enter", "ArrowDown"]) {
  test(`${key} leads from a search to its results`, async () => {
    const seek = async (page, name, query) => {
      await search(await show(page, name)).fill(query);
      await page.keyboard.press(key);
    };
    await visit(url, async (page) => {
      await seek(page, "functions", "::names");
      assert.equal(await focusedName(page), "Mesh::names");
      await seek(page, "graph", "::names");
      assert.deepEqual(await titles(page.locator(".node:focus")), ["Mesh::names"]);
      await seek(page, "flame", "::names");
      await page.keyboard.press("Enter");
      await says(page.locator(".breadcrumbs"), /Mesh::names/);
    });
    await visit(picture("html", saved("timers.xml", PETSC_XML)), async (page) => {
      await seek(page, "timers", "MatMult");
      assert.equal(await focusedName(page), "MatMult");
    });
    const other = saved("other.folded", "main;first 900\nmain;fine 600\n");
    await visit(comparison("diff.html", "diff", profile, other), async (page) => {
      await seek(page, "changes", "^fi");
      await page.keyboard.press("ArrowDown");
      assert.equal(await focusedName(page), "fine");
    });
  });
}

test("a method of a long template keeps its class in a narrow table", () =>
  visit(`${url}#view=functions&q=_M_lower_bound`, async (page) => {
    const cell = page.locator(".fill .name");
    const inSight = (name, word) => {
      const part = [...name.children].find((span) => span.textContent.includes(word));
      const text = document.createTreeWalker(part, NodeFilter.SHOW_TEXT).nextNode();
      const range = new Range();
      range.setStart(text, text.data.indexOf(word));
      range.setEnd(text, text.data.indexOf(word) + word.length);
      const [inner, outer] = [range, part].map((each) => each.getBoundingClientRect());
      return inner.left >= outer.left - 1 && inner.right <= outer.right + 1;
    };
    for (const word of ["_Rb_tree", "_M_lower_bound"]) assert.ok(await cell.evaluate(inSight, word));
    assert.equal(await page.locator("aside h2").textContent(), "std::_Rb_tree<…>::_M_lower_bound");
    const node = (await show(page, "graph")).locator(".node", { hasText: "_M_lower_bound" });
    assert.match((await node.locator("text").allTextContents()).join(" "), /_Rb_tree.* _M_lower/);
  }));

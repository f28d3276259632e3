// The Source view of `html --source`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { picture, saved, visit } from "./support.js";
import { names, row, selected, show, view } from "./views.js";

const LINES = ["</script><img src=x>", "second();", "third();"];
const GRAPH = "# callgrind format\nevents: Ir\nfl=a.c\nfn=hot\n1 70\nfn=mild\n3 30\n";
saved("a.c", LINES.join("\n"));
const url = picture("html", saved("a.cg", GRAPH), "--source", "--context", "0");
const cells = (section) => section.locator(".source td").allTextContents();

test("the hottest function comes first, and its source stays text", () =>
  visit(url, async (page) => {
    const source = await show(page, "source");
    assert.deepEqual(await cells(source), ["70", "70", "70.0%", "1", LINES[0]]);
  }));

test("the selected function leads to its source", () =>
  visit(url, async (page) => {
    const functions = await show(page, "functions");
    await row(functions, "mild").click();
    await functions.getByText("Show the source").click();
    await view(page, "source").waitFor();
    assert.deepEqual(await cells(view(page, "source")), ["30", "30", "30.0%", "3", LINES[2]]);
  }));

test("the source opens on the user's function, and there on the user's file", () => {
  saved("basic_string.h", "inlined();\n");
  saved("solver.cc", "mine();\n");
  const [header, own] = ["/opt/gcc/include/bits/basic_string.h", "/work/solver.cc"];
  const costs = `fl=${header}\nfn=append\n1 900\nfl=${own}\nfn=mine\n1 10\nfi=${header}\n1 90\n`;
  const profile = saved("own.cg", `# callgrind format\nevents: Ir\n${costs}`);
  return visit(picture("html", profile, "--source", "--source-path", "."), async (page) => {
    const source = await show(page, "source");
    assert.match(await selected(source).innerText(), /mine/);
    assert.deepEqual(await source.locator("th.code").allTextContents(), [own, header]);
    await row(source, "append").click();
    assert.deepEqual(await source.locator("th.code").allTextContents(), [header]);
  });
});

test("a header in the include/ beside the user's src/ is the user's", () => {
  const files = ["/g4/include/G4Step.hh", "/work/include/det/Hit.hh", "/work/src/Run.cc"];
  files.forEach((file) => saved(file.split("/").pop(), "code();\n"));
  const costs = files.map((file, i) => `fl=${file}\nfn=f${i}\n1 ${30 - 10 * i}\n`).join("");
  const profile = saved("layout.cg", `# callgrind format\nevents: Ir\n${costs}`);
  return visit(picture("html", profile, "--source", "--source-path", "."), async (page) => {
    assert.deepEqual(await names(await show(page, "source")), ["f1", "f2", "f0"]);
  });
});

test("a function without source says why", () => {
  const profile = saved("b.cg", `${GRAPH}fl=gone.c\nfn=lost\n1 50\n`);
  return visit(picture("html", profile, "--source"), async (page) => {
    await row(await show(page, "functions"), "lost").click();
    assert.match(await (await show(page, "source")).innerText(), /no source for lost.*could be read/);
  });
});

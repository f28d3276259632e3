// The Source view of `html --source`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { picture, saved, visit } from "./support.js";
import { row, show, view } from "./views.js";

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

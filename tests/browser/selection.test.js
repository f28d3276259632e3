// A page of a part of a two-rank job, and the way from its hot spots to its functions.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSame, picture, recordJob, visit } from "./support.js";
import { overflow, row, rows, selected, view } from "./views.js";

const url = picture("html", recordJob(), "--rank", "0");

test("it names its selection, and the size of the job", () =>
  visit(url, async (page) => {
    assert.match(await page.locator("header").innerText(), /Selection: rank 0 of 2/);
    assert.match(await view(page, "overview").innerText(), /Ranks\s+1 of 2/);
    assert.equal(await overflow(page), 0);
  }));

test("an MPI hot spot leads to its function, which has that total", () =>
  visit(url, async (page) => {
    const named = ({ name }) => name === "MPI_Sendrecv";
    const hot = (await rows(view(page, "overview"))).find(named);
    await row(view(page, "overview"), "MPI_Sendrecv").click();
    const functions = view(page, "functions");
    assert.match(await selected(functions).innerText(), /MPI_Sendrecv/);
    assertSame((await rows(functions)).find(named).figures.total, hot.figures.self, "its total");
    assert.match(await functions.locator(".callers").innerText(), /\w/);
  }));

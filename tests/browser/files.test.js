// The page's view of files.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSame, json, picture, text, visit } from "./support.js";
import { overflow, rows, show } from "./views.js";

const NAME = "<img src=x>";

text("run", "-q", "-o", "dd.nprof", "dd", "if=/dev/zero", `of=${NAME}`, "bs=8", "count=500000");

test("it has the rows of `io`, with paths as text", () =>
  visit(picture("html", "dd.nprof"), async (page) => {
    const files = await show(page, "io");
    const expected = json("io", "dd.nprof");
    assertSame((await rows(files))[0].figures.write_calls, expected.process.write_calls, "writes");
    const paths = await files.locator("td.path").allTextContents();
    assert.deepEqual(
      paths,
      expected.rows.map((row) => row.path ?? "[unknown]"),
    );
    assert.ok(paths.some((path) => path.endsWith(NAME)));
    assert.equal(await overflow(page), 0);
  }));

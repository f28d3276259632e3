// The page's view of threads.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { json, picture, text, visit } from "./support.js";
import { overflow, show } from "./views.js";

const TESTS = fileURLToPath(new URL("..", import.meta.url));

const build = `gcc -O2 -g -fopenmp -I "$0programs" "$0analysis/programs/omp_shapes.c" -o shapes`;
text("run", "-q", "-o", "build.nprof", "sh", "-c", build, TESTS);
text("run", "-q", "-o", "omp.nprof", "./shapes", "mutex");

test("it has the rows and the locks of `threads`", () =>
  visit(picture("html", "omp.nprof"), async (page) => {
    const view = await show(page, "threads");
    const { rows, locks } = json("threads", "omp.nprof");
    assert.ok(rows.some((row) => row.name === "queue_up"));
    assert.deepEqual(
      await view.locator("td.label").allTextContents(),
      [...rows, ...locks].map((row) => row.name ?? "[no function]"),
    );
    assert.equal(await overflow(page), 0);
  }));

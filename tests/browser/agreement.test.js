// The page and the flame graph's SVG file give a function the same short name and colour.
import assert from "node:assert/strict";
import { test } from "node:test";
import { picture, saved, visit } from "./support.js";

const LEAVES = [
  ["outer::inner::TimeStepper<double, 3>::advance_everything<int>", "libsolve.so", 50],
  ["mesh::AdaptiveTriangulation::execute_coarsening", "libmesh.so", 25],
  ["MPI_Allreduce", "libmpi.so", 15],
  ["a_long_name_of_a_plain_function_in_c", "libsolve.so", 10],
];
const samples = LEAVES.map(
  ([name, library, weight], i) =>
    `app 7 1.00000${i}: ${weight} cycles:\n\t10 ${name} (/${library})\n\t20 main (/app)\n\n`,
);
const profile = saved("leaves.perf", samples.join(""));
const html = `${picture("html", profile)}#view=flame`;

/** The leaves of the SVG as it was written. */
async function leavesAt(width) {
  let leaves;
  const read = (all) =>
    all.slice(-4).map(({ children: [title, rect, text] }) => ({
      name: title.textContent.split("\n")[0],
      colour: rect.getAttribute("fill"),
      label: text.textContent,
    }));
  await visit(picture("flame", profile, "--width", String(width)), async (page) => {
    leaves = await page.locator(".box").evaluateAll(read);
  });
  return leaves;
}

test("the script shortens a name as the program does", async () => {
  const labels = new Map();
  for (const width of [500, 600, 1300]) {
    for (const { name, label } of await leavesAt(width)) labels.set(label, name);
  }
  assert.ok(labels.has("inner::TimeStepper<…>::advance_everything<…>"));
  await visit(html, async (page) => {
    for (const [label, name] of labels) {
      assert.equal(await page.evaluate(`shorten(${JSON.stringify(name)}, ${label.length})`), label);
    }
  });
});

test("a box has one colour, and MPI has its own", async () => {
  const colours = (await leavesAt(1200)).map((leaf) => leaf.colour);
  assert.deepEqual([new Set(colours).size, colours[2], colours[3]], [3, "#ee8866", colours[0]]);
  const painted = (canvas) =>
    [0.25, 0.6, 0.8, 0.95].map((across) => {
      const [x, y] = [across * canvas.width, canvas.height - 3];
      const pixel = canvas.getContext("2d").getImageData(x, y, 1, 1);
      return `#${[...pixel.data.slice(0, 3)].map((byte) => byte.toString(16)).join("")}`;
    });
  await visit(html, async (page) => {
    assert.deepEqual(await page.locator("canvas").evaluate(painted), colours);
  });
});

// Every kind of diagnosis leads to its evidence. Each profile in fixtures/diagnosed/ is of a
// small program with the one fault that it is named after.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { drawn } from "./browser.js";
import { generated, json, picture, saved, visit } from "./support.js";
import { fragment, overflow, view } from "./views.js";

const read = (path) => readFileSync(new URL(path, import.meta.url));

// By kind: the view of its evidence, and a profile other than that in diagnosed/.
const KINDS = {
  "late-rank": ["ranks", "../fixtures/v2/messages.nprof"],
  "moving-imbalance": ["messages"],
  "serialised-ranks": ["ranks", "../fixtures/v2/states.nprof"],
  communication: ["ranks", "../fixtures/v1/flame.nprof"],
  "thread-imbalance": ["threads"],
  "serial-section": ["threads"],
  lock: ["threads"],
  "shared-core": ["waits"],
  io: ["io"],
  sleep: ["waits"],
  "system-time": ["waits"],
  "memory-growth": ["memory"],
  slowdown: ["timeline", "../fixtures/v2/timeline.nprof"],
  "hot-spot": ["functions", "../fixtures/v1/serial.nprof"],
};

// Their profiles have no row for the place, so the view opens with nothing selected.
const UNPLACED = ["serialised-ranks", "communication"];

function stored(kind) {
  return saved(`${kind}.nprof`, read(KINDS[kind]?.[1] ?? `../fixtures/diagnosed/${kind}.nprof`));
}

async function follow(page, kind, name) {
  await view(page, "overview").locator(`[data-kind=${kind}] a`).first().click();
  await view(page, name).waitFor();
  await drawn(page);
  assert.equal(await overflow(page), 0);
}

/** The text of the selected rows that nothing hides. */
function selectedInSight(page) {
  return page.locator("main tr[aria-selected=true]").evaluateAll((all) =>
    all.flatMap((row) => {
      const { left, top, height } = row.getBoundingClientRect();
      const seen = row.contains(document.elementFromPoint(left + 20, top + height / 2));
      return seen ? [row.textContent] : [];
    }),
  );
}

test("the list here has every kind with a cure, and the page knows every view", () => {
  const table = String(read("../../src/analysis/diagnose/cures.c"));
  const kinds = [...table.matchAll(/\{"([\w-]+)", "(\w+)", (true|false)\}/g)];
  const cured = kinds.filter((kind) => kind[3] === "true").map((kind) => kind[1]);
  assert.deepEqual(cured, Object.keys(KINDS));
  return visit(picture("html", stored("hot-spot")), async (page) => {
    const known = await page.evaluate("Object.keys(VIEWS_OF_EVIDENCE)");
    for (const [, kind, command] of kinds) assert.ok(known.includes(command), kind);
  });
});

for (const [kind, [name]] of Object.entries(KINDS)) {
  test(`${kind} leads to its place in ${name}, and Back returns`, () => {
    const profile = stored(kind);
    const diagnosis = json("report", profile).diagnoses.find((each) => each.kind === kind);
    return visit(picture("html", profile), async (page) => {
      await follow(page, kind, name);
      const inSight = await selectedInSight(page);
      const placed = inSight.some((text) => text.includes(diagnosis.name));
      assert.equal(placed, !UNPLACED.includes(kind), String(inSight));
      assert.ok(diagnosis.text.includes((await page.locator(".why").innerText()).slice(0, 9)));
      if (name === "timeline") assert.ok(await page.locator(".stretch").isVisible());
      await page.goBack();
      await view(page, "overview").waitFor();
    });
  });
}

test("the late rank of a large job is in sight, and a click from its function", () => {
  const job = generated(40);
  const { rank, name } = json("report", job).diagnoses.find(({ kind }) => kind === "late-rank");
  return visit(picture("html", job), async (page) => {
    await follow(page, "late-rank", "ranks");
    assert.ok((await selectedInSight(page)).some((text) => text.startsWith(`${rank}late`)));
    await page.getByRole("link", { name: `Functions of rank ${rank}` }).click();
    await view(page, "functions").waitFor();
    assert.ok((await selectedInSight(page)).some((text) => text.startsWith(name)));
    assert.equal(fragment(page).get("rank"), String(rank));
  });
});

test("a remark leads on too", async () => {
  await visit(picture("html", stored("allocation")), async (page) => {
    await follow(page, "allocation", "functions");
    assert.match((await selectedInSight(page))[0], /^churn/);
  });
  await visit(picture("html", generated(2, "--killed")), (page) => follow(page, "hang", "stacks"));
});

test("the parts of the budget lead to their views", async () => {
  for (const [kind, parts] of Object.entries({
    sleep: { sleep: "waits", compute: "functions" },
    io: { io: "io" },
    lock: { lock: "threads" },
    "moving-imbalance": { mpi: "messages" },
  })) {
    await visit(picture("html", stored(kind)), async (page) => {
      for (const [part, name] of Object.entries(parts)) {
        await page.locator(`.budget-key [data-part=${part}] a`).click();
        await view(page, name).waitFor();
        if (name === "waits") assert.match((await selectedInSight(page))[0], /await_input/);
        await page.goBack();
      }
    });
  }
});

// The page's matrix of messages, who waits for whom, and where a killed job stood.
import assert from "node:assert/strict";
import { test } from "node:test";
import { generated, json, picture, visit } from "./support.js";
import { overflow, show } from "./views.js";

const cell = (section, start) => section.locator(`.matrix i[aria-label^="${start}:"]`);
const colour = (patch) => patch.evaluate((each) => getComputedStyle(each).backgroundColor);

test("a small job has a cell for each pair, with senders down", () => {
  const job = generated(6);
  return visit(picture("html", job), async (page) => {
    const section = await show(page, "messages");
    assert.equal(await section.locator(".matrix i").count(), json("messages", job).pairs.length);
    const [near, far] = [1, 5].map((to) => cell(section, `From rank 0 to rank ${to}`));
    await far.hover();
    const reading = await section.locator(".reading").innerText();
    assert.equal(reading, "From rank 0 to rank 5: 8 B in 1 message");
    const [left, right] = [await near.boundingBox(), await far.boundingBox()];
    assert.ok(left.y === right.y && left.x < right.x);
    const byBytes = await colour(far);
    assert.notEqual(byBytes, await colour(near));
    await section.locator(".switch").getByText("Messages").click();
    assert.notEqual(await colour(far), byBytes);
    assert.equal(await overflow(page), 0);
  });
});

test("a large job's cells are sums over groups of ranks", () => {
  const job = generated(131);
  return visit(picture("html", job), async (page) => {
    const section = await show(page, "messages");
    const labels = await section.locator(".matrix i").evaluateAll((all) => all.map((each) => each.ariaLabel));
    const counts = labels.map((label) => Number(label.match(/(\d+) messages?$/)[1]));
    assert.equal(counts.reduce((sum, count) => sum + count), json("messages", job).total.messages);
    const last = await cell(section, "From ranks 0–3 to ranks 128–130").getAttribute("aria-label");
    assert.match(last, /24 B in 3 messages$/);
    assert.equal(await overflow(page), 0);
  });
});

test("the longest wait names its call, the late rank and what that was doing", () => {
  const job = generated(8);
  return visit(picture("html", job), async (page) => {
    const section = await show(page, "messages");
    const [longest] = json("messages", job).waits;
    const text = await section.locator("tr", { hasText: longest.call }).first().innerText();
    const [name, call, , rank, late, doing] = text.trim().split(/\s+/);
    assert.deepEqual(
      [name, call, Number(rank), Number(late), doing],
      [longest.name, longest.call, longest.rank, longest.for_rank, longest.doing],
    );
    assert.equal(await overflow(page), 0);
  });
});

test("a killed job's page has its stacks, the odd one first", () =>
  visit(picture("html", generated(12, "--killed")), async (page) => {
    const text = await (await show(page, "stacks")).innerText();
    assert.match(text, /At the end 11 ranks had waited 120 s in MPI_Allreduce/);
    assert.match(text, /rank \d+: computing[^]*refine_mesh[^]*in MPI_Allreduce for 120 s/i);
    assert.equal(await overflow(page), 0);
  }));

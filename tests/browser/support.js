// Makes pictures with the build that $NESTPROF_BUILD names, and opens them as a user would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { LAPTOP, launch } from "./browser.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const BUILD = resolve(process.env.NESTPROF_BUILD ?? join(ROOT, "build"));
const NESTPROF = join(BUILD, "bin", "nestprof");
const PATIENCE = 30_000; // milliseconds; only there to end a hang

const folder = mkdtempSync(join(tmpdir(), "nestprof-browser-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
const browser = await launch();
after(() => browser.close());

function run(program, ...words) {
  // Open MPI refuses to start as root, which is what containers and CI are.
  const env = { ...process.env, OMPI_ALLOW_RUN_AS_ROOT: "1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1" };
  return execFileSync(program, words, { cwd: folder, env, encoding: "utf8", stdio: "pipe" });
}

export const text = (...words) => run(NESTPROF, ...words);

export function json(view, profile, ...options) {
  return JSON.parse(text(view, profile, "--format", "json", ...options));
}

/** Writes a profile, and returns its name. */
export function saved(name, content) {
  writeFileSync(join(folder, name), content);
  return name;
}

/** Records examples/flame.c on two ranks, of which rank 1 has all the chemistry. */
export function recordJob() {
  const lib = join(BUILD, "lib");
  const compile = ["-O2", "-g", "-DUSE_MPI", `-I${ROOT}include`, `${ROOT}examples/flame.c`];
  const link = [`-L${lib}`, `-Wl,-rpath,${lib}`, "-lnestprof", "-lm"];
  run("mpicc.openmpi", ...compile, "-o", "flame", ...link);
  const ranks = ["mpirun.openmpi", "--oversubscribe", "-n", "2", "./flame"];
  run(NESTPROF, "run", "-q", "-o", "job.nprof", ...ranks);
  return "job.nprof";
}

/** Writes the run directory of a made-up job, and returns its name. */
export function generated(ranks, ...options) {
  run(join(BUILD, "bench", "generate_run"), ...options, `${ranks}.nprof.d`, String(ranks), "10");
  return `${ranks}.nprof.d`;
}

/** Runs `html`, `graph` or `flame`, and returns the picture's URL. */
export function picture(command, profile, ...options) {
  const file = join(folder, `${profile}.${command === "html" ? "html" : `${command}.svg`}`);
  run(NESTPROF, command, profile, "-o", file, ...options);
  return pathToFileURL(file).href;
}

/** Runs `diff` or `scale` with `-o name`, and returns the picture's URL. */
export function comparison(name, ...words) {
  run(NESTPROF, ...words, "-o", name);
  return pathToFileURL(join(folder, name)).href;
}

/** Calls `use` with a new tab on the URL. A console error, dialog or other request fails it. */
export async function visit(url, use, settings = {}) {
  const page = await browser.newPage({ viewport: LAPTOP, offline: true, ...settings });
  const file = url.split("#")[0];
  const faults = [];
  page.setDefaultTimeout(PATIENCE);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
  page.on("request", (sent) => sent.url().split("#")[0] !== file && faults.push(sent.url()));
  page.on("dialog", (dialog) => {
    faults.push(`dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  try {
    await page.goto(url);
    if (file.endsWith(".html")) await page.locator("body[data-ready]").waitFor();
    await use(page);
  } finally {
    await page.close();
    // An error in the page explains a failure better than the timeout that follows it.
    assert.deepEqual(faults, []);
  }
}

/** Retries the assertions in `check` while the page catches up with an action. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((done) => setTimeout(done, 50));
    }
  }
}

/** The page stores figures with fewer digits than JSON has. Unknown equals only unknown. */
export function assertSame(actual, expected, what) {
  const message = `${what}: ${actual}, expected ${expected}`;
  if (expected === null) assert.equal(actual, undefined, message);
  else assert.ok(Math.abs(actual - expected) <= 1e-5 * Math.abs(expected), message);
}

// Chromium as the tests and the benchmark start it.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

export const LAPTOP = { width: 1280, height: 720 };

export function launch() {
  const found = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" });
  return chromium.launch({
    executablePath: found.trim(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  });
}

/** Waits until whatever the last action scheduled has been drawn. */
export function drawn(page) {
  return page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}

// The system's Firefox, which Playwright cannot drive. Its own protocol, Marionette, takes the
// commands of WebDriver as JSON on a local socket, each after its length.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";

const PREFERENCES = {
  "marionette.port": 0, // any free one
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "dom.ipc.processPrelaunch.enabled": false,
};
const PATIENCE = 120_000; // milliseconds; only there to end a hang

async function* messagesFrom(socket) {
  let bytes = Buffer.alloc(0);
  for await (const piece of socket) {
    bytes = Buffer.concat([bytes, piece]);
    for (let colon; (colon = bytes.indexOf(":")) >= 0; ) {
      const end = colon + 1 + Number(bytes.toString("utf8", 0, colon));
      if (bytes.length < end) break;
      yield JSON.parse(bytes.toString("utf8", colon + 1, end));
      bytes = bytes.subarray(end);
    }
  }
}

async function portOf(firefox, home) {
  const file = join(home, "MarionetteActivePort");
  for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await pause(50)) {
    if (firefox.exitCode !== null || firefox.signalCode) break;
    const port = existsSync(file) && Number(readFileSync(file, "utf8"));
    if (port) return port;
  }
  throw new Error("Firefox did not start");
}

async function sessionOn(socket) {
  const messages = messagesFrom(socket);
  await messages.next(); // a greeting
  let id = 0;
  const send = async (command, parameters = {}) => {
    const text = JSON.stringify([0, ++id, `WebDriver:${command}`, parameters]);
    socket.write(`${Buffer.byteLength(text)}:${text}`);
    const [, , error, result] = (await messages.next()).value;
    if (error) throw new Error(`${command}: ${error.message}`);
    return result?.value;
  };
  await send("NewSession");
  const stroke = (value) => ["keyDown", "keyUp"].map((type) => ({ type, value }));
  return {
    goto: (url) => send("Navigate", { url }),
    reload: () => send("Refresh"),
    screenshot: () => send("TakeScreenshot", { full: false }),
    evaluate: (action, ...args) =>
      send("ExecuteScript", { script: `return (${action})(...arguments)`, args }),
    type: (keys) =>
      send("PerformActions", {
        actions: [{ type: "key", id: "keyboard", actions: [...keys].flatMap(stroke) }],
      }),
  };
}

/** Calls `use` with a tab of a new Firefox, which can reach no host. */
export async function withFirefox(use) {
  const find = "command -v firefox-esr || command -v firefox";
  const program = execFileSync("sh", ["-c", find], { encoding: "utf8" }).trim();
  const home = mkdtempSync(join(tmpdir(), "nestprof-firefox-"));
  const lines = Object.entries(PREFERENCES).map(
    ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`,
  );
  writeFileSync(join(home, "user.js"), lines.join(""));
  const words = ["--headless", "--offline", "--marionette", "--no-remote", "--profile", home];
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home };
  const firefox = spawn(program, words, { env, stdio: "ignore" });
  const ended = once(firefox, "exit");
  try {
    await use(await sessionOn(connect(await portOf(firefox, home), "127.0.0.1")));
  } finally {
    firefox.kill("SIGKILL");
    await ended;
    rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  }
}

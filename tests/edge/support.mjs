// An origin, the two hosts, and a client that decodes nothing. All are on loopback.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import http from "node:http";
import net from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const project = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const PNG = readFileSync(project("crates/sniffgate-engine/tests/samples/red.png"));
export const HTML = Buffer.from("<!doctype html><script>alert(1)</script>");
export const UNTYPED = { "content-type": "binary/octet-stream" };

/** A folder outside the checkout. */
export const scratch = mkdtempSync(join(tmpdir(), "sniffgate-edge-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

// The test runner ends a file that is late with a signal, which would skip the handlers of "exit".
process.on("SIGTERM", () => process.exit(1));

let files = 0;
export function save(content) {
  const path = join(scratch, `file-${files++}`);
  writeFileSync(path, content);
  return path;
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

const handlers = new Map();
const origin = http.createServer((request, response) => handlers.get(request.url)(request, response));
// A test that runs a compiler blocks this process, and the idle timer would then cut the next test's request.
origin.keepAliveTimeout = 0;
origin.on("connection", (socket) => socket.unref());
export const originPort = await listen(origin.unref());

/** Gives the origin a new path, which has no extension unless it is given one. */
export function route(handler, path = `/${handlers.size}`) {
  handlers.set(path, handler);
  return path;
}

/** A handler that serves `body` as a store does, with ranges, and lists the requests in `seen`. */
export function stored(body, fields, seen = []) {
  return (request, response) => {
    seen.push(request);
    const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? "") ?? [];
    const part = first ? body.subarray(Number(first), last ? Number(last) + 1 : undefined) : body;
    const head = { etag: '"v1"', "content-length": part.length, ...fields };
    if (first) head["content-range"] = `bytes ${first}-${Number(first) + part.length - 1}/${body.length}`;
    response.writeHead(first ? 206 : 200, head).end(part);
  };
}

const hosts = [];
process.on("exit", () => {
  for (const host of hosts) host.kill("SIGKILL");
});

/** Runs `tests/edge/envoy` or `tests/edge/workerd` before the origin. It rejects with the log if that ends. */
export async function startHost(name, variables = {}) {
  const placeholder = net.createServer();
  const port = await listen(placeholder);
  await once(placeholder.close(), "close");
  const child = spawn(project(`tests/edge/${name}`), [`127.0.0.1:${port}`, `127.0.0.1:${originPort}`], {
    env: { ...process.env, ...variables },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const log = buffer(child.stderr);
  hosts.push(child);
  while (!(await accepts(port))) {
    if (child.exitCode !== null || child.signalCode !== null) throw new Error(`${name} ended: ${await log}`);
    await sleep(50);
  }

  const open = async (path, options) => {
    const request = http.request({ host: "127.0.0.1", port, path, agent: false, ...options }).end();
    return (await once(request, "response"))[0];
  };
  return {
    /** Resolves with the head, and leaves the body to be read. */
    open,
    async get(path, options) {
      const response = await open(path, options);
      return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
    },
    peakMiB: () => /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1] / 1024,
    stop: () => child.kill("SIGKILL"),
  };
}

/** As `startHost`, for the length of one test. */
export async function hostFor(test, name, variables) {
  const host = await startHost(name, variables);
  test.after(host.stop);
  return host;
}

async function accepts(port) {
  const socket = net.connect(port, "127.0.0.1");
  try {
    await once(socket, "connect");
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

export function assertSandboxedDownload(headers) {
  assert.match(headers["content-disposition"], /^attachment/);
  assert.match(headers["content-security-policy"], /\bsandbox\b/);
  assert.equal(headers["x-content-type-options"], "nosniff");
}

// What is particular to the filter: its settings, trailers and traps.

import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  assertSandboxedDownload,
  HTML,
  hostFor,
  PNG,
  project,
  route,
  save,
  startHost,
  stored,
  UNTYPED,
} from "./support.mjs";
import { withTrap } from "./trap.mjs";

const FILTER = readFileSync(project("target/edge/sniffgate_envoy.wasm"));
const SETTINGS = '{ "probe_cluster": "store" }';

/** The variables for `deploy/envoy.yaml` with other settings, and with `edit` made to the rest. */
function configured(settings, edit = (config) => config) {
  const config = readFileSync(project("deploy/envoy.yaml"), "utf8");
  assert.ok(config.includes(SETTINGS));
  return { EDGE_CONFIG: save(edit(config.replace(SETTINGS, settings))) };
}

/** The variables for a filter that traps in `callback`. Envoy fails some streams only once they are idle. */
function trapping(callback) {
  const impatient = (config) => config.replace(/^( *)stat_prefix.*$/m, "$&\n$1stream_idle_timeout: 3s");
  return {
    ...configured('{ "probe_cluster": "store", "wait": "1h" }', impatient),
    EDGE_FILTER: save(withTrap(FILTER, `proxy_on_${callback}`)),
  };
}

function assertEnvoysOwnError({ status, body }) {
  assert.match(`${status} ${body}`, /^(503 |(408|504) stream timeout)$/);
}

test("the filter is under 500 KiB", () => {
  assert.ok(FILTER.length < 500 << 10, `${FILTER.length} bytes`);
});

test("bad settings keep Envoy from starting, and the log says why", async () => {
  const mistakes = [
    ['{ "mdoe": "guard" }', /unknown field `mdoe`/],
    ['{ "names": "no" }', /names: invalid type/],
    ['{ "trust_as_passive": ["text/html"] }', /trust_as_passive\[0\]: .*text\/html/],
    ['{ "probe_cluster": 1 }', /`probe_cluster`/],
    ['{ "mode": "guard", }', /trailing comma/],
  ];
  for (const [settings, cause] of mistakes) {
    await assert.rejects(
      startHost("envoy", configured(settings)).then((host) => host.stop()),
      cause,
    );
  }
});

test("settings apply, and without a cluster there is no probe", async (t) => {
  const host = await hostFor(t, "envoy", configured('{ "active": "text", "revalidate": false }'));
  const seen = [];
  const page = route(stored(HTML, { "content-type": "text/html" }, seen));
  const { headers } = await host.get(page, { headers: { "if-none-match": '"v1"' } });
  assert.match(headers["content-type"], /^text\/plain/);
  assert.equal(seen[0].headers["if-none-match"], undefined);

  const head = await host.get(route(stored(PNG, UNTYPED, seen)), { method: "HEAD" });
  assert.deepEqual([head.headers["content-type"], seen.length], ["application/octet-stream", 2]);
});

test("a cluster that does not exist only costs the probe", async (t) => {
  const host = await hostFor(t, "envoy", configured('{ "probe_cluster": "misspelt" }'));
  const { status, headers } = await host.get(route(stored(PNG, UNTYPED)), { method: "HEAD" });
  assertSandboxedDownload(headers);
  assert.deepEqual([status, headers["cache-control"]], [200, "no-store"]);
});

test("trailers end the wait, and are passed on", async (t) => {
  const withTrailers = (config) =>
    config.replace(
      /^( *)(stat_prefix|connect_timeout).*$/gm,
      "$&\n$1http_protocol_options: { enable_trailers: true }",
    );
  const host = await hostFor(t, "envoy", configured(SETTINGS, withTrailers));
  const path = route((_, response) => {
    response.writeHead(200, UNTYPED).write("plain words");
    response.addTrailers({ digest: "abc" });
    response.end();
  });
  const response = await host.open(path);
  assert.equal((await response.toArray()).join(""), "plain words");
  assert.match(response.headers["content-type"], /^text\/plain/);
  assert.equal(response.trailers.digest, "abc");
});

for (const callback of ["request_headers", "response_headers", "response_body"]) {
  test(`a trap on ${callback} lets nothing out`, async (t) => {
    const host = await hostFor(t, "envoy", trapping(callback));
    const path = route(stored(HTML, UNTYPED));
    assertEnvoysOwnError(await host.get(path));
    // This one finds the filter broken, or loaded again.
    assertEnvoysOwnError(await host.get(path));
  });
}

test("a trap on a probe's answer lets nothing out, even of a response that is held beside it", async (t) => {
  const host = await hostFor(t, "envoy", trapping("http_call_response"));
  const origin = new EventEmitter();
  const slow = route((_, response) => {
    response.writeHead(200, UNTYPED).write("<", () => origin.emit("started", response));
  });
  const bystander = host.get(slow);
  const [rest] = await once(origin, "started");
  const probed = route((request, response) => {
    stored(HTML, UNTYPED)(request, response);
    if (request.headers.range === "bytes=0-511") setTimeout(() => rest.end(HTML.subarray(1)), 200);
  });
  assertEnvoysOwnError(await host.get(probed, { headers: { range: "bytes=1-" } }));
  // On a slow machine the rest can beat the trap.
  const answer = await bystander;
  if (answer.status === 200) assertSandboxedDownload(answer.headers);
  else assertEnvoysOwnError(answer);
});

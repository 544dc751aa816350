// The example Worker, bundled by esbuild, before Miniflare's R2.

import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, readdirSync } from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { load, run } from "./installed.mjs";
import { assertSandboxedDownload, HTML, PNG, project, scratch } from "./support.mjs";

cpSync(project("crates/sniffgate-js/example/worker.js"), join(scratch, "worker.js"));
const flags = ["--bundle", "--format=esm", "--conditions=workerd", "--loader:.wasm=copy"];
run("esbuild", "worker.js", ...flags, "--outdir=bundle", "--log-level=error");
const bundle = join(scratch, "bundle");

const { Miniflare } = await load('export { Miniflare } from "miniflare";');
const miniflare = new Miniflare({
  // Otherwise it would fetch a description of the nearest data centre.
  cf: false,
  host: "127.0.0.1",
  compatibilityDate: "2026-04-01",
  r2Buckets: ["UPLOADS"],
  modulesRoot: bundle,
  modules: [
    { type: "ESModule", path: join(bundle, "worker.js") },
    {
      type: "CompiledWasm",
      path: join(
        bundle,
        readdirSync(bundle).find((name) => name.endsWith(".wasm")),
      ),
    },
  ],
});
after(() => miniflare.dispose());

const bucket = await miniflare.getR2Bucket("UPLOADS");
const put = (key, bytes, httpMetadata) => bucket.put(key, new Uint8Array(bytes), { httpMetadata });
const { httpEtag } = await put("picture", PNG);

async function get(path, options = {}) {
  const request = http.request(new URL(path, await miniflare.ready), { agent: false, ...options }).end();
  const [response] = await once(request, "response");
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}

test("a picture gets its type, whole or in part, whatever is wrong with the request", async () => {
  for (const [options, status, body] of [
    [{}, 200, PNG],
    [{ method: "HEAD" }, 200, Buffer.alloc(0)],
    [{ headers: { range: "bytes=9-" } }, 206, PNG.subarray(9)],
    [{ headers: { range: "bytes=-5" } }, 206, PNG.subarray(-5)],
    [{ headers: { range: "bytes=999-" } }, 200, PNG],
    [{ headers: { range: "bytes=9-", "if-range": '"old"' } }, 200, PNG],
    [{ headers: { "if-none-match": "unquoted" } }, 200, PNG],
    [{ headers: { "if-none-match": httpEtag, "sec-fetch-dest": "document" } }, 200, PNG],
  ]) {
    const answer = await get("/picture", options);
    const found = [answer.status, answer.headers["content-type"], answer.body];
    assert.deepEqual(found, [status, "image/png", body], JSON.stringify(options));
  }
});

test("conditions hold", async () => {
  assert.equal((await get("/picture", { headers: { "if-none-match": httpEtag } })).status, 304);
  assert.equal((await get("/picture", { headers: { "if-match": '"old"' } })).status, 412);
});

test("a page is defused, and coded bytes stay as they are stored", async () => {
  await put("page", HTML, { contentType: "text/html" });
  assertSandboxedDownload((await get("/page")).headers);
  await put("coded", gzipSync(PNG), { contentEncoding: "gzip" });
  const { headers, body } = await get("/coded", { headers: { "accept-encoding": "gzip" } });
  assert.deepEqual([headers["content-type"], body], ["image/png", gzipSync(PNG)]);
});

test("a range of a compressed object gives all of it, which the runtime can decode", async () => {
  await put("text", gzipSync("Some plain text."), { contentEncoding: "gzip" });
  const headers = { range: "bytes=10-19", "accept-encoding": "identity" };
  const { status, body } = await get("/text", { headers });
  assert.deepEqual([status, String(body)], [200, "Some plain text."]);
});

test("a path that is no key gets 404", async () => {
  for (const path of ["/", "/absent", "/%ff", `/${"x".repeat(1025)}`])
    assert.equal((await get(path)).status, 404);
});

// The packed tarball, installed outside the checkout: in Node, in workerd, and under TypeScript.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { installed, load, run } from "./installed.mjs";
import {
  assertSandboxedDownload,
  HTML,
  hostFor,
  originPort,
  PNG,
  project,
  route,
  scratch,
  stored,
  UNTYPED,
} from "./support.mjs";
import { withTrap } from "./trap.mjs";

const wasm = readFileSync(join(installed, "dist/policy_bg.wasm"));
const { createGuard, guard, identify } = await load('export * from "sniffgate";');

const request = (path = "/", init = {}) => new Request(`http://127.0.0.1:${originPort}${path}`, init);
const bytesOf = async (response) => Buffer.from(await response.arrayBuffer());

test("the module is under 500 KiB", () => {
  assert.ok(wasm.length < 500 << 10, `${wasm.length} bytes`);
});

test("the package has the crates' version", () => {
  const { version } = JSON.parse(readFileSync(join(installed, "package.json")));
  assert.ok(readFileSync(project("Cargo.toml"), "utf8").includes(`\nversion = "${version}"`));
});

test("identify names a format from any kind of buffer", () => {
  const png = { type: "image/png", name: "PNG image", extension: "png", family: "image" };
  const { buffer } = Uint8Array.of(0, ...PNG);
  for (const bytes of [PNG, buffer.slice(1), new DataView(buffer, 1)]) assert.deepEqual(identify(bytes), png);
  assert.equal(identify(Buffer.from("PK\x03\x04\x14\0"), "Minutes.DOCX").extension, "docx");
  assert.equal(identify(HTML, "avatar.png"), undefined);
  assert.throws(() => identify("avatar.png"), /a file's bytes/);
});

test("a response, a promise of one and a function are all guarded", async () => {
  const page = () => new Response(HTML, { headers: { "content-type": "text/html" } });
  for (const origin of [page(), Promise.resolve(page()), page]) {
    const response = await guard(request(), origin);
    assertSandboxedDownload(Object.fromEntries(response.headers));
    assert.deepEqual(await bytesOf(response), HTML);
  }
  await assert.rejects(guard(request(), Response.error()));
});

test("a control character does not hide a field from the guard", async () => {
  for (const [name, value, sent] of [
    ["link", '</a>; rel=preconnect; title="\x01"', null],
    ["link", "</a>; rel=next, </\x7f>; rel=preload", "</a>; rel=next"],
    ["refresh", "0; url=/\x01", null],
    ["content-disposition", "attachment;\x01", "attachment"],
  ]) {
    const { headers } = await guard(request(), new Response(PNG, { headers: { [name]: value } }));
    assert.equal(headers.get(name), sent, JSON.stringify(value));
  }
});

test("a body is read once, whether fetch has decoded it or a bucket has not", async () => {
  for (const [coding, encode] of Object.entries({
    gzip: gzipSync,
    deflate: deflateSync,
    br: brotliCompressSync,
  })) {
    const headers = { ...UNTYPED, "content-encoding": coding };
    const fetched = await guard(request(route(stored(encode(PNG), headers))), fetch);
    assert.deepEqual([fetched.headers.get("content-type"), await bytesOf(fetched)], ["image/png", PNG]);

    const kept = await guard(request(), new Response(encode(PNG), { headers }));
    const type = coding === "br" ? "application/octet-stream" : "image/png";
    assert.deepEqual([kept.headers.get("content-type"), await bytesOf(kept)], [type, encode(PNG)]);
  }
});

test("a probe's answer is read, whether fetch has decoded it or a bucket has not", async () => {
  const headers = { ...UNTYPED, "content-encoding": "gzip", etag: '"v1"' };
  const path = route(stored(gzipSync(PNG), headers));
  const bucket = ({ method }) => new Response(method === "HEAD" ? null : gzipSync(PNG), { headers });
  for (const origin of [fetch, bucket]) {
    const response = await guard(request(path, { method: "HEAD" }), origin);
    assert.equal(response.headers.get("content-type"), "image/png");
  }
});

test("a probe whose head is enough is not waited on for its body", async () => {
  const headers = { "content-type": "text/html", etag: '"v1"' };
  const origin = (asked) =>
    asked.headers.has("range")
      ? new Response(new ReadableStream(), { status: 206, headers })
      : new Response(null, { status: 304, headers });
  const response = await createGuard({ wait: "1h" })(
    request("/", { headers: { "if-none-match": '"v1"' } }),
    origin,
  );
  assert.equal(response.headers.get("content-disposition"), "attachment");
});

test("a body is pulled no further than it is read, and cancelling it reaches the origin", async () => {
  let [pulls, isCancelled] = [0, false];
  const endless = new ReadableStream({
    pull: (controller) => controller.enqueue(pulls++ ? new Uint8Array(1000) : PNG),
    cancel: () => {
      isCancelled = true;
    },
  });
  const response = await guard(request(), new Response(endless));
  await new Promise(setImmediate);
  await response.body.cancel();
  assert.ok(pulls < 8 && isCancelled, `${pulls} pulls`);
});

test("settings apply, to the request too", async () => {
  const seen = [];
  const path = route(stored(HTML, { "content-type": "text/html" }, seen));
  const asText = createGuard({ active: "text", revalidate: false });
  const response = await asText(request(path, { headers: { "if-none-match": '"v1"' } }), fetch);
  assert.match(response.headers.get("content-type"), /^text\/plain/);
  assert.equal(seen[0].headers["if-none-match"], undefined);
});

test("bad settings are refused by name", () => {
  assert.throws(() => createGuard({ mdoe: "guard" }), /unknown field `mdoe`/);
  assert.throws(() => createGuard({ wait: 500 }), /wait: `500` is not a time with a unit/);
  assert.throws(
    () => createGuard({ trust_as_passive: ["text/html"] }),
    /trust_as_passive\[0\]: .*text\/html/,
  );
});

test("each key that the type of the settings describes is the policy's", () => {
  const declared = readFileSync(join(installed, "dist/settings.d.ts"), "utf8").matchAll(/(\w+)\?:/g);
  const keys = Array.from(declared, ([, key]) => key);
  assert.ok(keys.includes("mode"));
  for (const key of keys) assert.throws(() => createGuard({ [key]: {} }), new RegExp(`${key}: invalid type`));
});

test("TypeScript finds the types", () => {
  const program = `
    import { createGuard, identify } from "sniffgate";
    import { Hono } from "hono";
    import { guard } from "sniffgate/hono";
    new Hono<{ Variables: { user: string } }>().use("/uploads/*", guard({ active: "text" }));
    const response: Response = await createGuard({ active: "text" })(new Request(""), fetch);
    identify(await response.arrayBuffer())?.extension satisfies string | undefined;
    // @ts-expect-error
    createGuard({ active: "run" });
    // @ts-expect-error
    createGuard({ actvie: "text" });`;
  writeFileSync(join(scratch, "typed.mts"), program);
  run("tsc", "--strict", "--noEmit", "--module", "nodenext", "typed.mts");
});

test("esbuild makes one file of it, which runs where nothing else is installed", () => {
  const program = `import { identify } from "sniffgate"; console.log(identify(Uint8Array.of(${PNG.join()})).type);`;
  writeFileSync(join(scratch, "program.mjs"), program);
  for (const flags of [
    ["--platform=node"],
    ["--platform=node", "--format=esm"],
    ["--platform=browser", "--minify"],
  ]) {
    const input = run("esbuild", "program.mjs", "--bundle", "--log-level=error", ...flags);
    const type = flags.includes("--format=esm") ? "module" : "commonjs";
    const printed = execFileSync("node", [`--input-type=${type}`], {
      input,
      cwd: tmpdir(),
      encoding: "utf8",
    });
    assert.equal(printed, "image/png\n", flags.join(" "));
  }
});

test("in Node, a body that fetch has decoded can be sent on under the guarded head", async () => {
  const text = Buffer.from("words ".repeat(1000));
  for (const [coding, coded, file, label, type] of [
    ["gzip", gzipSync(text), text, UNTYPED, "text/plain; charset=utf-8"],
    ["deflate", deflateSync(text), text, UNTYPED, "text/plain; charset=utf-8"],
    ["br", brotliCompressSync(text), text, { "content-type": "text/event-stream" }, "text/event-stream"],
    ["gzip", gzipSync(gzipSync(PNG)), gzipSync(PNG), UNTYPED, "application/gzip"],
  ]) {
    const path = route(stored(coded, { ...label, "content-encoding": coding }));
    const relay = route(async (_, response) => {
      const guarded = await guard(request(path), fetch);
      response.writeHead(guarded.status, [...guarded.headers].flat()).end(await bytesOf(guarded));
    });
    const relayed = await fetch(request(relay));
    assert.deepEqual([relayed.headers.get("content-type"), await bytesOf(relayed)], [type, file]);
  }
  const kept = await guard(
    request(),
    new Response(gzipSync(PNG), { headers: { "content-encoding": "gzip" } }),
  );
  assert.equal(kept.headers.get("content-encoding"), "gzip");
});

for (const name of ["policy_begin", "exchange_feed", "exchange_decide"]) {
  test(`a trap in ${name} lets nothing out of workerd`, async (t) => {
    const broken = join(scratch, name);
    cpSync(installed, broken, { recursive: true });
    writeFileSync(join(broken, "dist/policy_bg.wasm"), withTrap(wasm, name));
    const host = await hostFor(t, "workerd", { EDGE_PACKAGE: broken });
    const path = route(stored(HTML, UNTYPED));
    for (let attempt = 0; attempt < 2; attempt++) {
      const { status, body } = await host.get(path);
      assert.deepEqual([status, String(body)], [500, "Internal Server Error"]);
    }
  });
}

// The guard in a Hono application, served by Node.

import assert from "node:assert/strict";
import { once } from "node:events";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { load } from "./installed.mjs";
import { assertSandboxedDownload, HTML, originPort, PNG, route, stored, UNTYPED } from "./support.mjs";

const { Hono, serve, guard, middleware } = await load(`
  export { Hono } from "hono";
  export { serve } from "@hono/node-server";
  export { guard } from "sniffgate";
  export { guard as middleware } from "sniffgate/hono";`);

const HOSTILE = {
  "content-type": "text/html",
  "content-disposition": "inline",
  "content-security-policy": "script-src *",
  refresh: "0",
};

let logins = 0;
const fromStore = (c) => {
  assert.equal(c.var.user, "ann");
  const { method, headers } = c.req.raw;
  return fetch(`http://127.0.0.1:${originPort}/${c.req.param("key")}`, { method, headers });
};
const files = new Hono()
  .use(middleware())
  .get("/own", (c) => c.body(HTML, 200, HOSTILE))
  .get("/:key", fromStore);
const app = new Hono()
  .use((c, next) => {
    logins++;
    c.set("user", "ann");
    return next();
  })
  .route("/files", files)
  .use("/assigned/*", async (c, next) => {
    await next();
    c.res = await guard(c.req.raw, c.res);
  })
  .get("/assigned/own", (c) => c.body(HTML, 200, HOSTILE))
  .get("/assigned/:key", fromStore)
  .get("/", (c) => c.html("<h1>Home</h1>"));

const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 });
await once(server, "listening");
after(() => server.close().closeAllConnections());

async function get(path, init) {
  const response = await fetch(`http://127.0.0.1:${server.address().port}${path}`, init);
  const body = Buffer.from(await response.arrayBuffer());
  return { status: response.status, headers: Object.fromEntries(response.headers), body };
}

test("the origin's fields do not come back, with the middleware or by assigning to c.res", async () => {
  for (const folder of ["/files", "/assigned"]) {
    for (const path of ["/own", route(stored(HTML, HOSTILE))]) {
      const { headers, body } = await get(folder + path);
      assertSandboxedDownload(headers);
      assert.deepEqual([headers.refresh, body], [undefined, HTML]);
    }
    const coded = await get(
      folder + route(stored(gzipSync(PNG), { ...UNTYPED, "content-encoding": "gzip" })),
    );
    assert.deepEqual([coded.headers["content-type"], coded.body], ["image/png", PNG]);
  }
  assert.equal((await get("/")).headers["content-security-policy"], undefined);
});

test("a probe goes through the later handlers alone, with their parameters and variables", async () => {
  for (const init of [{ method: "HEAD" }, { headers: { range: "bytes=9-" } }]) {
    const [seen, before] = [[], logins];
    const { headers } = await get(`/files${route(stored(PNG, UNTYPED, seen))}`, init);
    const marks = seen.map((request) => request.headers["sniff-probe"]);
    assert.deepEqual([headers["content-type"], marks, logins - before], ["image/png", [undefined, "?1"], 1]);
  }
});

test("a navigation loses its conditions, and XSLT is refused", async () => {
  const seen = [];
  const path = route(stored(HTML, HOSTILE, seen));
  await get(`/files${path}`, { headers: { "if-none-match": '"v1"', "sec-fetch-dest": "document" } });
  assert.equal(seen[0].headers["if-none-match"], undefined);
  for (const folder of ["/files", "/assigned"]) {
    const { status, headers, body } = await get(folder + path, { headers: { "sec-fetch-dest": "xslt" } });
    assert.deepEqual(
      [status, headers["cache-control"], headers.etag, body.length],
      [403, "no-store", undefined, 0],
    );
  }
});

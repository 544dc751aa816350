// What both hosts must do, with default settings.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { after, before, describe, it } from "node:test";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { assertSandboxedDownload, HTML, PNG, route, startHost, stored, UNTYPED } from "./support.mjs";

const MiB = 1 << 20;
const ZSTD_TEXT = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, 1, 9, 0, 0, 0x41]);
const padded = (start, length) => Buffer.concat([start, randomBytes(length)]);

for (const name of ["envoy", "workerd"]) {
  describe(name, () => {
    let host;
    before(async () => {
      host = await startHost(name);
    });
    after(() => host.stop());

    it("relabels a picture, and keeps its bytes, length and validator", async () => {
      for (const file of [PNG, padded(PNG, 4 * MiB)]) {
        const { headers, body } = await host.get(route(stored(file, UNTYPED)));
        assert.equal(headers["content-type"], "image/png");
        assert.deepEqual([headers["content-length"], headers.etag], [String(file.length), '"v1"']);
        assert.ok(body.equals(file));
      }
    });

    it("makes a page a sandboxed download, whatever the origin's fields say", async () => {
      const fields = {
        "content-type": ["image/png", "text/html"],
        "content-disposition": ["inline", "inline"],
        "content-security-policy": "frame-ancestors 'none'",
        "x-content-type-options": ["other", "nosniff"],
        "sniffed-type": ["image/png", "image/gif"],
        "set-cookie": ["a=1", "b=2"],
        refresh: ["0", "1"],
      };
      const { headers } = await host.get(route(stored(HTML, fields)));
      assertSandboxedDownload(headers);
      assert.deepEqual([headers["content-type"], headers["sniffed-type"]], ["text/html", "text/html"]);
      assert.match(headers["content-security-policy"], /^frame-ancestors 'none', /);
      assert.deepEqual([headers["set-cookie"], headers.refresh], [["a=1", "b=2"], undefined]);
    });

    it("keeps a file's name that is not ASCII", async () => {
      const raw = Buffer.from("é日.html").toString("latin1");
      const disposition = `inline; filename="${raw}"; filename*=UTF-8''${raw}`;
      const path = route((_, response) => {
        const head = `HTTP/1.1 200 OK\r\ncontent-disposition: ${disposition}\r\ncontent-length: ${HTML.length}`;
        response.socket.end(`${head}\r\nconnection: close\r\n\r\n${HTML}`, "latin1");
      });
      const expected = `attachment; filename="${raw}"; filename*=UTF-8''%C3%A9%E6%97%A5.html`;
      assert.equal((await host.get(path)).headers["content-disposition"], expected);
    });

    it("guards an empty body, an error, a redirect and a 304", async () => {
      for (const status of [200, 204, 302, 304, 404]) {
        const head = { "content-type": "text/html", location: "/elsewhere" };
        const answer = await host.get(route((_, response) => response.writeHead(status, head).end()));
        assert.deepEqual([answer.status, answer.headers["x-content-type-options"]], [status, "nosniff"]);
        if (status !== 204) assert.match(answer.headers["content-security-policy"], /sandbox/);
      }
    });

    it("reads through a content coding, and leaves the coded bytes alone", async () => {
      const codings = [
        ["gzip", gzipSync(PNG, { level: 1 }), "image/png"],
        ["deflate", deflateSync(PNG), "image/png"],
        // workerd decodes this one itself.
        ["br", brotliCompressSync(PNG), name === "workerd" ? "image/png" : "application/octet-stream"],
        ["zstd", ZSTD_TEXT, name === "workerd" ? "text/plain; charset=utf-8" : "application/octet-stream"],
      ];
      for (const [coding, coded, type] of codings) {
        const path = route(stored(coded, { ...UNTYPED, "content-encoding": coding }));
        const { headers, body } = await host.get(path, { headers: { "accept-encoding": coding } });
        assert.deepEqual([headers["content-type"], headers["content-encoding"], body], [type, coding, coded]);
        assert.equal(headers["content-length"], String(coded.length), coding);
      }
    });

    it("waits for a signature that comes in pieces", async () => {
      const path = route((_, response) => {
        response.writeHead(200, UNTYPED).write(PNG.subarray(0, 3));
        setTimeout(() => response.end(PNG.subarray(3)), 20);
      });
      const { headers, body } = await host.get(path);
      assert.deepEqual([headers["content-type"], body], ["image/png", PNG]);
    });

    it("gives up on late bytes, and still delivers them", async () => {
      for (const early of [0, 3]) {
        const file = padded(HTML, 2 * MiB);
        let finish;
        const path = route((_, response) => {
          response.writeHead(200, UNTYPED).flushHeaders();
          response.write(file.subarray(0, early));
          finish = () => response.end(file.subarray(early));
        });
        const response = await host.open(path);
        assertSandboxedDownload(response.headers);
        assert.match(response.headers["sniff-status"], /skipped=timeout/);
        assert.equal(response.headers["cache-control"], "no-store");
        finish();
        assert.ok((await buffer(response)).equals(file));
      }
    });

    it("does not pass off a broken body as whole", async () => {
      const path = route((_, response) => {
        response.writeHead(200, { ...UNTYPED, "content-length": 100 }).write("<ht", () => response.destroy());
      });
      const outcome = await host.get(path).catch(() => "cut");
      assert.ok(outcome === "cut" || outcome.status >= 500, `got ${outcome.status}`);
    });

    it("passes each event of a stream on before the next is sent", async () => {
      let events;
      const path = route((_, response) => {
        events = response.writeHead(200, { "content-type": "text/event-stream" });
        events.flushHeaders();
      });
      const response = await host.open(path);
      assert.doesNotMatch(response.headers["sniff-status"], /timeout/);
      for (const event of ["data: 1\n\n", "data: 2\n\n"]) {
        events.write(event);
        assert.equal(String(await once(response, "data")), event);
      }
      events.end();
    });

    it("probes for a range and for a HEAD, with the client's credentials", async () => {
      const file = padded(PNG, 2000);
      const requests = [
        [{ headers: { range: "bytes=1000-" } }, file.subarray(1000)],
        [{ headers: { range: "bytes=0-1" } }, file.subarray(0, 2)],
        [{ method: "HEAD" }, Buffer.alloc(0)],
      ];
      for (const [{ method, headers }, expected] of requests) {
        const seen = [];
        const path = route(stored(file, UNTYPED, seen));
        const answer = await host.get(path, { method, headers: { ...headers, authorization: "Bearer key" } });
        assert.deepEqual([answer.headers["content-type"], answer.body], ["image/png", expected]);
        assert.equal(answer.headers["content-length"], String(expected.length || file.length));
        const probe = [seen.length, seen[1].method, seen[1].headers.range, seen[1].headers.authorization];
        assert.deepEqual(probe, [2, "GET", "bytes=0-511", "Bearer key"]);
      }
    });

    it("reads a probe's answer through its content coding", async () => {
      const files = [
        [PNG, "image/png"],
        [padded(PNG, 2000), "image/png"],
        [Buffer.from(randomBytes(2000).toString("hex")), "text/plain; charset=utf-8"],
      ];
      for (const [file, type] of files) {
        const path = route(stored(gzipSync(file), { ...UNTYPED, "content-encoding": "gzip" }));
        const { headers } = await host.get(path, { method: "HEAD", headers: { "accept-encoding": "gzip" } });
        assert.deepEqual([headers["content-type"], headers["cache-control"]], [type, undefined]);
      }
    });

    it("goes on without a probe that is refused, cut, unanswered or about another file", async () => {
      const probes = [
        (_, response) => response.writeHead(403).end(),
        (_, response) => response.destroy(),
        () => {},
        stored(PNG, { etag: '"v2"' }),
      ];
      for (const onProbe of probes) {
        for (const file of [padded(PNG, 100), padded(PNG, 4 * MiB)]) {
          const path = route((request, response) => {
            (request.headers.range === "bytes=9-" ? stored(file, UNTYPED) : onProbe)(request, response);
          });
          const { headers, body } = await host.get(path, { headers: { range: "bytes=9-" } });
          assertSandboxedDownload(headers);
          assert.equal(headers["cache-control"], "no-store");
          assert.ok(body.equals(file.subarray(9)));
        }
      }
    });

    it("lets go of the origin when a client leaves while the head is held", async () => {
      const leaving = new AbortController();
      let closed;
      const path = route((_, response) => {
        closed = once(response, "close");
        response.writeHead(200, UNTYPED).write("<", () => setTimeout(() => leaving.abort(), 50));
      });
      await assert.rejects(host.get(path, { signal: leaving.signal }));
      await closed;
      assert.equal((await host.get(route(stored(PNG, UNTYPED)))).headers["content-type"], "image/png");
    });

    it("streams 1 GiB in flat memory", async (test) => {
      const pieces = Array(1024).fill(Buffer.concat([PNG], MiB));
      const path = route((_, response) => {
        Readable.from(pieces).pipe(response.writeHead(200, { ...UNTYPED, "content-length": 1024 * MiB }));
      });
      const peakBefore = host.peakMiB();
      const response = await host.open(path);
      let length = 0;
      for await (const piece of response) length += piece.length;
      assert.deepEqual([response.headers["content-type"], length], ["image/png", 1024 * MiB]);
      const growth = host.peakMiB() - peakBefore;
      test.diagnostic(`${name}'s peak of ${peakBefore.toFixed(0)} MiB grew by ${growth.toFixed(1)} MiB`);
      assert.ok(growth < 32);
    });
  });
}

// The example Worker. workerd has no R2 of its own, so a stand-in for the binding reads from the origin.

import example from "example.js";

async function read(method, key, range) {
  const headers = range ? { range: range.get("range") } : {};
  const stored = await fetch(`http://bucket/${key}`, { method, headers, encodeResponseBody: "manual" });
  const length = Number(stored.headers.get("content-length"));
  const [, offset = 0, size = length] = /(\d+)-\d+\/(\d+)/.exec(stored.headers.get("content-range")) ?? [];
  return {
    ...(stored.body && { body: stored.body }),
    size: Number(size),
    range: { offset: Number(offset), length },
    httpEtag: stored.headers.get("etag"),
    writeHttpMetadata(to) {
      for (const name of ["content-type", "content-encoding"]) {
        if (stored.headers.has(name)) to.set(name, stored.headers.get(name));
      }
    },
  };
}

const UPLOADS = { head: (key) => read("HEAD", key), get: (key, { range }) => read("GET", key, range) };

export default {
  fetch: (request) => example.fetch(request, { UPLOADS }),
};

// A Worker that serves the R2 bucket bound as UPLOADS, with ranges and conditions, behind the guard.

import { guard } from "sniffgate";

/** @satisfies {ExportedHandler<{ UPLOADS: R2Bucket }>} */
export default {
  fetch: (request, env) => guard(request, (asked) => serve(env.UPLOADS, asked)),
};

/**
 * @param {R2Bucket} bucket
 * @param {Request} request
 * @returns {Promise<Response>}
 */
async function serve(bucket, request) {
  if (request.method !== "GET" && request.method !== "HEAD") {
    return new Response("Method not allowed\n", { status: 405, headers: { allow: "GET, HEAD" } });
  }
  const key = keyOf(request);
  const object = key && (await (request.method === "HEAD" ? bucket.head(key) : get(bucket, key, request)));
  if (!object) return new Response("Not found\n", { status: 404 });

  const headers = new Headers({ etag: object.httpEtag, "accept-ranges": "bytes" });
  headers.set("last-modified", object.uploaded.toUTCString());
  object.writeHttpMetadata(headers);
  if (request.method === "HEAD") {
    headers.set("content-length", String(object.size));
    return new Response(null, { headers });
  }
  if (!("body" in object)) {
    const isPrecondition = request.headers.has("if-match") || request.headers.has("if-unmodified-since");
    return new Response(null, { status: isPrecondition ? 412 : 304, headers });
  }
  const { offset = 0, length = object.size } = /** @type {{ offset?: number, length?: number }} */ (
    object.range ?? {}
  );
  const isPart = length < object.size;
  if (isPart) headers.set("content-range", `bytes ${offset}-${offset + length - 1}/${object.size}`);
  // The bytes are already in the stored Content-Encoding. Without "manual" they would be encoded again.
  const { body } = /** @type {R2ObjectBody} */ (object);
  return new Response(body, { status: isPart ? 206 : 200, headers, encodeBody: "manual" });
}

/**
 * R2 does not read If-Range, and throws on a malformed entity tag and on a range past the end. And the runtime
 * cannot decode part of a compressed object for a client that needs it plain. The whole file is a right answer to all.
 *
 * @param {R2Bucket} bucket
 * @param {string} key
 * @param {Request} request
 * @returns {Promise<R2Object | R2ObjectBody | null>}
 */
async function get(bucket, key, { headers }) {
  const isRange = headers.has("range") && !headers.has("if-range");
  try {
    const object = await bucket.get(key, { onlyIf: headers, ...(isRange && { range: headers }) });
    if (!isRange || !object?.httpMetadata?.contentEncoding || !("body" in object)) return object;
    await object.body.cancel();
    return await bucket.get(key, { onlyIf: headers });
  } catch {
    return bucket.get(key);
  }
}

/**
 * The object's key. A path that cannot be percent-decoded, or is too long for R2, has none.
 *
 * @param {Request} request
 * @returns {string | undefined}
 */
function keyOf(request) {
  try {
    const key = decodeURIComponent(new URL(request.url).pathname.slice(1));
    return new TextEncoder().encode(key).length <= 1024 ? key : undefined;
  } catch {
    return undefined;
  }
}

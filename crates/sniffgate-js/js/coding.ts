// Tells whether a body is still in its content coding.
//
// `fetch` decodes a body but keeps its `Content-Encoding`, while a bucket gives the stored bytes. Runtimes
// differ in the codings that they undo, and a `Response` does not say, so its first bytes must. A wrong guess
// is wrong evidence, which the guard's safety never rests on.

const GZIP = [0x1f, 0x8b];
const SIGNATURES = new Map([
  ["gzip", GZIP],
  ["x-gzip", GZIP],
  ["deflate", [0x78]],
  ["zstd", [0x28, 0xb5, 0x2f, 0xfd]],
]);

/** Whether the body of `response`, which opens with `start`, is still coded. In doubt, it is. */
export function isCoded(response: Response, start: Uint8Array): boolean {
  const coding = response.headers.get("content-encoding")?.toLowerCase();
  if (coding === undefined) return false;
  // Brotli has no signature. But every `fetch` undoes it, and only a fetched response has a URL.
  if (coding === "br") return response.url === "";
  const signature = SIGNATURES.get(coding) ?? [];
  return signature.every((byte, at) => at >= start.length || start[at] === byte);
}

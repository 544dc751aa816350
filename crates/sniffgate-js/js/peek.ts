// Shows the policy the start of a body, until it has seen enough or the time is up.

import type { Exchange } from "./policy.js";

/** How much is copied into the WebAssembly's memory at once. That memory never shrinks. */
const PIECE = 4096;

/** `setTimeout` takes a longer delay for none. */
const LONGEST_DELAY = 2 ** 31 - 1;

/** How a read or a probe can end without a result. */
export type Stop = "timeout" | "error";

/** The one limit on all the waiting for a response. Its timer starts with the first wait. */
export class Deadline {
  readonly #delay: number;
  #timer?: number;
  #passed?: Promise<Stop>;

  constructor(milliseconds: number) {
    this.#delay = Math.min(milliseconds, LONGEST_DELAY);
  }

  /** The result of `work`, unless it fails or comes too late. */
  race<T>(work: Promise<T>): Promise<T | Stop> {
    this.#passed ??= new Promise((resolve) => {
      this.#timer = setTimeout(() => resolve("timeout"), this.#delay);
    });
    return Promise.race([this.#passed, work.catch((): Stop => "error")]);
  }

  clear(): void {
    if (this.#timer !== undefined) clearTimeout(this.#timer);
  }
}

/**
 * Feeds `body` to the policy while that wants bytes, and then cancels it.
 *
 * @param onStart Sees the first bytes before the policy does. They are empty if none came.
 */
export async function peek(
  exchange: Exchange,
  body: ReadableStream<Uint8Array> | null,
  deadline: Deadline,
  onStart: (bytes: Uint8Array) => void,
): Promise<void> {
  const reader = body?.getReader() ?? null;
  try {
    let chunk = await nextChunk(reader, deadline);
    onStart(typeof chunk === "string" ? new Uint8Array() : chunk);
    while (exchange.wantsBytes()) {
      if (chunk === "timeout") return exchange.timeOut();
      if (chunk === "error") return exchange.fail();
      if (chunk === "end") return exchange.end();
      exchange.feed(chunk.subarray(0, PIECE));
      if (chunk.length > PIECE) chunk = chunk.subarray(PIECE);
      else if (exchange.wantsBytes()) chunk = await nextChunk(reader, deadline);
    }
  } finally {
    discard(reader);
  }
}

/** The next chunk that is not empty, or why there is none. */
async function nextChunk(
  reader: ReadableStreamDefaultReader<Uint8Array> | null,
  deadline: Deadline,
): Promise<Uint8Array | Stop | "end"> {
  if (reader === null) return "end";
  for (;;) {
    const read = await deadline.race(reader.read());
    if (typeof read === "string") return read;
    if (read.done) return "end";
    if (read.value.length > 0) return read.value;
  }
}

/** Cancels a body that nobody will read. One branch of a `tee` would wait for the other, so this does not. */
export function discard(body: { cancel(): Promise<void> } | null): void {
  body?.cancel().catch(() => {});
}

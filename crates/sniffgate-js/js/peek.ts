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
 * @param onStart Sees the first bytes before the policy does.
 */
export async function peek(
  exchange: Exchange,
  body: ReadableStream<Uint8Array> | null,
  deadline: Deadline,
  onStart?: (bytes: Uint8Array) => void,
): Promise<void> {
  if (body === null) return exchange.end();
  const reader = body.getReader();
  let hasStarted = false;
  try {
    while (exchange.wantsBytes()) {
      const read = await deadline.race(reader.read());
      if (read === "timeout") return exchange.timeOut();
      if (read === "error") return exchange.fail();
      if (read.done) return exchange.end();
      if (!hasStarted && read.value.length > 0) {
        hasStarted = true;
        onStart?.(read.value);
      }
      for (let at = 0; at < read.value.length && exchange.wantsBytes(); at += PIECE) {
        exchange.feed(read.value.subarray(at, at + PIECE));
      }
    }
  } finally {
    discard(reader);
  }
}

/** Cancels a body that nobody will read. One branch of a `tee` would wait for the other, so this does not. */
export function discard(body: { cancel(): Promise<void> } | null): void {
  body?.cancel().catch(() => {});
}

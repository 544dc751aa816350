// The clock of an exchange.

/** `setTimeout` takes a longer delay for none. */
const LONGEST_DELAY = 2 ** 31 - 1;

/** How a read or a probe can end without a result. */
type Stop = "timeout" | "error";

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

// JavaScript's driver of the policy's exchange: it calls the origin, reads streams, and reports what came of it.

import { Deadline } from "./deadline.js";
import { applyEdits, writeFields } from "./fields.js";
import { type Exchange, Policy, Step } from "./policy.js";
import { runtime } from "./runtime.js";
import type { Settings } from "./settings.js";

/** How much is copied into the WebAssembly's memory at once. That memory never shrinks. */
const PIECE = 4096;

type Fetch = (request: Request) => Response | Promise<Response>;

/**
 * Where a response comes from. Only with a function can the guard probe, or drop a request's conditions.
 * A probe is a second call, with a GET for the start of the file.
 */
export type Origin = Fetch | Response | Promise<Response>;

/** Gives the origin's answer to `request` with a guarded head, and the same body. If it cannot, it rejects. */
export type Guard = (request: Request, origin: Origin) => Promise<Response>;

let withDefaults: Guard | undefined;

/** A guard with the default settings. */
export const guard: Guard = (request, origin) => {
  withDefaults ??= createGuard();
  return withDefaults(request, origin);
};

/**
 * A guard with these settings. Make it once, outside the handler.
 *
 * @throws If a setting is unknown or not valid.
 */
export function createGuard(settings: Settings = {}): Guard {
  const policy = new Policy(JSON.stringify(settings));
  const wait = policy.wait();
  return async (request, origin) => {
    const canCall = typeof origin === "function";
    const exchange = policy.begin(request.method, request.url, writeFields(request.headers), canCall);
    const deadline = new Deadline(wait);
    let sent: Response["body"] = null;
    try {
      const response = await (canCall ? origin(edited(request, exchange)) : origin);
      exchange.expect(isFetched(response), runtime.isWorkerd);
      exchange.response(response.status, writeFields(response.headers));
      sent = response.body;
      for (;;) {
        switch (exchange.step()) {
          case Step.Pass:
            return response;
          case Step.Read: {
            // Unlike a stream of our own, a branch keeps what the runtime knows of the body: its length and coding.
            const [kept, peeked] = response.body?.tee() ?? [null, null];
            sent = kept;
            await read(exchange, peeked, deadline);
            break;
          }
          case Step.Probe:
            await probe(exchange, request, origin as Fetch, deadline);
            break;
          case Step.Refuse:
            discard(sent);
            return replace(response, new Response(null, { status: exchange.refusalStatus() }), exchange);
          default:
            return replace(response, new Response(sent, headOf(response)), exchange);
        }
      }
    } catch (error) {
      discard(sent);
      throw error;
    } finally {
      deadline.clear();
      exchange.free();
    }
  };
}

function edited(request: Request, exchange: Exchange): Request {
  const edits = exchange.requestEdits();
  return edits ? new Request(request, { headers: applyEdits(edits, new Headers(request.headers)) }) : request;
}

function headOf(response: Response): ResponseInit {
  // Only so does workerd keep what it knows of the body's coding.
  if (runtime.isWorkerd) return response;
  // Hono's server for Node has a `Response` of its own, which would share the fields, immutable or not.
  return { status: response.status, statusText: response.statusText, headers: new Headers(response.headers) };
}

/** Edits the head of the `guarded` response, which takes the place of the `spent` one. */
function replace(spent: Response, guarded: Response, exchange: Exchange): Response {
  applyEdits(exchange.decide(), guarded.headers);
  if (exchange.isBodyDecoded() && !runtime.isWorkerd) {
    guarded.headers.delete("content-encoding");
    guarded.headers.delete("content-length");
  }
  // On `c.res = guarded`, Hono copies the spent response's fields over ours. Being immutable, they are hidden.
  Reflect.defineProperty(spent, "headers", { value: guarded.headers, configurable: true });
  return guarded;
}

/** Only a fetched response has a URL. */
function isFetched(response: Response): boolean {
  return response.url !== "";
}

/** Feeds `body` to the exchange until that takes another step, and then cancels it. */
async function read(exchange: Exchange, body: Response["body"], deadline: Deadline): Promise<void> {
  if (body === null) return exchange.end();
  const [step, reader] = [exchange.step(), body.getReader()];
  try {
    while (exchange.step() === step) {
      const chunk = await deadline.race(reader.read());
      if (chunk === "timeout") return exchange.timeOut();
      if (chunk === "error") return exchange.fail();
      if (chunk.done) return exchange.end();
      for (let at = 0; at < chunk.value.length && exchange.step() === step; at += PIECE) {
        exchange.feed(chunk.value.subarray(at, at + PIECE));
      }
    }
  } finally {
    discard(reader);
  }
}

/** Asks the origin for the start of the file, reads as much of it as is wanted, and drops the rest. */
async function probe(exchange: Exchange, request: Request, origin: Fetch, deadline: Deadline): Promise<void> {
  const headers = applyEdits(exchange.probeFields(), new Headers());
  const abort = new AbortController();
  const ask = async () => origin(new Request(request, { method: "GET", headers, signal: abort.signal }));
  const asked = ask();
  try {
    const answer = await deadline.race(asked);
    if (answer === "timeout") return exchange.timeOut();
    if (answer === "error") return exchange.probeFailed();
    exchange.expect(isFetched(answer), runtime.isWorkerd);
    exchange.probeAnswered(answer.status, writeFields(answer.headers));
    if (exchange.step() === Step.ReadProbe) await read(exchange, answer.body, deadline);
  } finally {
    abort.abort();
    asked.then((late) => discard(late.body)).catch(() => {});
  }
}

/** Cancels a body that nobody will read. One branch of a `tee` would wait for the other, so this does not. */
function discard(body: { cancel(): Promise<void> } | null): void {
  body?.cancel().catch(() => {});
}

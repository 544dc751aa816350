// One exchange: edit the request, call the origin, peek, probe if need be, and edit the response's head.

import { isCoded } from "./coding.js";
import { applyEdits, writeFields } from "./fields.js";
import { Deadline, discard, peek } from "./peek.js";
import { type Exchange, Policy } from "./policy.js";
import type { Settings } from "./settings.js";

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
    const exchange = policy.begin(request.method, request.url, writeFields(request.headers));
    const deadline = new Deadline(wait);
    try {
      const response = await (typeof origin === "function" ? origin(edited(request, exchange)) : origin);
      if (response.status === 101) return response;
      exchange.readResponse(response.status, writeFields(response.headers, "content-encoding"));

      // Unlike a stream of our own, a branch keeps what the runtime knows of the body: its length and coding.
      const [sent, peeked] = (exchange.wantsBytes() && response.body?.tee()) || [response.body, null];
      try {
        await peek(exchange, peeked, deadline, (start) => noteCoding(exchange, response, start));
        if (typeof origin === "function") await probe(exchange, request, origin, deadline);
        const guarded = new Response(sent, response);
        applyEdits(exchange.decide(), guarded.headers);
        return guarded;
      } catch (error) {
        discard(sent);
        throw error;
      }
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

/** Tells the policy of the body's coding, once its first bytes show that the runtime has not undone it. */
function noteCoding(exchange: Exchange, response: Response, start: Uint8Array): void {
  if (isCoded(response, start)) exchange.readResponse(response.status, writeFields(response.headers));
}

/** Asks the origin for the start of the file, if the policy wants it. */
async function probe(exchange: Exchange, request: Request, origin: Fetch, deadline: Deadline): Promise<void> {
  const fields = exchange.wantsProbe() ? exchange.probeFields() : undefined;
  if (fields === undefined) return;
  const headers = applyEdits(fields, new Headers());
  const abort = new AbortController();
  const ask = async () => origin(new Request(request, { method: "GET", headers, signal: abort.signal }));
  const asked = ask();
  try {
    const answer = await deadline.race(asked);
    if (answer === "timeout") return exchange.timeOut();
    if (answer === "error") return exchange.probeFailed();
    await peek(exchange, answer.body, deadline, (start) => {
      const undone = isCoded(answer, start) ? undefined : "content-encoding";
      exchange.readProbe(answer.status, writeFields(answer.headers, undone));
    });
  } finally {
    abort.abort();
    asked.then((late) => discard(late.body)).catch(() => {});
  }
}

// The guard as a middleware for Hono.

import { type Context, Hono, type MiddlewareHandler } from "hono";
import { matchedRoutes } from "hono/route";
import { createGuard, type Settings } from "sniffgate";

/**
 * Guards the responses of all the handlers that come after it: `app.use("/uploads/*", guard())`.
 *
 * @throws If a setting is unknown or not valid.
 */
export function guard(settings?: Settings): MiddlewareHandler {
  const guardOne = createGuard(settings);
  return async (context, next) => {
    const position = context.req.routeIndex;
    let hasAsked = false;
    context.res = await guardOne(context.req.raw, async (request) => {
      if (hasAsked) return probe(context, position, request);
      hasAsked = true;
      context.req.raw = request;
      await next();
      // Hono would copy this response's fields over the next one's, be that ours or an error's.
      const response = context.res;
      context.res = undefined;
      return response;
    });
  };
}

/** `next` works only once. So the handlers after `position` answer a probe in an app of their own. */
function probe(context: Context, position: number, request: Request): Response | Promise<Response> {
  const rest = new Hono({ getPath: () => context.req.path });
  rest.onError(() => Response.error());
  rest.use((fresh, next) => {
    for (const [key, value] of Object.entries(context.var)) fresh.set(key, value);
    return next();
  });
  for (const { method, path, handler } of matchedRoutes(context).slice(position + 1)) {
    rest.on(method, path, handler);
  }
  return rest.fetch(request, context.env, executionContext(context));
}

/** Hono throws where the runtime has none. */
function executionContext(context: Context): unknown {
  try {
    return context.executionCtx;
  } catch {
    return undefined;
  }
}

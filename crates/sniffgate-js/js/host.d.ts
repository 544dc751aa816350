// The little that the package uses of its hosts.

declare module "*.wasm" {
  const compiled: WebAssembly.Module;
  export default compiled;
}

declare module "hono" {
  export interface Context {
    req: { raw: Request; readonly path: string; readonly routeIndex: number };
    get res(): Response;
    set res(response: Response | undefined);
    readonly env: unknown;
    readonly executionCtx: unknown;
    readonly var: object;
    set(key: string, value: unknown): void;
  }
  export type MiddlewareHandler = (context: Context, next: () => Promise<void>) => Promise<void>;
  export class Hono {
    constructor(options: { getPath(): string });
    use(handler: MiddlewareHandler): void;
    on(method: string, path: string, handler: MiddlewareHandler): void;
    onError(handler: (error: Error) => Response): void;
    fetch(request: Request, env: unknown, executionCtx: unknown): Response | Promise<Response>;
  }
}

declare module "hono/route" {
  import type { Context, MiddlewareHandler } from "hono";
  export function matchedRoutes(
    context: Context,
  ): { method: string; path: string; handler: MiddlewareHandler }[];
}

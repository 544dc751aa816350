// The package's public API. The entry points load the WebAssembly, and then export this.

export { createGuard, type Guard, guard, type Origin } from "./guard.js";
export { type Format, identify } from "./identify.js";
export type { Settings } from "./settings.js";

// The entry point for Workers, which may not compile WebAssembly, and import it instead.

import { initSync } from "./policy.js";
import compiled from "./policy_bg.wasm";

initSync({ module: compiled });

export * from "./index.js";

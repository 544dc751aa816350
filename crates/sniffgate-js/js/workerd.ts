// The entry point for Workers, which may not compile WebAssembly, and import it instead.

import { initSync } from "./policy.js";
import compiled from "./policy_bg.wasm";
import { runtime } from "./runtime.js";

initSync({ module: compiled });
runtime.isWorkerd = true;

export * from "./index.js";

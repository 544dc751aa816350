// The entry point for Node, which reads the WebAssembly from disk.

import { readFileSync } from "node:fs";
import { initSync } from "./policy.js";

initSync({ module: readFileSync(new URL("policy_bg.wasm", import.meta.url)) });

export * from "./index.js";

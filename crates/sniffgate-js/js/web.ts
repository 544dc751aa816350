// The entry point for any other runtime, which fetches the WebAssembly from beside this file.

import init from "./policy.js";

await init({ module_or_path: new URL("policy_bg.wasm", import.meta.url) });

export * from "./index.js";

// The entry point for every runtime that may compile WebAssembly. That comes as text in a module, so a bundler
// has no other file to find, and loading it awaits nothing.

import base64 from "./inlined.js";
import { initSync } from "./policy.js";

const text = atob(base64);
const bytes = new Uint8Array(text.length);
for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
initSync({ module: bytes });

export * from "./index.js";

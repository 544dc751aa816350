// Writes the part of dist/ that is derived from the built WebAssembly.

import { readFileSync, writeFileSync } from "node:fs";
import { initSync, Policy } from "./dist/policy.js";

const inDist = (name) => new URL(`dist/${name}`, import.meta.url);
const wasm = readFileSync(inDist("policy_bg.wasm"));

/** The keys of the policy's settings, which it lists when it refuses another. */
function keys() {
  initSync({ module: wasm });
  try {
    new Policy('{ "?": 0 }');
  } catch ({ message }) {
    return Array.from(message.matchAll(/`(\w+)`/g), ([, key]) => `"${key}"`);
  }
}

writeFileSync(inDist("keys.d.ts"), `export type Key = ${keys().join(" | ")};\n`);
writeFileSync(inDist("inlined.js"), `export default "${wasm.toString("base64")}";\n`);
writeFileSync(inDist("inlined.d.ts"), "declare const base64: string;\nexport default base64;\n");

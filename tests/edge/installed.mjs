// The packed tarball, installed outside the checkout beside the packages that it is used with.

import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { project, scratch } from "./support.mjs";

export const run = (program, ...words) => execFileSync(program, words, { cwd: scratch, encoding: "utf8" });

const tarball = readdirSync(project("target/edge")).find((file) => file.endsWith(".tgz"));
run("npm", "install", "--offline", "--no-audit", "--prefix", ".", project(`target/edge/${tarball}`));
const modules = join(scratch, "node_modules");
for (const name of ["hono", "@hono"]) {
  cpSync(join(process.env.EDGE_MODULES, name), join(modules, name), { recursive: true });
}
symlinkSync(join(process.env.EDGE_MODULES, "miniflare"), join(modules, "miniflare"));

export const installed = join(modules, "sniffgate");

let programs = 0;
/** Imports a module with this source, which finds those packages by their names. */
export function load(source) {
  const path = join(scratch, `module-${programs++}.mjs`);
  writeFileSync(path, source);
  return import(path);
}

// The package as a user gets it.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** @param {string} path from bindings/web */
export const inTree = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** Packs it, installs it in a new project outside the checkout, and imports it there by its name. */
export async function installPackage() {
  const folder = mkdtempSync(join(tmpdir(), "everground-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  /** @param {string[]} words */
  const npm = (...words) => execFileSync("npm", [...words, "--loglevel=error"], { cwd: folder, encoding: "utf8" });
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  writeFileSync(join(folder, "user.js"), 'export * from "everground";');
  npm("install", "--offline", "--no-audit", `./${npm("pack", inTree("dist/package")).trim()}`);
  /** @type {typeof import("everground")} */
  const everground = await import(pathToFileURL(join(folder, "user.js")).href);
  return { folder, everground };
}

/** A world that the program saved, which has this revision in every language. */
export function savedWorld() {
  /** @param {string} ending */
  const read = (ending) => readFileSync(inTree(`../../tests/released/saved/world.${ending}`), "utf8");
  return { recipe: read("toml"), revision: BigInt(`0x${read("revision").trim()}`) };
}

/**
 * Seeded numbers from 0 to 1.
 * @param {number} seed
 */
export const random = (seed) => () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;

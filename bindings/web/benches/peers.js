// Races the packed package against native code with AVX2 and against three-mesh-bvh. See docs/benchmarks.md.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as THREE from "three";
import { MeshBVH } from "three-mesh-bvh";
import { installPackage, random } from "../tests/package.js";

const [SIDE, COUNT, ROUNDS, PRESET] = [1025, 1 << 18, 7, process.argv[2] ?? "highlands"];
const { folder, everground } = await installPackage();
const terrain = everground.Terrain.preset(PRESET, 1);
const [cell] = terrain.cellSize;

const next = random(1);
const points = Float64Array.from({ length: 2 * COUNT }, () => next() * (SIDE - 1) * cell);
/** @type {(k: number) => [number, number]} */
const point = (k) => [points[2 * k] ?? 0, points[2 * k + 1] ?? 0];
const [input, output] = [join(folder, "points"), join(folder, "heights")];
writeFileSync(input, points);

const grid = terrain.fillGrid([0, 0], SIDE, SIDE);
const top = grid.reduce((a, b) => Math.max(a, b)) + 1;
// A plane that is laid flat has everground's diagonal.
const width = (SIDE - 1) * cell;
const geometry = new THREE.PlaneGeometry(width, width, SIDE - 1, SIDE - 1).rotateX(-Math.PI / 2);
geometry.translate(width / 2, 0, width / 2);
grid.forEach((height, k) => geometry.getAttribute("position").setY(k, height));
const began = performance.now();
const bvh = new MeshBVH(geometry);
console.log(`three-mesh-bvh took ${(performance.now() - began).toFixed(0)} ms to build.`);

/** @typedef {(out: Float64Array) => number} Entrant It fills `out`, and returns its milliseconds. */
/** @type {(work: (out: Float64Array) => unknown) => Entrant} */
const timed = (work) => (out) => {
  const start = performance.now();
  work(out);
  return performance.now() - start;
};
/** @type {(height: (x: number, z: number) => number | undefined) => Entrant} */
const singly = (height) => timed((out) => out.forEach((_, k) => (out[k] = height(...point(k)) ?? NaN)));
const ray = new THREE.Ray(new THREE.Vector3(), new THREE.Vector3(0, -1, 0));

/** @type {Record<string, Entrant>} */
const entrants = {
  "everground, heights": timed((out) => terrain.heights(points, out)),
  "everground, height": singly((x, z) => terrain.height(x, z)),
  "Native with AVX2, heights": (out) => {
    const profile = "--release --config profile.release.package.everground.opt-level=3";
    const command = `run --quiet ${profile} --package everground-js --example native_heights --`.split(" ");
    const env = { ...process.env, RUSTFLAGS: "--cfg disable_dispatch_avx512" };
    const printed = execFileSync("cargo", [...command, PRESET, input, output], { env, encoding: "utf8" });
    out.set(new Float64Array(new Uint8Array(readFileSync(output)).buffer));
    return Number(printed);
  },
  "three-mesh-bvh, raycastFirst": singly((x, z) => (ray.origin.set(x, top, z), bvh.raycastFirst(ray)?.point.y)),
};

const expected = terrain.heights(points);
const rows = Object.entries(entrants).map(([name, run]) => ({ name, run, times: /** @type {number[]} */ ([]) }));
for (let round = 0; round < ROUNDS; round++) {
  for (const { name, run, times } of rows) {
    const out = new Float64Array(COUNT);
    times.push(run(out));
    const tolerance = name.startsWith("three") ? 2e-3 : 0;
    assert.equal(out.filter((height, k) => !(Math.abs(height - (expected[k] ?? NaN)) <= tolerance)).length, 0, name);
  }
}
for (const { name, times } of rows) {
  const median = times.sort((a, b) => a - b)[ROUNDS >> 1] ?? NaN;
  console.log(`${name}: ${((median * 1e6) / COUNT).toFixed(0)} ns a point`);
}

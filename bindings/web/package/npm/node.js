import { readFileSync } from "node:fs";
import { initSync, presets } from "./everground.js";

initSync({ module: readFileSync(new URL("everground_bg.wasm", import.meta.url)) });

export { Streamer, Terrain, propMesh } from "./everground.js";
export const PRESETS = Object.freeze(presets());

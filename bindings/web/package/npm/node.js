import { readFileSync } from "node:fs";
import { initSync } from "./everground.js";

initSync({ module: readFileSync(new URL("everground_bg.wasm", import.meta.url)) });

export { Streamer, Terrain, presets, propMesh } from "./everground.js";

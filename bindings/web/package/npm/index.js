import init, { presets } from "./everground.js";

await init();

export { Streamer, Terrain, propMesh } from "./everground.js";
export const PRESETS = Object.freeze(presets());

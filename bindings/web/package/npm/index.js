import init from "./everground.js";

await init();

export { Streamer, Terrain, presets, propMesh } from "./everground.js";

/// <reference lib="esnext.disposable" />
/// <reference lib="dom" />
export { Streamer, Terrain, propMesh } from "./everground.js";
export type { Chunk, ChunkPatch, Edit, Hit, Hits, Mesh, Prop, StreamChanges, StreamSettings } from "./everground.js";
export type { Road, Solid, Structure, Surface, Triangle, Vec2, Vec3, Vec3Like, Village } from "./everground.js";

/** The names that `Terrain.preset` takes. */
export const PRESETS: readonly string[];

/** Metres: x is east, y is up and z is south. */
export type Vec3 = readonly [x: number, y: number, z: number];
/** A place on the map, in metres. */
export type Vec2 = readonly [x: number, z: number];
/** An array such as `[x, y, z]`, or an object such as three.js's `Vector3`. */
export type Vec3Like = ArrayLike<number> | { x: number; y: number; z: number };
export type Surface = "grass" | "sand" | "rock" | "snow" | "water" | "dirt" | "gravel" | "asphalt" | (string & {});

/** It has the kinds and keys of a recipe's `[[edit]]`: `{ kind: "crater", centre: [0, 0], radius: 6, depth: 2 }`. */
export interface Edit {
  kind: string;
  [key: string]: unknown;
}

export interface Triangle {
  /** Its lasting name, as `i:j:half`. */
  id: string;
  /** Anticlockwise, seen from above. */
  vertices: [Vec3, Vec3, Vec3];
}

export interface Hit {
  distance: number;
  point: Vec3;
  normal: Vec3;
  /** The trunk or boulder, if it was one. */
  prop?: Prop;
  /** The id of the structure, if it was one. */
  structure?: string;
}

/** A distance, and three numbers of each of the others, for each ray. A miss has the distance `Infinity`, and NaN for the rest. */
export interface Hits {
  distance: Float64Array<ArrayBuffer>;
  point: Float64Array<ArrayBuffer>;
  normal: Float64Array<ArrayBuffer>;
}

/** A tree, bush or boulder. */
export interface Prop {
  id: string;
  /** For `propMesh`. */
  kind: string;
  /** That of its rule in the recipe, or else its kind. */
  name: string;
  /** Its foot. */
  position: Vec3;
  height: number;
  /** That of its trunk, or of a boulder's ball. */
  radius: number;
  /** Radians, anticlockwise from above, as three.js's `rotation.y`. An edit's `turn` is degrees, clockwise. */
  turn: number;
  /** How to turn its mesh, as (x, y, z, w): by `turn`, and a rock is tipped over too. */
  quaternion: [number, number, number, number];
  /** What to multiply its mesh by first. */
  scale: Vec3;
  /** From 0 to 1, for choosing a model. */
  variety: number;
  /** The sRGB levels to multiply its mesh's colours by. */
  tint: Vec3;
}

/** A block, a bridge, a building, a field or a signpost. */
export interface Structure {
  /** For `structureMesh`, and for an edit of the kind `demolish`. */
  id: string;
  kind: string;
  /** The kind of your own that its edit or its rule names, or else its kind. */
  name: string;
  /** The middle of a block, the first point of a bridge, and for the others the middle of their floor. */
  position: Vec3;
  size: Vec3;
  /** As a prop's. */
  turn: number;
  solids: Solid[];
}

/** All that lies within `radius` of a turned box. A wall has no radius, and a post's box is a line. */
export interface Solid {
  centre: Vec3;
  quaternion: readonly [x: number, y: number, z: number, w: number];
  /** The box's whole sides. */
  size: Vec3;
  radius: number;
  surface: Surface;
}

export interface Village {
  name: string;
  /** On its road. */
  centre: Vec3;
}

export interface Road {
  /** x, y and z for each point of the middle of its surface. */
  points: Float64Array<ArrayBuffer>;
  width: number;
}

/** Three numbers to a vertex, and three indices to a triangle. */
export interface Mesh {
  positions: Float32Array<ArrayBuffer>;
  normals: Float32Array<ArrayBuffer>;
  /** sRGB levels. */
  colours: Uint8Array<ArrayBuffer>;
  indices: Uint32Array<ArrayBuffer>;
}

export interface Chunk extends Mesh {
  key: string;
  /** 0 is full detail, and each level doubles the size of the quads. */
  level: number;
  /** Positions count from it. */
  origin: Vec3;
  /** The vertices in a row. */
  columns: number;
  /** Each vertex's height on the next coarser level, to morph to. */
  coarseHeights: Float32Array<ArrayBuffer>;
  /** The part of `indices` that each quarter has. */
  quarters: { start: number; count: number }[];
  /** Each vertex's share of the materials that show on the chunk. */
  weights: Partial<Record<Surface, Float32Array<ArrayBuffer>>>;
  /** The water's height at each vertex, or NaN far from any. These three are empty on a dry chunk. */
  waterLevels: Float32Array<ArrayBuffer>;
  /** Metres a second along x and z. */
  waterFlows: Float32Array<ArrayBuffer>;
  waterColours: Uint8Array<ArrayBuffer>;
}

/** A quarter of a chunk, to draw. */
export interface ChunkPatch {
  key: string;
  /** An index into the chunk's `quarters`. */
  quarter: number;
  /** Heights blend into `coarseHeights` between these distances, from the streamer's `focus` to a vertex's (x, 0, z). */
  morph: readonly [start: number, end: number];
}

/** Apply what is dropped first. What an edit has changed is in both lists. */
export interface StreamChanges {
  dropped: string[];
  loaded: Chunk[];
  droppedProps: string[];
  loadedProps: { key: string; props: Prop[]; structures: Structure[] }[];
}

export interface StreamSettings {
  /** How far each level reaches, in its own chunk widths, from 2 to 16. Default: 4. */
  detail?: number;
  /** In metres. Default: 24,000. */
  viewDistance?: number;
  /** The most bytes that chunks may take. `detail` is lowered until they fit. Default: 256 MB. */
  memoryBudget?: number;
  /** How far props are kept, in their own heights, up to 400. Default: 0, for none. */
  propReach?: number;
}

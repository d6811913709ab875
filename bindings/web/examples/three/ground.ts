// A Streamer's chunks, props and structures as three.js objects.

import { propMesh, Streamer, type Chunk, type Mesh, type Prop, type Structure, type Terrain } from "everground";
import * as THREE from "three";

const linear = (level: number): number => (level / 255) ** 2.2;

function geometryOf({ positions, normals, colours, indices }: Mesh): THREE.BufferGeometry {
  return new THREE.BufferGeometry()
    .setAttribute("position", new THREE.BufferAttribute(positions, 3))
    .setAttribute("normal", new THREE.BufferAttribute(normals, 3))
    .setAttribute("color", new THREE.BufferAttribute(Float32Array.from(colours, linear), 3))
    .setIndex(new THREE.BufferAttribute(indices, 1));
}

/** The water over a chunk, with the same indices. Where there is none, it lies just under the ground. */
function waterOf(chunk: Chunk): THREE.BufferGeometry {
  const level = (k: number, ground: number): number => {
    const own = chunk.waterLevels[k] ?? NaN;
    return Number.isNaN(own) ? ground - 2 ** chunk.level : own;
  };
  const positions = chunk.positions.map((value, k) => (k % 3 === 1 ? level((k - 1) / 3, value) : value));
  const normals = chunk.normals.map((_, k) => (k % 3 === 1 ? 1 : 0));
  return geometryOf({ ...chunk, positions, normals, colours: chunk.waterColours });
}

/** Metres. It repeats, so that its coordinates stay small far from the origin. */
const GRAIN_PERIOD = 1024;
const grain = new THREE.DataTexture(
  Uint8Array.from({ length: 256 * 256 }, () => 256 * Math.random()),
  256,
  256,
  THREE.RedFormat,
);
grain.wrapS = grain.wrapT = THREE.RepeatWrapping;
grain.magFilter = THREE.LinearFilter;
grain.minFilter = THREE.LinearMipmapLinearFilter;
grain.generateMipmaps = grain.needsUpdate = true;
grain.anisotropy = 4;

/** Blends each vertex into the next coarser level as it gets further away, so that levels meet with no crack. */
function landMaterial(morph: readonly [number, number], focus: THREE.Vector3, shift: THREE.Vector2): THREE.Material {
  const material = new THREE.MeshLambertMaterial({ vertexColors: true });
  material.onBeforeCompile = (shader) => {
    const uniforms = { morph: new THREE.Vector2(...morph), focus, shift, grain };
    for (const [name, value] of Object.entries(uniforms)) shader.uniforms[name] = { value };
    const blend = `#include <begin_vertex>
      vec3 level = (modelMatrix * vec4(position, 1.0)).xyz * vec3(1.0, 0.0, 1.0);
      float share = clamp((distance(level, focus) - morph.x) / (morph.y - morph.x), 0.0, 1.0);
      transformed.y = mix(position.y, coarseHeight, share);
      place = (level.xz + shift) / ${GRAIN_PERIOD}.0;`;
    const mottle = `#include <color_fragment>
      for (float times = 1.0; times < 200.0; times *= 5.0) diffuseColor.rgb *= 0.8 + 0.4 * texture(grain, place * times).r;`;
    shader.vertexShader =
      "attribute float coarseHeight; uniform vec2 morph, shift; uniform vec3 focus; varying vec2 place;\n" +
      shader.vertexShader.replace("#include <begin_vertex>", blend);
    shader.fragmentShader =
      "uniform sampler2D grain; varying vec2 place;\n" +
      shader.fragmentShader.replace("#include <color_fragment>", mottle);
  };
  return material;
}

/** Keep the camera at x = z = 0 and move this instead, and the picture is steady at any distance from the origin. */
export class Ground extends THREE.Group {
  readonly streamer: Streamer;
  #terrain: Terrain;
  #chunks = new Map<string, { quarters: Chunk["quarters"]; land: THREE.Mesh; water?: THREE.Mesh }>();
  #tiles = new Map<string, THREE.Mesh[]>();
  #shapes = new Map<string, THREE.BufferGeometry>();
  #materials = new Map<string, THREE.Material>();
  #focus = new THREE.Vector3();
  #shift = new THREE.Vector2();
  #water = new THREE.MeshPhongMaterial({ vertexColors: true, emissive: 0x1d3f5e, transparent: true, opacity: 0.85 });
  #painted = new THREE.MeshLambertMaterial({ vertexColors: true, side: THREE.DoubleSide });

  constructor(terrain: Terrain, viewDistance: number) {
    super();
    this.#terrain = terrain;
    this.streamer = new Streamer(terrain, { viewDistance, propReach: 70 });
  }

  /** After an edit, only what it has touched is made again. */
  setTerrain(terrain: Terrain): void {
    this.#terrain = terrain;
    this.streamer.setTerrain(terrain);
  }

  follow(eye: THREE.Vector3, seconds: number): void {
    const changes = this.streamer.update(eye, seconds);
    changes.dropped.forEach((key) => this.#dropChunk(key));
    changes.droppedProps.forEach((key) => this.#dropTile(key));
    changes.loaded.forEach((chunk) => this.#addChunk(chunk));
    changes.loadedProps.forEach(({ key, props, structures }) => this.#addTile(key, props, structures));
    this.position.set(-eye.x, 0, -eye.z);
    this.#focus.set(...this.streamer.focus).add(this.position);
    this.#shift.set(eye.x % GRAIN_PERIOD, eye.z % GRAIN_PERIOD);
    this.#showPatches();
  }

  #showPatches(): void {
    for (const { land, water } of this.#chunks.values()) [land, water].forEach((mesh) => mesh?.geometry.clearGroups());
    for (const { key, quarter, morph } of this.streamer.patches()) {
      const chunk = this.#chunks.get(key);
      const range = chunk?.quarters[quarter];
      if (!range) continue;
      const material = this.#materials.get(morph.join()) ?? landMaterial(morph, this.#focus, this.#shift);
      this.#materials.set(morph.join(), material);
      // With a list of materials, three.js draws only the groups.
      chunk.land.material = [material];
      [chunk.land, chunk.water].forEach((mesh) => mesh?.geometry.addGroup(range.start, range.count));
    }
  }

  #addChunk(chunk: Chunk): void {
    const geometry = geometryOf(chunk).setAttribute("coarseHeight", new THREE.BufferAttribute(chunk.coarseHeights, 1));
    const land = new THREE.Mesh(geometry, []);
    const water = chunk.waterLevels.length > 0 ? new THREE.Mesh(waterOf(chunk), [this.#water]) : undefined;
    land.position.set(...chunk.origin);
    land.receiveShadow = true;
    if (water) land.add(water);
    this.add(land);
    this.#chunks.set(chunk.key, { quarters: chunk.quarters, land, water });
  }

  #dropChunk(key: string): void {
    const chunk = this.#chunks.get(key);
    [chunk?.land, chunk?.water].forEach((mesh) => mesh?.removeFromParent().geometry.dispose());
    this.#chunks.delete(key);
  }

  #instancesOf(kind: string, props: Prop[]): THREE.InstancedMesh {
    const shape = this.#shapes.get(kind) ?? geometryOf(propMesh(kind, "middle"));
    this.#shapes.set(kind, shape);
    const mesh = new THREE.InstancedMesh(shape, this.#painted, props.length);
    const stand = new THREE.Object3D();
    props.forEach(({ position, scale, quaternion, tint }, index) => {
      if (index === 0) mesh.position.set(...position);
      stand.position.set(...position).sub(mesh.position);
      stand.scale.set(...scale);
      stand.quaternion.set(...quaternion);
      stand.updateMatrix();
      mesh.setMatrixAt(index, stand.matrix);
      mesh.setColorAt(index, new THREE.Color().fromArray(tint.map(linear)));
    });
    return mesh;
  }

  #addTile(key: string, props: Prop[], structures: Structure[]): void {
    const ofKind = (kind: string): Prop[] => props.filter((prop) => prop.kind === kind);
    const kinds = [...new Set(props.map((prop) => prop.kind))];
    const meshes: THREE.Mesh[] = kinds.map((kind) => this.#instancesOf(kind, ofKind(kind)));
    for (const { id, position } of structures) {
      const shape = this.#terrain.structureMesh(id);
      if (!shape) continue;
      const mesh = new THREE.Mesh(geometryOf(shape), this.#painted);
      mesh.position.set(...position);
      meshes.push(mesh);
    }
    for (const mesh of meshes) mesh.castShadow = mesh.receiveShadow = true;
    this.add(...meshes);
    this.#tiles.set(key, meshes);
  }

  #dropTile(key: string): void {
    for (const mesh of this.#tiles.get(key) ?? []) {
      mesh.removeFromParent();
      // The props of one kind share their geometry.
      if (mesh instanceof THREE.InstancedMesh) mesh.dispose();
      else mesh.geometry.dispose();
    }
    this.#tiles.delete(key);
  }
}

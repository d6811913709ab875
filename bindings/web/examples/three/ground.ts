// A Streamer's chunks and props as three.js objects.

import { propMesh, Streamer, type Chunk, type Mesh, type Prop, type Terrain } from "everground";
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

/** Blends each vertex into the next coarser level as it gets further away, so that levels meet with no crack. */
function morphingMaterial(morph: readonly [number, number], focus: THREE.Vector3): THREE.Material {
  const material = new THREE.MeshLambertMaterial({ vertexColors: true });
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, { morph: { value: new THREE.Vector2(...morph) }, focus: { value: focus } });
    const blend = `#include <begin_vertex>
      float away = distance((modelMatrix * vec4(position, 1.0)).xyz * vec3(1.0, 0.0, 1.0), focus);
      transformed.y = mix(position.y, coarseHeight, clamp((away - morph.x) / (morph.y - morph.x), 0.0, 1.0));`;
    const declarations = "attribute float coarseHeight; uniform vec2 morph; uniform vec3 focus;\n";
    shader.vertexShader = declarations + shader.vertexShader.replace("#include <begin_vertex>", blend);
  };
  return material;
}

/** Keep the camera at x = z = 0 and move this instead, and the picture is steady at any distance from the origin. */
export class Ground extends THREE.Group {
  readonly streamer: Streamer;
  #chunks = new Map<string, { quarters: Chunk["quarters"]; land: THREE.Mesh; water?: THREE.Mesh }>();
  #tiles = new Map<string, THREE.InstancedMesh[]>();
  #shapes = new Map<string, THREE.BufferGeometry>();
  #materials = new Map<string, THREE.Material>();
  #focus = new THREE.Vector3();
  #water = new THREE.MeshPhongMaterial({ vertexColors: true, emissive: 0x1d3f5e, transparent: true, opacity: 0.85 });
  #foliage = new THREE.MeshLambertMaterial({ vertexColors: true, side: THREE.DoubleSide });

  constructor(terrain: Terrain, viewDistance: number) {
    super();
    this.streamer = new Streamer(terrain, { viewDistance, detail: 3, propReach: 30 });
  }

  follow(eye: THREE.Vector3, seconds: number): void {
    const changes = this.streamer.update(eye, seconds);
    changes.dropped.forEach((key) => this.#dropChunk(key));
    changes.droppedProps.forEach((key) => this.#dropTile(key));
    changes.loaded.forEach((chunk) => this.#addChunk(chunk));
    changes.loadedProps.forEach(({ key, props }) => this.#addTile(key, props));
    this.position.set(-eye.x, 0, -eye.z);
    this.#focus.set(...this.streamer.focus).add(this.position);
    this.#showPatches();
  }

  #showPatches(): void {
    for (const { land, water } of this.#chunks.values()) [land, water].forEach((mesh) => mesh?.geometry.clearGroups());
    for (const { key, quarter, morph } of this.streamer.patches()) {
      const chunk = this.#chunks.get(key);
      const range = chunk?.quarters[quarter];
      if (!range) continue;
      const material = this.#materials.get(morph.join()) ?? morphingMaterial(morph, this.#focus);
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
    if (water) land.add(water);
    this.add(land);
    this.#chunks.set(chunk.key, { quarters: chunk.quarters, land, water });
  }

  #dropChunk(key: string): void {
    const chunk = this.#chunks.get(key);
    [chunk?.land, chunk?.water].forEach((mesh) => mesh?.removeFromParent().geometry.dispose());
    this.#chunks.delete(key);
  }

  #addTile(key: string, props: Prop[]): void {
    const meshes = [...new Set(props.map((prop) => prop.kind))].map((kind) => {
      const [own, stand] = [props.filter((prop) => prop.kind === kind), new THREE.Object3D()];
      const shape = this.#shapes.get(kind) ?? geometryOf(propMesh(kind, "middle"));
      const mesh = new THREE.InstancedMesh(shape, this.#foliage, own.length);
      this.#shapes.set(kind, shape);
      own.forEach(({ position, scale, quaternion, tint }, index) => {
        if (index === 0) mesh.position.set(...position);
        stand.position.set(...position).sub(mesh.position);
        stand.scale.set(...scale);
        stand.quaternion.set(...quaternion);
        stand.updateMatrix();
        mesh.setMatrixAt(index, stand.matrix);
        mesh.setColorAt(index, new THREE.Color().fromArray(tint.map(linear)));
      });
      return mesh;
    });
    this.add(...meshes);
    this.#tiles.set(key, meshes);
  }

  #dropTile(key: string): void {
    this.#tiles.get(key)?.forEach((mesh) => mesh.removeFromParent().dispose());
    this.#tiles.delete(key);
  }
}

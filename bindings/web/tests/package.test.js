import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as THREE from "three";
import { inTree, installPackage, random, savedWorld } from "./package.js";

const { folder, everground } = await installPackage();
const { PRESETS, Streamer, Terrain, propMesh } = everground;
const near = (found, expected, tolerance) =>
  assert.ok(Math.abs(found - expected) <= tolerance, `${found} is not ${expected}`);

test("every preset has the heights that the library pins", () => {
  const source = readFileSync(inTree("../../tests/same_bits.rs"), "utf8");
  const share = (k, step) => Math.imul(k, step) / (2 ** 31 - 1);
  const spread = ([x, z], reach, length) =>
    Array.from({ length }, (_, k) => [x + share(k, 3242174889) * reach, z + share(k, 2447445413) * reach]);
  const fnv = (hash, byte) => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  assert.ok(PRESETS.length >= 10);
  for (const name of PRESETS) {
    const terrain = Terrain.preset(name, 0x0123456789abcdefn);
    const [cell] = terrain.cellSize;
    const found = [
      [3, 5],
      [-71234.5, -9876.25],
      [4e11, -3e11],
    ].map((far) => {
      const place = far.map((metres) => metres * Math.min(1, cell));
      const singly = spread(place, 3e4, 200).map((point) => terrain.height(...point));
      const batches = [5e4, 6, 0.7].flatMap((reach) => [...terrain.heights(spread(place, reach, 250).flat())]);
      const grid = terrain.fillGrid(
        place.map((metres) => Math.trunc(metres / cell) - 10),
        21,
        21,
      );
      return new Uint8Array(Float64Array.of(...singly, ...batches, ...grid).buffer).reduce(fnv, 0xcbf29ce484222325n);
    });
    const pinned = source.match(`\\("${name}", \\[(.*?)\\]\\)`)[1].replaceAll("_", "").split(",");
    assert.deepEqual(found, pinned.map(BigInt), name);
  }
});

test("a world that the program saved has the same revision, and keeps it as a recipe and as lines", () => {
  const { recipe, revision } = savedWorld();
  const terrain = Terrain.fromRecipe(recipe);
  assert.equal(terrain.revision, revision);
  assert.equal(Terrain.fromRecipe(terrain.recipe).revision, revision);
  assert.equal(Terrain.preset("continent", 1).edited(...terrain.edits).revision, revision);
  assert.equal(Terrain.fromRecipe(`\uFEFF${recipe.replaceAll("\n", "\r\n")}`).revision, revision);
});

test("rays agree with three.js on a mesh of the grid, singly, in a batch and with a cache", () => {
  const [terrain, next] = [Terrain.preset("alpine", 7), random(2)];
  const geometry = new THREE.PlaneGeometry(64, 64, 64, 64).rotateX(-Math.PI / 2).translate(32, 0, 32);
  terrain.fillGrid([0, 0], 65, 65).forEach((height, k) => geometry.attributes.position.setY(k, height));
  const [mesh, origin] = [new THREE.Mesh(geometry), new THREE.Vector3(32, terrain.height(32, 32) + 6, 32)];
  const directions = Array.from({ length: 200 }, () =>
    new THREE.Vector3().fromArray([0, 0, 0].map(() => next() - 0.5)),
  );
  const hits = terrain.withCache(1e6).castRays(
    origin.toArray(),
    directions.flatMap((own) => own.toArray()),
    30,
  );
  directions.forEach((direction, k) => {
    const [expected] = new THREE.Raycaster(origin, direction.clone().normalize(), 0, 30).intersectObject(mesh);
    const hit = terrain.castRay(origin, direction, 30);
    assert.equal(hits.distance[k], hit?.distance ?? Infinity);
    assert.deepEqual([...hits.point.subarray(3 * k, 3 * k + 3)], hit?.point ?? [NaN, NaN, NaN]);
    assert.equal(hit === undefined, expected === undefined);
    if (hit) near(hit.distance, expected.distance, 1e-3);
  });
  assert.ok(hits.distance.includes(Infinity) && hits.distance.some(Number.isFinite));
});

test("batches longer than a block equal single queries", () => {
  const [terrain, next] = [Terrain.preset("fbm"), random(3)];
  const points = Float32Array.from({ length: 80_002 }, () => 1e4 * next());
  terrain
    .heights(points)
    .forEach((height, k) => assert.equal(height, terrain.height(points[2 * k], points[2 * k + 1])));
  terrain
    .fillGrid([-3, 5], 2, 130)
    .forEach((height, k) => assert.equal(height, terrain.height((k % 2) - 3, (k >> 1) + 5)));
});

test("an array is ground with an edge and holes", () => {
  const plane = Terrain.fromArray([0, 2, NaN, 4, 6, 8], 3, { cellSize: 2, origin: [10, 20] });
  near(plane.height(11, 20.5), 1 + 2 * 0.5, 1e-9);
  assert.deepEqual([plane.height(9, 20), plane.height(13.9, 20.5), plane.recipe], [undefined, undefined, undefined]);
  assert.deepEqual([...plane.heights([9, 20, NaN, 0])], [NaN, NaN]);
});

test("an edit makes a new terrain", () => {
  const plain = Terrain.preset("highlands");
  const dug = plain.edited({ kind: "crater", centre: new Float64Array([1e11, -5]), radius: 6, depth: 2 });
  near(plain.height(1e11, -5) - dug.height(1e11, -5), 2, 1e-3);
  assert.equal(dug.height(1e11 + 50, -5), plain.height(1e11 + 50, -5));
});

test("a new path keeps near its legs", () => {
  const level = Terrain.fromArray(new Float32Array(601 * 601), 601, { cellSize: 2, origin: [-100, -100] });
  const points = [
    [0, 0],
    [1000, 0],
    [1000, 1000],
  ];
  const dug = level.edited({ kind: "trench", points, width: 12, depth: 1 });
  assert.ok(dug.heights([700, 0, 1000, 300]).every((height) => height < -0.1));
});

test("a felled prop is saved with its place, and counted when its rule changes", () => {
  const woods = Terrain.fromRecipe("version = 3\n[[scatter]]\ncover = 1");
  const felled = woods.edited({ kind: "remove_prop", id: woods.propsIn([0, 0], [50, 50])[0].id });
  const changed = Terrain.fromRecipe(felled.recipe.replace("spacing = 10.0", "spacing = 9.9"));
  assert.deepEqual([felled.unmatchedEdits, changed.unmatchedEdits], [0, 1]);
  assert.throws(() => Terrain.fromRecipe("version = 3\nheight_map.file = 'a.tif'"), /stands on a.tif/);
});

test("props lie between any two corners", () => {
  const terrain = Terrain.preset("fbm").edited({ kind: "place_prop", prop: "palm", centre: [1, 2], height: 9 });
  assert.ok(terrain.propsIn([5, 0], [0, 5]).some((prop) => prop.kind === "palm"));
});

test("a streamer's patches cover the view once with the terrain's own vertices, and follow an edit", () => {
  let terrain = Terrain.preset("highlands");
  const [eye, chunks] = [[1671, terrain.height(1671, 1671) + 2, 1671], new Map()];
  const streamer = new Streamer(terrain, { viewDistance: 600, detail: 2, propReach: 20 });
  const apply = (changes) => {
    changes.dropped.forEach((key) => assert.ok(chunks.delete(key)));
    changes.loaded.forEach((chunk) => chunks.set(chunk.key, chunk));
    return changes;
  };
  const check = (x, z) => {
    const down = new THREE.Raycaster(new THREE.Vector3(x, 1e4, z), new THREE.Vector3(0, -1, 0));
    const hits = streamer.patches().flatMap(({ key, quarter }) => {
      const { positions, indices, quarters, origin } = chunks.get(key);
      const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.BufferAttribute(positions, 3));
      geometry
        .setIndex(new THREE.BufferAttribute(indices, 1))
        .setDrawRange(quarters[quarter].start, quarters[quarter].count);
      const mesh = new THREE.Mesh(geometry);
      mesh.matrixWorld.makeTranslation(...origin);
      return down.intersectObject(mesh);
    });
    assert.equal(hits.length, 1);
    near(hits[0].point.y, terrain.height(x, z), 1e-3);
  };
  const props = apply(streamer.finish(eye)).loadedProps.flatMap((tile) => tile.props);
  [-40.3, 0.2, 33.6].forEach((step) => check(1671 + step, 1671.1 - step));
  assert.ok(props.length > 10 && streamer.missing === 0);
  for (const { id, kind, position } of props.slice(0, 10)) {
    const [x, , z] = position;
    assert.ok(terrain.propsIn([x - 1, z - 1], [x + 1, z + 1]).some((prop) => prop.id === id));
    const { positions, indices } = propMesh(kind, "far");
    assert.equal(Math.max(...indices), positions.length / 3 - 1);
  }
  for (const { weights } of chunks.values())
    near(
      Object.values(weights).reduce((sum, own) => sum + own[7], 0),
      1,
      0.02,
    );

  terrain = terrain.edited({ kind: "crater", centre: [1675, 1675], radius: 5, depth: 2 });
  streamer.setTerrain(terrain);
  const remade = apply(streamer.update(eye, 0.016)).loaded.length;
  assert.ok(remade > 0 && remade < chunks.size / 3);
  check(1675.2, 1675.1);
});

test("bad input throws the usual error with its cause, and leaves the module working", () => {
  const terrain = Terrain.preset("fbm");
  const cases = [
    [() => Terrain.preset("alpin"), RangeError, /alpine/],
    [() => Terrain.preset(7), TypeError, /name must be a string/],
    [() => Terrain.preset("fbm", 2 ** 53), RangeError, /seed/],
    [() => Terrain.preset("fbm", -1n), RangeError, /seed/],
    [() => Terrain.preset("fbm", 1, { cellsize: 2 }), TypeError, /cellSize/],
    [() => Terrain.fromRecipe("version = 1\n[[layer]\n"), SyntaxError, /line 2/],
    [() => Terrain.fromArray([1, 2, 3], 2), RangeError, /no multiple of 2/],
    [() => terrain.height([1, 2]), TypeError, /two numbers/],
    [() => terrain.waterLevel(undefined, 2), TypeError, /two numbers/],
    [() => terrain.nearestRoad(0, 0, NaN), RangeError, /maxDistance/],
    [() => terrain.propsIn([0, NaN], [9, 9]), RangeError, /NaN/],
    [() => terrain.heights([[1, 2]]), TypeError, /flat array/],
    [() => terrain.heights([1, 2], new Float32Array(1)), TypeError, /Float64Array/],
    [() => terrain.fillGrid([0, 0], 1e5, 1e5), RangeError, /columns × rows/],
    [() => terrain.castRay([0, 0, 0], [0, 0, 0]), RangeError, /direction/],
    [() => terrain.castRays([0, 9, 0], [0, -1, 0, NaN, 0, 0]), RangeError, /ray 1/],
    [() => Terrain.preset("alpine").propsIn([0, 0], [1e9, 1e9]), RangeError, /candidates/],
    [() => terrain.edited({ kind: "crater", centre: [0, 0], radius: -1, depth: 1 }), Error, /radius/],
    [() => new Streamer(terrain, { detail: 100 }), RangeError, /detail/],
    [() => propMesh("oak", "near"), RangeError, /conifer/],
  ];
  for (const [call, kind, cause] of cases) {
    assert.throws(call, (error) => (assert.match(error.message, cause), error instanceof kind), String(call));
  }
  assert.equal(terrain.height(1, 2), Terrain.preset("fbm", 1n).height(1, 2));
});

test("the examples of the manual and of the released manual pass the type checker, and run", () => {
  const pages = [
    "../../README.md",
    "../../docs/web.md",
    "package/npm/README.md",
    "../../tests/released/manual/javascript.md",
  ];
  const text = pages.map((page) => readFileSync(inTree(page), "utf8")).join("");
  const files = [...text.matchAll(/```js\n(.*?)```/gs)].map(([, code], k) => {
    writeFileSync(join(folder, `example${k}.js`), code);
    execFileSync("node", [`example${k}.js`], { cwd: folder });
    return `example${k}.js`;
  });
  assert.ok(files.length >= pages.length);
  const flags = "--noEmit --strict --allowJs --checkJs --module nodenext".split(" ");
  execFileSync(inTree("node_modules/.bin/tsc"), [...flags, ...files], { cwd: folder, stdio: "inherit" });
});

test("a route leads to a village, whose houses have solids and meshes and can be demolished", () => {
  const terrain = Terrain.preset("mainland", 1);
  const village = terrain.nearestVillage(0, 0);
  const [x, y, z] = village.centre;
  const around = (reach) => [-reach, reach].map((metres) => [x + metres, z + metres]);
  assert.deepEqual(terrain.villagesIn(...around(50)), [village]);
  const { point } = terrain.roadStarts(x, z, 6, 500).at(-1);
  const route = terrain.roadRoute([point[0], point[2]], [x, z]);
  assert.ok(route.length > 300 && Math.hypot(route.at(-3) - x, route.at(-2) - y, route.at(-1) - z) < 0.1);
  assert.ok(terrain.roadsIn(...around(99))[0].width === 7.5 && terrain.junctionsIn(...around(2e4)).length > 0);
  assert.throws(() => Terrain.preset("dunes").roadRoute([0, 0], [1, 1]), /no road/);

  const { id, position, size, solids } = terrain
    .structuresIn(...around(400))
    .findLast((own) => own.kind === "building");
  const above = [position[0], position[1] + 50, position[2]];
  near(terrain.floorBelow(above).distance, 50 - size[1], 1e-6);
  assert.ok(terrain.floorBelow(above).structure === id && solids[0].size[0] === size[0]);
  assert.ok(terrain.structureMesh(id).indices.length > 100);
  const cleared = terrain.edited({ kind: "demolish", id });
  assert.ok(cleared.floorBelow(above).structure === undefined && cleared.structureMesh(id) === undefined);
  const built = cleared.edited({ kind: "block", centre: [x, 5000, z], size: [4, 2, 4] });
  near(built.floorBelow([x, 5010, z]).distance, 9, 1e-9);
});

// Walks on endless ground. docs/web.md says how to run it.

import { Terrain } from "everground";
import * as THREE from "three";
import { Daylight } from "./daylight.ts";
import { Ground } from "./ground.ts";

/** Metres. */
const VIEW_DISTANCE = 20_000;
const EYE_HEIGHT = 1.8;

let terrain = Terrain.preset("mainland", 1);
const ground = new Ground(terrain, VIEW_DISTANCE);
const daylight = new Daylight();
const scene = new THREE.Scene().add(ground, daylight);
scene.fog = daylight.haze;

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.shadowMap.enabled = true;
renderer.toneMapping = THREE.ACESFilmicToneMapping;
renderer.toneMappingExposure = Daylight.EXPOSURE;
const camera = new THREE.PerspectiveCamera(55, 1, 0.5, VIEW_DISTANCE);
camera.rotation.set(0.12, 1.95, 0, "YXZ");
document.body.append(renderer.domElement);

function fit(): void {
  renderer.setPixelRatio(devicePixelRatio);
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
addEventListener("resize", fit);
fit();

const eye = new THREE.Vector3(156_134, 0, 208_889);
const held = new Set<string>();

function dig(): void {
  const hit = terrain.castRay(eye, camera.getWorldDirection(new THREE.Vector3()), 300);
  if (!hit) return;
  terrain = terrain.edited({ kind: "crater", centre: [hit.point[0], hit.point[2]], radius: 4, depth: 1.5 });
  ground.setTerrain(terrain);
}

addEventListener("keydown", ({ code }) => (code === "Space" ? dig() : held.add(code)));
addEventListener("keyup", ({ code }) => held.delete(code));
addEventListener("blur", () => held.clear());
addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
  if (!buttons) return;
  camera.rotation.y -= movementX / 300;
  camera.rotation.x = THREE.MathUtils.clamp(camera.rotation.x - movementY / 300, -1.5, 1.5);
});

const [timer, caption] = [new THREE.Timer(), document.querySelector("output")];
renderer.setAnimationLoop(() => {
  const seconds = Math.min(timer.update().getDelta(), 0.2);
  const axis = (less: string, more: string): number => Number(held.has(more)) - Number(held.has(less));
  const step = new THREE.Vector3(axis("KeyA", "KeyD"), 0, axis("KeyW", "KeyS")).normalize();
  step.applyAxisAngle(THREE.Object3D.DEFAULT_UP, camera.rotation.y);
  eye.addScaledVector(step, (held.has("ShiftLeft") ? 40 : 5) * seconds);
  // These need no chunk: the triangle under the feet is regenerated, and so is a bridge.
  eye.y = Math.max(eye.y, (terrain.height(eye.x, eye.z) ?? 0) + EYE_HEIGHT);
  eye.y = (terrain.floorBelow(eye)?.point[1] ?? 0) + EYE_HEIGHT;

  ground.follow(eye, seconds);
  camera.position.y = Math.max(eye.y, (ground.streamer.drawnHeight(eye.x, eye.z) ?? -Infinity) + EYE_HEIGHT);
  daylight.position.y = camera.position.y;
  renderer.render(scene, camera);
  const place = eye.toArray().map((metres) => metres.toFixed(1));
  if (caption) caption.value = `You are at ${place.join(", ")}${ground.streamer.missing > 0 ? ", loading" : ""}.`;
});

// Walks on endless ground. docs/web.md says how to run it.

import { Terrain } from "everground";
import * as THREE from "three";
import { Ground } from "./ground.ts";

const [VIEW_DISTANCE, EYE_HEIGHT, SKY] = [9000, 1.8, 0xa9c8e8];

let terrain = Terrain.preset("highlands", 1);
const ground = new Ground(terrain, VIEW_DISTANCE);
const sun = new THREE.DirectionalLight(0xfff1dc, 3);
sun.position.set(-1, 0.9, 0.4);
const scene = new THREE.Scene().add(ground, sun, new THREE.HemisphereLight(SKY, 0x5a5240, 1.4));
scene.background = new THREE.Color(SKY);
scene.fog = new THREE.Fog(SKY, 0, VIEW_DISTANCE);

const renderer = new THREE.WebGLRenderer({ antialias: true });
const camera = new THREE.PerspectiveCamera(60, 1, 0.5, VIEW_DISTANCE);
camera.rotation.set(0, -2.6, 0, "YXZ");
document.body.append(renderer.domElement);

function fit(): void {
  renderer.setPixelRatio(devicePixelRatio);
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
addEventListener("resize", fit);
fit();

const eye = new THREE.Vector3(1671, 0, 1671);
const held = new Set<string>();

function dig(): void {
  const hit = terrain.castRay(eye, camera.getWorldDirection(new THREE.Vector3()), 300);
  if (!hit) return;
  terrain = terrain.edited({ kind: "crater", centre: [hit.point[0], hit.point[2]], radius: 4, depth: 1.5 });
  ground.streamer.setTerrain(terrain);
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
  // This needs no chunk: the triangle under the feet is regenerated.
  eye.y = (terrain.height(eye.x, eye.z) ?? 0) + EYE_HEIGHT;

  ground.follow(eye, seconds);
  camera.position.y = Math.max(eye.y, (ground.streamer.drawnHeight(eye.x, eye.z) ?? -Infinity) + EYE_HEIGHT);
  renderer.render(scene, camera);
  const place = eye.toArray().map((metres) => metres.toFixed(1));
  if (caption) caption.value = `You are at ${place.join(", ")}${ground.streamer.missing > 0 ? ", loading" : ""}.`;
});

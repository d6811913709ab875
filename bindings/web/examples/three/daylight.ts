// A morning's sky, sun and haze.

import * as THREE from "three";
import { Sky } from "three/addons/objects/Sky.js";

const TOWARDS_SUN = new THREE.Vector3(0.85, 0.6, -0.1).normalize();
/** Metres from the camera. */
const SHADOW_REACH = 260;

/** Keep it at the camera's position. */
export class Daylight extends THREE.Group {
  /** The sky is far brighter than a screen. */
  static readonly EXPOSURE = 0.28;
  readonly haze = new THREE.FogExp2(0xa9c4e4, 9e-5);

  constructor() {
    super();
    const sky = new Sky();
    sky.scale.setScalar(1000);
    Object.assign(sky.material.uniforms, { sunPosition: { value: TOWARDS_SUN }, cloudCoverage: { value: 0.16 } });

    const sun = new THREE.DirectionalLight(0xfff1dc, 4.2 / Daylight.EXPOSURE);
    sun.position.copy(TOWARDS_SUN).multiplyScalar(2 * SHADOW_REACH);
    sun.castShadow = true;
    sun.shadow.mapSize.setScalar(2048);
    sun.shadow.normalBias = 0.3;
    const reach = SHADOW_REACH;
    sun.shadow.camera = new THREE.OrthographicCamera(-reach, reach, reach, -reach, 0, 4 * reach);
    this.add(sky, sun, sun.target, new THREE.HemisphereLight(0xbcd4f0, 0x6a6248, 1.7 / Daylight.EXPOSURE));
  }
}

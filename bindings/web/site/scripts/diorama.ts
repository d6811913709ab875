// Draws a few cells of ground at a slant, and finds the ground under a pixel.

import type { Terrain, Triangle, Vec2, Vec3 } from "everground";

/** Cells from the middle to an edge. */
export const REACH = 3;
const [HEADING, PITCH] = [0.42, 0.72];
const RIGHT: Vec3 = [Math.cos(HEADING), 0, -Math.sin(HEADING)];
const UP: Vec3 = [-Math.sin(HEADING) * Math.sin(PITCH), Math.cos(PITCH), -Math.cos(HEADING) * Math.sin(PITCH)];
const BACK: Vec3 = [Math.sin(HEADING) * Math.cos(PITCH), Math.sin(PITCH), Math.cos(HEADING) * Math.cos(PITCH)];
const SUN: Vec3 = [-0.7, 0.6, 0.39];
const ACCENT = "#ffc45a";

const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const plus = (a: Vec3, b: Vec3, times: number): Vec3 => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];

export class Diorama {
  #canvas: HTMLCanvasElement;
  #terrain: Terrain;
  #cell: number;
  #middle: Vec3;

  /** `middle` is a vertex. */
  constructor(canvas: HTMLCanvasElement, terrain: Terrain, [x, z]: Vec2) {
    [this.#canvas, this.#terrain, this.#cell] = [canvas, terrain, terrain.cellSize[0]];
    this.#middle = [x, terrain.height(x, z) ?? 0, z];
  }

  /** The nearest place on the map that is shown. */
  within([x, z]: Vec2): Vec2 {
    const reach = (REACH - 0.01) * this.#cell;
    const limited = (value: number, middle: number): number =>
      Math.max(middle - reach, Math.min(middle + reach, value));
    return [limited(x, this.#middle[0]), limited(z, this.#middle[2])];
  }

  /** From CSS pixels. */
  placeUnder(left: number, top: number): Vec2 | undefined {
    const { clientWidth, clientHeight } = this.#canvas;
    const across = plus(this.#middle, RIGHT, (left - clientWidth / 2) / this.#scale);
    const start = plus(plus(across, UP, (clientHeight / 2 - top) / this.#scale), BACK, 3 * REACH * this.#cell);
    const point = this.#terrain.castRay(start, plus([0, 0, 0], BACK, -1))?.point;
    return point && this.within([point[0], point[2]]);
  }

  draw([x, z]: Vec2, chosen: Triangle): void {
    const [canvas, pen] = [this.#canvas, this.#canvas.getContext("2d")];
    if (!pen) return;
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { lineJoin: "round", font: "600 15px system-ui", textAlign: "center", textBaseline: "middle" });
    const shape = (points: readonly Vec3[], fill: string, stroke: string, width: number): void => {
      const path = new Path2D(`M${points.map((point) => this.#pixel(point).join()).join("L")}Z`);
      Object.assign(pen, { fillStyle: fill, strokeStyle: stroke, lineWidth: width });
      pen.fill(path);
      pen.stroke(path);
    };
    const spot = (point: Vec3, radius: number, fill: string, label = ""): void => {
      pen.beginPath();
      pen.arc(...this.#pixel(point), radius, 0, 7);
      pen.fillStyle = fill;
      pen.fill();
      pen.fillStyle = "#14181d";
      pen.fillText(label, ...this.#pixel(point));
    };

    // From the back to the front.
    for (let j = -REACH; j < REACH; j++) {
      for (let i = -REACH; i < REACH; i++) {
        for (const place of this.#halves(this.#middle[0] + i * this.#cell, this.#middle[2] + j * this.#cell)) {
          const light = Math.max(0, dot(this.#terrain.normal(...place) ?? UP, SUN));
          const colour = `hsl(${String(135 - 55 * light)} 30% ${String(14 + 40 * light)}%)`;
          shape(this.#terrain.triangle(...place)?.vertices ?? [], colour, "#0b120d66", 1);
        }
      }
    }
    const [west, north] = [Math.floor(x / this.#cell) * this.#cell, Math.floor(z / this.#cell) * this.#cell];
    for (const place of this.#halves(west, north)) {
      shape(this.#terrain.triangle(...place)?.vertices ?? [], "#ffffff30", "#fff", 2);
    }
    shape(chosen.vertices, `${ACCENT}c0`, ACCENT, 2);
    chosen.vertices.forEach((vertex, index) => spot(vertex, 10, ACCENT, "ABC"[index]));
    const point: Vec3 = [x, this.#terrain.height(x, z) ?? 0, z];
    const head = plus(point, [0, 1, 0], 1.6 * this.#cell);
    shape([point, head], "#fff", "#fff", 2);
    spot(point, 3.5, "#fff");
    spot(head, 7, "#ff5a8c");
  }

  /** A place in each half of the cell with this north-west corner. */
  #halves(x: number, z: number): Vec2[] {
    return [0.25, 0.75].map((share) => [x + share * this.#cell, z + share * this.#cell]);
  }

  /** CSS pixels to a metre. */
  get #scale(): number {
    return this.#canvas.clientWidth / (2.85 * REACH * this.#cell);
  }

  #pixel(point: Vec3): [number, number] {
    const [offset, { clientWidth, clientHeight }] = [plus(point, this.#middle, -1), this.#canvas];
    return [clientWidth / 2 + dot(offset, RIGHT) * this.#scale, clientHeight / 2 - dot(offset, UP) * this.#scale];
  }
}

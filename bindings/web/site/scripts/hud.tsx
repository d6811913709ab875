// Draws the viewer's readout over the picture: the compass, the dashboard, the lists and the map.

import { render, type JSX } from "preact";
import { element, show } from "./page.ts";
import type { Bearing, MapView, Point, Readout } from "./protocol.ts";

const mapPicture = document.createElement("canvas");

export function setMapPicture(picture: ImageData): void {
  Object.assign(mapPicture, { width: picture.width, height: picture.height });
  mapPicture.getContext("2d")?.putImageData(picture, 0, 0);
}

function drawMap({ isLarge, picture, villages, route, goals, heading, line, lineWidth }: MapView): void {
  const canvas = element(isLarge ? "large-map" : "small-map", HTMLCanvasElement);
  const side = canvas.clientWidth;
  // Setting its size also clears it.
  canvas.width = canvas.height = side * devicePixelRatio;
  const context = canvas.getContext("2d");
  if (!context) return;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.translate(side / 2, side / 2);
  const [[left, top], [right, bottom]] = picture;
  context.drawImage(mapPicture, left * side, top * side, (right - left) * side, (bottom - top) * side);

  const trace = (points: Point[], scale: number): void => {
    context.beginPath();
    for (const [x, y] of points) context.lineTo(x * scale, y * scale);
  };
  const paint = (colour: string): void => {
    Object.assign(context, { fillStyle: colour, strokeStyle: "#000", lineWidth: 1 });
    context.fill();
    context.stroke();
  };
  trace([...line.slice(0, 1), ...line], side);
  Object.assign(context, { strokeStyle: "#fff6", lineWidth: lineWidth * side, lineCap: "round", lineJoin: "round" });
  context.stroke();
  trace(route, side);
  const colour = (tone: string): string => getComputedStyle(canvas).getPropertyValue(`--${tone}`);
  Object.assign(context, { strokeStyle: colour(goals[0]?.[1] ?? "accent"), lineWidth: 2.5 }).stroke();
  for (const [[x, y], name] of villages) {
    context.beginPath();
    context.arc(x * side, y * side, 3, 0, 2 * Math.PI);
    paint("#fff");
    Object.assign(context, { font: "11px sans-serif", textAlign: "center", strokeStyle: "#000a", lineWidth: 3 });
    context.strokeText(name, x * side, y * side - 7);
    context.fillText(name, x * side, y * side - 7);
  }
  const inFrame = (share: number): number => Math.max(5 - side / 2, Math.min(side / 2 - 5, share * side));
  for (const [[x, y], tone] of goals) {
    context.beginPath();
    context.arc(inFrame(x), inFrame(y), 4, 0, 2 * Math.PI);
    paint(colour(tone));
  }
  trace(
    [0, 2.5, -2.5, 0].map((turn) => [Math.sin(heading + turn), -Math.cos(heading + turn)]),
    7.5,
  );
  paint("#fff");
}

function bearing({ across, text, tone }: Bearing, isGoal: boolean): JSX.Element {
  const style = isGoal
    ? { left: `${String(50 + 36 * Math.max(-1, Math.min(1, across)))}%`, top: "1.2em" }
    : { left: `${String(50 + 44 * across)}%`, opacity: 1.15 - across ** 2 };
  return (
    <span class={tone} style={style}>
      {text}
    </span>
  );
}

export function showReadout({ statistics, keys, dashboard, compass, goal, map }: Readout): void {
  const fill = (id: string, contents: JSX.Element[]): void => {
    render(contents, element(id, HTMLElement));
    show(id, contents.length > 0);
  };
  fill("compass", [...compass.map((point) => bearing(point, false)), ...(goal ? [bearing(goal, true)] : [])]);
  element("compass", HTMLElement).classList.toggle("has-goal", goal !== null);
  fill(
    "dashboard",
    dashboard.map(([text, tone]) => <div class={tone}>{text}</div>),
  );
  const row = ([label, value]: [string, string]): JSX.Element[] => [<dt>{label}</dt>, <dd>{value}</dd>];
  fill("statistics", statistics.flatMap(row));
  fill("keys", keys.flatMap(row));
  show("gestures", keys.length > 0);
  show("lists", statistics.length + keys.length > 0);
  show("small-map", !map.isLarge);
  document.body.classList.toggle("flying", dashboard.length === 0);
  const pen = (name: string): JSX.Element => (
    <button data-pen={name} aria-pressed={name === (map.pen ?? map.pens[0]) || undefined}>
      {name}
    </button>
  );
  fill("pens", map.pens.map(pen));
  show("taps", map.pen === null);
  drawMap(map);
}

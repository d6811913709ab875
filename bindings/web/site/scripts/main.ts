// The page round the viewer: its start, its buttons, and which panel is open.

import { transfer } from "comlink";
import { followControls } from "./controls.ts";
import { setMapPicture, showReadout } from "./hud.tsx";
import { tell, warnOfStorage } from "./messages.tsx";
import { migrate } from "./migrate.ts";
import { element, show, write } from "./page.ts";
import { showControls, type Enter } from "./panel.tsx";
import { causeOf, type Point, type Report, type Send } from "./protocol.ts";
import { Session } from "./session.ts";
import { onChange } from "./store.ts";
import { startWorker } from "./viewer.ts";
import type { World } from "./world.ts";

/** Where the program starts: a road into a village of the mainland. */
const WELCOME = "world=mainland&seed=1&at=-20519,169455";
/** A viewer that stops within so many milliseconds of its start has not got going. */
const STEADY = 10_000;
const CANNOT_OPEN = "Cannot open that";

const stage = element("stage", HTMLElement);
const picker = element("files", HTMLInputElement);
let session: Session | undefined;
let mayUseWebGpu = true;
let startedAt = 0;
let quickStops = 0;
let frames = 0;
let shown: World | undefined;
/** What the viewer has open, and the page's own menu over it. */
const open = { title: "", isMapLarge: false, hasPen: false, isMenu: false };

const send: Send = (name, ...values) => void session?.viewer.input(name, values);

function cover(doing: string, share?: number): void {
  const progress = element("progress", HTMLProgressElement);
  if (share === undefined) progress.removeAttribute("value");
  else progress.value = share;
  write("doing", doing);
  show("cover", true);
  delete stage.dataset.graphics;
}

function giveUp(cause: string): void {
  cover(`The viewer cannot run: ${cause}.`);
  show("progress", false);
}

function measure(): void {
  const { width, height } = stage.getBoundingClientRect();
  void session?.viewer.resize(Math.max(width, 1), Math.max(height, 1), devicePixelRatio);
}

function showPanel(): void {
  const title = open.isMenu ? "More" : open.isMapLarge ? "Map" : open.title;
  write("title", title);
  show("panel", title !== "");
  show("menu", title === "More");
  show("map", title === "Map");
  show("form", title === open.title);
}

const enter: Enter = (id, value, isFinal) => {
  const own = session;
  if (id === "map/Open") picker.click();
  // Only the hour is cheap enough to follow the finger.
  else if (id === "hour") void own?.viewer.enter(id, value);
  else if (isFinal) void own?.inTurn(CANNOT_OPEN, () => own.enter(id, value));
};

/** A lost device is tried again. WebGPU that fails in any other way, or again and again, makes way for WebGL2. */
function recover(cause: string): void {
  const wasLost = cause.includes("was lost");
  quickStops = performance.now() - startedAt < STEADY || frames < 10 ? quickStops + 1 : 0;
  if (quickStops > (wasLost ? 2 : 0)) {
    if (!mayUseWebGpu) return giveUp(cause);
    mayUseWebGpu = false;
    quickStops = 0;
  } else if (!wasLost) {
    tell(`The viewer had to start again: ${cause}`);
  }
  begin();
}

function hear(report: Report): void {
  if (report.kind === "stopped") return recover(report.cause);
  if (report.kind === "loading") return cover("Making the ground…", report.share);
  const { frame, mapPicture, status } = report;
  session?.hear(frame, status);
  if (status && session?.world !== shown) {
    shown = session?.world;
    stage.dataset.opened = String(Number(stage.dataset.opened ?? 0) + 1);
  }
  if (status) {
    stage.dataset.graphics = status.graphics;
    show("cover", false);
  }
  stage.dataset.frames = String((frames += 1));
  if (frame.panel) {
    open.title = frame.panel[0];
    showControls(frame.panel[1], enter);
  }
  const { notice, error, map } = frame.readout;
  open.isMapLarge = map.isLarge;
  open.hasPen = map.pen !== null;
  showPanel();
  write("error", error ? `Keeping the last good world: ${error}` : "");
  const world = session?.world;
  write("notice", notice ?? `${world?.facts.name ?? ""}${world?.isStored ? ", in My worlds" : ""}`);
  element("notice", HTMLElement).classList.toggle("idle", notice === null);
  if (mapPicture) setMapPicture(mapPicture);
  showReadout(frame.readout);
}

/** A canvas can be handed over only once, and has one kind of context for good, so each start has a new one. */
function begin(): void {
  const canvas = Object.assign(document.createElement("canvas"), { id: "view" });
  document.getElementById("view")?.remove();
  stage.prepend(canvas);
  cover("Loading…");
  const before = session;
  const own = (session = new Session(startWorker(hear)));
  own.world = before?.world;
  own.view = before?.view ?? "";
  startedAt = performance.now();
  frames = 0;
  measure();
  const screen = canvas.transferControlToOffscreen();
  void own.inTurn(CANNOT_OPEN, async () => {
    try {
      await own.viewer.start(transfer(screen, [screen]), mayUseWebGpu);
    } catch (error) {
      return recover(causeOf(error));
    }
    if (own.world) return own.show(own.world, own.view);
    tell((await migrate(() => own.viewer).catch((error: unknown) => (warnOfStorage(error), []))).join("\n"));
    try {
      await own.open(location.hash.slice(1) || WELCOME);
    } catch (error) {
      await own.open(WELCOME);
      throw error;
    }
  });
}

function openFiles(chosen?: FileList | null): void {
  const own = session;
  const files = [...(chosen ?? [])];
  if (!own || files.length === 0) return;
  tell("");
  void own.inTurn(`Cannot open ${files.map(({ name }) => name).join(", ")}`, () => own.openFiles(files));
}

/** After whatever has just been typed. */
function command(name: string): void {
  const own = session;
  void own?.inTurn(name, () => own.viewer.input("command", [name]));
}

const actions: Record<string, () => unknown> = {
  share: () => session?.inTurn("Cannot share", async () => session?.share()),
  open: () => picker.click(),
  more: () => (open.isMenu = !open.isMenu),
  close: () => (open.isMenu ? (open.isMenu = false) : command("close-panel")),
  "small-map": () => ((open.isMenu = false), command("map")),
};
addEventListener("click", ({ target, detail }) => {
  if (!(target instanceof HTMLElement)) return;
  // After a click with the mouse, Space is the handbrake again.
  if (detail > 0 && target.matches("button, summary")) target.blur();
  const name = target.dataset.command;
  if (name && (name === "map" || target.closest("nav"))) open.isMenu = false;
  if (name) command(name);
  else if (target.dataset.pen) send("choosePen", target.dataset.pen);
  else actions[target.id]?.();
  showPanel();
});
const largeMap = element("large-map", HTMLCanvasElement);
const onMap = ({ offsetX, offsetY }: MouseEvent): Point => [
  offsetX / largeMap.clientWidth - 0.5,
  offsetY / largeMap.clientWidth - 0.5,
];
for (const type of ["click", "contextmenu"] as const) {
  largeMap.addEventListener(type, (event) => {
    event.preventDefault();
    const jumps = type === "contextmenu" || element("jumps", HTMLInputElement).checked;
    if (!open.hasPen) send("clickMap", ...onMap(event), jumps);
  });
}
largeMap.addEventListener("pointerdown", (event) => {
  if (!open.hasPen || event.button !== 0) return;
  largeMap.setPointerCapture(event.pointerId);
  send("drawOnMap", ...onMap(event), false);
});
for (const type of ["pointermove", "pointerup"] as const) {
  largeMap.addEventListener(type, (event) => {
    if (largeMap.hasPointerCapture(event.pointerId)) send("drawOnMap", ...onMap(event), type === "pointerup");
  });
}
picker.addEventListener("change", () => {
  openFiles(picker.files);
  picker.value = "";
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  openFiles(event.dataTransfer?.files);
});
addEventListener("hashchange", ({ newURL }) => {
  const own = session;
  tell("");
  void own?.inTurn(CANNOT_OPEN, () => own.open(new URL(newURL).hash.slice(1) || WELCOME));
});
addEventListener("beforeunload", (event) => session?.world?.isUnsaved && event.preventDefault());
// A page that the browser had put aside has not heard the other tabs.
addEventListener("pageshow", ({ persisted }) => persisted && session?.follow(session.world?.facts.id ?? ""));
onChange((id) => session?.follow(id));
// A move to a screen of another density resizes the window, but not the stage.
addEventListener("resize", measure);
new ResizeObserver(measure).observe(stage);
followControls(send, stage);

if ("transferControlToOffscreen" in HTMLCanvasElement.prototype && "WebAssembly" in window) begin();
else giveUp("this browser lacks WebAssembly or OffscreenCanvas. Please update it");

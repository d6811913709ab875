// Runs the viewer, so that making chunks never holds up the page.

import init, { panicMessage, start, type Host, type Site } from "../../dist/viewer/viewer.js";
import { causeOf, type Order, type Report } from "./protocol.ts";
import { Store } from "./store.ts";

/** Of the files that are dropped together. A height map takes several times as much, and wasm32 has 4 GB. */
const MAX_BYTES = 256 * 2 ** 20;
/** The view is shown when this share of its chunks is there, or after so many milliseconds. The rest streams in. */
const ENOUGH = { share: 0.98, milliseconds: 4000 };

const report = (message: Report): void => postMessage(message);
const tell = (message: string): void => report({ kind: "tell", message });
const store = new Store(tell);
let size = { width: 1, height: 1, ratio: 1 };
let site: Site | undefined;
let hasStopped = false;
/** When this world began to load, until it is shown. */
let loadingSince: number | undefined;
const clock = { frames: 0, lastFrame: 0, lastReport: 0 };

function stop(cause: string, wasLost: boolean): void {
  if (!hasStopped) void store.saved().then(() => report({ kind: "stopped", cause, wasLost }));
  hasStopped = true;
}

/** An error that the viewer throws leaves it as it was. A trap, such as a panic or a full memory, does not. */
function attempt(action: () => void, complain: (cause: string) => void): boolean {
  try {
    action();
    return true;
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) stop(panicMessage() ?? "it ran out of memory", false);
    else complain(causeOf(error));
    return false;
  }
}

function changeWorld(change: () => boolean): boolean {
  const action = (): void => {
    if (change()) loadingSince = performance.now();
  };
  return attempt(action, (cause) => tell(`Cannot open ${cause}`));
}

const open = (site: Site, address: string): boolean => changeWorld(() => (site.open(address), true));

async function openFiles(site: Site, files: File[]): Promise<void> {
  const names = files.map((file) => file.name);
  try {
    if (files.reduce((sum, file) => sum + file.size, 0) > MAX_BYTES) throw new Error("the page takes up to 256 MB");
    // A copy, since a File stops being readable when it changes on the disk.
    const copy = async (file: File) => [`files/${file.name}`, new Blob([await file.arrayBuffer()])] as const;
    const copies = new Map(await Promise.all(files.map(copy)));
    changeWorld(() => store.tryWith(copies, () => site.openFiles(names)));
  } catch (error) {
    tell(`Cannot open ${names.join(", ")}: ${causeOf(error)}`);
  }
}

function step(site: Site, now: number): void {
  if (site.isLost()) return stop("the graphics device was lost", true);
  if (loadingSince !== undefined) {
    const share = site.load(0.1);
    const progress = Math.max(share / ENOUGH.share, (now - loadingSince) / ENOUGH.milliseconds);
    if (progress < 1) return report({ kind: "loading", doing: "Making the ground…", share: progress });
    [loadingSince, clock.lastFrame, clock.lastReport] = [undefined, now, -Infinity];
  }
  if (site.isBusy()) return;
  site.frame((now - clock.lastFrame) / 1000, size.width, size.height, size.ratio);
  clock.lastFrame = now;
  clock.frames += 1;
  if (now - clock.lastReport > 1000) {
    clock.lastReport = now;
    report({ kind: "showing", address: site.address() ?? "", graphics: site.graphics(), frames: clock.frames });
  }
}

function run(site: Site): void {
  if (hasStopped) return;
  attempt(
    () => step(site, performance.now()),
    (cause) => stop(cause, site.isLost()),
  );
  requestAnimationFrame(() => run(site));
}

async function begin({ canvas, mayUseWebGpu, addresses }: Extract<Order, { kind: "start" }>): Promise<void> {
  const download = (name: string, contents: Blob): void => report({ kind: "download", name, contents });
  const host: Host = {
    names: () => store.names(),
    read: (name) => store.read(name),
    write: (name, text) => store.write(name, new Blob([text])),
    download: (name, text) => download(name, new Blob([text])),
    tell,
    photograph: () => void canvas.convertToBlob().then((picture) => download("everground.png", picture)),
  };
  canvas.addEventListener("webglcontextlost", () => stop("the graphics context was lost", true));
  await Promise.all([init(), store.open()]);
  report({ kind: "loading", doing: "Preparing the graphics…" });
  const started = (site = await start(canvas, mayUseWebGpu, host));
  if (addresses.some((address) => hasStopped || open(started, address))) run(started);
  else stop("no world opens", false);
}

async function obey(order: Order): Promise<void> {
  if (order.kind === "size") size = order;
  else if (order.kind === "start") await begin(order);
  else if (!site || hasStopped) return;
  else if (order.kind === "open") open(site, order.address);
  else if (order.kind === "files") await openFiles(site, order.files);
  else (site[order.name] as (...values: unknown[]) => void)(...order.values);
}

// Orders wait for those before them, so a file that is dropped during the start opens after it.
let orders = Promise.resolve();
addEventListener("message", ({ data }: MessageEvent<Order>) => {
  orders = orders.then(() => obey(data)).catch((error: unknown) => stop(causeOf(error), false));
});

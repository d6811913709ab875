// The page round the viewer: its worker, the address, the buttons and the messages.

import { followControls, tap } from "./controls.ts";
import { element, show, write } from "./page.ts";
import type { Order, Report, Send } from "./protocol.ts";

/** Where the program starts: a road in the continent's alps. */
const WELCOME = "world=continent&seed=1&at=-3256,-759";
/** A device that is lost again within so many milliseconds counts as broken. */
const STEADY = 10_000;

const stage = element("stage", HTMLElement);
let worker: Worker | undefined;
/** The last good address. It is kept in the history's entry too, for a reload. */
let shown = typeof history.state === "string" ? history.state : WELCOME;
let mayUseWebGpu = true;
let [startedAt, quickLosses] = [0, 0];

const order = (message: Order, transfer: Transferable[] = []): void => worker?.postMessage(message, transfer);
const send: Send = (name, ...values) => order({ kind: "control", name, values });

function tell(message: string): void {
  write("text", message);
  show("message", message !== "");
}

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
  order({ kind: "size", width: Math.max(width, 1), height: Math.max(height, 1), ratio: devicePixelRatio });
}

function recover(cause: string, wasLost: boolean): void {
  const wasShown = stage.dataset.graphics !== undefined;
  quickLosses = performance.now() - startedAt < STEADY ? quickLosses + 1 : 0;
  worker?.terminate();
  if (!wasShown || quickLosses > 2) {
    if (!mayUseWebGpu) return giveUp(cause);
    [mayUseWebGpu, quickLosses] = [false, 0];
  } else if (!wasLost) {
    tell(`The viewer had to start again: ${cause}`);
  }
  begin();
}

function hear(report: Report): void {
  switch (report.kind) {
    case "loading":
      return cover(report.doing, report.share);
    case "showing":
      shown = report.address;
      history.replaceState(shown, "", `#${shown}`);
      Object.assign(stage.dataset, { graphics: report.graphics, frames: report.frames });
      return show("cover", false);
    case "tell":
      return tell(report.message);
    case "download": {
      const href = URL.createObjectURL(report.contents);
      Object.assign(document.createElement("a"), { href, download: report.name }).click();
      return void setTimeout(() => URL.revokeObjectURL(href), 60_000);
    }
    case "stopped":
      return recover(report.cause, report.wasLost);
  }
}

/** A canvas can be handed over only once, and has one kind of context for good, so each start has a new one. */
function begin(): void {
  const shownOn = document.createElement("canvas");
  stage.querySelector("canvas")?.remove();
  stage.prepend(shownOn);
  cover("Loading…");
  startedAt = performance.now();
  worker = new Worker(new URL("worker.ts", import.meta.url), { type: "module" });
  worker.onmessage = ({ data }: MessageEvent<Report>) => hear(data);
  worker.onerror = (event) => giveUp(event.message || "its script did not load. Serve the page over HTTP");
  measure();
  const [canvas, addresses] = [shownOn.transferControlToOffscreen(), [location.hash.slice(1), shown, WELCOME]];
  order({ kind: "start", canvas, mayUseWebGpu, addresses: [...new Set(addresses.filter(Boolean))] }, [canvas]);
}

function openFiles(files?: FileList | null): void {
  if (!files?.length) return;
  tell("");
  order({ kind: "files", files: [...files] });
}

async function share(): Promise<void> {
  try {
    await navigator.clipboard.writeText(location.href);
    tell("The link to this view is copied. Your edits are not in it: Download has those.");
  } catch {
    tell(`The link to this view is ${location.href}`);
  }
}

const picker = element("files", HTMLInputElement);
const actions: Record<string, () => unknown> = {
  share,
  open: () => picker.click(),
  download: () => tap(send, "KeyS", { ctrl: true }),
  dismiss: () => tell(""),
};
for (const button of document.querySelectorAll("button")) {
  button.addEventListener("click", (event) => {
    // After a click with the mouse, Space is the handbrake again.
    if (event.detail > 0) button.blur();
    if (button.dataset.key) tap(send, button.dataset.key);
    else actions[button.id]?.();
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
  tell("");
  order({ kind: "open", address: new URL(newURL).hash.slice(1) || WELCOME });
});
// A move to a screen of another density resizes the window, but not the stage.
addEventListener("resize", measure);
new ResizeObserver(measure).observe(stage);
followControls(send, stage);

if ("transferControlToOffscreen" in HTMLCanvasElement.prototype && "WebAssembly" in window) begin();
else giveUp("this browser lacks WebAssembly or OffscreenCanvas. Please update it");

// The keyboard, the mouse, fingers and gamepads, as the viewer's input.

import { element } from "./page.ts";
import type { Send } from "./protocol.ts";

/** Sticks do not rest at exactly zero. */
const DEAD_ZONE = 0.12;
/** A standard gamepad's east, west and north buttons: the cruise, recovery and the camera. */
const PAD_KEYS = new Map([
  [1, "KeyV"],
  [2, "KeyR"],
  [3, "KeyC"],
]);

export function tap(send: Send, code: string, { ctrl = false } = {}): void {
  send("key", code, "Unidentified", true, false, ctrl, false);
  send("key", code, "Unidentified", false, false, false, false);
}

function followKeys(send: Send): void {
  const forward = (event: KeyboardEvent): void => {
    const [isDown, ctrl] = [event.type === "keydown", event.ctrlKey || event.metaKey];
    const worksButton = event.target !== document.body && ["Enter", "Space"].includes(event.code);
    const isShortcut = ctrl ? !/^[azys]$/i.test(event.key) : event.altKey || /^(F\d+|Tab)$/.test(event.code);
    // The browser keeps its own keys.
    if (isDown && (worksButton || isShortcut)) return;
    if (isDown) event.preventDefault();
    send("key", event.code, event.key, isDown, event.repeat, ctrl, event.shiftKey);
  };
  addEventListener("keydown", forward);
  addEventListener("keyup", forward);
  addEventListener("blur", () => send("blur"));
  document.addEventListener("visibilitychange", () => send("blur"));
}

/** One pointer is the mouse, and two pinch. */
function followPointers(send: Send, stage: HTMLElement): void {
  const down = new Map<number, PointerEvent>();
  let pressed: number | undefined;
  const gap = (): number => {
    const [a, b] = down.values();
    return a && b ? Math.hypot(a.x - b.x, a.y - b.y) + 1 : 1;
  };
  const move = (event: PointerEvent): void => {
    const { left, top } = stage.getBoundingClientRect();
    send("movePointer", event.x - left, event.y - top);
  };
  const release = (): void => {
    if (pressed !== undefined) send("button", pressed, false);
    pressed = undefined;
  };
  stage.addEventListener("pointerdown", (event) => {
    if (!(event.target instanceof HTMLCanvasElement)) return;
    event.target.setPointerCapture(event.pointerId);
    down.set(event.pointerId, event);
    // Letting go in the usual way would be a click.
    if (down.size > 1) return send("blur");
    move(event);
    send("button", (pressed = event.button), true);
  });
  stage.addEventListener("pointermove", (event) => {
    const before = gap();
    if (down.has(event.pointerId)) down.set(event.pointerId, event);
    if (down.size > 1) send("wheel", 5 * Math.log(gap() / before));
    else if (event.target instanceof HTMLCanvasElement) move(event);
  });
  for (const type of ["pointerup", "pointercancel"] as const) {
    stage.addEventListener(type, (event) => down.delete(event.pointerId) && down.size === 0 && release());
  }
  stage.addEventListener("contextmenu", (event) => event.target instanceof HTMLCanvasElement && event.preventDefault());
  stage.addEventListener("wheel", (event) => {
    if (!(event.target instanceof HTMLCanvasElement)) return;
    event.preventDefault();
    send("wheel", -event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3));
  });
}

/** The stick on the screen. What it returns follows the finger, from -1 to 1. */
function followStick(): { right: number; up: number } {
  const [stick, knob, tilt] = [element("stick", HTMLElement), element("knob", HTMLElement), { right: 0, up: 0 }];
  const lean = (right: number, up: number): void => {
    const limited = (value: number): number => Math.max(-1, Math.min(1, value));
    Object.assign(tilt, { right: limited(right), up: limited(up) });
    knob.style.translate = `${String(65 * tilt.right)}% ${String(-65 * tilt.up)}%`;
  };
  const follow = (event: PointerEvent): void => {
    if (event.type === "pointerdown") stick.setPointerCapture(event.pointerId);
    if (!stick.hasPointerCapture(event.pointerId)) return;
    const { x, y, width } = stick.getBoundingClientRect();
    lean((2.4 * (event.x - x)) / width - 1.2, 1.2 - (2.4 * (event.y - y)) / width);
  };
  stick.addEventListener("pointerdown", follow);
  stick.addEventListener("pointermove", follow);
  stick.addEventListener("lostpointercapture", () => lean(0, 0));
  return tilt;
}

function followPedals(send: Send): void {
  const [tilt, held] = [followStick(), new Set<number>()];
  const live = (value = 0): number => (Math.abs(value) < DEAD_ZONE ? 0 : value);
  let last = "";
  const poll = (): void => {
    // A page that is not served over HTTPS, or is framed, may have no gamepads.
    const pad = "getGamepads" in navigator ? navigator.getGamepads().find((own) => own?.mapping === "standard") : null;
    const button = (index: number): number => pad?.buttons[index]?.value ?? 0;
    const pedals = [live(tilt.up) + button(7) - button(6), live(tilt.right) + live(pad?.axes[0]), button(0)] as const;
    if (pedals.join() !== last) send("pedals", ...pedals);
    last = pedals.join();
    for (const [index, code] of PAD_KEYS) {
      if (button(index) < 0.5) held.delete(index);
      else if (!held.has(index)) tap(send, (held.add(index), code));
    }
    requestAnimationFrame(poll);
  };
  poll();
}

export function followControls(send: Send, stage: HTMLElement): void {
  followKeys(send);
  followPointers(send, stage);
  followPedals(send);
}

// What the page and its worker say to each other.

import type { Site } from "../../dist/viewer/viewer.js";

/** The viewer's methods that take input. */
export type Control = "key" | "movePointer" | "button" | "wheel" | "pedals" | "blur";
export type Send = <Name extends Control>(name: Name, ...values: Parameters<Site[Name]>) => void;

export type Order =
  /** It shows the first of the addresses that is good. */
  | { kind: "start"; canvas: OffscreenCanvas; mayUseWebGpu: boolean; addresses: string[] }
  | { kind: "open"; address: string }
  | { kind: "files"; files: File[] }
  /** In CSS pixels, each of which has `ratio` pixels of the screen. */
  | { kind: "size"; width: number; height: number; ratio: number }
  | { kind: "control"; name: Control; values: unknown[] };

export type Report =
  | { kind: "loading"; doing: string; share?: number }
  /** It comes with the first frame of a world, and then about once a second. */
  | { kind: "showing"; address: string; graphics: string; frames: number }
  | { kind: "tell"; message: string }
  | { kind: "download"; name: string; contents: Blob }
  /** This worker is of no more use. */
  | { kind: "stopped"; cause: string; wasLost: boolean };

export const causeOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

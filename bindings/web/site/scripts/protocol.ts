// What the viewer, the worker and the page say to each other. The viewer's side is in `site/src`.

import type { Site } from "../../dist/viewer/viewer.js";

/** The viewer's methods that take input. */
export type Input =
  | "command"
  | "key"
  | "movePointer"
  | "turn"
  | "button"
  | "wheel"
  | "pedals"
  | "clickMap"
  | "choosePen"
  | "drawOnMap"
  | "blur";
export type Send = <Name extends Input>(name: Name, ...values: Parameters<Site[Name]>) => void;

/** Contents by their names. */
export type Files = Map<string, Blob>;

export interface Document {
  /** A recipe with no edits. */
  settings: string;
  /** Each has a line for every edit. */
  strokes: string[];
}

/** All but the first `kept` strokes have made way for `strokes`. */
export interface Change {
  settings: string | null;
  kept: number;
  strokes: string[];
}

export interface Run {
  /** Its world's revision, a slash, and its stage. */
  key: string;
  steps: number;
  text: string;
}

export interface WorldName {
  name: string;
  seed: string | null;
  saved: string | null;
  shared: Document | null;
  isPlain: boolean;
  keys: string;
}

export interface Source {
  /** A preset, a recipe, or the tiles of a height map. */
  names: string[];
  seed?: string | null;
  /** For a height map: lines of its table. */
  keys?: string;
  /** Lines that take the place of its own edits. */
  edits?: string;
}

export interface Imported {
  document: Document;
  /** The name that each file is to be stored by, and the one that it came with. */
  files: Record<string, string>;
  notes: string[];
  options: string[];
  contents: string;
}

export interface Refusal {
  refusal: string;
  /** Those that may mend it. */
  options: string[];
}

export type Control =
  | { kind: "label"; text: string }
  | { kind: "button"; id: string; text: string; isEnabled: boolean; isChosen: boolean }
  | { kind: "number"; id: string; value: number; min: number; max: number; isWhole: boolean; hasSlider: boolean }
  | { kind: "text" | "colour"; id: string; value: string }
  | { kind: "flag"; id: string; value: boolean }
  | { kind: "choice"; id: string; value: string; names: string[] }
  | { kind: "row"; items: Control[] }
  | { kind: "field"; label: string; doc: string; items: Control[] }
  | { kind: "section"; id: string; title: string; items: Control[] };

export type Tone = "plain" | "accent" | "destination" | "good" | "bad";
export type Point = [number, number];

export interface Bearing {
  across: number;
  text: string;
  tone: Tone;
}

/** Its places are shares of its width, from its middle. */
export interface MapView {
  isLarge: boolean;
  picture: [Point, Point];
  /** Each with its name. */
  villages: [Point, string][];
  route: Point[];
  goals: [Point, Tone][];
  heading: number;
  /** What can be drawn on it, of which the first draws nothing, and what is being drawn. */
  pens: string[];
  pen: string | null;
  line: Point[];
  lineWidth: number;
}

export interface Readout {
  notice: string | null;
  error: string | null;
  statistics: [string, string][];
  keys: [string, string][];
  dashboard: [string, Tone][];
  compass: Bearing[];
  goal: Bearing | null;
  map: MapView;
}

export interface Frame {
  readout: Readout;
  /** The open panel's title, which is "" for none, and its controls. It is null if it is as it was. */
  panel: [string, Control[]] | null;
  change: Change | null;
  runs: Run[];
  wantsDownload: boolean;
  wantsScreenshot: boolean;
}

export interface Status {
  /** The keys of the address that lead back to this view. */
  view: string;
  revision: string;
  /** The metres between the vertices of a height map that is not refined. */
  coarseCell: number | null;
  graphics: string;
}

/** What the worker says unasked. */
export type Report =
  | { kind: "loading"; share: number }
  /** A status comes with the first frame of a world, with each change, and about once a second. */
  | { kind: "frame"; frame: Frame; mapPicture?: ImageData; status?: Status }
  /** This worker is of no more use. */
  | { kind: "stopped"; cause: string };

export const causeOf = (error: unknown): string =>
  error instanceof Error ? error.message || error.name : String(error);

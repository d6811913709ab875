// A folder that lasts, in IndexedDB. The viewer cannot wait, so every entry has its handle in memory.

import { createStore, entries, setMany, type UseStore } from "idb-keyval";
import { causeOf } from "./protocol.ts";

declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

export class Store {
  #database?: UseStore;
  #blobs = new Map<string, Blob>();
  #unsaved = new Map<string, Blob>();
  #saving = Promise.resolve();
  #complain: (message: string) => void;

  constructor(complain: (message: string) => void) {
    this.#complain = complain;
  }

  async open(): Promise<void> {
    try {
      this.#database = createStore("everground", "entries");
      this.#blobs = new Map(await entries<string, Blob>(this.#database));
    } catch (error) {
      this.#fail(error);
    }
  }

  names(): string[] {
    return [...this.#blobs.keys()];
  }

  read(name: string): Uint8Array | undefined {
    const blob = this.#blobs.get(name);
    return blob && new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob));
  }

  write(name: string, blob: Blob): void {
    this.#blobs.set(name, blob);
    this.#unsaved.set(name, blob);
    // A brush writes in every frame, and only the latest need be saved.
    this.#saving = this.#saving.then(() => this.#save());
  }

  /** Lets `use` read new entries, and keeps them only if it does not throw. */
  tryWith<T>(added: Map<string, Blob>, use: () => T): T {
    const before = this.#blobs;
    this.#blobs = new Map([...before, ...added]);
    try {
      const outcome = use();
      added.forEach((blob, name) => this.write(name, blob));
      return outcome;
    } catch (error) {
      this.#blobs = before;
      throw error;
    }
  }

  saved(): Promise<void> {
    return this.#saving;
  }

  async #save(): Promise<void> {
    const pending = [...this.#unsaved];
    this.#unsaved.clear();
    if (pending.length > 0 && this.#database) {
      await setMany(pending, this.#database).catch((error: unknown) => this.#fail(error));
    }
  }

  #fail(error: unknown): void {
    this.#complain(`This browser cannot keep your edits, so download the recipe before you leave: ${causeOf(error)}`);
  }
}

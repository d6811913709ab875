// Someone at the site, with a mouse or with fingers.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe } from "node:test";
import { Terrain } from "../dist/package/index.js";
import { FLAGS, launch, PATIENCE, serve, visit } from "./browser.js";
import { inTree } from "./package.js";

export const DEVICES = {
  // Few pixels are quick to draw.
  desktop: { viewport: { width: 1280, height: 720 }, deviceScaleFactor: 0.5 },
  phone: { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true },
};
/** Bare, level ground is the quickest to make. */
export const DUNES = "world=dunes&seed=3";
export const FROM_ABOVE = "at=0,0&heading=0&mode=fly&pitch=-70&altitude=60&hour=9&quality=low";

function skipDrawing() {
  const context = WebGL2RenderingContext.prototype;
  for (const name of Object.keys(context)) {
    if (/^(drawArrays|drawElements|clearBuffer|blit|texSubImage|bufferSubData)/.test(name)) context[name] = () => {};
  }
}

function limitTextures(side) {
  const { getParameter } = WebGL2RenderingContext.prototype;
  WebGL2RenderingContext.prototype.getParameter = function (name) {
    return name === this.MAX_TEXTURE_SIZE ? side : getParameter.call(this, name);
  };
}

export const texturesUpTo = (side) => `() => (${limitTextures})(${side})`;
/** A test that looks at no pixel spares the software driver its work. With small textures, less land is made too. */
export const UNDRAWN = [skipDrawing, texturesUpTo(2048)];

/** Each of `changes` is a function, or its text, that the worker runs first. */
export const serveSite = (changes = [], headers = {}) =>
  serve(inTree("dist/site"), { headers, inWorker: changes.map((change) => `(${change})();`).join("") });

export const released = (name) => readFileSync(inTree(`../../tests/released/saved/${name}`));

/** An ASCII grid of 65 × 65 samples around (0, 0). */
export function hill(height, cell = 4) {
  const row = (j) => Array.from({ length: 65 }, (_, i) => (height * Math.sin(i / 20) * Math.sin(j / 20)).toFixed(2));
  const header = `ncols 65\nnrows 65\nxllcenter ${-32 * cell}\nyllcenter ${-32 * cell}\ncellsize ${cell}\n`;
  return `${header}${Array.from({ length: 65 }, (_, j) => row(j).join(" ")).join("\n")}\n`;
}

/** Waits until `check` stops throwing. */
export async function eventually(check) {
  for (const end = Date.now() + PATIENCE; ; await new Promise((resolve) => setTimeout(resolve, 50))) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export class Visitor {
  constructor(page, site, hasTouch) {
    Object.assign(this, { page, site, hasTouch });
  }

  /** With a store of their own. */
  static async arrive(browser, site, address, device = DEVICES.desktop) {
    const { page, leave } = await visit(
      browser,
      address.includes(".html") ? site + address : `${site}#${address}`,
      device,
    );
    return Object.assign(new Visitor(page, site, device.hasTouch), { leave });
  }

  async newTab(address) {
    const page = await this.page.context().newPage();
    await page.goto(address.includes(".html") ? this.site + address : `${this.site}#${address}`);
    return new Visitor(page, this.site, this.hasTouch);
  }

  get address() {
    return new URLSearchParams(new URL(this.page.url()).hash.slice(1));
  }

  get place() {
    return this.address.get("at").split(",").map(Number);
  }

  shown() {
    return this.page.waitForSelector("#stage[data-graphics]");
  }

  async frames(count = 3) {
    const counted = async () => Number(await (await this.shown()).getAttribute("data-frames"));
    const start = await counted();
    await eventually(async () => assert.ok((await counted()) >= start + count));
  }

  /** Waits for the world that `action` opens. */
  async opening(action) {
    await this.shown();
    const opened = () => this.page.getAttribute("#stage", "data-opened");
    const before = await opened();
    await action();
    await eventually(async () => assert.notEqual(await opened(), before));
    await this.frames();
  }

  go(address) {
    return this.opening(() => this.page.goto(`${this.site}#${address}`));
  }

  async reload() {
    await this.page.reload();
    await this.frames();
  }

  use(locator, options) {
    return this.hasTouch ? locator.tap(options) : locator.click(options);
  }

  /** A button, by its text. */
  press(name, within = "body") {
    return this.use(this.page.locator(within).getByRole("button", { name, exact: true }).first());
  }

  /** A panel's control, by its id. */
  control(id) {
    return this.page.locator(`#controls :is([name="${id}"], [aria-label="${id}"])`);
  }

  async type(id, text) {
    await this.control(id).fill(text);
    await this.control(id).press("Enter");
    await this.control(id).blur();
    await this.frames();
  }

  async panel(title) {
    await this.frames(2);
    if ((await this.page.textContent("#title")) !== title) await this.press(title, "nav");
    await this.page.locator("#title", { hasText: title }).waitFor();
    await this.frames(2);
  }

  async fromMenu(name) {
    await this.panel("More");
    await this.press(name, "#menu");
  }

  async tool(name) {
    await this.panel("Build");
    await this.use(this.control(`tool/${name}`));
    await this.page.locator(`[name="tool/${name}"][aria-pressed]`).waitFor();
  }

  /** Places are shares of an element's width and height. */
  async point(selector, [across, down]) {
    const { x, y, width, height } = await this.page.locator(selector).boundingBox();
    return { x: x + across * width, y: y + down * height };
  }

  async touchGround(across = 0.5, down = 0.5) {
    const { x, y } = await this.point("#view", [across, down]);
    await (this.hasTouch ? this.page.touchscreen.tap(x, y) : this.page.mouse.click(x, y));
    await this.frames();
  }

  async fingers(type, ...touchPoints) {
    this.touches ??= await this.page.context().newCDPSession(this.page);
    await this.touches.send("Input.dispatchTouchEvent", { type, touchPoints });
  }

  async drag(selector, from, to, steps = 8) {
    const { mouse } = this.page;
    const at = (step) =>
      this.point(
        selector,
        from.map((start, k) => start + ((to[k] - start) * step) / steps),
      );
    const start = await at(0);
    await (this.hasTouch ? this.fingers("touchStart", start) : mouse.move(start.x, start.y).then(() => mouse.down()));
    await this.page.waitForTimeout(150);
    for (let step = 1; step <= steps; step++) {
      await this.frames(2);
      const { x, y } = await at(step);
      await (this.hasTouch ? this.fingers("touchMove", { x, y }) : mouse.move(x, y));
    }
    await this.frames(2);
    await (this.hasTouch ? this.fingers("touchEnd") : mouse.up());
    await this.frames();
  }

  async editCount() {
    await this.panel("Build");
    return Number((await this.page.textContent("#controls")).match(/Edits: (\d+)/)[1]);
  }

  hasEdits(count) {
    return eventually(async () => assert.equal(await this.editCount(), count));
  }

  /** Waits until the store has all that has been made. */
  kept() {
    return eventually(async () => {
      const event = () => !dispatchEvent(new Event("beforeunload", { cancelable: true }));
      assert.equal(await this.page.evaluate(event), false);
    });
  }

  async download(within = "nav") {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.press("Download", within)]);
    return { name: file.suggestedFilename(), contents: readFileSync(await file.path()) };
  }

  async terrain() {
    return Terrain.fromRecipe((await this.download()).contents.toString());
  }

  async choose(files) {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.press("Open", "nav")]);
    const file = ([name, contents]) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(contents) });
    await chooser.setFiles(Object.entries(files).map(file));
  }

  async open(files) {
    await this.shown();
    await this.opening(() => this.choose(files));
  }

  async told(cause, answer = "OK") {
    await this.page.locator("#message", { hasText: cause }).waitFor();
    assert.equal(await this.page.locator("#text *").count(), 0, "a message is only text");
    await this.press(answer, "#message");
  }

  noticed(text) {
    return this.page.locator("#notice", { hasText: text }).waitFor();
  }

  async drivesOff() {
    const [x, z] = this.place;
    await eventually(() => assert.ok(Math.hypot(this.place[0] - x, this.place[1] - z) > 8));
  }
}

/** The devices to try, with their names. With `usual`, the other is left out unless `EVERY_DEVICE` is set. */
export function devices(usual) {
  return Object.entries(DEVICES).filter(([name]) => !usual || name === usual || process.env.EVERY_DEVICE);
}

/** Declares tests for each of `devices(usual)`. `declare` gets a way to arrive at the site, and the device. */
export async function onEachDevice(declare, usual) {
  const browser = await launch([...FLAGS.WebGL2, "--disable-gpu-compositing"]);
  const undrawn = await serveSite(UNDRAWN);
  for (const [name, device] of devices(usual)) {
    describe(name, () => declare((address, site = undrawn) => Visitor.arrive(browser, site, address, device), device));
  }
}

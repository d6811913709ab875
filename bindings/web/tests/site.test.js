// What the site draws, on each kind of graphics and when that fails.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { colours, difference, FLAGS, launch, picture } from "./browser.js";
import { inTree } from "./package.js";
import {
  DEVICES,
  devices,
  DUNES,
  eventually,
  FROM_ABOVE,
  serveSite,
  texturesUpTo,
  UNDRAWN,
  Visitor,
} from "./visitor.js";

const site = await serveSite();
/** Few pixels are quick to draw. */
const SMALL = { viewport: { width: 900, height: 420 }, deviceScaleFactor: 0.5 };
/** The middle of its view, which nothing covers. */
const MIDDLE = { x: 380, y: 170, width: 140, height: 120 };

test("the site and the package are small", () => {
  const size = (path) => gzipSync(readFileSync(path), { level: 9 }).length;
  const files = readdirSync(inTree("dist/site"), { recursive: true, withFileTypes: true }).filter((file) =>
    file.isFile(),
  );
  const whole = files.reduce((sum, file) => sum + size(join(file.parentPath, file.name)), 0);
  const wasm = size(inTree("dist/package/everground_bg.wasm"));
  assert.ok(whole < 3.3e6 && wasm < 7.2e5, `the site has ${whole} bytes, and the package's wasm ${wasm}`);
});

for (const graphics of ["WebGL2", "WebGPU"]) {
  describe(graphics, async () => {
    const browser = await launch(FLAGS[graphics]);

    test("it opens on a road, the keys drive, and the picture changes", async () => {
      const visitor = await Visitor.arrive(browser, site, "", SMALL);
      assert.equal(await (await visitor.shown()).getAttribute("data-graphics"), graphics);
      assert.equal(visitor.address.get("world"), "mainland");
      const before = await picture(visitor.page);
      await visitor.page.keyboard.down("w");
      await visitor.drivesOff();
      assert.ok(colours(before) > 2000 && difference(before, await picture(visitor.page)) > 0.03);
      await visitor.leave();
    });

    test("a crater shows, and outlasts a lost context with its undo", async () => {
      const visitor = await Visitor.arrive(browser, site, `${DUNES}&${FROM_ABOVE}`, SMALL);
      const { page } = visitor;
      const view = async () => {
        await visitor.frames(6);
        return picture(page, MIDDLE);
      };
      const plain = await view();
      await visitor.tool("crater");
      await visitor.touchGround();
      await visitor.press("Close");
      const dug = await view();
      assert.ok(difference(plain, dug) > 0.1, "the crater shows");

      // A page cannot reach its worker's context, so the worker is made to lose the next one that it uses.
      const replaced = page.waitForEvent("worker");
      await page.workers()[0].evaluate((graphics) => {
        const [owner, name] =
          graphics === "WebGPU" ? [self.GPUDevice, "createCommandEncoder"] : [WebGL2RenderingContext, "viewport"];
        const original = owner.prototype[name];
        owner.prototype[name] = function (...values) {
          setTimeout(() => (this.destroy ? this.destroy() : this.getExtension("WEBGL_lose_context")?.loseContext()));
          return original.apply(this, values);
        };
      }, graphics);
      await replaced;
      await eventually(async () => assert.ok(difference(dug, await view()) < 0.03, "the view is back"));
      assert.equal(await (await visitor.shown()).getAttribute("data-graphics"), graphics);
      await page.keyboard.press("Control+z");
      assert.ok(difference(plain, await view()) < 0.03, "the crater is undone");
      await visitor.leave();
    });
  });
}

function breakShaders() {
  const { createShaderModule } = self.GPUDevice.prototype;
  self.GPUDevice.prototype.createShaderModule = function (shader) {
    return createShaderModule.call(this, { ...shader, code: "no shader" });
  };
}

/** It counts the textures that are alive and the frames, and says that work is done as Firefox does, until it is `silent`. */
function watchWebGpu() {
  self.counts = { textures: 0, unanswered: 0 };
  const { createTexture } = self.GPUDevice.prototype;
  self.GPUDevice.prototype.createTexture = function (descriptor) {
    const texture = createTexture.call(this, descriptor);
    self.counts.textures += 1;
    texture.destroy = () => {
      self.counts.textures -= 1;
      self.GPUTexture.prototype.destroy.call(texture);
    };
    return texture;
  };
  self.GPUQueue.prototype.onSubmittedWorkDone = () =>
    new Promise((resolve) => (self.silent ? (self.counts.unanswered += 1) : setTimeout(resolve, 105)));
  for (const name of ["draw", "drawIndexed"]) self.GPURenderPassEncoder.prototype[name] = () => {};
}

for (const [name, device] of devices("phone")) {
  describe(`a ${name} with other graphics`, async () => {
    const [webGl, webGpu, neither] = await Promise.all([FLAGS.WebGL2, FLAGS.WebGPU, FLAGS.neither].map(launch));

    test("where textures end at 4,096 the land is drawn with less detail", async () => {
      const visitor = await Visitor.arrive(
        webGl,
        await serveSite([texturesUpTo(4096)]),
        "world=alpine&at=0,0&mode=fly",
        device,
      );
      await visitor.frames(1);
      assert.ok(colours(await picture(visitor.page)) > 2000);
      await visitor.leave();
    });

    test("WebGPU that reports an error makes way for WebGL2", async () => {
      const broken = await serveSite([breakShaders, ...UNDRAWN]);
      const { page } = await Visitor.arrive(webGpu, broken, `${DUNES}&${FROM_ABOVE}`, device);
      await page.waitForSelector("#stage[data-graphics=WebGL2]");
      await page.context().close();
    });

    test("under WebGPU old textures are destroyed, and frames do not wait for a browser that answers late", async () => {
      const visitor = await Visitor.arrive(webGpu, await serveSite([watchWebGpu]), `${DUNES}&${FROM_ABOVE}`, device);
      await visitor.frames();
      const [worker] = visitor.page.workers();
      const { textures } = await worker.evaluate(() => self.counts);
      for (const world of ["world=fbm", DUNES]) await visitor.go(`${world}&${FROM_ABOVE}`);
      assert.equal((await worker.evaluate(() => self.counts)).textures, textures);
      // A tenth of a second is six frames.
      await worker.evaluate(() => (self.silent = true));
      await eventually(async () => assert.ok((await worker.evaluate(() => self.counts)).unanswered > 6));
      await visitor.leave();
    });

    test("with none it says why", async () => {
      const { page, leave } = await Visitor.arrive(neither, site, "", device);
      await page.locator("#doing", { hasText: "neither WebGPU nor WebGL2" }).waitFor();
      await leave();
    });
  });
}

test("on a dense screen that is turned, a gamepad drives after the tab was frozen", async () => {
  const device = { ...DEVICES.phone, deviceScaleFactor: 2 };
  const visitor = await Visitor.arrive(await launch(FLAGS.WebGL2), await serveSite(UNDRAWN), `${DUNES}&at=0,0`, device);
  const { page } = visitor;
  await visitor.shown();
  await page.setViewportSize({ width: 740, height: 340 });
  await page.waitForFunction(() => document.querySelector("#view").width === 1480);
  const tab = await page.context().newCDPSession(page);
  await tab.send("Page.setWebLifecycleState", { state: "frozen" });
  await new Promise((resolve) => setTimeout(resolve, 2000));
  await tab.send("Page.setWebLifecycleState", { state: "active" });
  await page.evaluate(() => {
    const buttons = Array.from({ length: 16 }, (_, index) => ({ value: Number(index === 7) }));
    navigator.getGamepads = () => [null, { mapping: "standard", axes: [0.05], buttons }];
  });
  await visitor.drivesOff();
  await visitor.leave();
});

import assert from "node:assert/strict";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "vite";
import { colours, difference, FLAGS, launch, picture, serve, visit } from "./browser.js";
import { inTree, installPackage } from "./package.js";

const { folder, everground } = await installPackage();
const browser = await launch(FLAGS.WebGL2);

test("the three.js example, bundled with no settings outside the checkout, walks on the ground", async () => {
  cpSync(inTree("examples/three"), folder, { recursive: true });
  symlinkSync(inTree("node_modules/three"), join(folder, "node_modules/three"));
  await build({ root: folder, base: "./", logLevel: "error" });
  const { page, leave } = await visit(browser, await serve(join(folder, "dist")), {
    viewport: { width: 400, height: 240 },
  });
  const place = async () => (await page.textContent("output")).match(/-?\d+\.\d/g).map(Number);
  await page.locator("output", { hasText: /You are at/ }).waitFor();
  const before = await picture(page);
  await page.keyboard.down("w");
  while ((await place())[2] < 1680) await page.waitForTimeout(100);
  const [x, y, z] = await place();
  assert.ok(Math.abs(y - 1.8 - everground.Terrain.preset("highlands").height(x, z)) < 0.2);
  const after = await picture(page);
  assert.ok(colours(after) > 500 && difference(before, after) > 0.03);
  await leave();
});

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
  const [start] = await place();
  await page.keyboard.down("w");
  while ((await place())[0] > start - 8) await page.waitForTimeout(100);
  const [x, y, z] = await place();
  assert.ok(Math.abs(everground.Terrain.preset("mainland").floorBelow([x, y, z]).distance - 1.8) < 0.2);
  const after = await picture(page);
  assert.ok(colours(after) > 500 && difference(before, after) > 0.03);
  await leave();
});

// Nothing that a visitor makes is lost, or mixed with another world.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { strFromU8, unzipSync } from "fflate";
import { chromium } from "playwright-core";
import { Terrain } from "../dist/package/index.js";
import { FLAGS, launchOptions } from "./browser.js";
import { inTree, savedWorld } from "./package.js";
import { DUNES, eventually, FROM_ABOVE, hill, onEachDevice, released, serveSite, UNDRAWN, Visitor } from "./visitor.js";

const START = `${DUNES}&${FROM_ABOVE}`;
const kinds = (terrain) => terrain.edits.map((edit) => edit.match(/kind = "(\w+)"/)[1]);
const craters = (...places) =>
  places.map((x) => `[[edit]]\nkind = "crater"\ncentre = [${x}, 0]\nradius = 4\ndepth = 1\n`);
const recipe = (amplitude, ...places) =>
  [`version = 3\n[[layer]]\nkind = "noise"\namplitude = ${amplitude}\n`, ...craters(...places)].join("");

/**
 * Each frame takes a fifth of a second, so a stage is soon over. Once the page has sent a 0, each frame waits for
 * another, so a slow machine drives no worse.
 */
function hurry() {
  const now = performance.now.bind(performance);
  const ask = requestAnimationFrame;
  let permits = Infinity;
  let frames = 0;
  let start = 0;
  performance.now = () => 200 * frames + (now() - start);
  addEventListener("message", ({ data }) => data === 0 && (permits = 1));
  self.requestAnimationFrame = (step) =>
    ask(() => {
      if (permits-- <= 0) return requestAnimationFrame(step);
      frames += 1;
      start = now();
      step();
    });
}
const undrawn = await serveSite(UNDRAWN);
const hurried = await serveSite([...UNDRAWN, hurry]);

/** Drives the stage with a gamepad, by the compass, and returns the time. */
async function race(visitor, kilometresPerHour) {
  await visitor.page.bringToFront();
  await visitor.page.evaluate((limit) => {
    const { postMessage } = Worker.prototype;
    let worker;
    Worker.prototype.postMessage = function (...values) {
      worker = this;
      postMessage.apply(this, values);
    };
    navigator.getGamepads = () => {
      queueMicrotask(() => worker?.postMessage(0));
      const across = parseFloat(document.querySelector("#compass .accent")?.style.left ?? "50") - 50;
      const speed = parseFloat(document.querySelector("#dashboard :last-child")?.textContent);
      const buttons = Array.from({ length: 16 }, (_, index) => ({ value: Number(index === 7 && speed < limit) }));
      // Just past the stick's dead zone, and gently, since the compass is a frame late.
      return [{ mapping: "standard", axes: [0.125 * Math.sign(across) + across / 80], buttons }];
    };
  }, kilometresPerHour);
  return (await visitor.page.locator("#dashboard", { hasText: "1/1" }).textContent()).match(/\d:\d\d\.\d{3}/)[0];
}

await onEachDevice((arrive, device) => {
  test("tabs add to one world, whether or not they show it at the same time", async () => {
    const first = await arrive(START);
    const late = await first.newTab(`world=fbm&${FROM_ABOVE}`);
    await first.tool("crater");
    for (const across of [0.35, 0.5, 0.65]) await first.touchGround(across);
    await first.kept();
    await late.go(START);
    await late.tool("pad");
    await late.touchGround();
    await first.hasEdits(4);
    await first.press("Undo");
    await late.hasEdits(3);
    await first.press("Redo");
    await late.hasEdits(4);
    await late.reload();
    assert.deepEqual(kinds(await late.terrain()), ["crater", "crater", "crater", "flatten"]);
    await first.leave();
  });

  test("a preset keeps its setting and its edits, and a stroke is undone whole after a reload", async () => {
    const visitor = await arrive(START);
    await visitor.tool("raise");
    await visitor.type("radius", "4");
    await visitor.drag("#view", [0.3, 0.5], [0.7, 0.5]);
    const dabs = await visitor.editCount();
    assert.ok(dabs >= 10, `${dabs} dabs`);
    await visitor.panel("World");
    await visitor.use(visitor.page.locator("summary", { hasText: "surface" }));
    await visitor.type("surface/rock slope", "17");
    await visitor.use(visitor.page.locator("summary", { hasText: "layer 2" }));
    await visitor.use(visitor.control("layer 2/Remove"));
    await visitor.press("Undo a setting");
    await visitor.opening(() => visitor.press("Next"));
    const reseeded = await visitor.terrain();
    assert.match(reseeded.recipe, /^seed = 4 .*rock_slope = 17.0/ms);
    assert.deepEqual(reseeded.edits, []);
    await visitor.noticed("dunes 3, seed 4");
    await visitor.opening(() => visitor.page.goBack());
    await visitor.opening(() => visitor.press("alpine"));
    assert.equal((await visitor.terrain()).revision, Terrain.preset("alpine", 3).revision);
    await visitor.opening(() => visitor.press("dunes"));
    const back = await visitor.terrain();
    assert.ok(back.recipe.includes("rock_slope = 17.0") && back.edits.length === dabs);
    const layers = ({ recipe }) => recipe.split("[[layer]]").length;
    assert.equal(layers(back), layers(Terrain.preset("dunes", 3)));

    await visitor.reload();
    await visitor.hasEdits(dabs);
    await visitor.press("Undo");
    await visitor.hasEdits(0);
    await visitor.leave();
  });

  test("each file that is opened is a new world, whatever its name", async () => {
    const visitor = await arrive(START);
    const own = recipe(5, 0, 10, 20);
    await visitor.open({ "a.toml": own });
    await visitor.hasEdits(3);
    for (const left of [2, 1, 0]) await visitor.press("Undo").then(() => visitor.hasEdits(left));
    await visitor.open({ "a.toml": own });
    await visitor.hasEdits(3);
    await visitor.noticed("a.toml (2), in My worlds");
    const address = visitor.address.toString();
    await visitor.open({ "a.toml": recipe(9, 50) });
    await visitor.hasEdits(1);
    await visitor.go(address);
    assert.equal((await visitor.terrain()).revision, Terrain.fromRecipe(own).revision);
    await visitor.leave();
  });

  test("a map with two stamps of one name outlasts a reload, and opens whole in another browser", async () => {
    const visitor = await arrive(START);
    await visitor.open({ "land.asc": hill(20) });
    await visitor.go(`saved=${visitor.address.get("saved")}&${FROM_ABOVE}`);
    await visitor.tool("pad");
    await visitor.touchGround();
    await visitor.tool("stamp");
    for (const [height, width] of [
      [3, 64],
      [-2, 32],
    ]) {
      await visitor.choose({ "map.asc": hill(height, width / 64) });
      await visitor.noticed(`Opened map.asc: ${width} × ${width} m`);
      await visitor.touchGround(0.4);
    }
    await visitor.kept();
    await visitor.reload();
    await visitor.hasEdits(3);
    await visitor.press("Share");
    await visitor.page.locator("#message", { hasText: "cannot carry this world's maps" }).waitFor();
    const zip = await visitor.download("#message");
    await visitor.leave();

    const friend = await arrive(START);
    await friend.open({ [zip.name]: zip.contents });
    await friend.hasEdits(3);
    const [sent, got] = [zip, await friend.download()].map(({ contents }) => unzipSync(contents));
    assert.deepEqual(got, sent);
    const maps = Object.entries(got).filter(([name]) => name !== "world.toml");
    assert.deepEqual(maps.map(([, bytes]) => strFromU8(bytes)).sort(), [hill(20), hill(3, 1), hill(-2, 0.5)].sort());
    await friend.leave();
  });

  test("the download that the program's tests open is one that the site would give", async () => {
    const contents = readFileSync(inTree("../../tests/app/downloaded.zip"));
    const visitor = await arrive(START);
    await visitor.open({ "land.zip": contents });
    // The folders' names may differ from one Rust to the next.
    const entries = (zip) => Object.entries(unzipSync(zip)).map(([name, bytes]) => name + strFromU8(bytes));
    const unnamed = (zip) =>
      entries(zip)
        .map((text) => text.replaceAll(/\w{16}\//g, ""))
        .sort();
    assert.deepEqual(unnamed((await visitor.download()).contents), unnamed(contents));
    await visitor.leave();
  });

  test("a stage's best time outlasts a slower run in another tab, and a reload", async () => {
    const stage = "world=fbm&seed=1&mode=rally&stage=6&checkpoints=1&quality=low";
    const quick = await arrive(stage, hurried);
    const slow = await quick.newTab(stage);
    await slow.page.locator("#dashboard", { hasText: "0/1" }).waitFor();
    // It rests until its own race.
    await slow.page.workers()[0].evaluate(() => dispatchEvent(new MessageEvent("message", { data: 0 })));
    const time = await race(quick, 50);
    await eventually(() => assert.equal(quick.address.get("mode"), "drive"));
    await quick.page.close();
    const slower = await race(slow, 33);
    assert.ok(slower > time, `${slower} after ${time}`);
    await eventually(() => assert.equal(slow.address.get("mode"), "drive"));
    await slow.reload();
    await slow.press("Rally");
    await slow.page.locator("#dashboard", { hasText: `best ${time}` }).waitFor();
    assert.equal(slow.address.get("stage"), "6");
    assert.match(strFromU8(unzipSync((await slow.download()).contents)["runs/1.toml"]), /stage = 6/);
    await quick.leave();
  });

  test("My worlds has a picture of each, and renames, copies, downloads, deletes and opens them", async () => {
    const visitor = await arrive(START);
    await visitor.tool("crater");
    await visitor.touchGround();
    const { revision } = await visitor.terrain();
    const list = await visitor.newTab("worlds.html");
    await list.page.locator("li img").waitFor();
    await list.page.getByLabel("Name").fill("<b>Pit</b>");
    await list.page.getByLabel("Name").press("Enter");
    await visitor.noticed("<b>Pit</b>");
    await list.press("Copy");
    const names = () => list.page.getByLabel("Name").evaluateAll((boxes) => boxes.map((box) => box.value));
    await eventually(async () => assert.deepEqual(await names(), ["Copy of <b>Pit</b>", "<b>Pit</b>"]));
    list.page.once("dialog", (dialog) => dialog.accept());
    await list.press("Delete", "li:last-child");
    await visitor.told("deleted in another tab");
    await eventually(async () => assert.deepEqual(await names(), ["Copy of <b>Pit</b>"]));
    assert.equal(Terrain.fromRecipe((await list.download("li")).contents.toString()).revision, revision);
    await list.press("Open");
    await list.hasEdits(1);
    assert.deepEqual([list.place, list.address.get("mode")], [[0, 0], "fly"]);
    await visitor.leave();
  });

  test("what format version 2 stored opens whole, by its old addresses", async () => {
    const visitor = await arrive("idea.html");
    const { recipe, revision } = savedWorld();
    const crater = '{ kind = "crater", centre = [1.0, 2.0], radius = 5.0, depth = 2.0 }';
    const path = '{ kind = "trench", points = [[0.0, 0.0], [90.0, 0.0], [90.0, 90.0]], width = 3.0, depth = 1.0 }';
    const map = Terrain.fromArray([0, 1, 2, 3], 2, { cellSize: 40, origin: [-20, -20] });
    const hex = (number) => number.toString(16).padStart(16, "0");
    const entries = {
      "edits/dunes/3": `${crater}\n${path}\n`,
      "files/my world.toml": recipe,
      [`edits/my world.toml/${hex(revision)}`]: `${crater}\n`,
      "files/map.asc": "ncols 2\nnrows 2\nxllcenter -20\nyllcenter -20\ncellsize 40\n0 1\n2 3\n",
      [`edits/map.asc/${hex(map.revision)}`]: `${crater}\n{ kind = "stamp", file = "map.asc", centre = [0.0, 0.0] }\n`,
      "runs/80e5d5a0a7c1e034/1": released("run.toml").toString(),
    };
    await visitor.page.evaluate(async (entries) => {
      const opening = indexedDB.open("everground");
      opening.onupgradeneeded = () => opening.result.createObjectStore("entries");
      await new Promise((resolve) => (opening.onsuccess = resolve));
      const writing = opening.result.transaction("entries", "readwrite");
      for (const [name, text] of Object.entries(entries)) writing.objectStore("entries").put(new Blob([text]), name);
      await new Promise((resolve) => (writing.oncomplete = resolve));
    }, entries);

    await visitor.page.goto(`${visitor.site}worlds.html`);
    await eventually(async () => assert.equal(await visitor.page.locator("li").count(), 3));
    await visitor.page.goto(`${visitor.site}#${START}`);
    await visitor.frames();
    assert.equal((await visitor.terrain()).revision, Terrain.preset("dunes", 3).edited(crater, path).revision);
    await visitor.go("world=my%20world.toml&mode=fly&quality=low&at=0,0");
    assert.deepEqual((await visitor.terrain()).edits, [crater]);
    await visitor.go("world=map.asc&seed=1&mode=fly&quality=low");
    await visitor.hasEdits(2);
    const [, flat] = entries["runs/80e5d5a0a7c1e034/1"].split('"""');
    await visitor.open({ "flat.toml": flat });
    await visitor.go(`saved=${visitor.address.get("saved")}&mode=rally&checkpoints=1&quality=low`);
    await visitor.page.locator("#dashboard", { hasText: "best 0:10.342" }).waitFor();
    await visitor.leave();
  });

  test("storage that is blocked or full is said at once, and the work can still be downloaded", async () => {
    const visitor = await arrive(START);
    await visitor.tool("crater");
    await visitor.page.evaluate(() => {
      const { put } = IDBObjectStore.prototype;
      IDBObjectStore.prototype.put = function (...values) {
        if (self.hasRoom) return put.apply(this, values);
        throw new DOMException("", "QuotaExceededError");
      };
    });
    await visitor.touchGround();
    await visitor.page.locator("#warning", { hasText: "its storage is full" }).waitFor();
    await visitor.page.evaluate(() => (self.hasRoom = true));
    await visitor.touchGround(0.4);
    await visitor.page.locator("#warning").waitFor({ state: "hidden" });
    await visitor.reload();
    await visitor.hasEdits(2);

    await visitor.page.addInitScript(() => {
      IDBFactory.prototype.open = () => {
        throw new DOMException("access is denied", "SecurityError");
      };
    });
    await visitor.reload();
    assert.match(await visitor.page.innerText("#warning"), /cannot keep your work.*access is denied/);
    await visitor.tool("crater");
    await visitor.touchGround();
    assert.deepEqual(kinds(await visitor.terrain()), ["crater"]);
    await visitor.leave();
  });

  test("a stroke survives a browser that is killed a second later", async () => {
    const profile = mkdtempSync(join(tmpdir(), "everground-profile-"));
    const start = async () => {
      const context = await chromium.launchPersistentContext(profile, { ...launchOptions(FLAGS.WebGL2), ...device });
      const [page] = context.pages();
      await page.goto(`${undrawn}#${START}`);
      return new Visitor(page, undrawn, device.hasTouch);
    };
    const first = await start();
    await first.tool("crater");
    await first.touchGround();
    await first.page.waitForTimeout(1000);
    const killed = new Promise((resolve) => first.page.context().on("close", resolve));
    execFileSync("pkill", ["-KILL", "-f", `user-data-dir=${profile}`]);
    await killed;
    const second = await start();
    assert.equal(await second.editCount(), 1);
    await second.page.context().close();
    rmSync(profile, { recursive: true, maxRetries: 5 });
  });
}, "phone");

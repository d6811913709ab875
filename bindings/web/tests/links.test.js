// An address or a link gives the very view that it was made of.

import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { Terrain } from "../dist/package/index.js";
import { DUNES, eventually, FROM_ABOVE, hill, onEachDevice } from "./visitor.js";

async function sharedLink(visitor, said) {
  await visitor.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await visitor.press("Share");
  await visitor.told(said);
  return new URL(await visitor.page.evaluate(() => navigator.clipboard.readText())).hash.slice(1);
}

await onEachDevice((arrive) => {
  test("a link carries a few edits, with the place, the hour and the stage, and says when they are too many", async () => {
    const visitor = await arrive(`${DUNES}&stage=4&${FROM_ABOVE}`);
    await visitor.shown();
    const plain = await sharedLink(visitor, /is copied\./);
    await visitor.tool("crater");
    await visitor.touchGround();
    const { revision } = await visitor.terrain();
    const link = await sharedLink(visitor, "with your edits");
    const viewOf = ({ address }) =>
      ["at", "heading", "mode", "pitch", "altitude", "hour", "stage"].map((key) => address.get(key)).join(" ");
    const view = viewOf(visitor);
    // The crater's rim lies under the flyer.
    assert.match(view, /^0.0,0.0 0.0 fly -70.0 59.\d 9.00 4$/);
    await visitor.go(`${plain}&quality=low`);
    await visitor.hasEdits(0);

    const friend = await arrive(`${link}&quality=low`);
    await friend.frames();
    assert.equal((await friend.terrain()).revision, revision);
    assert.equal(viewOf(friend), view);
    await friend.leave();

    const crater = (k) => ({ kind: "crater", centre: [Math.sin(k) * 900, Math.cos(3 * k) * 900], radius: 3, depth: 1 });
    const busy = Terrain.preset("dunes", 3).edited(...Array.from({ length: 600 }, (_, k) => crater(k)));
    await visitor.open({ "busy.toml": busy.recipe });
    await visitor.press("Share");
    await visitor.page.locator("#message", { hasText: "too many edits" }).waitFor();
    assert.equal(Terrain.fromRecipe((await visitor.download("#message")).contents.toString()).revision, busy.revision);
    await visitor.leave();
  });

  test("a buggy starts where the address says, off the road too, and the stage stays", async () => {
    const visitor = await arrive("world=alpine&seed=7&at=1200,-300&heading=77&quality=low");
    const alpine = Terrain.preset("alpine", 7);
    await visitor.frames();
    const [x, z] = visitor.place;
    // It stands aside only from a cliff, a trunk or a boulder.
    const isInTheWay = alpine.normal(1200, -300)[1] < 0.88 || alpine.propsIn([1197, -303], [1203, -297]).length > 0;
    assert.ok(Math.hypot(x - 1200, z + 300) < (isInTheWay ? 40 : 0.3), `at ${x}, ${z}`);
    await visitor.reload();
    assert.ok(Math.hypot(visitor.place[0] - x, visitor.place[1] - z) < 0.5, `${visitor.place} after ${x}, ${z}`);
    assert.ok(Math.abs(visitor.address.get("heading") - 77) < 2);

    await visitor.go("world=lunar&mode=rally&stage=6&quality=low");
    await visitor.press("Cruise");
    await visitor.noticed("The stage is off. Cruising");
    await eventually(() => assert.equal(visitor.address.get("mode"), "drive"));
    await visitor.reload();
    await visitor.press("Rally");
    await visitor.noticed("Stage 6");
    await visitor.leave();
  });

  test("a place past a map's edge gives the map, and a bad address a sentence", async () => {
    const visitor = await arrive("world=x.tif&quality=low");
    await visitor.told("x.tif is not in this browser. Drop the file on the page");
    await visitor.open({ "land.asc": hill(20) });
    const saved = visitor.address.get("saved");
    await visitor.go(`saved=${saved}&at=9000,40&mode=fly&quality=low`);
    assert.deepEqual([visitor.address.get("saved"), visitor.place], [saved, [128, 40]]);

    await visitor.page.goto(`${visitor.site}#saved=nothing`);
    await visitor.told("deleted, or is in another browser");
    await visitor.page.goto(`${visitor.site}#world=dunes&seed=<i>`);
    await visitor.told("`seed` is `<i>`");
    await visitor.page.goto(`${visitor.site}#world=alpin`);
    await visitor.told("did you mean `alpine`");
    await visitor.choose({ "<b>bad.toml": "version = 1\n[[layer]]\nkind = '<img src=x>'" });
    await visitor.told(/<b>bad\.toml.*<img src=x>/s);
    await visitor.choose({ "noise.png": "no picture" });
    await visitor.told("noise.png");
    await eventually(() => assert.equal(visitor.address.get("saved"), saved));

    const settings = 'version = 2\nseed = 5\n[[layer]]\nkind = "noise"\namplitude = 7';
    await visitor.go(`world=highlands&seed=5&recipe=${deflateSync(settings).toString("base64url")}&${FROM_ABOVE}`);
    assert.equal((await visitor.terrain()).revision, Terrain.fromRecipe(settings).revision, "a link of version 2");
    await visitor.leave();
  });
}, "desktop");

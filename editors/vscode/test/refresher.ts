import assert from "node:assert/strict";
import { test } from "node:test";
import { Refresher } from "../src/refresher";

test("a view loads only while visible, and once for a burst of changes", async ({ mock }) => {
  mock.timers.enable({ apis: ["setTimeout"] });
  const load = mock.fn(() => Promise.resolve());
  const refresher = new Refresher(load);
  const loadsAfter = async (...steps: (() => void)[]) => {
    for (const step of steps) step();
    mock.timers.tick(60_000);
    await Promise.resolve();
    return load.mock.callCount();
  };
  const change = () => refresher.invalidate();
  const show = () => refresher.setVisible(true);
  const hide = () => refresher.setVisible(false);

  assert.equal(await loadsAfter(change), 0);
  assert.equal(await loadsAfter(show), 1);
  assert.equal(await loadsAfter(hide, show), 1);
  assert.equal(await loadsAfter(change, change, change), 2);
  assert.equal(await loadsAfter(change, hide), 2);
  assert.equal(await loadsAfter(show, () => mock.timers.tick(0), change), 3);
  assert.equal(await loadsAfter(), 4, "a change during a load is not lost");
});

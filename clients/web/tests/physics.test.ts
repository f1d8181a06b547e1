/** The example on a real physics engine, played in Chromium against the real service. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { launchChromium } from "./browsers.js";
import { BALLS, OWN_GAMES_CONFIG } from "./own_modules.js";
import { NOON, PATIENCE_MS, SEED, throwawayHost } from "./programs.js";

const host = await throwawayHost(undefined, OWN_GAMES_CONFIG);
const browser = await launchChromium();
await host.publish(BALLS);

test("three minutes of physics with a pointer at 60 Hz are paid", async () => {
  const page = await browser.newPage();
  // The stylesheet gives the page the arcade's origin, with no arcade running in it.
  await page.goto(`${host.url}/style.css`);
  const options = { ...(await host.login("ada")), timeoutMs: PATIENCE_MS };
  const { inputs, outcome, unsaved, receipt } = await page.evaluate(
    async ({ options, noon, seed }) => {
      const load = (path: string) => import(path);
      const { Client }: typeof import("umpire-web") = await load("/dist/index.js");
      let now = 0;
      const client = new Client({ ...options, sandboxNow: () => noon + now });
      const game = await client.start("balls", {}, { seed });
      game.play(now);
      for (; !game.over; now += 1_000 / 60) {
        const x = Math.round(400 + 330 * Math.sin(now / 700));
        const y = Math.round(440 + 90 * Math.cos(now / 350));
        game.input({ do: "move", x, y }, now);
      }
      const played = { inputs: game.inputs.length, outcome: game.outcome, unsaved: client.unsaved };
      return { ...played, receipt: await client.submit(game) };
    },
    { options, noon: NOON, seed: SEED },
  );
  assert.deepEqual([inputs, outcome.completed, unsaved], [10_800, true, []]);
  assert.ok(outcome.score > 0);
  assert.deepEqual([receipt.outcome, receipt.reward.assets], [outcome, { tickets: outcome.score }]);
});

/** Rules in Rust that keep a save, charge and hold a secret, in a page and in both of the service's engines. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "umpire-web";
import { MapStorage } from "./map_storage.js";
import { PACKAGE, throwawayHost } from "./programs.js";

const CONFIG = `
[games.safe]
prices = { stethoscope = { coins = 4 } }
rewards = [{ when = { first_crack = true }, pay = { coins = 10 } }]
`;

for (const engine of ["node", "embedded"]) {
  test(`safes are cracked in order, with the ${engine} engine`, async (context) => {
    const host = await throwawayHost(undefined, `[rules]\nengine = "${engine}"\n${CONFIG}`);
    await host.publish(join(PACKAGE, "build/modules/safe.wasm"));
    const client = new Client<{ safe: unknown }>({ ...(await host.login("ada")), storage: new MapStorage() });
    context.after(() => client.close());

    /** Halves the range with each hint, and gives the coins that the play paid. */
    async function crack(safe: number, stethoscope: boolean) {
      const game = await client.start("safe", { safe, stethoscope });
      for (let least = 1, most = 2 ** safe; !game.over; ) {
        const number = Math.floor((least + most) / 2);
        await game.ask({ do: "guess", number }, 0);
        if ((game.state as { hint: string }).hint === "higher") least = number + 1;
        else most = number - 1;
      }
      const receipt = await client.submit(game);
      assert.equal(receipt.status, "verified");
      return receipt.reward.coins;
    }

    await assert.rejects(crack(2, false), /locked away/);
    await assert.rejects(crack(1, true), { code: "insufficient_funds" });
    // One guess at the first safe is right half the time.
    for (let tries = 0; tries < 40 && (await crack(1, false)) === 0; tries++);
    assert.deepEqual([await crack(2, true), await crack(2, true)], [10, 0]);
    const { coins, games } = await client.player();
    assert.deepEqual([coins, games?.safe?.save], [12, { cracked: 2 }]);
  });
}

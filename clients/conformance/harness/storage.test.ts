/** How the C# and Godot clients, which store their plays alike, fare after an upgrade or when storage fails. */

import assert from "node:assert/strict";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, type TestContext, test } from "node:test";
import { GIFT, TRIAL } from "./cases.js";
import { Device } from "./device.js";
import { DOTNET, GDSCRIPT } from "./languages.js";
import { CONFORMANCE } from "./programs.js";
import { Service } from "./service.js";

for (const language of [DOTNET, GDSCRIPT]) {
  void describe(`the storage of ${language.name}`, () => {
    let service: Service;
    before(async () => {
      service = await Service.start(language);
    });
    after(() => service.program.kill());

    async function open(context: TestContext, player = context.name): Promise<Device> {
      const device = new Device(language, service, player);
      context.after(() => device.close());
      await service.grant(device.player, GIFT);
      await device.open();
      return device;
    }

    void test("resumes a log and sends a replay that 2.0 stored", async (context) => {
      const stored = JSON.parse(readFileSync(join(CONFORMANCE, "released/v2.json"), "utf8"))[language.name];
      const device = await open(context, "Zoë K");
      let ticket = "";
      device.network.meddle("/v1/sessions", async (request, forward) => {
        const answer = await forward(request);
        ticket = JSON.parse(String(answer.body)).ticket;
        return answer;
      });
      const { session } = await device.call("start", { game: "trial" });
      const reopenWith = async ([name, text]: [string, string]) => {
        await device.crash();
        writeFileSync(join(device.folder, name.replace("SESSION", session)), text.replace("TICKET", ticket));
        return device.open();
      };

      await reopenWith(stored.log);
      assert.equal((await device.call("resume", { game: "trial", session })).outcome.score, 68);
      const [receipt] = await reopenWith(stored.replay);
      assert.deepEqual([receipt?.status, receipt?.reward.coins, device.files], ["verified", 68, []]);
    });

    void test("drops a line that a crash cut short, and logs on after it", async (context) => {
      const device = await open(context);
      const { session, outcome } = await device.play(TRIAL);
      let expected = outcome;
      for (let crashes = 0; crashes < 2; crashes++) {
        await device.crash();
        appendFileSync(device.files[0] ?? "", '{"at":0,"do":"ad');
        await device.open();
        assert.deepEqual((await device.call("resume", { game: "trial", session })).outcome, expected);
        expected = (await device.input("add", { amount: 1, times: 1 })).outcome;
      }
      assert.equal((await device.call("submit")).reward.coins, outcome.score + 2);
    });

    void test("forgets the log of a session that was settled elsewhere", async (context) => {
      const [device, second] = [await open(context), await open(context)];
      const { session } = await device.play(TRIAL);
      await second.call("resume", { game: "trial", session });
      await second.call("submit");
      assert.equal(device.files.length, 1);
      assert.deepEqual((await device.call("unfinished")).items, []);
      assert.deepEqual(device.files, []);
    });

    void test("can fail, and the play is still paid", async (context) => {
      const device = await open(context);
      rmSync(device.folder, { recursive: true });
      writeFileSync(device.folder, "A file is in the folder's place.");
      const { outcome } = await device.play(TRIAL);
      assert.equal((await device.call("submit")).reward.coins, outcome.score);
    });

    void test("falls back on the log if a stored replay is damaged", async (context) => {
      const device = await open(context);
      const { session, outcome } = await device.play(TRIAL);
      const [log] = device.files;
      const stuck = device.network.hang("/v1/replays", "before");
      const submitting = device.call("submit");
      await Promise.race([stuck, submitting]);
      await device.crash(submitting);
      writeFileSync(device.files.find((file) => file !== log) ?? "", "");
      assert.deepEqual(await device.open(), []);
      await device.call("resume", { game: "trial", session });
      assert.equal((await device.call("submit")).reward.coins, outcome.score);
    });

    void test("ends a game whose log is full, in time for it to be paid", async (context) => {
      const device = await open(context);
      let played = await device.play(TRIAL);
      for (let batch = 0; batch < 50 && !played.over; batch++) {
        const rolls = Array.from({ length: 1_000 }, () => device.input("roll", { sides: 2_147_483_647 }));
        played = (await Promise.all(rolls)).at(-1) ?? played;
      }
      assert.equal(played.refusal, "the game is over");
      const { status, outcome } = await device.call("submit");
      assert.deepEqual([status, outcome.last], ["verified", played.outcome.last]);
    });
  });
}

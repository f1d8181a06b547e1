/** Runs every conformance case in every language. */

import { after, before, describe, test } from "node:test";
import { GIFT, PAYMENT_CASES, type Scene, TRIAL, TRIAL_CASES } from "./cases.js";
import { Device } from "./device.js";
import { LANGUAGES } from "./languages.js";
import { Service } from "./service.js";

for (const language of LANGUAGES) {
  void describe(language.name, { concurrency: 3 }, () => {
    let service: Service;
    let players = 0;
    before(async () => {
      service = await Service.start(language);
    });
    after(() => service.program.kill());

    function stage(name: string, perform: (scene: Scene) => Promise<void>): void {
      void test(name, async (context) => {
        const another = async (known?: string): Promise<Device> => {
          // This needs escaping in a query, in a file's name and in JSON.
          const player = known ?? `Zoë, "${++players}" & a/b+c`;
          if (!known) await service.grant(player, GIFT);
          const device = new Device(language, service, player);
          context.after(() => device.close());
          await device.open();
          return device;
        };
        await perform({ service, device: await another(), another });
      });
    }

    for (const script of [TRIAL, language.example]) {
      for (const [name, perform] of Object.entries(PAYMENT_CASES)) {
        stage(`${script.game}: ${name}`, (scene) => perform(scene, script));
      }
    }
    for (const [name, perform] of Object.entries(TRIAL_CASES)) stage(`trial: ${name}`, perform);
  });
}

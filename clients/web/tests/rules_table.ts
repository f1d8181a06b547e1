/** Drives a module as the service would for one player, without the service. */

import type { Instance } from "../rules/runtime/instance.js";
import { factoryOf, KEY } from "./rules_folder.js";

type Factory = (key: number[]) => Instance;
type Action = { do: string } & Record<string, number | string>;

export class Table {
  save: Record<string, unknown>;

  private constructor(private readonly factory: Factory) {
    this.save = JSON.parse(factory(KEY).manifest()).save ?? {};
  }

  static async of(module: string): Promise<Table> {
    return new Table(await factoryOf(module));
  }

  /** Starts a play, or throws the rules' refusal. `hidden` stands for the hidden seed. */
  start<State>(setup: object = {}, { day = 0, hidden = 0 } = {}) {
    const instance = this.factory(KEY);
    const manifest = JSON.parse(instance.manifest());
    const hiddenInstance = () => this.factory(KEY.with(0, hidden));
    const dealt: Action[] = [];
    const player = { save: this.save, level: 1, assets: {} };
    const refusal = instance.init(JSON.stringify(setup), JSON.stringify({ player, day }));
    if (typeof refusal === "string") throw new Error(refusal);

    /** Gives whether the game is over, or why the action is refused. */
    const act = (action: Action): boolean | string => {
      const verb = Object.keys(manifest.inputs).indexOf(action.do);
      const values = Object.keys(manifest.inputs[action.do]).map((name) => Number(action[name]));
      if (!manifest.dealer?.includes(action.do)) return instance.apply(0, verb, values);
      const reason = instance.check?.(0, verb, values);
      if (reason) return reason;
      dealt.push(action);
      const replies = hiddenInstance().deal?.(
        JSON.stringify({ setup, inputs: dealt, from: dealt.length - 1 }),
      );
      return instance.apply(0, verb, values, replies?.slice(1, -1));
    };

    /** Settles on the save as it now is, and gives all the facts. */
    const end = (rewarded = true): Record<string, number | boolean> => {
      const outcome = JSON.parse(instance.outcome());
      const answer = hiddenInstance().settle?.(
        JSON.stringify({ save: this.save, outcome, setup, day, rewarded }),
      );
      if (!answer) return outcome;
      const { save, facts } = JSON.parse(answer);
      this.save = save;
      return { ...outcome, ...facts };
    };

    const charges: string[] = JSON.parse(instance.started?.() ?? "{}").charges;
    return { state: instance.view() as State, charges, online: manifest.online as string[], act, end };
  }
}

import { BaseGame, type BaseOrigin } from "./base_game.js";
import { Engine } from "./engine.js";
import type { Action, GameName, Outcomes, Setups } from "./replay.js";

/** The service refuses a longer log. The last place is kept for a `quit`. */
const MAX_INPUTS = 10_000;
const UNKNOWN_SEED = "0".repeat(64);

export type Origin<G extends GameName> = BaseOrigin<G, Setups[G]>;

/** A built-in game, which the package's WebAssembly plays. */
export abstract class Game<G extends GameName = GameName> extends BaseGame<
  G,
  Setups[G],
  Action,
  Outcomes[G]
> {
  protected readonly engine: Engine;

  constructor(origin: Origin<G>) {
    super(origin);
    const { rules, game, setup, seed = UNKNOWN_SEED } = origin;
    this.engine = new Engine({ rules, game, setup, seed });
  }

  /** Undefined too if the log is full. */
  protected override record<Effect>(action: Action): Effect | undefined {
    const room = MAX_INPUTS - this.log.length - (action.do === "quit" ? 0 : 1);
    return room > 0 ? super.record(action) : undefined;
  }
}

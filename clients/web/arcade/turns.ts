/** The screen of a game of turns, some of which wait for the service. */

import { type InputResult, type ModuleGame, UmpireError } from "umpire-web";
import { button, type Child, element, identified, paragraph } from "./dom.js";
import type { SessionStatus } from "./session_status.js";
import type { View } from "./view.js";
import { figure } from "./wording.js";

type Turn = () => InputResult | Promise<InputResult>;

/** Makes the action of a button that takes a turn. It is false while no turn can be taken. */
export type Offer = (turn: Turn) => (() => void) | false;

export interface Table {
  heading: string;
  board: Child;
  news: string;
  controls: Child;
}

/** Shows what `draw` gives, again after each turn, until the player collects or gives up. */
export function playTurns<Rules>(
  view: View,
  game: ModuleGame<Rules>,
  status: SessionStatus,
  draw: (offer: Offer) => Table,
): Promise<void> {
  return new Promise((done, fail) => {
    const offer: Offer = (turn) => !game.over && !game.pending && (() => void take(turn).catch(fail));
    const take = async (turn: Turn) => {
      const refusal = refusalOf(turn);
      if (game.pending) view.redraw(...layOut("Waiting for the service…"), view.ifSlow("Leave for now"));
      view.redraw(...layOut(await refusal));
    };
    const giveUp = async () => {
      const warning = paragraph("You will win nothing from this game.");
      if ((await view.dialog("Give up?", [warning], ["Keep playing", "Give up"])) === "Give up") done();
    };
    const layOut = (remark?: string): Child[] => {
      const { heading, board, news, controls } = draw(offer);
      const header = view.titleBar(heading);
      header.append(element("b", "score", figure(game.score)));
      return [
        header,
        board,
        Object.assign(element("p", "news", remark ?? news), { role: "status" }),
        !game.over && controls,
        identified(
          "end",
          game.over ? button("primary", done, "Collect") : button("", !game.pending && giveUp, "Give up"),
        ),
        status.describe(),
      ];
    };
    view.show(`turns ${game.name}`, ...layOut());
    // A reload may have cut off an input that the service never got.
    const { pending } = game;
    if (pending) take(() => game.ask(pending)).catch(fail);
  });
}

/** Takes a turn, and gives what to tell the player if it was refused. */
async function refusalOf(turn: Turn): Promise<string | undefined> {
  try {
    const { reason } = await turn();
    return reason === null ? undefined : `You can't: ${reason}.`;
  } catch (error) {
    if (!(error instanceof UmpireError)) throw error;
    if (error.code === "insufficient_funds") return "You can't afford that.";
    if (error.code === "rules_fault") return "The game broke, through no fault of yours.";
    throw error;
  }
}

/** Cards: the card that is face up, and the guess at the next. */

import type { ModuleGame } from "umpire-web";
import { button, div, identified } from "../dom.js";
import type { SessionStatus } from "../session_status.js";
import { type Offer, playTurns } from "../turns.js";
import type { View } from "../view.js";
import type { CardsRules } from "./rules.js";

type CardsGame = ModuleGame<CardsRules, "cards">;

const FACES = "? A 2 3 4 5 6 7 8 9 10 J Q K".split(" ");

export function playCards(view: View, game: CardsGame, status: SessionStatus): Promise<void> {
  return playTurns(view, game, status, (offer) => ({
    heading: "Cards",
    board: div("playing-card", FACES[game.state.card]),
    news: newsOf(game),
    controls: controlsOf(game, offer),
  }));
}

function newsOf({ state }: CardsGame): string {
  if (state.lost) return "Wrong! The run is lost.";
  if (state.banked) return `You banked a run of ${state.run}.`;
  return state.card === 0 ? "Turn the first card." : `Your run is ${state.run}. Higher or lower?`;
}

function controlsOf(game: CardsGame, offer: Offer): HTMLElement {
  const deal = offer(() => game.ask({ do: "deal" }));
  if (game.state.card === 0) return button("primary", deal, "Deal");
  const guess = (higher: number) => offer(() => game.ask({ do: "guess", higher }));
  const bank = offer(() => game.input({ do: "bank" }));
  return div(
    "buttons",
    identified("lower", button("primary risky", guess(0), "Lower")),
    identified("higher", button("primary risky", guess(1), "Higher")),
    button("primary", game.state.run > 0 && bank, "Bank"),
  );
}

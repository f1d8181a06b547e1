/** Umpire's game engines, and a client for its service. docs/clients.md is the manual. */

export type * from "./api.js";
export type { BaseGame, GameOptions, StopCause } from "./base_game.js";
export type { BoardOptions } from "./boards.js";
export type {
  AimLine,
  Ammo,
  Attempt,
  BubbleGame,
  BubbleState,
  Cell,
  Colour,
  Goal,
  Piece,
  Point,
  Shot,
  Special,
} from "./bubble.js";
export {
  Client,
  type ClientOptions,
  type ModuleStartOptions,
  type ResumeOptions,
  type StartOptions,
  type Unfinished,
} from "./client.js";
export { type AnyGame, createGame, type Deal, type Games, type ModuleDeal } from "./deal.js";
export { loadEngine } from "./engine.js";
export { type ErrorCode, UmpireError } from "./error.js";
export type { Game } from "./game.js";
export type { InputResult, ModuleGame } from "./module_game.js";
export type { Facts } from "./module_play.js";
export type { ModuleSource } from "./module_source.js";
export type { Outbox } from "./outbox.js";
export type { AnyReceipt, AnyStarted, AnyUnsettled, ModuleReceipt } from "./own_games.js";
export type * from "./replay.js";
export type { Chart, Judgement, Note, NoteState, Press, Rating, RhythmGame, RhythmState } from "./rhythm.js";
export type { ModuleVersion } from "./rules_loader.js";
export type { KeyValueStorage } from "./storage.js";
export { commitment, finalHash, type ReplaySource, verify } from "./verify.js";
export type { WindGame, WindState } from "./wind.js";

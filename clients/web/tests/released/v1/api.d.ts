/** The service's answers, as they are in JSON. Instants are Unix milliseconds. */
import type { Choice, GameName, Pet, Ruling, Setups, Song } from "./replay.js";
/** A session that has been started and paid for. */
export interface Started<G extends GameName = GameName> {
    session: string;
    ticket: string;
    rules: number;
    game: G;
    setup: Setups[G];
    /** Absent for Wind. */
    seed?: string;
    /** The hash of the hidden seed that the receipt reveals. */
    commitment: string;
    /** False for practice. */
    rewarded: boolean;
    energy_spent: number;
    started_at: number;
    expires_at: number;
}
/** A session with no receipt yet. */
export interface Unsettled extends Started {
    status: "open" | "expired" | "void";
    /** Wind: the committed choices. */
    choices: Choice[];
}
/** Where a Wind Session stands after a move. */
export interface Move {
    slipped: boolean;
    tension: number;
    round: number;
}
export interface Reward {
    coins: number;
    xp: number;
    cash_cents: number;
    food: Record<string, number>;
    unlocks: string[];
}
interface ReceiptOf<G extends GameName> extends Ruling<G> {
    session: string;
    game: G;
    hidden_seed: string;
    rewarded: boolean;
    reward: Reward;
    payment: "paid" | "held" | "reversed" | "none";
}
/** The final word on a session. Testing its `game` narrows its `outcome`. */
export type Receipt<G extends GameName = GameName> = {
    [Name in G]: ReceiptOf<Name>;
}[G];
export interface Player {
    player: string;
    /** Negative for a debt. */
    coins: number;
    cash_cents: number;
    xp: number;
    level: number;
    energy: number;
    food: Record<string, number>;
    rewarded_plays_left: number;
    /** Whether the next start is free. */
    free_play: boolean;
    pets: Pet[];
    songs: Song[];
    watches: string[];
    open_level: number;
    /** By Bubble level. */
    stars: Record<string, number>;
    /** By song, and under `bubble` and `wind`. */
    best_scores: Record<string, number>;
    completions: number;
    buff: {
        percent: number;
        until: number;
    } | null;
    open_sessions: string[];
    /** Null while energy is full. */
    next_energy_at: number | null;
    day_resets_at: number;
    /** Null when a Wind Session may start now. */
    wind_ready_at: number | null;
    frozen: boolean;
}
export {};

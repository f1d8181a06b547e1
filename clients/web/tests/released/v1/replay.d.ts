/** Replay files and verdicts, as they are in JSON. */
export type Song = "morning-munch" | "snack-time" | "dinner-dance" | "feast-frenzy";
export type Pet = "munchlet" | "grib" | "plompo" | "fizz" | "ember" | "chomper" | "whisp" | "luxe";
export type Lane = 0 | 1 | 2 | 3;
export type Choice = "steady" | "push";
export type Tier = "bronze" | "silver" | "gold" | "rainbow";
/** What is chosen before each game. */
export interface Setups {
    rhythm: {
        song: Song;
        pet: Pet;
        health_bar?: boolean;
    };
    bubble: {
        open_level: number;
    };
    wind: {
        watch: string;
    };
}
export type GameName = keyof Setups;
export type Action = {
    do: "press" | "release";
    lane: Lane;
} | {
    do: "start";
    level: number;
} | {
    do: "shoot";
    angle: number;
} | {
    do: "quit" | "swap" | Choice;
};
/** One line of a log. `at` is whole milliseconds of game time. */
export type Input = {
    at: number;
} & Action;
/** The state once everything up to `at` has happened. */
export interface TrailPoint {
    at: number;
    score: number;
    hash?: string;
}
export interface Claim {
    score: number;
    trail?: TrailPoint[];
}
export interface ReplayFile<G extends GameName = GameName> {
    rules: number;
    game: G;
    /** 64 hex digits. For Wind, the hidden seed. */
    seed: string;
    setup: Setups[G];
    inputs: Input[];
    claim?: Claim;
    context?: {
        started_at?: number;
        expires_at?: number;
        arrived_at?: number;
        choices?: Choice[];
    };
}
export interface RhythmOutcome {
    end: "completed" | "failed" | "quit";
    score: number;
    max_combo: number;
    perfect: number;
    good: number;
    ok: number;
    miss: number;
    stray: number;
    tier: Tier | null;
}
export interface AttemptOutcome {
    level: number;
    end: "won" | "failed" | "quit";
    score: number;
    shots: number;
    stars: number;
}
export interface BubbleOutcome {
    score: number;
    attempts: AttemptOutcome[];
}
export interface WindOutcome {
    end: "complete" | "slipped" | "abandoned";
    score: number;
    rounds: number;
}
/** How each game ends. */
export interface Outcomes {
    rhythm: RhythmOutcome;
    bubble: BubbleOutcome;
    wind: WindOutcome;
}
/** What a verdict and a receipt share. */
export interface Ruling<G extends GameName = GameName> {
    status: "verified" | "rejected";
    reason: "score_mismatch" | "invalid_input" | "move_mismatch" | "expired" | "too_early" | null;
    detail: string | null;
    outcome: Outcomes[G];
    /** Only for `score_mismatch`. */
    mismatch?: {
        claimed: number;
        simulated: number;
        first_difference: {
            claimed: TrailPoint;
            simulated: TrailPoint;
        } | null;
    };
}
export interface Verdict extends Ruling {
    signals: {
        name: string;
        explanation: string;
        figures: Record<string, number>;
    }[];
}

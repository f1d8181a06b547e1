//! Claims, verdicts and tickets in format 1, as the parent module describes. Released: only append variants.

use std::collections::BTreeMap;

use crate::{
    GameId, InputLog, JsonText, LedgerId, Outcome, PlayerId, SealedTicket, Seed, Setup, StateHash,
    stored_as_is, stored_enum, stored_struct,
};

stored_as_is!(GameId, InputLog, JsonText, LedgerId, Outcome, PlayerId, SealedTicket, Seed, Setup, StateHash);

stored_enum!(Choice for crate::Choice { Steady, Push });

stored_struct!(SessionId for crate::SessionId { slot: u8, ordinal: u64, check: u32 });

stored_struct!(Claim for crate::Claim { score: i64, trail: Option<Vec<TrailPoint>> });
stored_struct!(TrailPoint for crate::TrailPoint { at: u32, score: i64, hash: Option<StateHash> });
stored_struct!(Context for crate::Context {
    started_at: Option<i64>,
    expires_at: Option<i64>,
    arrived_at: Option<i64>,
    choices: Option<Vec<Choice>>,
} where session = None);

stored_struct!(Verdict for crate::Verdict {
    status: Status,
    reason: Option<Reason>,
    detail: Option<String>,
    outcome: Outcome,
    mismatch: Option<Box<Mismatch>>,
    signals: Vec<Signal>,
});
stored_enum!(Status for crate::Status { Verified, Rejected });
stored_enum!(Reason for crate::Reason { ScoreMismatch, InvalidInput, MoveMismatch, Expired, TooEarly, RulesFault });
stored_struct!(Mismatch for crate::Mismatch { claimed: i64, simulated: u32, first_difference: Option<Difference> });
stored_struct!(Difference for crate::Difference { claimed: TrailPoint, simulated: TrailPoint });
stored_struct!(Signal for crate::Signal { name: SignalName, explanation: String, figures: BTreeMap<String, f64> });
stored_enum!(SignalName for crate::SignalName {
    SteadyTiming,
    SteadyKeyDown,
    UniformTiming,
    ReusedTiming,
    SolverAim,
    ImpossibleTime,
    MemorylessTiming,
    SlowPlay,
    SteadyInputs,
    CopiedLog,
    QuickInputs,
});

stored_struct!(Ticket for crate::Ticket {
    ledger: LedgerId,
    rules: u32,
    session: SessionId,
    player: PlayerId,
    setup: Setup,
    seed: Seed,
    started_at: i64,
    expires_at: i64,
});

stored_struct!(PlaySummary for crate::PlaySummary { played_ms: u32, invalid_input: Option<u32>, timing: Option<Timing> });
stored_struct!(Timing for crate::Timing { window_ms: u16, errors_ms: Vec<i16> } where errors_by_moment_ms = None, tapped_at = None);

stored_struct!(Given for crate::Given { player: Option<KnownPlayer>, day: i64 });
stored_struct!(KnownPlayer for crate::KnownPlayer { save: JsonText, level: u32, assets: BTreeMap<String, i64> });

//! Events in format 1, as `umpire_games::stored` describes. Released: only append variants.
//! A field after `where` is stored as an addition, if at all.
//!
//! tests/format-1/records.txt pins these bytes.

use std::collections::BTreeMap;

use umpire_core::{
    PackedLog, PlayerId, TicketFormat, api,
    stored::{Claim, SessionId, Signal, Verdict},
};
use umpire_economy::{self as economy, event};
use umpire_games::{
    GameId, Seed,
    stored::v1::{Choice, Pet, Setup, Song, Tier},
    stored_enum, stored_struct,
};

stored_enum!(Event for event::Event {
    Configured { id: ConfigId, config: String },
    TookOver { owner: String },
    Undecodable { detail: String, size: u64, hex: String },
    Started(start: Start),
    Moved { session: SessionId, choices: Vec<Choice>, played: u8 },
    Settled(settlement: Settlement),
    Paid { session: SessionId, payout: Payout },
    Held { session: SessionId, payout: Payout, cause: HoldCause },
    Unlocked { session: SessionId, unlock: Unlock },
    Granted(grant: Transferred),
    Spent(spend: Transferred),
    Reversed(reversal: Adjustment),
    Reinstated(reinstatement: Adjustment),
    Refunded(refund: Refund),
    Accepted { session: SessionId, note: Note, progress: Progress },
    Flagged { session: SessionId, note: Note, signal: Signal },
    Reviewed { session: SessionId, note: Note, approved: bool },
    Frozen(freeze: Freeze),
    Unfrozen { note: Note },
    Published { version: GameVersion, note: Note, file: Vec<u8> },
    Erased { pseudonym: PlayerId, fingerprint: [u8; 16], note: Note },
    Redacted { vouchers: Vec<Voucher> },
    Transacted(made: Transferred),
    Applied(applied: Applied),
    ClocksReset { note: Note, today: Day },
    Noted { note: Note },
    UnlocksTaken(taken: Reassessment),
    UnlocksReturned(returned: Reassessment),
    Undone(undo: Undo),
    Revoked { name: String, issued_until: i64, note: Note },
    LimitUsed { by: String, scope: String, totals: BTreeMap<String, u64> },
    Restored { issued_until: i64 },
    AccessRecorded(access: Access),
});

stored_struct!(Access for economy::Access { prefixes: Vec<(String, String)>, has_roles: bool });
stored_struct!(Freeze for event::Freeze { note: Note } where until = None);
stored_struct!(Reassessment for event::Reassessment {
    session: SessionId,
    note: Note,
    unlocks: Vec<Unlock>,
    after: Box<Achievements>,
});
stored_struct!(Achievements for economy::Achievements {
    level: u32,
    pets: Vec<Pet>,
    songs: Vec<Song>,
    watches: Vec<String>,
    completions: u64,
    best_scores: Vec<(ScoreTable, u32)>,
    cleared: Vec<(u8, bool)>,
    paid_once: Vec<String>,
});
stored_struct!(Undo for event::Undo {
    session: SessionId,
    note: Note,
    batch: BatchId,
    undid: String,
    waits_for_review: bool,
    change: Change,
    day_after: Option<Day>,
    game_day_after: Option<(GameId, Day)>,
});
stored_struct!(BatchId for economy::BatchId { number: u64 });

stored_struct!(Applied for event::Applied {
    number: u64,
    id: ConfigId,
    config: String,
    note: Note,
    from: Option<i64>,
    until: Option<i64>,
} where patch = None);

stored_struct!(Voucher for event::Voucher { commit: u64, before: Option<[u8; 16]>, after: [u8; 16] });

stored_struct!(GameVersion for api::GameVersion {
    game: GameId,
    rules: u32,
    module: String,
    runtime: Runtime,
    bytes: u32,
    facts: Option<Vec<String>>,
});
stored_enum!(Runtime for api::Runtime { JavaScript, WebAssembly });

stored_struct!(Start for event::Start {
    session: SessionId,
    request: RequestKey,
    rules: u32,
    setup: Setup,
    seed: Seed,
    ticket_key: u32,
    client: Option<String>,
    config: ConfigId,
    expires_at: i64,
    rewarded: bool,
    charge: Option<Charge>,
} where ticket_format = TicketFormat::V1, cap = None);
stored_enum!(PlayCap for event::PlayCap { Nothing, Shared, Game { day_after: Day } });
stored_struct!(Charge for event::Charge { free_play: bool, energy_spent: i64, energy_after: Meter, day_after: Day });
stored_struct!(Meter for economy::Meter { amount: i64, since: i64 });
stored_struct!(Day for economy::Day { number: i64, ends_at: i64, free_plays: u32, rewarded_plays: u32 });

stored_struct!(Settlement for event::Settlement {
    session: SessionId,
    inputs: PackedLog,
    claim: Option<Claim>,
    hidden_seed: Seed,
    verdict: Verdict,
    progress: Progress,
} where dropped_inputs = None);
stored_struct!(Progress for event::Progress {
    completions: u64,
    score: Option<(ScoreTable, u32)>,
    stars: Vec<(u16, u8)>,
});
stored_enum!(ScoreTable for event::ScoreTable { Song(song: Song), Bubble, Wind, Game(game: GameId) });

stored_struct!(Payout for event::Payout { amounts: Amounts, rules: Vec<PayRule>, buff: Option<WindUp> } where day = None);
stored_struct!(Amounts for economy::Amounts {
    coins: i64,
    cash_cents: i64,
    xp: i64,
    food: Vec<(String, i64)>,
} where assets = BTreeMap::new());
stored_enum!(PayRule for event::PayRule {
    Tier { tier: Tier, coins: u32, xp: u32 },
    FoodDrop { food: String, percent: u32 },
    LevelWon { level: u16, stars: u8, coins: u32 },
    FirstClear { level: u16, stars: u8, coins: u32 },
    Tension { tension: u32, base_cents: i64, cash_cents: i64 },
    Configured {
        number: u32,
        when: BTreeMap<String, i64>,
        per: BTreeMap<String, u32>,
        chance_percent: u32,
        once: Option<String>,
        pay: BTreeMap<String, i64>
    },
    Limited { asset: String, withheld: i64, limit: AssetLimit, most: i64 },
});
stored_enum!(AssetLimit for event::AssetLimit { DailyCap, Max });
stored_struct!(WindUp for event::WindUp { percent: u32, until: i64, started_at: i64 });
stored_enum!(HoldCause for event::HoldCause { Frozen, Overflow, Signal });
stored_enum!(Unlock for event::Unlock { Level(level: u32), Pet(pet: Pet), Song(song: Song), Watch(watch: String) });

stored_struct!(Note for event::Note { by: String, reason: String } where batch = None, request = None);
stored_struct!(Change for event::Change { amounts: Amounts, energy: i64, energy_after: Option<Meter> });
stored_struct!(Transferred for event::Transferred {
    session: SessionId,
    request_id: String,
    request: RequestKey,
    note: Note,
    config: ConfigId,
    change: Change,
    progress: Progress,
} where already_had = Vec::new());
stored_struct!(Adjustment for event::Adjustment {
    session: SessionId,
    note: Note,
    change: Change,
    buff: Option<WindUp>,
} where items = Vec::new());
stored_struct!(Refund for event::Refund {
    session: SessionId,
    note: Note,
    change: Change,
    free_play: bool,
    rewarded_play: bool,
    day_after: Option<Day>,
    voided: bool,
} where game_day_after = None);

stored_struct!(RequestKey for economy::RequestKey { id: [u8; 8], content: [u8; 8] });
stored_struct!(ConfigId for economy::ConfigId { hash: [u8; 8] });

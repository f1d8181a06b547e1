//! Events in format 1, as `umpire_core::stored` describes. Released: only append variants.
//! A field after `where` is stored as an addition, if at all.
//!
//! tests/format-1/records.txt pins these bytes.

use std::collections::BTreeMap;

use bincode::{
    Decode, Encode,
    de::{Decoder, read::Reader},
    enc::Encoder,
    error::{DecodeError, EncodeError},
};
use umpire_core::{
    GameId, InputLog, JsonText, PlayerId, Seed, Setup,
    stored::{
        Stored,
        v1::{Choice, Claim, SessionId, Signal, Verdict},
    },
    stored_enum, stored_struct,
};
use umpire_economy as economy;
use umpire_economy::{
    config::{Condition, Percent},
    events,
};
use umpire_games::{
    economy as games,
    stored::{BuiltInReward, Pet, Progress, ScoreTable, Song, Unlock, WindUp},
};

use super::boards;

stored_enum!(Event for events::Event {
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
    Accepted(acceptance: Acceptance),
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
    Committed(input: OnlineInput),
    SaveSet { note: Note, save: Box<SaveChange> },
    Named { name: String, note: Note },
    ChallengeOpened(challenge: boards::Challenge),
    PeriodClosed(closing: boards::Closing),
    Ranked(ranking: boards::Ranking),
    PrizePaid(prize: boards::Prize),
    PrizeHeld(prize: boards::Prize),
    PrizeReversed(prize: boards::Prize),
    TableAwarded(table: boards::Table),
});

stored_struct!(OnlineInput for events::OnlineInput {
    session: SessionId,
    inputs: InputLog,
    reply: Option<JsonText>,
    change: Change,
});
stored_struct!(SaveChange for events::SaveChange { game: GameId, before: JsonText, after: Option<JsonText> });

stored_struct!(Access for economy::Access { prefixes: Vec<(String, String)>, has_roles: bool });
stored_struct!(Freeze for events::Freeze { note: Note } where until = None);
stored_struct!(Reassessment for events::Reassessment {
    session: SessionId,
    note: Note,
    unlocks: Vec<Unlock>,
    after: Box<Achievements>,
} where save = None);

#[derive(Encode, Decode)]
pub(super) struct Achievements {
    level: u32,
    pets: Vec<Pet>,
    songs: Vec<Song>,
    watches: Vec<String>,
    completions: u64,
    best_scores: Vec<(ScoreTable, u32)>,
    cleared: Vec<(u8, bool)>,
    paid_once: Vec<String>,
}

impl Stored<economy::Achievements> for Achievements {
    fn freeze(value: &economy::Achievements) -> Self {
        let economy::Achievements { level, collection, completions, best_scores, paid_once } = value.clone();
        let games::Collection { pets, songs, watches, cleared } = collection;
        let (pets, songs, best_scores) =
            (Stored::freeze(&pets), Stored::freeze(&songs), Stored::freeze(&best_scores));
        Self { level, pets, songs, watches, completions, best_scores, cleared, paid_once }
    }

    fn thaw(self) -> economy::Achievements {
        let Self { level, pets, songs, watches, completions, best_scores, cleared, paid_once } = self;
        let collection = games::Collection { pets: pets.thaw(), songs: songs.thaw(), watches, cleared };
        economy::Achievements { level, collection, completions, best_scores: best_scores.thaw(), paid_once }
    }
}

stored_struct!(Undo for events::Undo {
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

stored_struct!(Applied for events::Applied {
    number: u64,
    id: ConfigId,
    config: String,
    note: Note,
    from: Option<i64>,
    until: Option<i64>,
} where patch = None);

stored_struct!(Voucher for events::Voucher { commit: u64, before: Option<[u8; 16]>, after: [u8; 16] });

stored_struct!(GameVersion for umpire_core::GameVersion {
    game: GameId,
    rules: u32,
    module: String,
    runtime: Runtime,
    bytes: u32,
    facts: Option<Vec<String>>,
});
stored_enum!(Runtime for umpire_core::Runtime { JavaScript, WebAssembly, Program });

stored_struct!(Start for events::Start {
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
} where cap = None, given = None, charges = Vec::new(), change = events::Change::default(), attempt = None);
stored_enum!(PlayCap for events::PlayCap { Nothing, Shared, Game { day_after: Day } });
stored_struct!(Charge for events::Charge { free_play: bool, energy_spent: i64, energy_after: Meter, day_after: Day });
stored_struct!(Meter for economy::Meter { amount: i64, since: i64 });
stored_struct!(Day for economy::Day { number: i64, ends_at: i64, free_plays: u32, rewarded_plays: u32 });

stored_struct!(Settlement for events::Settlement {
    session: SessionId,
    inputs: InputLog,
    claim: Option<Claim>,
    hidden_seed: Seed,
    verdict: Verdict,
    progress: Progress,
} where dropped_inputs = None, summary = None, save = None, boards = Vec::new());
stored_struct!(Acceptance for events::Acceptance { session: SessionId, note: Note, progress: Progress } where outcome = None, save = None, boards = Vec::new());

stored_struct!(Payout for events::Payout { amounts: Amounts, rules: Vec<PayRule>, buff: Option<WindUp> } where day = None);
stored_struct!(Amounts for economy::Amounts {
    coins: i64,
    cash_cents: i64,
    xp: i64,
    food: Vec<(String, i64)>,
} where assets = BTreeMap::new());

/// The built-in games' rewards have the first numbers, and the other rules follow.
pub(super) struct PayRule(events::PayRule);

const CONFIGURED: u8 = 5;
const LIMITED: u8 = 6;
/// A configured rule with a range, a fraction of a percent or a prize.
const CONFIGURED_IN_FULL: u8 = 7;

impl Stored<events::PayRule> for PayRule {
    fn freeze(rule: &events::PayRule) -> Self {
        Self(rule.clone())
    }

    fn thaw(self) -> events::PayRule {
        self.0
    }
}

impl Encode for PayRule {
    fn encode<E: Encoder>(&self, encoder: &mut E) -> Result<(), EncodeError> {
        match &self.0 {
            events::PayRule::BuiltIn(reward) => BuiltInReward::freeze(reward).encode(encoder),
            events::PayRule::Configured { number, when, per, chance_percent, once, prize, pay } => {
                let least = when.iter().map(|(fact, range)| Some((fact, range.only_least()?)));
                match (least.collect::<Option<BTreeMap<_, _>>>(), chance_percent.as_whole(), prize) {
                    (Some(when), Some(percent), None) => {
                        (CONFIGURED, number, when, per, percent, once, pay).encode(encoder)
                    }
                    _ => {
                        let when = BTreeMap::from_iter(
                            when.iter().map(|(fact, range)| (fact, (range.min, range.max))),
                        );
                        (CONFIGURED_IN_FULL, number, when, per, chance_percent.millionths, once, prize, pay)
                            .encode(encoder)
                    }
                }
            }
            events::PayRule::Limited { asset, withheld, limit, most } => {
                (LIMITED, asset, withheld, AssetLimit::freeze(limit), most).encode(encoder)
            }
        }
    }
}

impl<Context> Decode<Context> for PayRule {
    fn decode<D: Decoder<Context = Context>>(decoder: &mut D) -> Result<Self, DecodeError> {
        Ok(Self(match decoder.reader().peek_read(1) {
            Some([CONFIGURED]) => {
                let (_, number, when, per, percent, once, pay): (u8, _, BTreeMap<_, _>, _, _, _, _) =
                    Decode::decode(decoder)?;
                let when = when.into_iter().map(|(fact, least)| (fact, Condition::at_least(least))).collect();
                let chance_percent = Percent::whole(percent);
                events::PayRule::Configured { number, when, per, chance_percent, once, prize: None, pay }
            }
            Some([CONFIGURED_IN_FULL]) => {
                let (_, number, when, per, millionths, once, prize, pay): (
                    u8,
                    _,
                    BTreeMap<_, _>,
                    _,
                    _,
                    _,
                    _,
                    _,
                ) = Decode::decode(decoder)?;
                let when =
                    when.into_iter().map(|(fact, (min, max))| (fact, Condition { min, max })).collect();
                events::PayRule::Configured {
                    number,
                    when,
                    per,
                    chance_percent: Percent { millionths },
                    once,
                    prize,
                    pay,
                }
            }
            Some([LIMITED]) => {
                let (_, asset, withheld, limit, most): (u8, _, _, AssetLimit, _) = Decode::decode(decoder)?;
                events::PayRule::Limited { asset, withheld, limit: limit.thaw(), most }
            }
            _ => events::PayRule::BuiltIn(BuiltInReward::decode(decoder)?.thaw()),
        }))
    }
}

bincode::impl_borrow_decode!(PayRule);

stored_enum!(AssetLimit for events::AssetLimit { DailyCap, Max });
stored_enum!(HoldCause for events::HoldCause { Frozen, Overflow, Signal });

stored_struct!(Note for events::Note { by: String, reason: String } where batch = None, request = None);
stored_struct!(Change for events::Change { amounts: Amounts, energy: i64, energy_after: Option<Meter> });
stored_struct!(Transferred for events::Transferred {
    session: SessionId,
    request_id: String,
    request: RequestKey,
    note: Note,
    config: ConfigId,
    change: Change,
    progress: Progress,
} where already_had = Vec::new());
stored_struct!(Adjustment for events::Adjustment {
    session: SessionId,
    note: Note,
    change: Change,
    buff: Option<WindUp>,
} where items = Vec::new());
stored_struct!(Refund for events::Refund {
    session: SessionId,
    note: Note,
    change: Change,
    free_play: bool,
    rewarded_play: bool,
    day_after: Option<Day>,
    voided: bool,
} where game_day_after = None, attempt = None);

stored_struct!(RequestKey for economy::RequestKey { id: [u8; 8], content: [u8; 8] });
stored_struct!(ConfigId for economy::ConfigId { hash: [u8; 8] });

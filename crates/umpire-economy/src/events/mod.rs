//! The facts that the ledger keeps.
//!
//! The ledger stores their frozen stored types, in its `format` module. Those that derive `Encode` here do so because they are
//! part of a projection, or are hashed into a request's key.

mod access;
mod batch;
mod boards;
mod kinds;
mod redaction;
pub mod redo;
mod session;

use std::collections::BTreeMap;

use umpire_games::economy::{BuiltInReward, Progress, Unlock, WindUp};

pub use access::Access;
pub use batch::BatchId;
pub use boards::{Attempt, Challenge, Closing, Prize, Ranking, TableScore};
pub use session::{Acceptance, Charge, OnlineInput, PlayCap, SaveChange, Settlement, Start};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{Choice, GameId, GameVersion, Instant, PlayerId, SessionId, Signal, named_enum};

use crate::{
    Achievements, Amounts, ConfigId, Day, Meter, RequestKey,
    boards::Table,
    config::{Condition, Percent},
};

/// Something that happened. `session` may also be the id of a grant or a spend.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Event {
    /// A config came into force. `config` is JSON.
    Configured {
        id: ConfigId,
        config: String,
    },
    /// A process took the shard over, which stops any earlier owner.
    TookOver {
        owner: String,
    },
    /// A queued message couldn't be decoded. `hex` is the message, or its start if `size` is greater.
    Undecodable {
        detail: String,
        size: u64,
        hex: String,
    },
    Started(Start),
    /// Choices were committed: all so far as asked, of which a slip may leave some unplayed.
    Moved {
        session: SessionId,
        choices: Vec<Choice>,
        played: u8,
    },
    Settled(Settlement),
    Paid {
        session: SessionId,
        payout: Payout,
    },
    /// A reward waits for review.
    Held {
        session: SessionId,
        payout: Payout,
        cause: HoldCause,
    },
    Unlocked {
        session: SessionId,
        unlock: Unlock,
    },
    Granted(Transferred),
    Spent(Transferred),
    Reversed(Adjustment),
    Reinstated(Adjustment),
    Refunded(Refund),
    /// A rejected session was settled by its true outcome.
    Accepted(Acceptance),
    /// A session was put in the review queue after it was settled.
    Flagged {
        session: SessionId,
        note: Note,
        signal: Signal,
    },
    Reviewed {
        session: SessionId,
        note: Note,
        approved: bool,
    },
    Frozen(Freeze),
    Unfrozen {
        note: Note,
    },
    /// A version of one of the studio's games came into being. Only shard 0 has these.
    Published {
        #[serde(flatten)]
        version: GameVersion,
        note: Note,
        /// The module, deflated.
        #[serde(skip)]
        file: Vec<u8>,
    },
    /// The player was erased. Once the ledger is compacted, all their events have the pseudonym for a player.
    Erased {
        pseudonym: PlayerId,
        /// A hash of the id, by which it is refused from now on.
        #[serde(skip)]
        fingerprint: [u8; 16],
        note: Note,
    },
    /// Some earlier events were replaced by stubs, to erase a player or to drop old replays.
    Redacted {
        #[serde(skip)]
        vouchers: Vec<Voucher>,
    },
    /// The backend took and gave at once. The change is what it gave, less what it took.
    Transacted(Transferred),
    /// Staff changed the economy. Shard 0 records it first, and each other shard has a copy.
    Applied(Applied),
    /// Staff brought the player's days, energy timer and cooldowns back from the future. `today` is a new day.
    ClocksReset {
        note: Note,
        today: Day,
    },
    /// Staff wrote something down about the player. The text is the note's `reason`.
    Noted {
        note: Note,
    },
    /// Staff took back the levels, unlocks and progress that came of a session or a grant.
    UnlocksTaken(Reassessment),
    UnlocksReturned(Reassessment),
    /// A batch's change to one entry was undone. Any change to the wallet is an event of its own, just before this.
    Undone(Undo),
    /// The tokens of a member of staff were ended. Each shard has a copy.
    Revoked {
        name: String,
        /// Tokens that were issued later are good.
        issued_until: Instant,
        note: Note,
    },
    /// A change was counted against the limits of its author's role. Only shard 0 has these.
    LimitUsed {
        by: String,
        /// A date in UTC, or a batch's id.
        scope: String,
        /// All that they have used within that scope so far.
        totals: BTreeMap<String, u64>,
    },
    /// The shard was restored, and may lack revocations. So support's and admins' earlier tokens were ended.
    Restored {
        /// Tokens that were issued later are good.
        issued_until: Instant,
    },
    /// A gateway's config had logins or roles that were new to the ledger. Each shard has a copy.
    AccessRecorded(Access),
    /// An online input was taken, and paid for.
    Committed(OnlineInput),
    /// Staff set a player's save.
    SaveSet {
        note: Note,
        save: Box<SaveChange>,
    },
    /// The backend set the name that boards show for the player.
    Named {
        name: String,
        note: Note,
    },
    /// A challenge had its first start in a period. Only shard 0 has these.
    ChallengeOpened(Challenge),
    /// A board's period closed. Only shard 0 has these.
    PeriodClosed(Closing),
    /// A correction put a session on its boards, or took it off them.
    Ranked(Ranking),
    PrizePaid(Prize),
    /// A prize waits until its winner is neither frozen nor waiting for review, and has room for it.
    PrizeHeld(Prize),
    /// A prize was taken back with the session that won it.
    PrizeReversed(Prize),
    /// The shard's players have had their prizes for a closed table, as it now stands.
    TableAwarded(Table),
}

/// A ban.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Freeze {
    pub note: Note,
    /// When it ends by itself, if it does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Instant>,
}

/// A player's achievements, after one entry's were taken or returned.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reassessment {
    pub session: SessionId,
    pub note: Note,
    /// Those that the player lost or regained by it.
    pub unlocks: Vec<Unlock>,
    pub after: Box<Achievements>,
    /// If the session had changed a save. That is put back only if nothing has changed it since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub save: Option<Box<SaveChange>>,
}

/// What puts an entry back as it was before a batch.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Undo {
    pub session: SessionId,
    pub note: Note,
    pub batch: BatchId,
    /// The kind of the first event that the batch gave this entry.
    pub undid: String,
    pub waits_for_review: bool,
    /// For a refund: what is taken again.
    pub change: Change,
    /// For a refund: the day's counts, if they changed.
    pub day_after: Option<Day>,
    pub game_day_after: Option<(GameId, Day)>,
}

/// A config that staff applied.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Applied {
    /// Counted from 1, and the same in every shard.
    pub number: u64,
    pub id: ConfigId,
    /// As JSON.
    pub config: String,
    pub note: Note,
    /// When it comes into force. Null means at once.
    pub from: Option<Instant>,
    /// When it ends. Null means never.
    pub until: Option<Instant>,
    /// If only some keys are overridden: JSON with their values `before` and `after`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patch: Option<String>,
}

/// The chain's word that one commit's stubs were made by Umpire.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Voucher {
    pub commit: u64,
    /// The digest of the stubs that it had before, if it had any.
    pub before: Option<[u8; 16]>,
    pub after: [u8; 16],
}

/// Who made a change, and why.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    pub by: String,
    pub reason: String,
    /// The bulk command that it was part of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<BatchId>,
    /// Tells a repeat of the change, if it was sent with a `request_id`. A grant or a spend has its own.
    #[serde(skip)]
    pub request: Option<RequestKey>,
}

/// A reward, and the rules that make it up.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct Payout {
    pub amounts: Amounts,
    pub rules: Vec<PayRule>,
    pub buff: Option<WindUp>,
    /// The day whose caps its assets count towards. A held reward counts when it is held, and not again when paid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub day: Option<Day>,
}

/// One reason for part of a reward.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "rule", rename_all = "snake_case")]
pub enum PayRule {
    /// One of the game's reward rules in the config, as it stood.
    Configured {
        /// Counted from 1.
        number: u32,
        when: BTreeMap<String, Condition>,
        per: BTreeMap<String, u32>,
        chance_percent: Percent,
        /// What it is known by, if it pays only once for life.
        once: Option<String>,
        /// Which of its `one_of` was drawn, counted from 1.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        prize: Option<u32>,
        /// What it came to, before any limit.
        pay: BTreeMap<String, i64>,
    },
    /// Part of an asset was not paid.
    Limited { asset: String, withheld: i64, limit: AssetLimit, most: i64 },
    #[serde(untagged)]
    BuiltIn(BuiltInReward),
}

named_enum!(
    /// Which of an asset's limits was reached.
    AssetLimit as "limit" {
        DailyCap = "daily_cap",
        Max = "max",
    }
);

/// A signed change to a wallet and to energy.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub amounts: Amounts,
    pub energy: i64,
    /// Null if energy didn't change.
    pub energy_after: Option<Meter>,
}

impl Change {
    pub fn is_nothing(&self) -> bool {
        *self == Self::default()
    }
}

impl From<Amounts> for Change {
    fn from(amounts: Amounts) -> Self {
        Self { amounts, ..Self::default() }
    }
}

/// A grant, a spend or a transaction. A spend's change is negative.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Transferred {
    pub session: SessionId,
    pub request_id: String,
    pub request: RequestKey,
    pub note: Note,
    /// The config that was in force, so that a repeat can be given the first answer.
    pub config: ConfigId,
    pub change: Change,
    /// What was brought in from elsewhere. Its levels pay no first-clear bonus.
    pub progress: Progress,
    /// The pets and watches that it would have unlocked, had another entry not done so first. They stay if that one's are taken.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub already_had: Vec<Unlock>,
}

/// A reversal or a reinstatement.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Adjustment {
    pub session: SessionId,
    pub note: Note,
    pub change: Change,
    /// The session's buff, which a reversal ends and a reinstatement restores.
    pub buff: Option<WindUp>,
    /// A transaction's pets and watches, which a reversal takes back and a reinstatement returns.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Unlock>,
}

/// What support gave back of a start's cost.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Refund {
    pub session: SessionId,
    pub note: Note,
    pub change: Change,
    pub free_play: bool,
    pub rewarded_play: bool,
    /// Null if the day's counts didn't change.
    pub day_after: Option<Day>,
    /// The game and its day, if a play was returned to the game's own cap.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub game_day_after: Option<(GameId, Day)>,
    /// Whether the session was still open, and now can't be settled.
    pub voided: bool,
    /// The attempt at a challenge that it returned, if it was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempt: Option<Box<Attempt>>,
}

named_enum!(
    /// Why a reward waits for review.
    HoldCause as "cause" {
        Frozen = "frozen",
        Overflow = "overflow",
        Signal = "signal",
    }
);

//! What can be asked of a player's state.

use std::{collections::BTreeMap, fmt, str::FromStr};

use bincode::{Decode, Encode};
use umpire_core::{
    Choice, Claim, GameId, InputLog, Instant, JsonText, Opening, Outcome, PlaySummary, Refusal, Seed,
    SessionId, Setup, Signal, Verdict, binary, named_enum, text_in_json,
};

use crate::{
    Achievements, BatchId, Event,
    boards::Table,
    config::id::short_hash,
    events::{Note, SaveChange},
};

/// A request to change one player's state.
#[derive(Debug, Clone)]
pub enum Command {
    Start(StartCommand),
    /// Commit choices. `played` is how many of them can be made, up to and with a slip.
    Move {
        session: SessionId,
        choices: Vec<Choice>,
        played: u8,
    },
    Commit(CommitCommand),
    Settle(Settle),
    /// A grant, a spend or a transaction, which differ only in the event that records them.
    Transact {
        kind: TransferKind,
        transaction: Box<crate::Transaction>,
        by: String,
        batch: Option<BatchId>,
    },
    Correct {
        session: SessionId,
        correction: Correction,
        note: Note,
        replayed: Replayed,
    },
    Flag {
        session: SessionId,
        signal: Signal,
        note: Note,
    },
    Freeze {
        frozen: bool,
        until: Option<Instant>,
        note: Note,
    },
    /// The text is the note's reason.
    Note {
        note: Note,
    },
    TakeBack(TakeBack),
    ResetClocks {
        note: Note,
    },
    SetSave {
        game: GameId,
        save: JsonText,
        note: Note,
    },
    SetName {
        name: String,
        note: Note,
    },
    Award(Box<Award>),
}

/// Gives a player what a rank wins, as far as they haven't had it.
#[derive(Debug, Clone)]
pub struct Award {
    pub table: Table,
    pub session: SessionId,
    pub rank: u64,
    pub pay: BTreeMap<String, u32>,
    /// The last event about their prize on this table.
    pub earlier: Option<Event>,
    /// Whether any of their sessions does.
    pub waits_for_review: bool,
}

/// For accepting a module's play: what its rules made of it, when they were run again.
#[derive(Debug, Clone, Default)]
pub struct Replayed {
    /// With more time if they had failed, and with the facts from `settle`.
    pub outcome: Option<Outcome>,
    pub save: Option<Box<SaveChange>>,
}

/// An online input, with the dealer's reply to it.
#[derive(Debug, Clone)]
pub struct CommitCommand {
    pub session: SessionId,
    /// How many online inputs the caller found in the session.
    pub earlier: u32,
    /// Those since the last of them, ending in this one.
    pub inputs: InputLog,
    pub verb: String,
    /// If the verb is the dealer's. Only such a verb may be without a price.
    pub reply: Option<JsonText>,
}

/// A reversal with unlocks, or the undoing of a batch's change to one entry.
#[derive(Debug, Clone)]
pub struct TakeBack {
    pub session: SessionId,
    /// None for a reversal.
    pub undo: Option<BatchId>,
    /// Whether to refuse a batch that was made under another name.
    pub only_own: bool,
    pub note: Note,
    /// What the player would have without the entry. It is needed if [`crate::EntryState::has_achievements`].
    pub without: Option<Box<Achievements>>,
}

/// A request to start, with the chance that the gateway drew for it.
#[derive(Debug, Clone)]
pub struct StartCommand {
    pub request: RequestKey,
    pub rules: u32,
    pub setup: Setup,
    pub seed: Seed,
    pub ticket_key: u32,
    pub client: Option<String>,
    pub opening: Opening,
    /// The board that it is an attempt at. The caller has given it that board's setup, seed and version.
    pub challenge: Option<String>,
}

/// A judged replay, with what its ticket says.
#[derive(Debug, Clone)]
pub struct Settle {
    pub session: SessionId,
    pub setup: Setup,
    pub started_at: Instant,
    pub inputs: InputLog,
    pub claim: Option<Claim>,
    pub hidden_seed: Seed,
    pub verdict: Verdict,
    pub summary: Option<Box<PlaySummary>>,
    pub save: Option<Box<SaveChange>>,
}

named_enum!(
    /// Which way a transfer goes.
    TransferKind as "transfer" {
        Grant = "grant",
        Spend = "spend",
        Transaction = "transaction",
    }
);

named_enum!(
    /// What staff can do to a session, and for the first two, to a grant or a spend.
    Correction as "correction" {
        Reverse = "reverse",
        Reinstate = "reinstate",
        Refund = "refund",
        Accept = "accept",
        Approve = "approve",
        Reject = "reject",
    }
);

/// Hashes of a `request_id` and of what it asked for, which tell a retry from a reused id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Encode, Decode)]
pub struct RequestKey {
    pub id: [u8; 8],
    pub content: [u8; 8],
}

impl RequestKey {
    /// The key of a request.
    pub fn new(request_id: &str, content: &impl Encode) -> Result<Self, Refusal> {
        check_text("request_id", request_id, 128)?;
        Ok(Self { id: short_hash(request_id.as_bytes()), content: short_hash(&binary::encode(content)) })
    }

    /// Checks that this asks for the same as the `first` request with its id.
    pub fn repeats(self, first: Self) -> Result<(), Refusal> {
        if self == first {
            Ok(())
        } else {
            Err(Refusal::conflict("this request_id was already used for a different request"))
        }
    }
}

impl fmt::Display for RequestKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}{:016x}", u64::from_be_bytes(self.id), u64::from_be_bytes(self.content))
    }
}

impl FromStr for RequestKey {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = u128::from_str_radix(text, 16)?;
        Ok(Self { id: ((number >> 64) as u64).to_be_bytes(), content: (number as u64).to_be_bytes() })
    }
}

text_in_json!(RequestKey, "request key", "pattern": "^[0-9a-f]{32}$");

pub(crate) fn check_text(field: &str, text: &str, most: usize) -> Result<(), Refusal> {
    if text.trim().is_empty() {
        return Err(Refusal::malformed(format!("`{field}` is empty")));
    }
    match text.chars().count() {
        length if length > most => {
            Err(Refusal::malformed(format!("`{field}` has {length} characters, and {most} is the most")))
        }
        _ => Ok(()),
    }
}

impl Note {
    /// The note of a change that is part of no batch.
    pub fn new(by: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { by: by.into(), reason: reason.into(), batch: None, request: None }
    }

    /// The note, unless a part of it is empty or too long.
    pub fn checked(self) -> Result<Self, Refusal> {
        check_text("reason", &self.reason, 1_000)?;
        check_text("by", &self.by, 256)?;
        Ok(self)
    }
}

impl Command {
    /// No fewer bytes than the command's events take.
    pub fn weight(&self) -> usize {
        const UNLOCKS_AND_NOTES: usize = 64 << 10;
        const SAVES_AND_PRIZES: usize = 128 << 10;
        UNLOCKS_AND_NOTES
            + match self {
                Self::Settle(settle) => settle.weight(),
                Self::Commit(commit) => commit.inputs.size(),
                Self::Correct { .. } | Self::TakeBack(_) => SAVES_AND_PRIZES,
                _ => 0,
            }
    }
}

/// The most that a point of a trail takes, and an error of timing.
const POINT_BYTES: usize = 23;
const ERROR_BYTES: usize = 3;
const MOST_BYTES_WITH_TRAIL: usize = 432 << 10;
const MOST_ERRORS: usize = 4_096;

impl Settle {
    /// No fewer bytes than the replay takes.
    pub fn weight(&self) -> usize {
        let points = self.claim.as_ref().and_then(|claim| claim.trail.as_ref()).map_or(0, Vec::len);
        let errors = self
            .summary
            .as_ref()
            .and_then(|summary| summary.timing.as_ref())
            .map_or(0, |timing| timing.errors_ms.len());
        self.size_without_extras() + POINT_BYTES * points + ERROR_BYTES * errors
    }

    fn size_without_extras(&self) -> usize {
        let saves = self.save.iter().flat_map(|save| save.after.iter().chain([&save.before]));
        self.inputs.size() + saves.map(|save| save.as_str().len()).sum::<usize>()
    }

    /// Cuts the end off what only staff and the scan read, so that the longest log still fits in a commit.
    pub fn trim(&mut self) {
        let room = MOST_BYTES_WITH_TRAIL.saturating_sub(self.size_without_extras());
        if let Some(trail) = self.claim.as_mut().and_then(|claim| claim.trail.as_mut()) {
            trail.truncate(room / POINT_BYTES);
        }
        if let Some(timing) = self.summary.as_mut().and_then(|summary| summary.timing.as_mut()) {
            timing.errors_ms.truncate(MOST_ERRORS);
        }
    }
}

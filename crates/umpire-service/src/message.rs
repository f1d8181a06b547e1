//! What the gateway, the workers and the shards say to each other.
//!
//! Processes of different releases exchange these during an upgrade, so variants are only ever appended.

use bincode::{Decode, Encode};
use umpire_economy::{Command, Settle, StartCommand};
use umpire_games::wind::Choice;
use umpire_protocol::{
    Claim, Instant, PackedLog, PlayerId, Refusal, SealedTicket, SessionId, api::PlayerAnswer, binary::Format,
};

use crate::staff::{JobKind, PlayerQuery, Search};

pub(crate) const REQUEST: Format = Format { magic: *b"UMPM", version: 1, name: "shard request" };
pub(crate) const QUEUED: Format = Format { magic: *b"UMPQ", version: 1, name: "queued replay" };

/// An answer, encoded, so that a channel and NATS can carry it alike.
pub(crate) type Answer = Result<Vec<u8>, Refusal>;

/// A request to a shard. Each variant says what its answer decodes to.
#[derive(Debug, Encode, Decode)]
pub(crate) enum Request {
    /// `()`, without waiting for the writer.
    Ping,
    /// Another owner is taking over, and needs a gap between commits. `()`.
    Pause,
    /// `StartAnswer`.
    Start { player: PlayerId, now: Instant, command: StartCommand },
    /// `MoveAnswer`.
    Move { player: PlayerId, now: Instant, session: SessionId, choices: Vec<Choice> },
    /// `Vec<Result<Receipt, Refusal>>`.
    Settle(Vec<Judged>),
    /// `TransferReply`.
    Transfer { player: PlayerId, now: Instant, command: Command, dry_run: bool },
    /// `Events`.
    Amend { subject: Subject, now: Instant, command: Command, dry_run: bool },
    /// `()`.
    Undecodable { now: Instant, detail: String, size: u64, start: Vec<u8> },
    /// `(PlayerId, SessionAnswer)`.
    Session { session: SessionId, now: Instant },
    /// `PlayerAnswer`.
    Player { player: PlayerId, now: Instant, query: PlayerQuery },
    /// `Events`.
    EntryEvents(SessionId),
    /// `Page<Record>`.
    History { player: PlayerId, cursor: Option<u64> },
    /// `Page<SessionRow>`.
    Search { search: Search, now: Instant },
    /// `Page<SessionRow>`.
    Reviews { cursor: Option<u64>, now: Instant },
    /// `Vec<u8>`: commits, end to end.
    Log { cursor: u64 },
    /// `ShardAnswer`, after starting the job if one is given.
    Shard(Option<JobKind>),
    /// `Vec<NearMiss>`.
    SimilarPlayers(PlayerId),
}

/// What a grant or a spend came to.
#[derive(Debug, Encode, Decode)]
pub(crate) struct TransferReply {
    /// As they were just after it was first made.
    pub(crate) player: PlayerAnswer,
    pub(crate) repeat: bool,
    /// Whether it has been reversed since.
    pub(crate) reversed: bool,
}

/// What a correction is addressed to.
#[derive(Debug, Encode, Decode)]
pub(crate) enum Subject {
    Player(PlayerId),
    Entry(SessionId),
}

/// A replay that a gateway has checked and stamped.
#[derive(Debug, Clone, Encode, Decode)]
pub struct QueuedReplay {
    pub ticket: SealedTicket,
    pub inputs: PackedLog,
    pub claim: Option<Claim>,
    pub arrived_at: Instant,
    /// The subject on which the gateway waits a moment for a `Result<Receipt, Refusal>`.
    pub reply_to: Option<String>,
}

impl QueuedReplay {
    /// The message for a REPLAYS stream.
    pub fn to_bytes(&self) -> Vec<u8> {
        QUEUED.encode(self)
    }
}

/// A replay with its verdict, on its way to the player's shard.
#[derive(Debug, Clone, Encode, Decode)]
pub struct Judged {
    pub player: PlayerId,
    pub rules: u32,
    pub arrived_at: Instant,
    pub expires_at: Instant,
    pub settle: Settle,
}

#[cfg(test)]
mod tests {
    use umpire_games::Action;

    use super::*;

    /// Replays wait in NATS through an upgrade, so these bytes must be read for good.
    #[test]
    fn a_queued_replay_of_format_1_has_these_bytes() {
        let pinned = [
            b"UMPQ\x01".as_slice(),
            &[3, 1, 2, 3],
            &[2, 100, 10],
            &[1, 2, 0],
            &[251, 0xd0, 0x07],
            &[1, 2, b'i', b'n'],
        ]
        .concat();
        let replay = QueuedReplay {
            ticket: SealedTicket::from_text("AQID").unwrap(),
            inputs: PackedLog::pack(&[Action::Steady.at(100)]),
            claim: Some(Claim::new(1)),
            arrived_at: 1_000,
            reply_to: Some("in".to_owned()),
        };
        assert_eq!(replay.to_bytes(), pinned);
        assert_eq!(QUEUED.decode::<QueuedReplay>(&pinned).unwrap().to_bytes(), pinned);
    }
}

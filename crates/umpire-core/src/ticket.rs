//! The service's signed word that a session was started, which lets a worker judge without any state.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use bincode::{Decode, Encode};

use crate::{
    Code, Instant, LedgerId, PlayerId, Refusal, Seed, SessionId, Setup, binary,
    stored::{Stored, v1},
};

const MAX_TEXT: usize = 1_024;

/// The layout of a ticket's bytes. Every one begins with its number and the key's id, and ends with the tag.
///
/// A ticket is never stored: it is sealed again whenever it is needed. The hidden seed is a hash of those bytes, so a
/// session must keep the format that it started with, or its rolls would change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum TicketFormat {
    /// The default is the format for new sessions.
    #[default]
    V1 = 1,
    /// The same bytes. Its replay can't be judged without asking the shard about the session.
    V2 = 2,
}

/// What a ticket says.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ticket {
    pub ledger: LedgerId,
    pub rules: u32,
    pub session: SessionId,
    pub player: PlayerId,
    pub setup: Setup,
    /// The seed that the player is shown. In a game that hides its seed, it only varies the hidden one.
    pub seed: Seed,
    pub started_at: Instant,
    pub expires_at: Instant,
}

/// A secret that signs tickets and derives their hidden seeds.
#[derive(Clone)]
pub struct TicketKey {
    id: u32,
    for_tags: [u8; 32],
    for_seeds: [u8; 32],
}

impl TicketKey {
    /// The key that tickets name by `id`.
    pub fn new(id: u32, secret: &[u8]) -> Self {
        Self {
            id,
            for_tags: blake3::derive_key("umpire 1 ticket tag", secret),
            for_seeds: blake3::derive_key("umpire 1 hidden seed", secret),
        }
    }

    /// The number that tickets name this key by.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Signs a new session's ticket.
    pub fn seal(&self, ticket: &Ticket) -> SealedTicket {
        self.seal_as(TicketFormat::default(), ticket)
    }

    /// Signs a ticket. The same format, ticket and key always give the same bytes.
    pub fn seal_as(&self, format: TicketFormat, ticket: &Ticket) -> SealedTicket {
        let mut bytes = binary::encode(&(format as u8, self.id));
        match format {
            TicketFormat::V1 | TicketFormat::V2 => binary::append(&mut bytes, &v1::Ticket::freeze(ticket)),
        }
        bytes.extend(blake3::keyed_hash(&self.for_tags, &bytes).as_bytes());
        SealedTicket(bytes)
    }

    /// Checks the tag, and only then reads the ticket.
    pub fn open(&self, sealed: &SealedTicket) -> Result<Ticket, Refusal> {
        let (signed, tag) = sealed.0.split_last_chunk::<32>().ok_or_else(|| bad("is cut short"))?;
        // `blake3::Hash` compares in constant time.
        if blake3::keyed_hash(&self.for_tags, signed) != *tag {
            return Err(bad("was altered, or was not issued by this service"));
        }
        // The tag is good, so whatever we can't read was written by a release that knows more.
        let newer = || Refusal::new(Code::UnsupportedRules, "the ticket was issued by a newer Umpire");
        match binary::decode_start::<(u8, u32)>(signed)? {
            ((1 | 2, _), body) => binary::decode(body).map(v1::Ticket::thaw).map_err(|_| newer()),
            _ => Err(newer()),
        }
    }

    /// The session's hidden seed. It depends on the whole ticket, and can't be worked out without the key.
    pub fn hidden_seed(&self, sealed: &SealedTicket) -> Seed {
        Seed(*blake3::keyed_hash(&self.for_seeds, &sealed.0).as_bytes())
    }
}

/// A ticket with its tag: a format byte, the key's id, the ticket, and 32 bytes of keyed BLAKE3 over those.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct SealedTicket(Vec<u8>);

impl SealedTicket {
    /// Reads the text that clients carry.
    pub fn from_text(text: &str) -> Result<Self, Refusal> {
        let bytes = (text.len() <= MAX_TEXT).then(|| BASE64_URL_SAFE_NO_PAD.decode(text).ok()).flatten();
        bytes.map(Self).ok_or_else(|| bad("is not the text that a start gave out"))
    }

    /// The text that clients carry: unpadded URL-safe base64.
    pub fn to_text(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(&self.0)
    }

    /// Whether its replay can be judged only with what the shard knows of the session.
    pub fn needs_session(&self) -> bool {
        self.0.first() == Some(&(TicketFormat::V2 as u8))
    }

    /// The id of the key that the ticket says it was signed with.
    pub fn key_id(&self) -> Result<u32, Refusal> {
        match binary::decode_start::<(u8, u32)>(&self.0) {
            Ok(((1.., id), _)) => Ok(id),
            _ => Err(bad("is not one that this service issues")),
        }
    }
}

fn bad(problem: &str) -> Refusal {
    Refusal::new(Code::BadTicket, format!("the ticket {problem}"))
}

//! A replay as it waits in a REPLAYS stream. It may wait through an upgrade, so this is a stored format.

use bytes::Bytes;
use umpire_core::{
    Claim, Code, InputLog, Instant, Refusal, SealedTicket,
    binary::Format,
    stored::{self, Stored},
    stored_struct,
};

const QUEUED: Format = Format { magic: *b"UMPQ", version: 1, name: "queued replay" };
/// Version 2 is a list of messages of version 1. It is only written for two or more.
const BUNDLE: Format = Format { version: 2, ..QUEUED };

/// A replay that a gateway has checked and stamped.
#[derive(Debug, Clone)]
pub struct QueuedReplay {
    pub ticket: SealedTicket,
    pub inputs: InputLog,
    pub claim: Option<Claim>,
    pub arrived_at: Instant,
    /// The subject on which the gateway waits a moment for the receipt.
    pub reply_to: Option<String>,
}

stored_struct!(QueuedV1 for QueuedReplay {
    ticket: SealedTicket,
    inputs: InputLog,
    claim: Option<stored::v1::Claim>,
    arrived_at: i64,
    reply_to: Option<String>,
});

impl QueuedReplay {
    /// The message for a REPLAYS stream.
    pub fn to_bytes(&self) -> Vec<u8> {
        QUEUED.encode(&QueuedV1::freeze(self))
    }

    /// The same for two copies of a replay, whenever they arrived.
    pub(crate) fn digest(&self) -> blake3::Hash {
        blake3::hash(&Self { arrived_at: 0, reply_to: None, ..self.clone() }.to_bytes())
    }

    /// Reads such a message. One in a newer format is `unsupported_rules`, as all that needs a newer worker is.
    pub(crate) fn read(bytes: &[u8]) -> Result<Self, Refusal> {
        if QUEUED.matches(bytes) && bytes.get(4).is_some_and(|&version| version > QUEUED.version) {
            return Err(Refusal::new(Code::UnsupportedRules, "its format is newer"));
        }
        let (_, body) = QUEUED.body(bytes)?;
        let replay = QUEUED.decode(body).map(QueuedV1::thaw)?;
        Ok(Self { inputs: replay.inputs.checked()?, ..replay })
    }
}

/// One message for a REPLAYS stream, from those of some replays.
pub(crate) fn bundle(replays: &[Bytes]) -> Bytes {
    match replays {
        [lone] => lone.clone(),
        _ => BUNDLE.encode(&Vec::from_iter(replays.iter().map(|replay| &replay[..]))).into(),
    }
}

/// The replays in a message, each as [`QueuedReplay::read`] takes it. A message that is no bundle is returned whole.
pub(crate) fn unbundle(message: &Bytes) -> Result<Vec<Bytes>, Refusal> {
    match BUNDLE.body(message) {
        Ok((version, body)) if version == BUNDLE.version => {
            Ok(BUNDLE.decode::<Vec<Vec<u8>>>(body)?.into_iter().map(Bytes::from).collect())
        }
        _ => Ok(vec![message.clone()]),
    }
}

#[cfg(test)]
mod tests {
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
            inputs: InputLog::from_iter([umpire_core::NamedInput::new(100, "steady", [])]),
            claim: Some(Claim::new(1)),
            arrived_at: 1_000,
            reply_to: Some("in".to_owned()),
        };
        assert_eq!(replay.to_bytes(), pinned);
        assert_eq!(QueuedReplay::read(&pinned).unwrap().to_bytes(), pinned);
    }

    #[test]
    fn a_bundle_of_format_2_has_these_bytes_and_a_lone_replay_stays_in_format_1() {
        let replays = [Bytes::from("UMPQ\x01a"), Bytes::from("UMPQ\x01bc")];
        let pinned = Bytes::from("UMPQ\x02\x02\x06UMPQ\x01a\x07UMPQ\x01bc");
        assert_eq!(bundle(&replays), pinned);
        assert_eq!(unbundle(&pinned).unwrap(), replays);
        assert_eq!(unbundle(&bundle(&replays[..1])).unwrap(), replays[..1]);
        assert!(unbundle(&pinned.slice(..12)).is_err());
    }
}

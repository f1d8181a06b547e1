//! The stored form of events. Nothing outside this module knows it.
//!
//! A commit's header and frames are promised to the readers of EVENTS, so events grow by gaining kinds. One of those
//! kinds wraps an event of any other in the fields that its stored type lacks.

mod additions;
mod boards;
mod v1;

use additions::Addition;
use bincode::{
    Decode, Encode,
    de::{Decoder, read::Reader},
    enc::Encoder,
    error::{DecodeError, EncodeError},
};
use umpire_core::stored::Stored;

use crate::Record;

/// The kind of an event that is a list of additions, and then the event that they add to. It is the highest number that
/// takes one byte, which leaves room for other kinds to be appended.
const WITH_ADDITIONS: u8 = 250;

impl Encode for Record {
    fn encode<E: Encoder>(&self, encoder: &mut E) -> Result<(), EncodeError> {
        let Self { seq, at, player, event } = self;
        (seq, at, player).encode(encoder)?;
        let additions = additions::of(event);
        if !additions.is_empty() {
            (WITH_ADDITIONS, additions).encode(encoder)?;
        }
        v1::Event::freeze(event).encode(encoder)
    }
}

impl<Context> Decode<Context> for Record {
    fn decode<D: Decoder<Context = Context>>(decoder: &mut D) -> Result<Self, DecodeError> {
        let (seq, at, player) = Decode::decode(decoder)?;
        let (_, additions): (u8, Vec<Addition>) = match decoder.reader().peek_read(1) {
            Some([WITH_ADDITIONS]) => Decode::decode(decoder)?,
            _ => Default::default(),
        };
        let mut event = v1::Event::decode(decoder)?.thaw();
        for addition in additions {
            addition.add_to(&mut event).ok_or(DecodeError::Other("an event has a field of another kind"))?;
        }
        Ok(Self { seq, at, player, event })
    }
}

bincode::impl_borrow_decode!(Record);

//! The stored form of events. Nothing outside this module knows it.
//!
//! A commit's header and frames are promised to the readers of EVENTS, so events grow by gaining kinds. When an event
//! needs a field that its twin lacks, append a new kind to the twin, and write that only when the field is in use.

mod v1;

use bincode::{
    Decode, Encode,
    de::Decoder,
    enc::Encoder,
    error::{DecodeError, EncodeError},
};
use umpire_games::stored::Stored;

use crate::Record;

impl Encode for Record {
    fn encode<E: Encoder>(&self, encoder: &mut E) -> Result<(), EncodeError> {
        v1::Record::freeze(self).encode(encoder)
    }
}

impl<Context> Decode<Context> for Record {
    fn decode<D: Decoder<Context = Context>>(decoder: &mut D) -> Result<Self, DecodeError> {
        v1::Record::decode(decoder).map(Stored::thaw)
    }
}

bincode::impl_borrow_decode!(Record);

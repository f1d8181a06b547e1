//! The one way that Umpire uses bincode: varints, a limit on what decoding may allocate, no trailing bytes.

use bincode::{
    Decode, Encode,
    config::{Configuration, Limit, LittleEndian, Varint},
    enc::write::Writer,
    error::{DecodeError, EncodeError},
};

use crate::Refusal;

const CONFIG: Configuration<LittleEndian, Varint, Limit<{ 8 << 20 }>> =
    bincode::config::standard().with_limit();

struct Appender<'a>(&'a mut Vec<u8>);

impl Writer for Appender<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }
}

/// Appends `value` to `bytes`.
pub fn append(bytes: &mut Vec<u8>, value: &impl Encode) {
    bincode::encode_into_writer(value, Appender(bytes), CONFIG)
        .unwrap_or_else(|_| unreachable!("plain data encodes, and memory can't refuse it"));
}

/// Encodes `value`.
pub fn encode(value: &impl Encode) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(128);
    append(&mut bytes, value);
    bytes
}

/// Decodes a value from the start of `bytes`, and returns what follows it.
pub fn decode_start<T: Decode<()>>(bytes: &[u8]) -> Result<(T, &[u8]), Refusal> {
    match bincode::decode_from_slice(bytes, CONFIG) {
        Ok((value, used)) => Ok((value, &bytes[used..])),
        Err(DecodeError::UnexpectedEnd { .. }) => {
            Err(Refusal::malformed("the data ends too soon: is it truncated?"))
        }
        Err(DecodeError::LimitExceeded) => {
            Err(Refusal::malformed("a length in the data is beyond any real one"))
        }
        Err(DecodeError::UnexpectedVariant { type_name, found, .. }) => {
            Err(Refusal::malformed(format!("the data holds an unknown {type_name}, number {found}")))
        }
        Err(DecodeError::Other(problem)) => Err(damaged(problem)),
        Err(DecodeError::OtherString(problem)) => Err(damaged(&problem)),
        Err(DecodeError::Utf8 { .. }) => Err(damaged("some text in it is not UTF-8")),
        // bincode's own words for the rest are Rust's, and printing them would add 4 KB to the gzipped WebAssembly.
        Err(_) => Err(damaged("a number in it is out of range")),
    }
}

fn damaged(problem: &str) -> Refusal {
    Refusal::malformed(format!("the data is damaged: {problem}"))
}

/// Decodes a value that is the whole of `bytes`.
pub fn decode<T: Decode<()>>(bytes: &[u8]) -> Result<T, Refusal> {
    match decode_start(bytes)? {
        (value, []) => Ok(value),
        (_, rest) => Err(Refusal::malformed(format!("{} bytes follow the end of the data", rest.len()))),
    }
}

/// A kind of binary document: four letters, a format version in one byte, then the value.
pub struct Format {
    pub magic: [u8; 4],
    /// The newest, which is the one that this build writes. It reads every version from 1.
    pub version: u8,
    pub name: &'static str,
}

impl Format {
    /// Whether `bytes` start as this kind of document does, in any version.
    pub fn matches(&self, bytes: &[u8]) -> bool {
        bytes.starts_with(&self.magic)
    }

    /// Encodes a document.
    pub fn encode(&self, value: &impl Encode) -> Vec<u8> {
        encode(&(self.magic, self.version, value))
    }

    /// Checks the magic and the version. Returns the version, and what follows it.
    pub fn body<'a>(&self, bytes: &'a [u8]) -> Result<(u8, &'a [u8]), Refusal> {
        let Self { name, version, .. } = self;
        match bytes.strip_prefix(&self.magic) {
            Some([found, body @ ..]) if (1..=*version).contains(found) => Ok((*found, body)),
            Some([found, ..]) => Err(Refusal::malformed(format!(
                "this {name} has format version {found}, and this build of Umpire reads version {version}"
            ))),
            _ => Err(Refusal::malformed(format!("this is not a {name}"))),
        }
    }

    /// Decodes what follows the version, as the type that the caller has for that version.
    pub fn decode<T: Decode<()>>(&self, body: &[u8]) -> Result<T, Refusal> {
        decode(body).map_err(|error| Refusal::malformed(format!("{}: {error}", self.name)))
    }
}

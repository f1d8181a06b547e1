//! The members of a JSON object. A struct's keys are matched to its fields, and a map's stay as they were written.

use std::{borrow::Cow, collections::BTreeSet};

use serde::{
    Deserialize,
    de::{DeserializeSeed, Error, IgnoredAny, MapAccess},
};
use serde_json::value::RawValue;

use super::lenient::{Fields, Lenient, Place};
use crate::text_value::{TextValue, find_field};

/// No struct that is read from a request or a file has more.
const MOST_FIELDS: usize = 16;

pub(super) struct Members<'de, A> {
    json: A,
    fields: Option<Fields>,
    place: Place<'de>,
    /// For a struct, the key that each field was given by, with its quotes.
    field_keys: [Option<&'de str>; MOST_FIELDS],
    /// For a map, the keys so far. serde would let a repeated one replace the first in silence.
    map_keys: BTreeSet<Cow<'de, str>>,
}

impl<'de, A: MapAccess<'de>> Members<'de, A> {
    pub(super) fn new(json: A, fields: Option<Fields>, place: Place<'de>) -> Self {
        Self { json, fields, place, field_keys: [None; MOST_FIELDS], map_keys: BTreeSet::new() }
    }

    /// The document from the start of a key's value on. `quoted_key` is a slice of the document.
    #[inline]
    fn after(&self, quoted_key: &str) -> &'de str {
        let key_start = quoted_key.as_ptr().addr() - self.place.text.as_ptr().addr();
        let rest = self.place.text[key_start + quoted_key.len()..].trim_ascii_start();
        rest.strip_prefix(':').unwrap_or(rest).trim_ascii_start()
    }

    /// Whether two keys give one value in two naming styles, as a client does that serves two kinds of server.
    fn is_restated(&self, first: &str, second: &str) -> bool {
        let value = |key| {
            let mut json = serde_json::Deserializer::from_str(self.after(key));
            <&RawValue>::deserialize(&mut json).ok().map(RawValue::get)
        };
        !first.eq_ignore_ascii_case(second) && value(first) == value(second)
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Members<'de, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        while let Some(quoted) = self.json.next_key::<&RawValue>()?.map(RawValue::get) {
            self.place.ahead = self.after(quoted);
            let mut key = unquote(quoted);
            if self.fields.is_none() && !self.map_keys.insert(key.clone()) {
                return Err(Error::custom(format!("duplicate field `{key}`")));
            }
            if let Some(fields) = self.fields
                && let Some(index) = find_field(fields, &key)
            {
                let earlier = self.field_keys.get_mut(index).and_then(|slot| slot.replace(quoted));
                if earlier.is_some_and(|earlier| self.is_restated(earlier, quoted)) {
                    self.json.next_value::<IgnoredAny>()?;
                    continue;
                }
                key = fields[index].into();
            }
            return seed.deserialize(TextValue::new(key)).map(Some);
        }
        Ok(None)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.json.next_value_seed(Lenient { inner: seed, place: self.place })
    }
}

#[inline]
pub(crate) fn unquote(quoted: &str) -> Cow<'_, str> {
    let bare = &quoted[1..quoted.len() - 1];
    if !bare.contains('\\') {
        return bare.into();
    }
    // Half of a surrogate pair can't be decoded, and names no field either.
    serde_json::from_str::<String>(quoted).map_or(bare.into(), Cow::Owned)
}

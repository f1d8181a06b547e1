//! Reads a URL's query by the same rules as a JSON body: any naming style, and an empty value for an unset one.

use std::borrow::Cow;

use serde::{
    Deserializer,
    de::{
        DeserializeOwned, Visitor,
        value::{Error, MapDeserializer},
    },
    forward_to_deserialize_any,
};

use crate::{
    Refusal,
    json::plain_words,
    text_value::{TextValue, find_field},
};

/// Reads a query's decoded names and values into a struct.
pub fn read<'a, T: DeserializeOwned>(
    pairs: impl Iterator<Item = (Cow<'a, str>, Cow<'a, str>)>,
) -> Result<T, Refusal> {
    serde_path_to_error::deserialize(Query(pairs))
        .map_err(|error| Refusal::malformed(format!("the query: {}", plain_words(&error.to_string()))))
}

struct Query<I>(I);

impl<'a, 'de, I: Iterator<Item = (Cow<'a, str>, Cow<'a, str>)>> Deserializer<'de> for Query<I> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_struct("", &[], visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let pairs = self.0.map(|(name, value)| {
            let name = find_field(fields, &name).map_or(name, |index| fields[index].into());
            (TextValue::new(name), TextValue::new(value))
        });
        visitor.visit_map(MapDeserializer::new(pairs))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

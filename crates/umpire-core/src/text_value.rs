//! Values that can only be written as text: the keys of JSON objects, and the parameters of a query.

use std::{borrow::Cow, marker::PhantomData};

use serde::{
    Deserializer,
    de::{Error, IntoDeserializer, Visitor},
    forward_to_deserialize_any,
};

use crate::names::is_field;

/// The index of the field that `key` names, whatever its case and separators.
#[inline]
pub(crate) fn find_field(fields: &[&str], key: &str) -> Option<usize> {
    let exact = fields.iter().position(|field| *field == key);
    exact.or_else(|| fields.iter().position(|field| is_field(key, field)))
}

/// Text that is read as a number or a boolean where one is wanted.
pub(crate) struct TextValue<'a, E>(Cow<'a, str>, PhantomData<E>);

impl<'a, E> TextValue<'a, E> {
    pub(crate) fn new(text: impl Into<Cow<'a, str>>) -> Self {
        Self(text.into(), PhantomData)
    }
}

macro_rules! whole_numbers {
    ($($method:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
            self.deserialize_i64(visitor)
        }
    )+};
}

impl<'de, E: Error> Deserializer<'de> for TextValue<'_, E> {
    type Error = E;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        visitor.visit_str(&self.0)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        if self.0.is_empty() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        match self.0.to_ascii_lowercase().as_str() {
            "true" | "1" => visitor.visit_bool(true),
            "false" | "0" => visitor.visit_bool(false),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        match crate::json::whole_number(&self.0) {
            Some(number) => number.visit(visitor),
            None => self.deserialize_any(visitor),
        }
    }

    whole_numbers!(deserialize_i32 deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);

    forward_to_deserialize_any! {
        i8 i16 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct seq tuple tuple_struct
        map struct enum identifier ignored_any
    }
}

impl<E: Error> IntoDeserializer<'_, E> for TextValue<'_, E> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

//! Stands between serde_json and the type being read, and gives each value in the form that the type wants.

use std::{fmt, iter};

use serde::{
    Deserialize, Deserializer,
    de::{
        DeserializeSeed, Error, IgnoredAny, IntoDeserializer, MapAccess, SeqAccess, Visitor,
        value::{MapDeserializer, SeqDeserializer},
    },
    forward_to_deserialize_any,
};
use serde_json::value::RawValue;

use super::{
    members::Members,
    number::{Whole, whole_number},
};

const MAX_DEPTH: usize = 32;
pub(super) const TOO_DEEP: &str = "the JSON is nested more than 32 deep";
/// The name of a newtype whose content is read by serde_json alone.
pub(crate) const VERBATIM: &str = "Verbatim";

/// The text of a value, to be read later as a [`Part`](super::Part).
#[derive(Clone, Copy, Deserialize)]
pub struct Verbatim<'a>(#[serde(borrow)] &'a RawValue);

impl<'a> Verbatim<'a> {
    pub fn text(self) -> &'a str {
        self.0.get()
    }
}

/// Reads an optional struct that has required fields. Go and Lua write an unset one with nothing in it.
pub(crate) fn unless_empty<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    json: D,
) -> Result<Option<T>, D::Error> {
    /// [`Lenient`] knows this by its name.
    #[derive(Deserialize)]
    struct UnlessEmpty<T>(Option<T>);

    UnlessEmpty::deserialize(json).map(|UnlessEmpty(value)| value)
}

/// Where a value is.
#[derive(Clone, Copy)]
pub(super) struct Place<'de> {
    /// The whole document.
    pub(super) text: &'de str,
    /// The document from the value's start on, because serde has no way to look at a value before reading it.
    /// This is known for the members of objects. For the items of arrays it is empty.
    pub(super) ahead: &'de str,
    depth: usize,
}

impl Place<'_> {
    /// The place of what an object or an array holds.
    fn inside<E: Error>(self) -> Result<Self, E> {
        if self.depth == MAX_DEPTH {
            return Err(E::custom(TOO_DEEP));
        }
        Ok(Self { text: self.text, ahead: "", depth: self.depth + 1 })
    }

    /// Whether the value is `open` and `close` with nothing between.
    fn is_empty(self, open: char, close: char) -> bool {
        self.ahead.strip_prefix(open).is_some_and(|rest| rest.trim_ascii_start().starts_with(close))
    }

    /// The value, if it is a whole number that serde_json would take for a float.
    #[inline]
    fn whole_float(self) -> Option<Whole> {
        let after_digits = self.ahead.bytes().find(|byte| !matches!(byte, b'0'..=b'9' | b'-'));
        if !matches!(after_digits, Some(b'.' | b'e' | b'E')) && !self.ahead.starts_with("-0") {
            return None;
        }
        whole_number(self.ahead.split([',', '}', ' ', '\t', '\r', '\n']).next()?)
    }
}

/// Wraps a deserializer, a seed or an array of serde_json's, so that all that is read through it is lenient too.
pub(super) struct Lenient<'de, T> {
    pub(super) inner: T,
    pub(super) place: Place<'de>,
}

impl<'de, D: Deserializer<'de>> Lenient<'de, D> {
    /// `json` must be reading `text`.
    pub(super) fn new(json: D, text: &'de str) -> Self {
        Self { inner: json, place: Place { text, ahead: text, depth: 0 } }
    }

    fn skip(self) -> Result<(), D::Error> {
        IgnoredAny::deserialize(self.inner).map(drop)
    }

    fn read<V: Visitor<'de>>(self, fields: Option<Fields>, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_any(Visit { visitor, fields, place: self.place })
    }
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Lenient<'de, D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        match self.place.whole_float() {
            Some(number) => self.skip().and_then(|()| number.visit(visitor)),
            None => self.read(None, visitor),
        }
    }

    /// Unity and Go write every field out, and an unset string as `""`.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if self.place.ahead.starts_with("\"\"") {
            return self.skip().and_then(|()| visitor.visit_none());
        }
        self.inner.deserialize_option(Visit { visitor, fields: None, place: self.place })
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        if name == VERBATIM {
            return self.inner.deserialize_newtype_struct(VERBATIM, visitor);
        }
        if name == "UnlessEmpty" && (self.place.is_empty('{', '}') || self.place.is_empty('[', ']')) {
            return self.skip().and_then(|()| visitor.visit_newtype_struct(().into_deserializer()));
        }
        visitor.visit_newtype_struct(self)
    }

    /// Go writes an empty list as `null`, and Lua can't tell it from an empty object.
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if self.place.ahead.starts_with("null") || self.place.is_empty('{', '}') {
            return self.skip().and_then(|()| visitor.visit_seq(SeqDeserializer::new(iter::empty::<()>())));
        }
        self.read(None, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if self.place.ahead.starts_with("null") || self.place.is_empty('[', ']') {
            let nothing = MapDeserializer::new(iter::empty::<((), ())>());
            return self.skip().and_then(|()| visitor.visit_map(nothing));
        }
        self.read(None, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: Fields,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.read(Some(fields), visitor)
    }

    /// What an unknown field holds is only checked for its depth.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        match self.place.ahead.bytes().next() {
            Some(b'{' | b'[') | None => self.read(Some(&[]), visitor),
            Some(_) => self.inner.deserialize_ignored_any(visitor),
        }
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        tuple tuple_struct enum identifier
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Lenient<'de, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<S::Value, D::Error> {
        self.inner.deserialize(Lenient { inner: json, place: self.place })
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Lenient<'de, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_element_seed(Lenient { inner: seed, place: self.place })
    }
}

/// The names of a struct's fields.
pub(super) type Fields = &'static [&'static str];

/// Passes a value on to the type's own visitor, with objects and arrays wrapped.
struct Visit<'de, V> {
    visitor: V,
    /// None unless a struct is being read.
    fields: Option<Fields>,
    place: Place<'de>,
}

macro_rules! pass_on {
    ($($method:ident($($value:ident: $type:ty)?)),+) => {$(
        fn $method<E: Error>(self, $($value: $type)?) -> Result<V::Value, E> {
            self.visitor.$method($($value)?)
        }
    )+};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Visit<'de, V> {
    type Value = V::Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.visitor.expecting(formatter)
    }

    pass_on!(visit_unit(), visit_none(), visit_bool(flag: bool), visit_str(text: &str));
    pass_on!(visit_u64(number: u64), visit_i64(number: i64), visit_f64(number: f64));

    fn visit_some<D: Deserializer<'de>>(self, json: D) -> Result<V::Value, D::Error> {
        self.visitor.visit_some(Lenient { inner: json, place: self.place })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<V::Value, A::Error> {
        self.visitor.visit_seq(Lenient { inner: items, place: self.place.inside()? })
    }

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<V::Value, A::Error> {
        self.visitor.visit_map(Members::new(members, self.fields, self.place.inside()?))
    }
}

//! Values that are written as text: parsed leniently, printed one way.

use std::{fmt, marker::PhantomData, str::FromStr};

/// A name that is none of those allowed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown {what} {given:?}: expected one of {}", .allowed.join(", "))]
pub struct UnknownName {
    what: &'static str,
    given: String,
    allowed: &'static [&'static str],
}

impl UnknownName {
    #[doc(hidden)]
    pub fn new(what: &'static str, given: &str, allowed: &'static [&'static str]) -> Self {
        Self { what, given: given.chars().take(40).collect(), allowed }
    }
}

/// Compares names without regard to case or to what joins their words: `snack-time` is `SnackTime`.
#[inline]
pub fn same_name(given: &str, name: &str) -> bool {
    given == name || folded(given).eq(folded(name))
}

/// The bytes of a name that count when it is compared.
pub fn folded(name: &str) -> impl Iterator<Item = u8> {
    let letters = name.trim().bytes().filter(|byte| !matches!(byte, b'-' | b'_' | b' '));
    letters.map(|byte| byte.to_ascii_lowercase())
}

/// Deserializes a string through `FromStr`.
pub struct ParseVisitor<T>(pub &'static str, pub PhantomData<T>);

impl<T: FromStr<Err: fmt::Display>> serde::de::Visitor<'_> for ParseVisitor<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the {} as a string", self.0)
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }
}

/// Gives a type with `Display` and `FromStr` its JSON form, a string, and that string's schema.
#[doc(hidden)]
#[macro_export]
macro_rules! text_in_json {
    ($type:ident, $what:literal, $($schema:tt)+) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str($crate::macro_support::ParseVisitor($what, std::marker::PhantomData))
            }
        }

        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": "string", $($schema)+})
            }
        }
    };
}

/// Declares an enum whose variants have names in JSON. Variants are stored by position: only append.
#[doc(hidden)]
#[macro_export]
macro_rules! named_enum {
    ($(#[$meta:meta])* $type:ident as $what:literal { $($(#[$doc:meta])* $variant:ident = $name:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, bincode::Encode, bincode::Decode)]
        #[allow(unreachable_pub)]
        pub enum $type {
            $($(#[$doc])* $variant,)+
        }

        #[allow(unreachable_pub)]
        impl $type {
            /// Every value, in order.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];
            /// The names of [`Self::ALL`].
            pub const NAMES: &'static [&'static str] = &[$($name),+];

            /// The name used in JSON and on the command line.
            pub const fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::UnknownName;

            fn from_str(given: &str) -> Result<Self, $crate::UnknownName> {
                match given {
                    // Folding is slow, and a log has a name in every line.
                    $($name => Ok(Self::$variant),)+
                    _ => Self::ALL
                        .iter()
                        .copied()
                        .find(|value| $crate::macro_support::same_name(given, value.name()))
                        .ok_or_else(|| $crate::UnknownName::new($what, given, Self::NAMES)),
                }
            }
        }

        $crate::text_in_json!($type, $what, "enum": [$($name),+]);
    };
}

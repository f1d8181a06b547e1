//! Values that are written as text: parsed leniently, printed one way.

use std::{fmt, marker::PhantomData, str::FromStr};

/// A name that is none of those allowed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown {what} {given:?}: expected one of {allowed}")]
pub struct UnknownName {
    what: &'static str,
    given: String,
    allowed: String,
}

impl UnknownName {
    pub fn new(what: &'static str, given: &str, allowed: &[&str]) -> Self {
        Self { what, given: given.chars().take(40).collect(), allowed: allowed.join(", ") }
    }
}

/// Compares names without regard to case or to what joins their words: `snack-time` is `SnackTime`.
#[inline]
pub fn same_name(given: &str, name: &str) -> bool {
    given == name || folded(given).eq(folded(name))
}

/// Whether a key names a field, in any style. `_seed` is how people comment a field out.
#[inline]
pub(crate) fn is_field(key: &str, field: &str) -> bool {
    same_name(key, field) && !key.starts_with(['_', '-'])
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
                deserializer.deserialize_str($crate::names::ParseVisitor($what, std::marker::PhantomData))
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
            type Err = $crate::names::UnknownName;

            fn from_str(given: &str) -> Result<Self, $crate::names::UnknownName> {
                match given {
                    // Folding is slow, and a log has a name in every line.
                    $($name => Ok(Self::$variant),)+
                    _ => Self::ALL
                        .iter()
                        .copied()
                        .find(|value| $crate::names::same_name(given, value.name()))
                        .ok_or_else(|| $crate::names::UnknownName::new($what, given, Self::NAMES)),
                }
            }
        }

        $crate::text_in_json!($type, $what, "enum": [$($name),+]);
    };
}

/// A name as the config spells it, whatever its separators. One that the config lacks is left as it is.
pub fn as_listed<'a>(name: &'a str, mut listed: impl Iterator<Item = &'a String> + Clone) -> &'a str {
    let exact = listed.clone().find(|listed| *listed == name);
    exact.or_else(|| listed.find(|listed| same_name(name, listed))).map_or(name, String::as_str)
}

/// Checks a name against the config's list.
pub fn check_listed<'a>(
    what: &str,
    name: &str,
    catalogue: impl Iterator<Item = &'a String> + Clone,
) -> Result<(), crate::Refusal> {
    if catalogue.clone().any(|listed| listed == name) {
        return Ok(());
    }
    let name: String = name.chars().take(64).collect();
    let listed: Vec<_> = catalogue.map(String::as_str).collect();
    Err(crate::Refusal::malformed(match listed.is_empty() {
        true => format!("unknown {what} {name:?}: the config has none"),
        false => format!("unknown {what} {name:?}: expected one of {}", listed.join(", ")),
    }))
}

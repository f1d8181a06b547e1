//! Keeps what is stored apart from what programs use.
//!
//! bincode knows fields and variants only by position, so a type that is stored can never change. Each type in use has
//! a frozen stored type that only storage sees. The type in use is then free to grow: the compiler stops at its stored
//! type, where you decide how the new part is stored.

mod first_games;
pub mod v1;

pub(crate) use first_games::FIRST_GAMES;

use std::collections::BTreeMap;

/// The frozen form of `T`.
pub trait Stored<T> {
    fn freeze(value: &T) -> Self;
    fn thaw(self) -> T;
}

/// Declares types to be their own stored form. They must be as fixed as a number is.
#[macro_export]
macro_rules! stored_as_is {
    ($($type:ty),+) => {$(
        impl $crate::stored::Stored<$type> for $type {
            #[inline]
            fn freeze(value: &$type) -> Self {
                Clone::clone(value)
            }

            #[inline]
            fn thaw(self) -> $type {
                self
            }
        }
    )+};
}

/// Declares a struct's stored type. After `where` come any fields that this format lacks, with the value that they have in it.
#[macro_export]
macro_rules! stored_struct {
    ($stored:ident for $original:ty { $($field:ident: $type:ty),+ $(,)? }
        $(where $($absent:ident = $value:expr),+)?) => {
        #[derive(bincode::Encode, bincode::Decode)]
        #[allow(unreachable_pub)]
        pub struct $stored {
            $($field: $type,)+
        }

        impl $crate::stored::Stored<$original> for $stored {
            #[inline]
            fn freeze(value: &$original) -> Self {
                Self { $($field: $crate::stored::Stored::freeze(&value.$field),)+ }
            }

            #[inline]
            fn thaw(self) -> $original {
                type Original = $original;
                Original { $($field: $crate::stored::Stored::thaw(self.$field),)+ $($($absent: $value,)+)? }
            }
        }
    };
}

/// Declares an enum's stored type. Variants are numbered in this order, so only ever append.
#[macro_export]
macro_rules! stored_enum {
    ($stored:ident for $original:ty {
        $($variant:ident $(($inner:ident: $inner_type:ty))? $({ $($field:ident: $type:ty),+ })?),+ $(,)?
    }) => {
        #[derive(bincode::Encode, bincode::Decode)]
        #[allow(unreachable_pub)]
        pub enum $stored {
            // Fields lose their names here, which the bytes don't have anyway.
            $($variant $(($inner_type))? $(($($type),+))?,)+
        }

        impl $crate::stored::Stored<$original> for $stored {
            #[inline]
            fn freeze(value: &$original) -> Self {
                type Original = $original;
                match value {$(
                    Original::$variant $(($inner))? $({ $($field),+ })? => Self::$variant
                        $(($crate::stored::Stored::freeze($inner)))?
                        $(($($crate::stored::Stored::freeze($field)),+))?,
                )+}
            }

            #[inline]
            fn thaw(self) -> $original {
                type Original = $original;
                match self {$(
                    Self::$variant $(($inner))? $(($($field),+))? => Original::$variant
                        $(($crate::stored::Stored::thaw($inner)))?
                        $({ $($field: $crate::stored::Stored::thaw($field)),+ })?,
                )+}
            }
        }
    };
}

stored_as_is!(bool, u8, u16, u32, u64, i16, i64, String, [u8; 8], [u8; 16]);

impl<T, S: Stored<T>> Stored<Option<T>> for Option<S> {
    #[inline]
    fn freeze(value: &Option<T>) -> Self {
        value.as_ref().map(S::freeze)
    }

    #[inline]
    fn thaw(self) -> Option<T> {
        self.map(S::thaw)
    }
}

impl<T, S: Stored<T>> Stored<Box<T>> for Box<S> {
    fn freeze(value: &Box<T>) -> Self {
        Self::new(S::freeze(value))
    }

    fn thaw(self) -> Box<T> {
        Box::new(S::thaw(*self))
    }
}

impl<T, S: Stored<T>> Stored<Vec<T>> for Vec<S> {
    #[inline]
    fn freeze(values: &Vec<T>) -> Self {
        values.iter().map(S::freeze).collect()
    }

    #[inline]
    fn thaw(self) -> Vec<T> {
        self.into_iter().map(S::thaw).collect()
    }
}

impl<T, S: Stored<T>> Stored<BTreeMap<String, T>> for BTreeMap<String, S> {
    fn freeze(values: &BTreeMap<String, T>) -> Self {
        values.iter().map(|(name, value)| (name.clone(), S::freeze(value))).collect()
    }

    fn thaw(self) -> BTreeMap<String, T> {
        self.into_iter().map(|(name, value)| (name, value.thaw())).collect()
    }
}

impl<A, B, StoredA: Stored<A>, StoredB: Stored<B>> Stored<(A, B)> for (StoredA, StoredB) {
    fn freeze((a, b): &(A, B)) -> Self {
        (StoredA::freeze(a), StoredB::freeze(b))
    }

    fn thaw(self) -> (A, B) {
        (self.0.thaw(), self.1.thaw())
    }
}

stored_as_is!(f64);

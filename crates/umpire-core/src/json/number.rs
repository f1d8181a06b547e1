//! Whole numbers as languages with only floats write them.

use serde::de::{Error, Visitor};

/// A number that fits in 64 bits, signed or not.
pub(crate) enum Whole {
    Unsigned(u64),
    Negative(i64),
}

impl Whole {
    pub(crate) fn visit<'de, V: Visitor<'de>, E: Error>(self, visitor: V) -> Result<V::Value, E> {
        match self {
            Self::Unsigned(number) => visitor.visit_u64(number),
            Self::Negative(number) => visitor.visit_i64(number),
        }
    }
}

/// The value of a number such as `1203.0` or `1.203e3`, if it is exactly whole. No float rounds it.
pub(crate) fn whole_number(number: &str) -> Option<Whole> {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    let fraction = fraction.trim_end_matches('0');
    let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
    let shift = exponent.parse::<i32>().ok()?.checked_sub(fraction.len().try_into().ok()?)?;
    let scale = 10_i128.checked_pow(shift.unsigned_abs())?;
    let value = if shift >= 0 {
        digits.checked_mul(scale)?
    } else {
        (digits % scale == 0).then(|| digits / scale)?
    };
    value.try_into().map(Whole::Unsigned).or_else(|_| value.try_into().map(Whole::Negative)).ok()
}

//! Angles, and the integer table that turns them into directions.

use umpire_core::InputError;

/// Lengths and directions are in units of 2^-24.
pub(super) const ONE: i64 = 1 << 24;

/// Tenths of a degree from straight up, positive to the right.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Angle(i16);

impl Angle {
    /// The flattest shot, either way.
    pub const LIMIT: i32 = 800;

    /// The angle, if the launcher can turn that far.
    #[inline]
    pub fn new(tenths: impl Into<i64>) -> Result<Self, InputError> {
        let tenths = tenths.into();
        if tenths.unsigned_abs() <= Self::LIMIT as u64 {
            Ok(Self(tenths as i16))
        } else {
            Err(InputError(format!("angle {tenths} is not within -800 to 800")))
        }
    }

    /// Every angle, from left to right.
    pub fn all() -> impl Iterator<Item = Self> {
        (-Self::LIMIT as i16..=Self::LIMIT as i16).map(Self)
    }

    /// The value in a `shoot` input.
    pub const fn tenths(self) -> i32 {
        self.0 as i32
    }

    /// The sine and cosine, times 2^24, each rounded to the nearest integer.
    #[inline]
    pub const fn direction(self) -> (i64, i64) {
        let size = self.0.unsigned_abs() as usize;
        (self.0.signum() as i64 * SINES[size] as i64, SINES[900 - size] as i64)
    }
}

/// `round(2^24 * sin(n / 10 degrees))` for a quarter turn, from the Taylor series in 60-bit fixed point.
static SINES: [i32; 901] = {
    const PI: i128 = 3_622_009_729_038_561_421;
    let mut table = [0; 901];
    let mut tenths = 0;
    while tenths < table.len() {
        let x = PI * tenths as i128 / 1800;
        let (mut term, mut sum, mut power) = (x, x, 1);
        while term != 0 {
            term = -(((term * x) >> 60) * x / ((power + 1) * (power + 2)) / (1 << 60));
            sum += term;
            power += 2;
        }
        table[tenths] = ((sum + (1 << 35)) >> 36) as i32;
        tenths += 1;
    }
    table
};

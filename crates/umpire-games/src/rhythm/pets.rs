umpire_core::named_enum!(
    /// The pet that plays along, and bends one rule.
    Pet as "pet" {
        /// The OK window is 200 ms.
        Munchlet = "munchlet",
        /// Notes fall more slowly.
        Grib = "grib",
        /// Holds score double.
        Plompo = "plompo",
        /// Fever scores a quarter more.
        Fizz = "fizz",
        /// Reaching a combo of 15 hits the next two seconds' notes.
        Ember = "ember",
        /// The first Miss keeps the combo.
        Chomper = "chomper",
        /// The first three Misses are forgiven.
        Whisp = "whisp",
        /// The top combo multiplier is 300%.
        Luxe = "luxe",
    }
);

pub(super) const EMBER_COMBO: u32 = 15;
pub(super) const EMBER_MS: u32 = 2_000;

impl Pet {
    /// How far from a note a press still takes it, edge included.
    pub const fn window_ms(self) -> u32 {
        if matches!(self, Self::Munchlet) { 200 } else { 150 }
    }

    /// How fast notes are drawn falling, in percent. It changes no time and no score.
    pub const fn fall_speed(self) -> u32 {
        if matches!(self, Self::Grib) { 85 } else { 100 }
    }

    pub(super) const fn hold_factor(self) -> u32 {
        if matches!(self, Self::Plompo) { 2 } else { 1 }
    }

    pub(super) const fn fever_percent(self) -> u32 {
        if matches!(self, Self::Fizz) { 125 } else { 100 }
    }

    pub(super) const fn top_combo_percent(self) -> u32 {
        if matches!(self, Self::Luxe) { 300 } else { 250 }
    }

    /// How many of the first Misses keep the combo.
    pub(super) const fn combo_saves(self) -> u32 {
        match self {
            Self::Chomper => 1,
            _ => self.forgiven_misses(),
        }
    }

    /// How many of the first Misses cost neither health nor accuracy.
    pub(super) const fn forgiven_misses(self) -> u32 {
        if matches!(self, Self::Whisp) { 3 } else { 0 }
    }
}

umpire_core::named_enum!(
    /// A song.
    Song as "song" {
        MorningMunch = "morning-munch",
        SnackTime = "snack-time",
        DinnerDance = "dinner-dance",
        FeastFrenzy = "feast-frenzy",
    }
);

/// The figures that a song's charts are made to.
pub(super) struct Sheet {
    bpm: u32,
    length_ms: u32,
    notes: u32,
    /// Bars that open with a hold.
    pub(super) hold_bars: u32,
    /// Bars that open with a double.
    pub(super) double_bars: u32,
    /// How often a bar is syncopated, and how often it trades a note with the next.
    pub(super) off_beat_percent: u32,
}

const SHEETS: [Sheet; 4] = [
    Sheet { bpm: 80, length_ms: 45_000, notes: 50, hold_bars: 3, double_bars: 2, off_beat_percent: 10 },
    Sheet { bpm: 100, length_ms: 50_000, notes: 70, hold_bars: 5, double_bars: 4, off_beat_percent: 30 },
    Sheet { bpm: 120, length_ms: 55_000, notes: 90, hold_bars: 8, double_bars: 7, off_beat_percent: 50 },
    Sheet { bpm: 140, length_ms: 60_000, notes: 120, hold_bars: 13, double_bars: 13, off_beat_percent: 70 },
];

impl Song {
    pub(super) const fn sheet(self) -> &'static Sheet {
        &SHEETS[self as usize]
    }

    /// Beats a minute.
    pub const fn bpm(self) -> u32 {
        self.sheet().bpm
    }

    /// When the song ends.
    pub const fn length_ms(self) -> u32 {
        self.sheet().length_ms
    }

    /// The notes in every chart of this song. A double is one note.
    pub const fn note_count(self) -> u32 {
        self.sheet().notes
    }

    /// Whether the health bar may be used.
    pub const fn is_hard(self) -> bool {
        matches!(self, Self::FeastFrenzy)
    }

    /// The time of a half-beat. Each is worked out from the start, so rounding never adds up.
    #[inline]
    pub const fn half_beat_ms(self, half_beat: u32) -> u32 {
        half_beat * 30_000 / self.bpm()
    }

    /// The last half-beat that leaves more than two beats before the end.
    pub(super) const fn last_half_beat(self) -> u32 {
        (self.length_ms() * self.bpm() - 1) / 30_000 - 4
    }
}

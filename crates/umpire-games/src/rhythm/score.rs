//! Points, combo, health and tier.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{NoteKind, Pet, RhythmSetup};

const FEVER_COMBO: u32 = 50;
const FULL_HEALTH: u32 = 100;
const BEAT_BASE: u32 = 10;
const TOP_COMBO: u32 = 100;

/// The product of the combo, fever and Fizz percentages, by pet and by the combo before the hit.
static MILLIONTHS: [[u32; TOP_COMBO as usize + 1]; Pet::ALL.len()] = {
    let (mut table, mut index) = ([[0; TOP_COMBO as usize + 1]; Pet::ALL.len()], 0);
    while index < table.as_flattened().len() {
        let (pet, combo) = (Pet::ALL[index / table[0].len()], (index % table[0].len()) as u32);
        let combo_percent = match combo {
            0..10 => 100,
            10..25 => 125,
            25..50 => 150,
            50..TOP_COMBO => 200,
            _ => pet.top_combo_percent(),
        };
        let fever = if combo >= FEVER_COMBO { 150 * pet.fever_percent() } else { 100 * 100 };
        table[pet as usize][combo as usize] = combo_percent * fever;
        index += 1;
    }
    table
};

umpire_core::named_enum!(
    /// How well a note was hit, from best to worst.
    Rating as "rating" {
        Perfect = "perfect",
        Good = "good",
        Ok = "ok",
        Miss = "miss",
    }
);

impl Rating {
    #[inline]
    pub(super) fn is_perfect(error_ms: i32) -> bool {
        (-50..=50).contains(&error_ms)
    }

    /// The rating of a press that is inside its note's window.
    #[inline]
    pub(super) fn of_error(error_ms: i32) -> Self {
        match error_ms {
            _ if Self::is_perfect(error_ms) => Self::Perfect,
            -100..=100 => Self::Good,
            _ => Self::Ok,
        }
    }
}

umpire_core::named_enum!(
    /// A completed song's grade.
    Tier as "tier" {
        Bronze = "bronze",
        Silver = "silver",
        Gold = "gold",
        Rainbow = "rainbow",
    }
);

umpire_core::named_enum!(
    /// How a song ended.
    RhythmEnd as "ending" {
        Completed = "completed",
        Failed = "failed",
        Quit = "quit",
    }
);

/// The result of a song.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RhythmOutcome {
    pub end: RhythmEnd,
    pub score: u32,
    pub max_combo: u32,
    pub perfect: u32,
    pub good: u32,
    pub ok: u32,
    pub miss: u32,
    /// Presses that took no note.
    pub stray: u32,
    /// Null unless the song was completed.
    pub tier: Option<Tier>,
}

/// The running counts of a song.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    pub score: u32,
    pub combo: u32,
    pub max_combo: u32,
    pub perfect: u32,
    pub good: u32,
    pub ok: u32,
    pub miss: u32,
    pub stray: u32,
    /// Up to 100. It is kept with or without the health bar, but only ends a song with it.
    pub health: u32,
}

impl Tally {
    pub(super) fn new() -> Self {
        Self { health: FULL_HEALTH, ..Self::default() }
    }

    /// Whether the next hit scores at the fever rate.
    pub fn fever(&self) -> bool {
        self.combo >= FEVER_COMBO
    }

    /// Scores a hit. Returns its points, and what each beat of a hold will pay.
    #[inline(always)]
    pub(super) fn hit(&mut self, pet: Pet, kind: NoteKind, rating: Rating) -> (u32, u32) {
        let millionths = MILLIONTHS[pet as usize][self.combo.min(TOP_COMBO) as usize];
        let factor = if kind == NoteKind::Hold { pet.hold_factor() } else { 1 };
        let bases = if kind == NoteKind::Double { [150, 75, 37] } else { [100, 50, 25] };
        let (base, count, health) = match rating {
            Rating::Perfect => (bases[0], &mut self.perfect, 2),
            Rating::Good => (bases[1], &mut self.good, 1),
            Rating::Ok | Rating::Miss => (bases[2], &mut self.ok, 0),
        };
        *count += 1;
        self.combo += u32::from(rating <= Rating::Good);
        self.max_combo = self.max_combo.max(self.combo);
        if self.health < FULL_HEALTH {
            self.health = FULL_HEALTH.min(self.health + health);
        }
        let points = base * factor * millionths / 1_000_000;
        self.score += points;
        (points, BEAT_BASE * factor * millionths / 1_000_000)
    }

    pub(super) fn missed(&mut self, pet: Pet) {
        self.miss += 1;
        if self.miss > pet.combo_saves() {
            self.combo = 0;
        }
        if self.miss > pet.forgiven_misses() {
            self.health = self.health.saturating_sub(10);
        }
    }

    pub(super) fn outcome(&self, setup: RhythmSetup, end: RhythmEnd) -> RhythmOutcome {
        let Self { score, max_combo, perfect, good, ok, miss, stray, .. } = *self;
        let tier = (end == RhythmEnd::Completed).then(|| self.tier(setup));
        RhythmOutcome { end, score, max_combo, perfect, good, ok, miss, stray, tier }
    }

    fn tier(&self, setup: RhythmSetup) -> Tier {
        let notes = setup.song.note_count();
        let counted = notes - self.miss.min(setup.pet.forgiven_misses());
        let reaches = |percent| 100 * (self.perfect + self.good) >= percent * counted;
        // Without the limit on strays, mashing every lane would earn Rainbow on any seed.
        if self.stray > notes || !reaches(60) {
            Tier::Bronze
        } else if !reaches(80) {
            Tier::Silver
        } else if !reaches(95) {
            Tier::Gold
        } else {
            Tier::Rainbow
        }
    }
}

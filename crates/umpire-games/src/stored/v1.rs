//! Setups and outcomes in format 1. Released: only append variants.

use std::collections::BTreeMap;

use crate::{
    GameId, Seed, StateHash, bubble, custom, rhythm, stored_as_is, stored_enum, stored_struct, wind,
};

stored_as_is!(Seed, StateHash, GameId);

stored_enum!(Setup for crate::Setup {
    Rhythm(setup: RhythmSetup),
    Bubble(setup: BubbleSetup),
    Wind(setup: WindSetup),
    Custom(setup: CustomSetup),
});
stored_enum!(Outcome for crate::Outcome {
    Rhythm(outcome: RhythmOutcome),
    Bubble(outcome: BubbleOutcome),
    Wind(outcome: WindOutcome),
    Custom(facts: Facts),
});

stored_struct!(RhythmSetup for rhythm::RhythmSetup { song: Song, pet: Pet, health_bar: bool });
stored_enum!(Song for rhythm::Song { MorningMunch, SnackTime, DinnerDance, FeastFrenzy });
stored_enum!(Pet for rhythm::Pet { Munchlet, Grib, Plompo, Fizz, Ember, Chomper, Whisp, Luxe });
stored_struct!(RhythmOutcome for rhythm::RhythmOutcome {
    end: RhythmEnd,
    score: u32,
    max_combo: u32,
    perfect: u32,
    good: u32,
    ok: u32,
    miss: u32,
    stray: u32,
    tier: Option<Tier>,
});
stored_enum!(RhythmEnd for rhythm::RhythmEnd { Completed, Failed, Quit });
stored_enum!(Tier for rhythm::Tier { Bronze, Silver, Gold, Rainbow });

stored_struct!(BubbleSetup for bubble::BubbleSetup { open_level: u16 });
stored_struct!(BubbleOutcome for bubble::BubbleOutcome { score: u32, attempts: Vec<AttemptOutcome> });
stored_struct!(AttemptOutcome for bubble::AttemptOutcome {
    level: u16,
    end: AttemptEnd,
    score: u32,
    shots: u32,
    stars: u8,
});
stored_enum!(AttemptEnd for bubble::AttemptEnd { Won, Failed, Quit });

stored_struct!(WindSetup for wind::WindSetup { watch: String });
stored_struct!(WindOutcome for wind::WindOutcome { end: WindEnd, score: u32, rounds: u32 });
stored_enum!(WindEnd for wind::WindEnd { Complete, Slipped, Abandoned });
stored_enum!(Choice for wind::Choice { Steady, Push });

stored_struct!(CustomSetup for custom::CustomSetup { game: GameId, json: String });
stored_struct!(Facts for custom::Facts { score: u32, others: BTreeMap<String, Fact> });
stored_enum!(Fact for custom::Fact { Number(number: i64), Flag(flag: bool) });

//! The built-in games' parts of events in format 1, as `umpire_core::stored` describes. Released: only append variants.

use umpire_core::{GameId, stored_enum, stored_struct};

use crate::{economy, rhythm};

stored_enum!(Song for rhythm::Song { MorningMunch, SnackTime, DinnerDance, FeastFrenzy });
stored_enum!(Pet for rhythm::Pet { Munchlet, Grib, Plompo, Fizz, Ember, Chomper, Whisp, Luxe });
stored_enum!(Tier for rhythm::Tier { Bronze, Silver, Gold, Rainbow });

stored_struct!(Progress for economy::Progress {
    completions: u64,
    score: Option<(ScoreTable, u32)>,
    stars: Vec<(u16, u8)>,
});
stored_enum!(ScoreTable for economy::ScoreTable { Song(song: Song), Bubble, Wind, Game(game: GameId) });
stored_struct!(WindUp for economy::WindUp { percent: u32, until: i64, started_at: i64 });
stored_enum!(Unlock for economy::Unlock { Level(level: u32), Pet(pet: Pet), Song(song: Song), Watch(watch: String) });

// The ledger's own rules have the next numbers, so this one can gain no variants.
stored_enum!(BuiltInReward for economy::BuiltInReward {
    Tier { tier: Tier, coins: u32, xp: u32 },
    FoodDrop { food: String, percent: u32 },
    LevelWon { level: u16, stars: u8, coins: u32 },
    FirstClear { level: u16, stars: u8, coins: u32 },
    Tension { tension: u32, base_cents: i64, cash_cents: i64 },
});

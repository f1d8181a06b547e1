//! What a config may say, and hardly means.

use umpire_core::SignalName;
use umpire_games::rhythm::Song;

use crate::{Config, config_games::LEVEL};

/// The others take many sessions to see, so they come after the reward has been paid.
const SIGNALS_IN_VERDICTS: [SignalName; 2] = [SignalName::SteadyTiming, SignalName::SteadyKeyDown];

impl Config {
    /// Settings that defeat each other or do nothing. Each is a dotted key, and what follows from it.
    pub fn warnings(&self) -> Vec<(String, String)> {
        let mut warnings = Vec::new();
        let mut warn = |key: &str, problem: String| warnings.push((key.to_owned(), problem));

        let (cost, meter) = (self.energy.start_cost, self.energy.max);
        if cost > meter {
            warn(
                "energy.start_cost",
                format!(
                    "a start costs {cost}, but energy.max is {meter}, so nobody regains enough to pay for one"
                ),
            );
        }
        if self.day.rewarded_plays == 0 {
            warn("day.rewarded_plays", "it is 0, so Rhythm and Bubble never pay".to_owned());
        }

        let songs = self.unlocks.songs.iter().map(|(song, &level)| (format!("unlocks.songs.{song}"), level));
        let pets = self.unlocks.pets.iter().map(|(pet, &level)| (format!("unlocks.pets.{pet}"), level));
        let bubble = ("unlocks.bubble_level".to_owned(), self.unlocks.bubble_level);
        for (key, level) in songs.chain(pets).chain([bubble]).filter(|&(_, level)| level > self.levels.max) {
            warn(
                &key,
                format!("it needs level {level}, but levels.max is {}, so nobody earns it", self.levels.max),
            );
        }

        let life = self.tickets.life_seconds;
        let longest_song = Song::ALL.iter().map(|song| song.length_ms() / 1_000).max().unwrap_or(0);
        if life <= longest_song {
            warn(
                "tickets.life_seconds",
                format!(
                    "a ticket lasts {life} s, but a song takes up to {longest_song} s, so honest plays expire"
                ),
            );
        }

        let (base, most) = (self.wind.buff_base_percent, self.wind.buff_max_percent);
        if most < base {
            warn(
                "wind.buff_max_percent",
                format!("{most} is below buff_base_percent, which is {base}, so every buff is {most}%"),
            );
        }
        for signal in self.review.hold.iter().filter(|signal| !SIGNALS_IN_VERDICTS.contains(signal)) {
            warn("review.hold", format!("only a scan raises {signal}, after payment, so it holds nothing"));
        }
        for (game, rules) in &self.games {
            if rules.energy > meter {
                let problem = format!("a start costs {}, but energy.max is {meter}", rules.energy);
                warn(&format!("games.{game}.energy"), problem);
            }
            if let Some(level) = rules.needs.get(LEVEL).filter(|&&level| level > self.levels.max.into()) {
                let problem = format!("it needs level {level}, but levels.max is {}", self.levels.max);
                warn(&format!("games.{game}.needs"), problem);
            }
        }
        warnings
    }
}

//! What a config may say, and hardly means.

use umpire_core::SignalName;
use umpire_games::economy::Limits;

use crate::{Config, config::games::LEVEL};

/// The others take many sessions to see, so they come after the reward has been paid.
const SIGNALS_IN_VERDICTS: [SignalName; 3] =
    [SignalName::SteadyTiming, SignalName::SteadyKeyDown, SignalName::QuickInputs];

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
            warn("day.rewarded_plays", "it is 0, so the games that share it never pay".to_owned());
        }

        let limits = Limits { max_level: self.levels.max, ticket_life_seconds: self.tickets.life_seconds };
        for (key, problem) in self.offered().flat_map(|game| game.warnings(&self.settings, &limits)) {
            warn(&key, problem);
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
        for (name, board) in self.boards.iter().filter(|(_, board)| !self.offers(&board.game)) {
            warn(
                &format!("boards.{name}.game"),
                format!("{} is off: `built_in` doesn't list it", board.game),
            );
        }
        warnings
    }
}

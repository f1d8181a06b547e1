//! Judges one player's sessions by their measures.

use std::collections::BTreeSet;

use umpire_core::{GameId, SessionId, Signal, SignalName};

use crate::{cadence, clock, digest::Measures, noise, pace, play::Case, shape};

/// A player's sessions, in the order they were started.
pub(crate) struct History<'a> {
    pub(crate) sessions: Vec<(SessionId, &'a Measures)>,
}

impl History<'_> {
    fn having<T>(&self, game: Option<&GameId>, measure: fn(&Measures) -> Option<T>) -> Vec<(SessionId, T)> {
        let of_game =
            self.sessions.iter().filter(|(_, measures)| game.is_none_or(|game| *game == measures.game));
        of_game.filter_map(|(session, measures)| Some((*session, measure(measures)?))).collect()
    }

    /// At most one case for each signal.
    pub(crate) fn cases(&self) -> impl Iterator<Item = Case> + use<> {
        let games: BTreeSet<_> = self.sessions.iter().map(|(_, measures)| &measures.game).collect();
        let each_game = || games.iter().copied().map(Some);
        let cases = [
            shape::judge(&self.having(None, |measures| measures.shape)),
            games.iter().find_map(|game| {
                umpire_games::game(game)
                    .judge_habits(&self.having(Some(game), |measures| measures.habits.clone()))
            }),
            clock::judge(&self.having(None, |measures| measures.demand)),
            each_game().find_map(|game| noise::judge(&self.having(game, |measures| measures.noise))),
            // A cheat may slow the whole device, or only the game that it helps with.
            [None]
                .into_iter()
                .chain(each_game())
                .find_map(|game| pace::judge(&self.having(game, |measures| measures.pace))),
            cadence::judge(&self.having(None, |measures| measures.cadence)),
        ];
        cases.into_iter().flatten()
    }
}

impl Measures {
    /// Takes this session out of the evidence for a signal.
    pub(crate) fn spend(&mut self, name: SignalName) {
        match name {
            SignalName::UniformTiming => self.shape = None,
            SignalName::SolverAim => self.habits = None,
            SignalName::ImpossibleTime => self.demand = None,
            SignalName::MemorylessTiming => self.noise = None,
            SignalName::SlowPlay => self.pace = None,
            SignalName::SteadyInputs => self.cadence = None,
            // The others are not judged by measures.
            _ => {}
        }
    }
}

/// Looks at every stretch of sessions whose sizes just add up to `enough`, so that an honest past hides nothing.
/// The case has the sessions of each that raises a signal, and the first one's signal.
pub(crate) fn in_any_stretch<T>(
    history: &[(SessionId, T)],
    enough: u32,
    size: fn(&T) -> u32,
    signal: fn(&[(SessionId, T)]) -> Option<Signal>,
) -> Option<Case> {
    let mut case: Option<Case> = None;
    let mut first = 0;
    let mut total = 0;
    let mut reported_to = 0;
    for (last, (_, measure)) in history.iter().enumerate() {
        total += size(measure);
        while total - size(&history[first].1) >= enough {
            total -= size(&history[first].1);
            first += 1;
        }
        if let Some(signal) = (total >= enough).then(|| signal(&history[first..=last])).flatten() {
            let sessions = history[first.max(reported_to)..=last].iter().map(|(session, _)| *session);
            case.get_or_insert((Vec::new(), signal)).0.extend(sessions);
            reported_to = last + 1;
        }
    }
    case
}

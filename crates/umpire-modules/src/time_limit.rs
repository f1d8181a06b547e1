//! How much processor time a play may take.

use std::time::Duration;

const FOR_ANY_PLAY: Duration = Duration::from_secs(5);
const MOST_BY_DEFAULT: Duration = Duration::from_secs(120);
/// A patient play is stopped only by a step that seems endless, or after an hour in all.
const LEAST_FOR_PATIENT_STEP: Duration = Duration::from_secs(30);
const MOST_WITH_PATIENCE: Duration = Duration::from_secs(3_600);

#[derive(Clone, Copy, Default)]
pub(crate) struct TimeLimit {
    /// The config's `seconds`, which replaces the default.
    pub(crate) seconds: Option<u32>,
    /// A lower limit, for a second opinion.
    pub(crate) cap: Option<Duration>,
    pub(crate) is_patient: bool,
    /// Whether it has waited as long as it may for a program with its build, or for a runner that is not killed.
    pub(crate) is_overdue: bool,
    /// A play that takes longer gives up its place, and is begun again in a later stage. That decides nothing.
    pub(crate) stage: Option<Duration>,
}

impl TimeLimit {
    /// What a play may take in all, up to a moment of its game. `used` is what it has taken so far.
    pub(crate) fn until(&self, game_ms: u32, used: Duration) -> Duration {
        let by_default = MOST_BY_DEFAULT.min(FOR_ANY_PLAY + Duration::from_millis((game_ms / 2).into()));
        let usual = self.seconds.map_or(by_default, |seconds| Duration::from_secs(seconds.into()));
        let allowed = if self.is_patient {
            MOST_WITH_PATIENCE.min(used + LEAST_FOR_PATIENT_STEP.max(usual))
        } else {
            usual
        };
        self.cap.map_or(allowed, |cap| cap.min(allowed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_play_has_five_seconds_and_half_its_game_time_up_to_two_minutes() {
        let seconds = |game_ms| TimeLimit::default().until(game_ms, Duration::ZERO).as_secs();
        assert_eq!([0, 180_000, u32::MAX].map(seconds), [5, 95, 120]);
    }
}

//! One try at one level: shots, score, ceiling, and how it ends.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::Seed;

use super::{Ammo, Angle, Board, Cells, Flight, Goal, Level, queue::Queue};

const SHOTS_PER_DROP: u32 = 5;
const LAST_SHOT_BONUS: u32 = 100;
const STILL_CEILING_BONUS: u32 = 200;

umpire_core::named_enum!(
    /// How an attempt ended.
    AttemptEnd as "ending" {
        Won = "won",
        Failed = "failed",
        Quit = "quit",
    }
);

/// The result of one attempt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct AttemptOutcome {
    pub level: u16,
    pub end: AttemptEnd,
    pub score: u32,
    /// Shots fired.
    pub shots: u32,
    /// 1 to 3 if won, otherwise 0.
    pub stars: u8,
}

/// What one shot did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shot {
    pub bubble: Ammo,
    pub flight: Flight,
    /// The shot itself is among them.
    pub popped: Cells,
    pub dropped: Cells,
    /// For what popped and dropped.
    pub points: u32,
    /// For winning with one shot left, or before the ceiling moved.
    pub bonus: u32,
    pub ceiling_dropped: bool,
    /// How the attempt ended, if this shot ended it.
    pub end: Option<AttemptEnd>,
}

/// An attempt in progress, or just ended. It keeps no time: the session does.
#[derive(Debug, Clone)]
pub struct Attempt {
    level: Level,
    board: Board,
    queue: Queue,
    ceiling: u8,
    shots: u32,
    streak: u32,
    score: u32,
    end: Option<AttemptEnd>,
}

impl Attempt {
    /// The attempt fails once a bubble's row plus the ceiling's drops reaches this.
    pub const DANGER_ROW: u8 = 12;

    /// Starts `level` as the session's attempt `number`, counted from 1.
    pub fn new(seed: &Seed, number: usize, level: Level) -> Self {
        let queue = Queue::new(seed, number, level.specials(), &level.board);
        Self { level, board: level.board, queue, ceiling: 0, shots: 0, streak: 0, score: 0, end: None }
    }

    /// The level as it started.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// The board as it stands.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The current bubble and the next.
    pub fn queue(&self) -> [Ammo; 2] {
        self.queue.bubbles
    }

    /// How many times the ceiling has dropped.
    pub fn ceiling(&self) -> u8 {
        self.ceiling
    }

    /// Shots fired.
    pub fn shots(&self) -> u32 {
        self.shots
    }

    /// Shots not yet fired.
    pub fn shots_left(&self) -> u32 {
        self.level.shots.saturating_sub(self.shots)
    }

    /// How many more shots bring the ceiling down: 1 to 5.
    pub fn shots_until_drop(&self) -> u32 {
        SHOTS_PER_DROP - self.shots % SHOTS_PER_DROP
    }

    /// How many shots in a row have just popped something.
    pub fn streak(&self) -> u32 {
        self.streak
    }

    /// The attempt's score.
    pub fn score(&self) -> u32 {
        self.score
    }

    /// How it ended, if it has.
    pub fn end(&self) -> Option<AttemptEnd> {
        self.end
    }

    /// Where a shot at `angle` would go.
    pub fn aim(&self, angle: Angle) -> Flight {
        Flight::solve(self.board.occupied(), self.ceiling, angle)
    }

    /// Trades the current bubble for the next.
    pub fn swap(&mut self) {
        self.queue.bubbles.reverse();
    }

    /// Gives up, unless the attempt has already ended.
    pub fn quit(&mut self) {
        self.end.get_or_insert(AttemptEnd::Quit);
    }

    /// Fires the current bubble. Returns `None` if the attempt has ended.
    pub fn shoot(&mut self, angle: Angle) -> Option<Shot> {
        if self.end.is_some() {
            return None;
        }
        let (bubble, flight) = (self.queue.bubbles[0], self.aim(angle));
        let impact = self.board.land(bubble, &flight);
        self.queue.shift(&self.board);
        self.shots += 1;

        let points = points(impact.popped.len(), impact.dropped.len(), self.streak, flight.banked);
        self.streak = if impact.popped.is_empty() { 0 } else { self.streak + 1 };
        self.score += points;

        let won = self.goal_met();
        let bonus = if won { self.win_bonus() } else { 0 };
        self.score += bonus;
        let ceiling_dropped = !won && self.shots.is_multiple_of(SHOTS_PER_DROP);
        self.ceiling += u8::from(ceiling_dropped);
        let crossed =
            self.board.occupied().lowest_row().is_some_and(|row| row + self.ceiling >= Self::DANGER_ROW);
        if won {
            self.end = Some(AttemptEnd::Won);
        } else if crossed || self.shots_left() == 0 {
            self.end = Some(AttemptEnd::Failed);
        }
        let (popped, dropped) = (impact.popped, impact.dropped);
        Some(Shot { bubble, flight, popped, dropped, points, bonus, ceiling_dropped, end: self.end })
    }

    fn goal_met(&self) -> bool {
        match self.level.goal {
            Goal::Rescue => self.board.items().is_empty(),
            _ => {
                self.board.occupied().is_empty()
                    || self.level.target.is_some_and(|target| self.score >= target)
            }
        }
    }

    fn win_bonus(&self) -> u32 {
        LAST_SHOT_BONUS * u32::from(self.shots_left() == 1)
            + STILL_CEILING_BONUS * u32::from(self.ceiling == 0)
    }

    /// The result, counting an attempt still under way as quit.
    pub fn outcome(&self) -> AttemptOutcome {
        let end = self.end.unwrap_or(AttemptEnd::Quit);
        let leaves = |percent| u8::from(100 * self.shots_left() >= percent * self.level.shots);
        let stars = if end == AttemptEnd::Won { 1 + leaves(50) + leaves(70) } else { 0 };
        AttemptOutcome { level: self.level.number, end, score: self.score, shots: self.shots, stars }
    }

    pub(super) fn words(&self) -> impl Iterator<Item = u32> {
        let end = self.end.map_or(0, |end| end as u32 + 1);
        let [current, next] = self.queue().map(Ammo::word);
        [
            self.level.number.into(),
            end,
            self.score,
            self.shots,
            self.streak,
            self.ceiling.into(),
            current,
            next,
        ]
        .into_iter()
        .chain(self.board.words())
    }
}

fn points(popped: u32, dropped: u32, streak: u32, banked: bool) -> u32 {
    let matched = match popped {
        0..=3 => 10 * popped,
        4 => 50,
        5 => 80,
        _ => 120,
    };
    (matched + 10 * dropped) * (100 + 25 * streak) * if banked { 150 } else { 100 } / 10_000
}

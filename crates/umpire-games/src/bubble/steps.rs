//! Bubble Pop Kitchen's steps: each start, shot, swap and quit.

use serde::Serialize;
use umpire_core::{Input, InputError, NamedInput, Play};

use super::{Ammo, Attempt, AttemptEnd, Bubble, BubbleEffect, Cell, Goal, Level, Shot, words};
use crate::explain::steps::{Logged, Narrator, State, Step};

#[derive(Serialize)]
pub(super) struct StartDetail {
    /// Counted from 1.
    pub(super) attempt: usize,
    level: u16,
    goal: Goal,
    target: Option<u32>,
    shots: u32,
    board: Vec<String>,
    queue: [Ammo; 2],
    #[serde(skip)]
    pub(super) dealt: Level,
}

#[derive(Serialize)]
pub(super) struct ShotDetail {
    angle: i32,
    bubble: Ammo,
    struck: Option<Cell>,
    landed: Cell,
    banked: bool,
    flight_ms: u32,
    popped: Vec<Cell>,
    dropped: Vec<Cell>,
    points: u32,
    bonus: u32,
    /// The drops so far, this shot's included.
    ceiling: u8,
    end: Option<AttemptEnd>,
    board: Vec<String>,
    queue: [Ammo; 2],
    #[serde(skip)]
    pub(super) shot: Box<Shot>,
    /// The attempt as the shot found it.
    #[serde(skip)]
    pub(super) before: Box<Attempt>,
}

impl Narrator for Bubble {
    fn state(&self) -> State {
        (self.score(), self.state_hash())
    }

    fn play(&mut self, logged: &Logged<'_>, input: &Input, steps: &mut Vec<Step>) -> Result<(), InputError> {
        let before = self.attempt().cloned();
        let effect = self.step(input)?;
        let step = |effect: &str| self.step_of(logged, effect);
        steps.push(match (effect, self.attempt(), before) {
            (BubbleEffect::Started, Some(attempt), _) => {
                let number = self.attempts_started();
                let mut step =
                    step(&format!("attempt {number}, {}; {}", words::level(attempt.level()), queue(attempt)));
                let detail = start(number, attempt);
                step.picture = words::board(&detail.board, None);
                step.with_detail(detail)
            }
            (BubbleEffect::Shot(shot), Some(after), Some(before)) => {
                let mut step = step(&shot_text(&shot, after));
                let detail = shot_detail(shot, before, after);
                step.picture = words::board(&detail.board, Some(detail.landed));
                step.with_detail(detail)
            }
            (BubbleEffect::Swapped, Some(attempt), _) => step(&queue(attempt)),
            (BubbleEffect::Quit, Some(attempt), _) => step(&words::attempt(&attempt.outcome())),
            _ => step("ignored, as no attempt is under way"),
        });
        Ok(())
    }

    fn name(&self, input: &NamedInput) -> String {
        let angle = input.arguments.get("angle").map(|angle| format!(" at angle {angle}"));
        input.verb.clone() + &angle.unwrap_or_default()
    }
}

fn queue(attempt: &Attempt) -> String {
    let [current, next] = attempt.queue();
    format!("queue {current}, then {next}")
}

fn start(number: usize, attempt: &Attempt) -> StartDetail {
    let dealt = *attempt.level();
    let Level { number: level, goal, target, shots, board, .. } = dealt;
    StartDetail {
        attempt: number,
        level,
        goal,
        target,
        shots,
        board: board.rows(),
        queue: attempt.queue(),
        dealt,
    }
}

fn shot_detail(shot: Shot, before: Attempt, after: &Attempt) -> ShotDetail {
    let Shot { bubble, flight, popped, dropped, points, bonus, end, .. } = shot;
    ShotDetail {
        angle: flight.angle.tenths(),
        bubble,
        struck: flight.struck,
        landed: flight.landed,
        banked: flight.banked,
        flight_ms: flight.duration_ms,
        popped: popped.collect(),
        dropped: dropped.collect(),
        points,
        bonus,
        ceiling: after.ceiling(),
        end,
        board: after.board().rows(),
        queue: after.queue(),
        shot: Box::new(shot),
        before: Box::new(before),
    }
}

fn shot_text(shot: &Shot, after: &Attempt) -> String {
    let place = |cell: Cell| format!("[{}, {}]", cell.row(), cell.col());
    let mut text = format!(
        "{} {}strikes {}, lands at {}",
        shot.bubble,
        if shot.flight.banked { "banks, " } else { "" },
        shot.flight.struck.map_or("the top".to_owned(), place),
        place(shot.flight.landed),
    );
    if !shot.popped.is_empty() {
        text += &format!("; pops {}, drops {}, +{}", shot.popped.len(), shot.dropped.len(), shot.points);
    }
    if shot.bonus > 0 {
        text += &format!("; bonus +{}", shot.bonus);
    }
    if shot.ceiling_dropped {
        text += &format!("; the ceiling drops to {}", after.ceiling());
    }
    let then = if shot.end.is_some() { words::attempt(&after.outcome()) } else { queue(after) };
    format!("{text}; {then}")
}

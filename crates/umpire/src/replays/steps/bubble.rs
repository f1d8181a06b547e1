use anyhow::Context;
use serde::Serialize;
use umpire_games::{
    Game, Input,
    bubble::{Ammo, Attempt, AttemptEnd, Bubble, BubbleEffect, Cell, Goal, Level, Shot},
};

use super::{Detail, Narrator, Step};
use crate::wording;

#[derive(Serialize)]
pub(crate) struct StartDetail {
    /// Counted from 1.
    pub(crate) attempt: usize,
    level: u16,
    goal: Goal,
    target: Option<u32>,
    shots: u32,
    pub(super) board: Vec<String>,
    queue: [Ammo; 2],
    #[serde(skip)]
    pub(crate) dealt: Level,
}

#[derive(Serialize)]
pub(crate) struct ShotDetail {
    angle: i32,
    bubble: Ammo,
    struck: Option<Cell>,
    pub(super) landed: Cell,
    banked: bool,
    flight_ms: u32,
    popped: Vec<Cell>,
    dropped: Vec<Cell>,
    points: u32,
    bonus: u32,
    /// The drops so far, this shot's included.
    ceiling: u8,
    end: Option<AttemptEnd>,
    pub(super) board: Vec<String>,
    queue: [Ammo; 2],
    #[serde(skip)]
    pub(crate) shot: Box<Shot>,
    /// The attempt as the shot found it.
    #[serde(skip)]
    pub(crate) before: Box<Attempt>,
}

impl Narrator for Bubble {
    fn play(&mut self, input: (usize, Input), steps: &mut Vec<Step>) -> anyhow::Result<()> {
        let before = self.attempt().cloned();
        let effect = self.apply(input.1)?;
        let (detail, text) = match (effect, self.attempt()) {
            (BubbleEffect::Started, Some(attempt)) => {
                let number = self.attempts_started();
                let text =
                    format!("attempt {number}, {}; {}", wording::level(attempt.level()), queue(attempt));
                (Some(Detail::Start(start(number, attempt))), text)
            }
            (BubbleEffect::Shot(shot), Some(after)) => {
                let before = before.context("a shot was fired outside an attempt")?;
                (Some(Detail::Shot(shot_detail(shot, before, after))), shot_text(&shot, after))
            }
            (BubbleEffect::Swapped, Some(attempt)) => (None, queue(attempt)),
            (BubbleEffect::Quit, Some(attempt)) => (None, wording::attempt(&attempt.outcome())),
            _ => (None, "ignored, as no attempt is under way".to_owned()),
        };
        steps.push(Step::input(self, input, detail, &text));
        Ok(())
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
    let then = if shot.end.is_some() { wording::attempt(&after.outcome()) } else { queue(after) };
    format!("{text}; {then}")
}

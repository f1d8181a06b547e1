//! What a renderer sees of Bubble Pop Kitchen. Places are in the board's pixels.

use serde::Serialize;
use umpire_core::{Input, InputError, Play};
use umpire_games::bubble::{
    ATTEMPTS, Ammo, Angle, Attempt, AttemptEnd, Bubble, BubbleEffect, Cell, Cells, Flight, Goal,
};

#[derive(Serialize)]
struct Point {
    x: f64,
    y: f64,
}

fn path(flight: &Flight) -> impl Iterator<Item = Point> + use<> {
    flight.path().into_iter().map(|(x, y)| Point { x: f64::from(x) / 100.0, y: f64::from(y) / 100.0 })
}

#[derive(Serialize)]
struct Piece {
    cell: Cell,
    x: i32,
    y: i32,
    kind: String,
}

/// What is in `cells`. Only a shot can be in a cell that the board has empty.
fn pieces(attempt: &Attempt, cells: Cells) -> Vec<Piece> {
    let piece = |cell: Cell| {
        let (x, y) = cell.centre(attempt.ceiling());
        let kind = match attempt.board().letter(cell) {
            '.' => attempt.queue()[0].to_string(),
            letter => letter.into(),
        };
        Piece { cell, x, y, kind }
    };
    cells.map(piece).collect()
}

#[derive(Serialize)]
pub(crate) struct State {
    score: u32,
    open_level: u16,
    attempts_left: usize,
    ready_at: u64,
    attempt: Option<AttemptState>,
}

#[derive(Serialize)]
struct AttemptState {
    level: u16,
    goal: Goal,
    target: Option<u32>,
    budget: u32,
    shots_left: u32,
    score: u32,
    streak: u32,
    ceiling: u8,
    end: Option<AttemptEnd>,
    stars: u8,
    queue: [Ammo; 2],
    board: Vec<String>,
    pieces: Vec<Piece>,
}

impl State {
    pub(crate) fn of(game: &Bubble) -> Self {
        let attempt = game.attempt().map(|attempt| AttemptState {
            level: attempt.level().number,
            goal: attempt.level().goal,
            target: attempt.level().target,
            budget: attempt.level().shots,
            shots_left: attempt.shots_left(),
            score: attempt.score(),
            streak: attempt.streak(),
            ceiling: attempt.ceiling(),
            end: attempt.end(),
            stars: attempt.outcome().stars,
            queue: attempt.queue(),
            board: attempt.board().rows(),
            pieces: pieces(attempt, attempt.board().occupied()),
        });
        Self {
            score: game.score(),
            open_level: game.open_level(),
            attempts_left: ATTEMPTS - game.attempts_started(),
            ready_at: game.ready_at(),
            attempt,
        }
    }
}

/// A shot's path as far as a player is shown it.
#[derive(Serialize)]
pub(crate) struct AimLine {
    from: Point,
    to: Point,
    bounces: bool,
}

impl AimLine {
    pub(crate) fn of(game: &Bubble, angle: Angle) -> Option<Self> {
        let mut path = path(&game.attempt().filter(|attempt| attempt.end().is_none())?.aim(angle));
        Some(Self { from: path.next()?, to: path.next()?, bounces: path.next().is_some() })
    }
}

#[derive(Serialize)]
pub(crate) struct Shot {
    bubble: Ammo,
    path: Vec<Point>,
    duration_ms: u32,
    banked: bool,
    struck: Option<Cell>,
    landed: Cell,
    popped: Vec<Piece>,
    dropped: Vec<Piece>,
    points: u32,
    bonus: u32,
    ceiling_dropped: bool,
    end: Option<AttemptEnd>,
}

/// Applies an input, and describes it if it was a shot.
pub(crate) fn apply(game: &mut Bubble, input: &Input) -> Result<Option<Shot>, InputError> {
    // What popped is drawn as it was, and where it was before the ceiling moved.
    let before = game.attempt().cloned();
    let (BubbleEffect::Shot(shot), Some(before)) = (game.step(input)?, before) else { return Ok(None) };
    Ok(Some(Shot {
        bubble: shot.bubble,
        path: path(&shot.flight).collect(),
        duration_ms: shot.flight.duration_ms,
        banked: shot.flight.banked,
        struck: shot.flight.struck,
        landed: shot.flight.landed,
        popped: pieces(&before, shot.popped),
        dropped: pieces(&before, shot.dropped),
        points: shot.points,
        bonus: shot.bonus,
        ceiling_dropped: shot.ceiling_dropped,
        end: shot.end,
    }))
}

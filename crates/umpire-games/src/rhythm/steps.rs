//! Rhythm Tap's steps: each input, and the Misses, auto-hits and beats between them.

use serde::Serialize;
use umpire_core::{Input, InputError, Play};

use super::{NoteState, PRESS, QUIT, Rating, Rhythm, RhythmEffect};
use crate::explain::steps::{Logged, Narrator, State, Step};

/// What became of an input.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum RhythmResult {
    Hit,
    Half,
    Stray,
    Released,
    Quit,
    Ignored,
}

#[derive(Default, Serialize)]
pub(super) struct RhythmDetail {
    pub(super) lane: Option<u8>,
    pub(super) result: Option<RhythmResult>,
    /// The index in the chart.
    note: Option<usize>,
    rating: Option<Rating>,
    /// Negative is early.
    error_ms: Option<i16>,
    points: u32,
    combo: u32,
    /// Only with the health bar.
    #[serde(skip_serializing_if = "Option::is_none")]
    health: Option<u32>,
}

impl RhythmDetail {
    fn new(game: &Rhythm) -> Self {
        let tally = game.tally();
        Self {
            combo: tally.combo,
            health: game.setup().health_bar.then_some(tally.health),
            ..Self::default()
        }
    }

    fn judged(game: &Rhythm, note: usize) -> Self {
        let judgement = game.notes()[note].1.judgement;
        let points = judgement.map_or(0, |judgement| judgement.points.into());
        Self {
            note: Some(note),
            rating: judgement.map(|judgement| judgement.rating),
            points,
            ..Self::new(game)
        }
    }

    fn standing(&self) -> String {
        let health = self.health.map(|health| format!(", health {health}")).unwrap_or_default();
        format!("combo {}{health}", self.combo)
    }
}

impl Narrator for Rhythm {
    fn state(&self) -> State {
        (self.score(), self.state_hash())
    }

    fn play(&mut self, logged: &Logged<'_>, input: &Input, steps: &mut Vec<Step>) -> Result<(), InputError> {
        pass_time(self, input.at, steps);
        let effect = self.step(input)?;
        let mut detail = match effect {
            RhythmEffect::Hit(note) | RhythmEffect::Half(note) => RhythmDetail {
                error_ms: self.taps().last().map(|tap| tap.error_ms),
                ..RhythmDetail::judged(self, note.into())
            },
            _ => RhythmDetail::new(self),
        };
        let note = detail.note.map(|note| name(self, note)).unwrap_or_default();
        let error_ms = detail.error_ms.unwrap_or(0);
        let (result, text) = match (effect, detail.rating) {
            (RhythmEffect::Hit(_), Some(rating)) => {
                let (points, standing) = (detail.points, detail.standing());
                (RhythmResult::Hit, format!("{rating} on {note}, {error_ms:+} ms, +{points}, {standing}"))
            }
            (RhythmEffect::Half(_), _) => {
                (RhythmResult::Half, format!("first half of {note}, {error_ms:+} ms"))
            }
            (RhythmEffect::Stray, _) => (RhythmResult::Stray, "stray".to_owned()),
            (RhythmEffect::Released, _) => (RhythmResult::Released, String::new()),
            (RhythmEffect::Quit, _) => (RhythmResult::Quit, String::new()),
            _ => (RhythmResult::Ignored, format!("ignored, as {}", why_ignored(self, input.verb))),
        };
        detail.result = Some(result);
        detail.lane = (input.verb != QUIT).then_some(input.values[0] as u8);
        steps.push(self.step_of(logged, &text).with_detail(detail));
        Ok(())
    }

    fn play_out(&mut self, steps: &mut Vec<Step>) {
        pass_time(self, self.setup().song.length_ms(), steps);
    }
}

fn why_ignored(game: &Rhythm, verb: u32) -> &'static str {
    match verb {
        _ if game.end().is_some() => "the song is over",
        PRESS => "Ember has the note",
        _ => "the lane is up",
    }
}

fn name(game: &Rhythm, index: usize) -> String {
    let note = game.notes()[index].0;
    format!("note {index} ({} at {})", note.kind(), note.at)
}

/// Advances to `to`, stopping wherever a Miss, an auto-hit, a beat or the end may fall.
fn pass_time(game: &mut Rhythm, to: u32, steps: &mut Vec<Step>) {
    let (song, window_ms) = (game.setup().song, game.setup().pet.window_ms());
    while game.end().is_none() {
        let moments = game.notes().iter().flat_map(|(note, _)| {
            [note.at, note.at + window_ms + 1].into_iter().chain(note.beat_times(song))
        });
        let at = moments.filter(|&at| at > game.played_ms()).min().unwrap_or(song.length_ms());
        if at > to {
            return;
        }
        let before: Vec<NoteState> = game.notes().iter().map(|&(_, state)| state).collect();
        let score_before = game.score();
        game.advance(at);
        note_changes(game, at, &before, game.score() - score_before, steps);
        if let Some(end) = game.end() {
            steps.push(Step::timed(game.state(), at, "end", format!("the song ends: {end}")));
        }
    }
}

fn note_changes(game: &Rhythm, at: u32, before: &[NoteState], mut gained: u32, steps: &mut Vec<Step>) {
    let states = || game.notes().iter().map(|(_, state)| state).zip(before).enumerate();
    let mut add = |verb, detail: RhythmDetail, text| {
        steps.push(Step::timed(game.state(), at, verb, text).with_detail(detail))
    };
    for (index, _) in states().filter(|(_, (now, before))| now.judgement != before.judgement) {
        let detail = RhythmDetail::judged(game, index);
        let (note, points, standing) = (name(game, index), detail.points, detail.standing());
        gained -= points;
        match detail.rating {
            Some(Rating::Miss) => add("miss", detail, format!("miss on {note}, {standing}")),
            _ => add("auto_hit", detail, format!("Ember hits {note}, +{points}, {standing}")),
        }
    }
    // A chart's holds never overlap, so what is left of the gain is one beat's.
    if let Some((index, (state, _))) = states().find(|(_, (now, before))| now.beats_paid != before.beats_paid)
    {
        let detail = RhythmDetail { note: Some(index), points: gained, ..RhythmDetail::new(game) };
        add("beat", detail, format!("beat {} of {}, +{gained}", state.beats_paid, name(game, index)));
    }
}

//! Judges presses against a chart as time passes.

mod clock;
mod keys;

use umpire_core::{Fact, Input, InputError, Outcome, Play, Seed, SetupError, Signal, StateHash, Timing};

use super::{
    Judgement, LANES, Note, NoteKind, NoteState, PRESS, QUIT, RELEASE, Rating, RhythmEffect, RhythmEnd,
    RhythmOutcome, RhythmSetup, Tally, Tap, chart::deal, measures,
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Lane {
    down: bool,
    /// The tap that holds the lane down.
    tap: Option<u8>,
    pressed_at: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Hold {
    note: u8,
    lane: u8,
    beats_left: u8,
    beat_points: u32,
    next_beat_at: u32,
}

/// A song in progress.
#[derive(Debug, Clone)]
pub struct Rhythm {
    setup: RhythmSetup,
    window_ms: u32,
    notes: Vec<(Note, NoteState)>,
    lanes: [Lane; LANES],
    /// The hold that has beats still to pay. A chart's holds are too far apart for two to have.
    hold: Option<Hold>,
    tally: Tally,
    taps: Vec<Tap>,
    now: u32,
    end: Option<(RhythmEnd, u32)>,
    /// Every note before this one is judged.
    first_unjudged: usize,
    /// Ember has claimed no note later than this. It is 0 until Ember lights.
    ember_until: u32,
    /// No earlier than this is a hold's beat, an auto-hit or the song's end due.
    timer_at: u32,
    /// No earlier than this is anything due, a Miss included. Once the song has ended it is 0, so that one
    /// comparison tells an input that there is nothing to do first.
    due_at: u32,
}

impl Rhythm {
    /// Deals the chart and stands at time 0.
    pub fn new(seed: &Seed, setup: RhythmSetup) -> Result<Self, SetupError> {
        setup.check()?;
        let notes = deal(seed, setup.song, |note| (note, NoteState::default()));
        Ok(Self {
            setup,
            window_ms: setup.pet.window_ms(),
            taps: Vec::with_capacity(notes.len() * 5 / 4),
            notes,
            lanes: Default::default(),
            hold: None,
            tally: Tally::new(),
            now: 0,
            end: None,
            first_unjudged: 0,
            ember_until: 0,
            timer_at: 0,
            due_at: 0,
        })
    }

    /// The song, pet and health bar.
    pub fn setup(&self) -> RhythmSetup {
        self.setup
    }

    /// Each note, and what has happened to it.
    pub fn notes(&self) -> &[(Note, NoteState)] {
        &self.notes
    }

    /// The score, combo and counts so far.
    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// The presses that took a note, in log order. Those that Ember ignores are not among them.
    pub fn taps(&self) -> &[Tap] {
        &self.taps
    }

    /// Which lanes are down.
    pub fn lanes_down(&self) -> [bool; LANES] {
        self.lanes.map(|lane| lane.down)
    }

    /// For each lane, the index of the hold that still has beats to pay.
    pub fn holding(&self) -> [Option<u8>; LANES] {
        std::array::from_fn(|lane| self.hold_in(lane).map(|hold| hold.note))
    }

    /// How the song ended, if it has.
    pub fn end(&self) -> Option<RhythmEnd> {
        self.end.map(|(end, _)| end)
    }

    #[inline]
    fn hold_in(&self, lane: usize) -> Option<&Hold> {
        self.hold.as_ref().filter(|hold| usize::from(hold.lane) == lane)
    }

    #[inline(always)]
    fn judge(&mut self, index: usize, judgement: Judgement) {
        let notes = self.notes.as_mut_slice();
        notes[index].1.judgement = Some(judgement);
        if index == self.first_unjudged {
            let mut next = index + 1;
            while notes.get(next).is_some_and(|(_, state)| state.judgement.is_some()) {
                next += 1;
            }
            let miss_at = notes.get(next).map_or(u32::MAX, |(note, _)| note.at + self.window_ms + 1);
            (self.first_unjudged, self.due_at) = (next, self.timer_at.min(miss_at));
        }
    }

    #[inline(always)]
    fn hit(&mut self, index: usize, kind: NoteKind, rating: Rating, at: u32) {
        let (points, beat_points) = self.tally.hit(self.setup.pet, kind, rating);
        self.judge(index, Judgement { at, points: points as u16, rating });
        if kind == NoteKind::Hold {
            let note = self.notes[index].0;
            let next_beat_at = self.setup.song.half_beat_ms(u32::from(note.half_beat) + 2);
            let lane = note.lane_mask.trailing_zeros() as u8;
            self.hold =
                Some(Hold { note: index as u8, lane, beats_left: note.beats, beat_points, next_beat_at });
            self.timer_at = self.timer_at.min(next_beat_at);
            self.due_at = self.due_at.min(next_beat_at);
        }
    }

    /// A quit, an input after the end, or an invalid one.
    #[cold]
    fn step_rarely(&mut self, at: u32, verb: u32, lane: i64) -> Result<RhythmEffect, InputError> {
        match (verb, lane) {
            (QUIT, _) if self.plays_at(at) => {
                self.stop(RhythmEnd::Quit, at);
                Ok(RhythmEffect::Quit)
            }
            (PRESS | RELEASE, 0..4) | (QUIT, _) => Ok(RhythmEffect::Ignored),
            _ => Err(InputError(format!("lane {lane} is not within 0 to 3"))),
        }
    }

    /// Applies an input, and tells what it did. A refused input changes nothing.
    #[inline(always)]
    pub fn step(&mut self, input: &Input) -> Result<RhythmEffect, InputError> {
        input.check_order(self.now)?;
        let Input { at, verb, values: [lane, ..] } = *input;
        match (verb, lane) {
            (PRESS, 0..4) if self.plays_at(at) => Ok(self.press(lane as usize, at)),
            (RELEASE, 0..4) if self.plays_at(at) => Ok(self.release(lane as usize, at)),
            _ => self.step_rarely(at, verb, lane),
        }
    }

    /// Ends the log, and gives the outcome in the game's own type.
    pub fn conclude(&mut self) -> RhythmOutcome {
        self.advance(self.setup.song.length_ms());
        self.tally.outcome(self.setup, self.end().unwrap_or(RhythmEnd::Completed))
    }

    /// The state as the words that the game's page lists. The clock is not among them.
    pub fn state_words(&self) -> Vec<u32> {
        let Tally { score, combo, max_combo, perfect, good, ok, miss, stray, health } = self.tally;
        let end = self.end().map_or(0, |end| end as u32 + 1);
        let mut words = vec![end, score, combo, max_combo, perfect, good, ok, miss, stray, health];
        for (lane, down) in self.lanes_down().into_iter().enumerate() {
            words.extend([u32::from(down), self.hold_in(lane).map_or(0, |hold| hold.beats_left.into())]);
        }
        words.extend(self.notes.iter().map(|(_, state)| {
            let rating = state.judgement.map_or(0, |judgement| judgement.rating as u8 + 1);
            let half = state.half.map_or(0, |(lane, rating)| 1 + lane + 4 * rating as u8);
            u32::from_le_bytes([rating, state.beats_paid, half, state.auto.into()])
        }));
        words
    }
}

impl Play for Rhythm {
    #[inline]
    fn advance(&mut self, to: u32) {
        self.plays_at(self.now.max(to));
    }

    #[inline(always)]
    fn apply(&mut self, input: &Input) -> Result<(), InputError> {
        self.step(input).map(drop)
    }

    fn finish(&mut self) -> Outcome {
        let RhythmOutcome { end, score, max_combo, perfect, good, ok, miss, stray, tier } = self.conclude();
        Outcome::new([
            ("end", Fact::word(end.name())),
            ("score", Fact::number(score)),
            ("max_combo", Fact::number(max_combo)),
            ("perfect", Fact::number(perfect)),
            ("good", Fact::number(good)),
            ("ok", Fact::number(ok)),
            ("miss", Fact::number(miss)),
            ("stray", Fact::number(stray)),
            ("tier", tier.map_or(Fact::Nothing, |tier| Fact::word(tier.name()))),
        ])
    }

    fn score(&self) -> u32 {
        self.tally.score
    }

    fn played_ms(&self) -> u32 {
        self.end.map_or(self.now, |(_, at)| at)
    }

    fn state_hash(&self) -> StateHash {
        StateHash::of_words(&self.state_words())
    }

    fn timing(&self) -> Result<Option<Timing>, String> {
        Ok(Some(measures::timing(self)))
    }

    fn signals(&self) -> Vec<Signal> {
        measures::signals(self)
    }
}

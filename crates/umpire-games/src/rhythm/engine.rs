//! Judges presses against a chart as time passes.

use super::{
    Judgement, LANES, Note, NoteKind, NoteState, Pet, Rating, RhythmEffect, RhythmEnd, RhythmOutcome,
    RhythmSetup, Tally, Tap,
    chart::deal,
    pets::{EMBER_COMBO, EMBER_MS},
};
use crate::{Action, Game, GameKind, Input, InputError, Seed, SetupError};

/// A hold's beat still pays if its lane was released at most this long before.
const RELEASE_GRACE_MS: u32 = 100;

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

    /// When the first unjudged note would be missed.
    #[inline]
    fn miss_at(&self) -> u32 {
        self.notes.get(self.first_unjudged).map_or(u32::MAX, |(note, _)| note.at + self.window_ms + 1)
    }

    /// The index and time of the next note that Ember will hit.
    #[inline(never)]
    fn next_auto_hit(&self) -> Option<(usize, u32)> {
        (self.first_unjudged..)
            .zip(&self.notes[self.first_unjudged..])
            .take_while(|(_, (note, _))| note.at <= self.ember_until)
            .find(|(_, (_, state))| state.auto && state.judgement.is_none())
            .map(|(index, (note, _))| (index, note.at))
    }

    /// Does what happens by time alone, in order.
    #[inline(never)]
    fn run_until(&mut self, to: u32) {
        while self.end.is_none() {
            let (miss_at, auto_hit) =
                (self.miss_at(), if self.ember_until > 0 { self.next_auto_hit() } else { None });
            let beat_or_end_at = self.hold.map_or(self.setup.song.length_ms(), |hold| hold.next_beat_at);
            self.timer_at = auto_hit.map_or(beat_or_end_at, |(_, at)| at.min(beat_or_end_at));
            let at = self.timer_at.min(miss_at);
            self.due_at = at;
            if at > to {
                return;
            } else if at == miss_at {
                self.miss(at);
            } else if at != beat_or_end_at
                && let Some((index, _)) = auto_hit
            {
                self.auto_hit(index, at);
            } else if let Some(hold) = self.hold {
                self.beat(hold);
            } else {
                self.stop(RhythmEnd::Completed, at);
            }
        }
    }

    fn stop(&mut self, end: RhythmEnd, at: u32) {
        (self.end, self.due_at) = (Some((end, at)), 0);
    }

    /// Advances to an input's time, and says whether the song is still going.
    #[inline(always)]
    fn plays_at(&mut self, at: u32) -> bool {
        self.now = at;
        at < self.due_at || {
            self.run_until(at);
            self.end.is_none()
        }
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

    #[inline(never)]
    fn miss(&mut self, at: u32) {
        self.tally.missed(self.setup.pet);
        self.judge(self.first_unjudged, Judgement { at, points: 0, rating: Rating::Miss });
        if self.setup.health_bar && self.tally.health == 0 {
            self.stop(RhythmEnd::Failed, at);
        }
    }

    #[cold]
    fn auto_hit(&mut self, index: usize, at: u32) {
        self.hit(index, self.notes[index].0.kind(), Rating::Perfect, at);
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

    #[inline]
    fn beat(&mut self, hold: Hold) {
        let (note, state) = &mut self.notes[usize::from(hold.note)];
        self.tally.score += hold.beat_points;
        state.beats_paid += 1;
        let half_beat = u32::from(note.half_beat) + 2 * u32::from(state.beats_paid + 1);
        let next_beat_at = self.setup.song.half_beat_ms(half_beat);
        self.hold =
            (hold.beats_left > 1).then(|| Hold { beats_left: hold.beats_left - 1, next_beat_at, ..hold });
    }

    /// Ends the lane's hold, but for a beat within the grace. Beats are too far apart for two to be.
    #[inline(always)]
    fn let_go(&mut self, lane: usize, at: u32) {
        if let Some(&hold) = self.hold_in(lane)
            && !self.notes[usize::from(hold.note)].1.auto
        {
            self.hold =
                (hold.next_beat_at <= at + RELEASE_GRACE_MS).then_some(Hold { beats_left: 1, ..hold });
        }
    }

    #[inline(always)]
    fn release(&mut self, lane: usize, at: u32) -> RhythmEffect {
        let Lane { down: down @ true, tap, pressed_at } = &mut self.lanes[lane] else {
            return RhythmEffect::Ignored;
        };
        *down = false;
        if let Some(tap) = *tap {
            self.taps[usize::from(tap)].down_ms = Some((at - *pressed_at) as u16);
        }
        self.let_go(lane, at);
        RhythmEffect::Released
    }

    #[inline(always)]
    fn press(&mut self, lane: usize, at: u32) -> RhythmEffect {
        self.let_go(lane, at);
        // Windows in one lane never overlap, and none has closed from the first unjudged note on.
        let mut index = self.first_unjudged;
        let (note, state) = loop {
            match self.notes.get(index) {
                Some((note, state)) if note.at <= at + self.window_ms => {
                    if note.lane_mask >> lane & 1 == 1 {
                        break (*note, state);
                    }
                }
                _ => return self.press_in_vain(lane, at),
            }
            index += 1;
        };
        if state.auto || state.judgement.is_some() {
            return self.press_in_vain(lane, at);
        }
        let (kind, half) = (note.kind(), state.half);
        if kind == NoteKind::Double && half.is_some_and(|(first, _)| usize::from(first) == lane) {
            return self.press_in_vain(lane, at);
        }
        let error_ms = at.wrapping_sub(note.at).cast_signed();
        self.lanes[lane] = Lane { down: true, tap: Some(self.taps.len() as u8), pressed_at: at };
        self.taps.push(Tap { note: index as u8, lane: lane as u8, error_ms: error_ms as i16, down_ms: None });

        // The commonest cases have arms of their own, each compiled without the others' tests.
        match (kind, half) {
            (NoteKind::Single, _) if Rating::is_perfect(error_ms) => {
                self.take(index, NoteKind::Single, Rating::Perfect, at)
            }
            (NoteKind::Single, _) => self.take(index, NoteKind::Single, Rating::of_error(error_ms), at),
            (NoteKind::Hold, _) => self.take(index, NoteKind::Hold, Rating::of_error(error_ms), at),
            (NoteKind::Double, Some((_, first))) => {
                self.take(index, NoteKind::Double, Rating::of_error(error_ms).max(first), at)
            }
            (NoteKind::Double, None) => {
                self.notes[index].1.half = Some((lane as u8, Rating::of_error(error_ms)));
                RhythmEffect::Half(index as u8)
            }
        }
    }

    /// Judges a note by a press, which unlike an auto-hit can light Ember.
    #[inline(always)]
    fn take(&mut self, index: usize, kind: NoteKind, rating: Rating, at: u32) -> RhythmEffect {
        self.hit(index, kind, rating, at);
        if self.tally.combo == EMBER_COMBO {
            self.ignite(rating, at);
        }
        RhythmEffect::Hit(index as u8)
    }

    /// A press that takes no note is a stray, unless it is in the window of one that Ember claimed.
    #[cold]
    fn press_in_vain(&mut self, lane: usize, at: u32) -> RhythmEffect {
        self.lanes[lane] = Lane { down: true, tap: None, pressed_at: at };
        // Notes are over 200 ms apart, so only the last two judged can still have a window open.
        let nearby = self.notes[self.first_unjudged.saturating_sub(2)..].iter();
        let claimed = nearby.take_while(|(note, _)| note.at <= at + self.window_ms).any(|(note, state)| {
            state.auto && note.lane_mask >> lane & 1 == 1 && at <= note.at + self.window_ms
        });
        if claimed {
            return RhythmEffect::Ignored;
        }
        self.tally.stray = self.tally.stray.saturating_add(1);
        RhythmEffect::Stray
    }

    /// Claims the next two seconds' notes for Ember, if this rating raised the combo.
    #[cold]
    fn ignite(&mut self, rating: Rating, at: u32) {
        if self.setup.pet != Pet::Ember || rating > Rating::Good {
            return;
        }
        self.ember_until = at + EMBER_MS;
        let ahead = self.notes[self.first_unjudged..].iter_mut();
        for (note, state) in ahead.take_while(|(note, _)| note.at <= self.ember_until) {
            state.auto |= state.judgement.is_none() && note.at > at;
        }
        (self.timer_at, self.due_at) = (at, at);
    }

    /// A quit, an input after the end, or an invalid one.
    #[cold]
    fn apply_rare(&mut self, Input { at, action }: Input) -> Result<RhythmEffect, InputError> {
        match action {
            Action::Quit if self.plays_at(at) => {
                self.stop(RhythmEnd::Quit, at);
                Ok(RhythmEffect::Quit)
            }
            Action::Press { lane: 0..4 } | Action::Release { lane: 0..4 } | Action::Quit => {
                Ok(RhythmEffect::Ignored)
            }
            Action::Press { lane } | Action::Release { lane } => Err(InputError::Lane(lane)),
            other => Err(InputError::other_game(other, GameKind::Rhythm)),
        }
    }
}

impl Game for Rhythm {
    type Effect = RhythmEffect;
    type Outcome = RhythmOutcome;

    #[inline]
    fn advance(&mut self, to: u32) {
        self.plays_at(self.now.max(to));
    }

    #[inline(always)]
    fn apply(&mut self, input: Input) -> Result<RhythmEffect, InputError> {
        InputError::check_order(self.now, input)?;
        let Input { at, action } = input;
        match action {
            Action::Press { lane: lane @ 0..4 } if self.plays_at(at) => Ok(self.press(lane as usize, at)),
            Action::Release { lane: lane @ 0..4 } if self.plays_at(at) => Ok(self.release(lane as usize, at)),
            _ => self.apply_rare(input),
        }
    }

    fn finish(&mut self) -> RhythmOutcome {
        self.advance(self.setup.song.length_ms());
        self.tally.outcome(self.setup, self.end().unwrap_or(RhythmEnd::Completed))
    }

    fn score(&self) -> u32 {
        self.tally.score
    }

    fn played_ms(&self) -> u32 {
        self.end.map_or(self.now, |(_, at)| at)
    }

    fn state_words(&self) -> Vec<u32> {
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

//! Judges presses against a chart as time passes.

use super::{
    LANES, Note, NoteKind, Pet, Rating, RhythmEnd, RhythmOutcome, RhythmSetup, Tally, chart,
    pets::{EMBER_COMBO, EMBER_MS},
};
use crate::{Action, Game, GameKind, Input, InputError, Seed, SetupError};

/// A hold's beat still pays if its lane was released at most this long before.
const RELEASE_GRACE_MS: u32 = 100;

/// How and when a note was judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Judgement {
    pub at: u32,
    /// For the head alone.
    pub points: u16,
    pub rating: Rating,
}

/// What has happened to one note.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NoteState {
    pub judgement: Option<Judgement>,
    /// Whether Ember has claimed it.
    pub auto: bool,
    /// A hold's beats that have paid.
    pub beats_paid: u8,
    /// The lane of a double that has been pressed, and that press's rating.
    pub half: Option<(u8, Rating)>,
}

/// A press that took a note, as evidence of how the song was played.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tap {
    /// The index of the note.
    pub note: u8,
    pub lane: u8,
    /// The press's time less the note's: negative is early.
    pub error_ms: i16,
    /// How long the lane stayed down, if a `release` ended the press.
    pub down_ms: Option<u16>,
}

/// What an input did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum RhythmEffect {
    /// The press judged the note with this index.
    Hit(u8),
    /// The press was the first of this double's two.
    Half(u8),
    /// The press took no note.
    Stray,
    Released,
    Quit,
    /// The song was over, the lane was already up, or Ember had claimed the note.
    Ignored,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Lane {
    down: bool,
    /// The tap that holds the lane down.
    tap: Option<u8>,
    hold: Option<Hold>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Hold {
    note: u8,
    beats_left: u8,
    beat_points: u32,
    next_beat_at: u32,
}

/// Something that happens by time alone.
#[derive(Clone, Copy)]
enum Due {
    Miss(usize),
    AutoHit(usize),
    Beat(usize),
    End,
}

/// A song in progress.
#[derive(Debug, Clone)]
pub struct Rhythm {
    setup: RhythmSetup,
    window_ms: u32,
    notes: Vec<(Note, NoteState)>,
    lanes: [Lane; LANES],
    tally: Tally,
    taps: Vec<Tap>,
    now: u32,
    end: Option<(RhythmEnd, u32)>,
    /// Every note before this one is judged.
    first_unjudged: usize,
    /// No earlier than this is a hold's beat, an auto-hit or the song's end due.
    timer_at: u32,
    /// No earlier than this is anything due, a Miss included.
    due_at: u32,
}

impl Rhythm {
    /// Deals the chart and stands at time 0.
    pub fn new(seed: &Seed, setup: RhythmSetup) -> Result<Self, SetupError> {
        setup.check()?;
        Ok(Self::with_chart(chart(seed, setup.song), setup))
    }

    pub(super) fn with_chart(chart: Vec<Note>, setup: RhythmSetup) -> Self {
        Self {
            setup,
            window_ms: setup.pet.window_ms(),
            taps: Vec::with_capacity(chart.len() * 5 / 4),
            notes: chart.into_iter().map(|note| (note, NoteState::default())).collect(),
            lanes: Default::default(),
            tally: Tally::new(),
            now: 0,
            end: None,
            first_unjudged: 0,
            timer_at: setup.song.length_ms(),
            due_at: 0,
        }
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
        self.lanes.map(|lane| lane.hold.map(|hold| hold.note))
    }

    /// How the song ended, if it has.
    pub fn end(&self) -> Option<RhythmEnd> {
        self.end.map(|(end, _)| end)
    }

    /// When the first unjudged note would be missed.
    #[inline]
    fn miss_at(&self) -> u32 {
        self.notes.get(self.first_unjudged).map_or(u32::MAX, |(note, _)| note.at + self.window_ms + 1)
    }

    /// The next beat or auto-hit, or else the end.
    fn next_timer(&self) -> (u32, Due) {
        let mut next = (self.setup.song.length_ms(), Due::End);
        for (index, lane) in self.lanes.iter().enumerate() {
            if let Some(hold) = lane.hold.filter(|hold| hold.next_beat_at < next.0) {
                next = (hold.next_beat_at, Due::Beat(index));
            }
        }
        if self.setup.pet == Pet::Ember {
            let ahead = self.notes.iter().enumerate().skip(self.first_unjudged);
            let auto = ahead
                .take_while(|(_, (note, _))| note.at <= self.now.saturating_add(EMBER_MS).min(next.0))
                .find(|(_, (_, state))| state.auto && state.judgement.is_none());
            if let Some((index, (note, _))) = auto {
                next = (note.at, Due::AutoHit(index));
            }
        }
        next
    }

    #[inline(never)]
    fn run_until(&mut self, to: u32) {
        while self.end.is_none() {
            let timer = self.next_timer();
            let miss_at = self.miss_at();
            let (at, due) =
                if miss_at <= timer.0 { (miss_at, Due::Miss(self.first_unjudged)) } else { timer };
            if at > to {
                (self.timer_at, self.due_at) = (timer.0, at);
                return;
            }
            match due {
                Due::Miss(index) => self.miss(index, at),
                Due::AutoHit(index) => self.hit(index, Rating::Perfect, at),
                Due::Beat(lane) => self.beat(lane),
                Due::End => self.end = Some((RhythmEnd::Completed, at)),
            }
        }
        self.due_at = u32::MAX;
    }

    #[inline]
    fn judge(&mut self, index: usize, judgement: Judgement) {
        self.notes[index].1.judgement = Some(judgement);
        while self.notes.get(self.first_unjudged).is_some_and(|(_, state)| state.judgement.is_some()) {
            self.first_unjudged += 1;
        }
        self.due_at = self.timer_at.min(self.miss_at());
    }

    fn miss(&mut self, index: usize, at: u32) {
        self.tally.missed(self.setup.pet);
        self.judge(index, Judgement { at, points: 0, rating: Rating::Miss });
        if self.setup.health_bar && self.tally.health == 0 {
            self.end = Some((RhythmEnd::Failed, at));
        }
    }

    #[inline]
    fn hit(&mut self, index: usize, rating: Rating, at: u32) {
        let note = self.notes[index].0;
        let (points, beat_points) = self.tally.hit(self.setup.pet, note.kind(), rating);
        if note.beats > 0 {
            let next_beat_at = self.setup.song.half_beat_ms(u32::from(note.half_beat) + 2);
            self.lanes[note.lane_mask.trailing_zeros() as usize].hold =
                Some(Hold { note: index as u8, beats_left: note.beats, beat_points, next_beat_at });
            self.timer_at = self.timer_at.min(next_beat_at);
        }
        self.judge(index, Judgement { at, points: points as u16, rating });
    }

    fn beat(&mut self, lane: usize) {
        let Some(mut hold) = self.lanes[lane].hold else { return };
        let (note, state) = &mut self.notes[usize::from(hold.note)];
        self.tally.score += hold.beat_points;
        state.beats_paid += 1;
        hold.beats_left -= 1;
        hold.next_beat_at =
            self.setup.song.half_beat_ms(u32::from(note.half_beat) + 2 * u32::from(state.beats_paid + 1));
        self.lanes[lane].hold = (hold.beats_left > 0).then_some(hold);
    }

    /// Ends the lane's hold, but for a beat within the grace. Beats are too far apart for two to be.
    #[inline]
    fn let_go(&mut self, lane: usize, at: u32) {
        let slot = &mut self.lanes[lane].hold;
        if let Some(hold) = slot.filter(|hold| !self.notes[usize::from(hold.note)].1.auto) {
            *slot = (hold.next_beat_at <= at + RELEASE_GRACE_MS).then_some(Hold { beats_left: 1, ..hold });
        }
    }

    #[inline]
    fn release(&mut self, lane: usize, at: u32) -> RhythmEffect {
        if !std::mem::take(&mut self.lanes[lane].down) {
            return RhythmEffect::Ignored;
        }
        self.let_go(lane, at);
        if let Some(tap) = self.lanes[lane].tap.take() {
            let tap = &mut self.taps[usize::from(tap)];
            let pressed_at = self.notes[usize::from(tap.note)].0.at.wrapping_add_signed(tap.error_ms.into());
            tap.down_ms = Some((at - pressed_at) as u16);
        }
        RhythmEffect::Released
    }

    /// The note, judged or not, whose window in `lane` holds `at`. Windows in one lane never overlap.
    #[inline]
    fn note_under(&self, lane: usize, at: u32) -> Option<usize> {
        // Ember's notes are judged at their own time, and go on ignoring presses until their windows close.
        let behind = if self.setup.pet == Pet::Ember { 2 } else { 0 };
        let mut index = self.first_unjudged.saturating_sub(behind);
        while let Some((note, _)) = self.notes.get(index).filter(|(note, _)| note.at <= at + self.window_ms) {
            if note.lane_mask >> lane & 1 == 1 && at <= note.at + self.window_ms {
                return Some(index);
            }
            index += 1;
        }
        None
    }

    #[inline]
    fn press(&mut self, lane: usize, at: u32) -> RhythmEffect {
        self.let_go(lane, at);
        self.lanes[lane].down = true;
        self.lanes[lane].tap = None;
        let Some(index) = self.note_under(lane, at) else { return self.stray() };
        let (note, state) = self.notes[index];
        if state.auto {
            return RhythmEffect::Ignored;
        }
        if state.judgement.is_some() || state.half.is_some_and(|(first, _)| usize::from(first) == lane) {
            return self.stray();
        }

        let error_ms = at.wrapping_sub(note.at) as i16;
        self.lanes[lane].tap = Some(self.taps.len() as u8);
        self.taps.push(Tap { note: index as u8, lane: lane as u8, error_ms, down_ms: None });
        let mut rating = Rating::of_distance(error_ms.unsigned_abs().into());
        if note.kind() == NoteKind::Double {
            let Some((_, first)) = state.half else {
                self.notes[index].1.half = Some((lane as u8, rating));
                return RhythmEffect::Half(index as u8);
            };
            rating = rating.max(first);
        }
        self.hit(index, rating, at);
        if self.setup.pet == Pet::Ember && self.tally.combo == EMBER_COMBO && rating <= Rating::Good {
            self.ignite(at);
        }
        RhythmEffect::Hit(index as u8)
    }

    fn stray(&mut self) -> RhythmEffect {
        self.tally.stray = self.tally.stray.saturating_add(1);
        RhythmEffect::Stray
    }

    /// Claims the next two seconds' notes for Ember.
    #[cold]
    fn ignite(&mut self, at: u32) {
        for (note, state) in &mut self.notes[self.first_unjudged..] {
            state.auto |= state.judgement.is_none() && note.at > at && note.at <= at + EMBER_MS;
        }
        (self.timer_at, self.due_at) = (at, at);
    }
}

impl Game for Rhythm {
    type Effect = RhythmEffect;
    type Outcome = RhythmOutcome;

    #[inline]
    fn advance(&mut self, to: u32) {
        self.now = self.now.max(to);
        if self.due_at <= to {
            self.run_until(to);
        }
    }

    #[inline]
    fn apply(&mut self, input: Input) -> Result<RhythmEffect, InputError> {
        InputError::check_order(self.now, input)?;
        match input.action {
            Action::Press { lane: 0..=3 } | Action::Release { lane: 0..=3 } | Action::Quit => {}
            Action::Press { lane } | Action::Release { lane } => return Err(InputError::Lane(lane)),
            other => return Err(InputError::other_game(other, GameKind::Rhythm)),
        }
        self.advance(input.at);
        Ok(match input.action {
            _ if self.end.is_some() => RhythmEffect::Ignored,
            Action::Press { lane } => self.press(lane as usize, input.at),
            Action::Release { lane } => self.release(lane as usize, input.at),
            _ => {
                self.end = Some((RhythmEnd::Quit, input.at));
                RhythmEffect::Quit
            }
        })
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
        for lane in &self.lanes {
            words.extend([u32::from(lane.down), lane.hold.map_or(0, |hold| hold.beats_left.into())]);
        }
        words.extend(self.notes.iter().map(|(_, state)| {
            let rating = state.judgement.map_or(0, |judgement| judgement.rating as u8 + 1);
            let half = state.half.map_or(0, |(lane, rating)| 1 + lane + 4 * rating as u8);
            u32::from_le_bytes([rating, state.beats_paid, half, state.auto.into()])
        }));
        words
    }
}

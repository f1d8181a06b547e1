//! What a press or a release does.

use super::{Hold, Lane, Rhythm};
use crate::rhythm::{
    NoteKind, Pet, Rating, RhythmEffect, Tap,
    pets::{EMBER_COMBO, EMBER_MS},
};

/// A hold's beat still pays if its lane was released at most this long before.
const RELEASE_GRACE_MS: u32 = 100;

impl Rhythm {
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
    pub(super) fn release(&mut self, lane: usize, at: u32) -> RhythmEffect {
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
    pub(super) fn press(&mut self, lane: usize, at: u32) -> RhythmEffect {
        self.let_go(lane, at);
        // No window has closed from the first unjudged note on, and that is nearly always the note meant.
        let index = match self.notes.get(self.first_unjudged) {
            Some((note, _)) if note.needs(lane) => self.first_unjudged,
            _ => self.later_note(lane),
        };
        let Some(&(note, ref state)) =
            self.notes.get(index).filter(|(note, _)| note.at <= at + self.window_ms)
        else {
            return self.press_in_vain(lane, at);
        };
        if state.auto || state.judgement.is_some() {
            return self.press_in_vain(lane, at);
        }
        let error_ms = at.wrapping_sub(note.at).cast_signed();
        let rating = || Rating::of_error(error_ms);
        let tap = Tap { note: index as u8, lane: lane as u8, error_ms: error_ms as i16, down_ms: None };
        // The commonest cases have arms of their own, each compiled without the others' tests.
        match (note.kind(), state.half) {
            (NoteKind::Single, _) if Rating::is_perfect(error_ms) => {
                self.take(index, tap, NoteKind::Single, Rating::Perfect, at)
            }
            (NoteKind::Single, _) => self.take(index, tap, NoteKind::Single, rating(), at),
            (NoteKind::Hold, _) => self.take(index, tap, NoteKind::Hold, rating(), at),
            (NoteKind::Double, Some((first, _))) if first == tap.lane => self.press_in_vain(lane, at),
            (NoteKind::Double, Some((_, first))) => {
                self.take(index, tap, NoteKind::Double, rating().max(first), at)
            }
            (NoteKind::Double, None) => {
                self.notes[index].1.half = Some((tap.lane, rating()));
                self.record(tap, at);
                RhythmEffect::Half(tap.note)
            }
        }
    }

    #[inline(always)]
    fn record(&mut self, tap: Tap, at: u32) {
        self.lanes[usize::from(tap.lane)] =
            Lane { down: true, tap: Some(self.taps.len() as u8), pressed_at: at };
        self.taps.push(tap);
    }

    /// The index of the lane's next note, or past the last.
    #[cold]
    fn later_note(&self, lane: usize) -> usize {
        let ahead = &self.notes[self.first_unjudged..];
        self.first_unjudged + ahead.iter().take_while(|(note, _)| !note.needs(lane)).count()
    }

    /// Judges a note by a press, which unlike an auto-hit can light Ember.
    #[inline(always)]
    fn take(&mut self, index: usize, tap: Tap, kind: NoteKind, rating: Rating, at: u32) -> RhythmEffect {
        self.hit(index, kind, rating, at);
        self.record(tap, at);
        if self.tally.combo == EMBER_COMBO {
            self.ignite(rating, at);
        }
        RhythmEffect::Hit(tap.note)
    }

    /// A press that takes no note is a stray, unless it is in the window of one that Ember claimed.
    #[cold]
    fn press_in_vain(&mut self, lane: usize, at: u32) -> RhythmEffect {
        self.lanes[lane] = Lane { down: true, tap: None, pressed_at: at };
        // Notes are over 200 ms apart, so only the last two judged can still have a window open.
        let nearby = self.notes[self.first_unjudged.saturating_sub(2)..].iter();
        let claimed = nearby
            .take_while(|(note, _)| note.at <= at + self.window_ms)
            .any(|(note, state)| state.auto && note.needs(lane) && at <= note.at + self.window_ms);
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
}

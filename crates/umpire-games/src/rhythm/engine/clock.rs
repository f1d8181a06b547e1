//! What happens by time alone: Misses, Ember's hits, hold beats and the end.

use super::{Hold, Rhythm};
use crate::rhythm::{Judgement, Rating, RhythmEnd};

impl Rhythm {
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

    pub(super) fn stop(&mut self, end: RhythmEnd, at: u32) {
        (self.end, self.due_at) = (Some((end, at)), 0);
    }

    /// Advances to an input's time, and says whether the song is still going.
    #[inline(always)]
    pub(super) fn plays_at(&mut self, at: u32) -> bool {
        self.now = at;
        at < self.due_at || {
            self.run_until(at);
            self.end.is_none()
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
}

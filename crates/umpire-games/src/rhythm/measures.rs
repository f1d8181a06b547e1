//! A song's timing, for the verdict's signals and for the scan.

use umpire_core::{Signal, Timing, steadiness};

use super::{Game, NoteKind, Rhythm, Tap};
use crate::measures::Measures;

impl Measures for Game {
    fn takes_attention(&self) -> bool {
        true
    }
}

pub(super) fn signals(song: &Rhythm) -> Vec<Signal> {
    let errors = song.taps().iter().map(|tap| tap.error_ms);
    // How long a hold is down is the chart's doing.
    let short =
        song.taps().iter().filter(|tap| song.notes()[usize::from(tap.note)].0.kind() != NoteKind::Hold);
    let lengths = short.filter_map(|tap| tap.down_ms.map(i64::from));
    steadiness::of_timing(errors).into_iter().chain(steadiness::of_key_down(lengths)).collect()
}

pub(super) fn timing(song: &Rhythm) -> Timing {
    let pressed_at =
        |tap: &Tap| song.notes()[usize::from(tap.note)].0.at.saturating_add_signed(tap.error_ms.into());
    let mut by_note = vec![[None; super::LANES]; song.notes().len()];
    for tap in song.taps() {
        by_note[usize::from(tap.note)][usize::from(tap.lane)] = Some(tap.error_ms);
    }
    Timing {
        window_ms: song.setup().pet.window_ms() as u16,
        errors_ms: by_note.iter().flatten().flatten().copied().collect(),
        errors_by_moment_ms: Some(
            by_note.iter().filter_map(|lanes| lanes.iter().find_map(|&error| error)).collect(),
        ),
        tapped_at: Some(song.taps().iter().map(pressed_at).collect()),
    }
}

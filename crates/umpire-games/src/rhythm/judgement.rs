//! What the engine records of each note and each press.

use super::Rating;

/// How and when a note was judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Judgement {
    pub at: u32,
    /// For the head alone.
    pub points: u16,
    pub rating: Rating,
}

/// What has happened to one note.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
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

//! What must hold of every game, whatever is played.

pub mod stores;

use arbitrary::Arbitrary;
use umpire_core::{
    Claim, Input, InputLog, Manifest, Outcome, Play, Replay, Ruleset, Seed, Setup, SetupError, Status,
    TrailPoint,
};

/// Any action at any time, for the inputs that no honest client sends.
#[derive(Debug, Arbitrary)]
pub struct Wild {
    at: u32,
    verb: u8,
    argument: i32,
}

impl Wild {
    /// One of the game's verbs, with any value.
    fn input(&self, manifest: &Manifest) -> Input {
        let verb = usize::from(self.verb) % manifest.verbs().len();
        let has_argument = !manifest.verbs()[verb].arguments.is_empty();
        Input::new(self.at, verb as u32, if has_argument { self.argument.into() } else { 0 })
    }
}

/// A game played as a client plays it, and the log that the client would keep.
pub struct Client<G> {
    pub game: G,
    ruleset: &'static dyn Ruleset,
    replay: Replay,
    inputs: Vec<Input>,
}

impl<G: Play> Client<G> {
    /// `deal` makes the game in its own type, for a target to look into.
    pub fn new(
        seed: u64,
        setup: impl Into<Setup>,
        deal: impl FnOnce(&Seed) -> Result<G, SetupError>,
    ) -> Self {
        let replay = Replay::new(Seed::from_number(seed), setup.into(), InputLog::default());
        let ruleset =
            umpire_games::catalogue().get(replay.setup.game(), replay.rules).expect("the game is built in");
        let game = deal(&replay.seed).expect("the targets make only legal setups");
        Self { game, ruleset, replay, inputs: Vec::new() }
    }

    /// The time of the last input that was accepted.
    pub fn now(&self) -> u32 {
        self.inputs.last().map_or(0, |input| input.at)
    }

    /// Logs the input if the game takes it. A refused input must change nothing.
    pub fn play(&mut self, input: Input) {
        let (before, score) = (self.game.state_hash(), self.game.score());
        match self.game.apply(&input) {
            Ok(()) => self.inputs.push(input),
            Err(_) => assert_eq!(self.game.state_hash(), before, "the refused {input:?} changed the state"),
        }
        assert!(self.game.score() >= score, "{input:?} lowered the score");
    }

    pub fn play_wild(&mut self, wild: &Wild) {
        self.play(wild.input(self.ruleset.manifest()));
    }

    /// Checks that the size of a time step doesn't matter, and that the verifier agrees with the client.
    pub fn finish(mut self) -> Outcome {
        let mut stepped =
            self.ruleset.deal(&self.replay.seed, &self.replay.setup).expect("it was dealt before");
        self.replay.inputs = self.ruleset.manifest().log(&self.inputs);
        for input in &self.inputs {
            stepped.advance(input.at.saturating_sub(16));
            stepped.advance(input.at);
            stepped.apply(input).expect("the client's game took it");
        }
        assert_eq!(stepped.state_hash(), self.game.state_hash());
        let last = TrailPoint::new(self.now(), self.game.score(), Some(self.game.state_hash()));

        let outcome = self.game.finish();
        assert_eq!(self.game.finish(), outcome);
        self.replay.claim = Some(Claim::new(outcome.score()));
        let verdict =
            umpire_core::verify(umpire_games::catalogue(), &self.replay).expect("the setup is legal");
        assert_eq!((verdict.status, &verdict.outcome), (Status::Verified, &outcome));

        let mut raised = Claim::new(i64::from(outcome.score()) + 1);
        raised.trail = Some(vec![last]);
        self.replay.claim = Some(raised);
        let mismatch = umpire_core::verify(umpire_games::catalogue(), &self.replay)
            .expect("the setup is legal")
            .mismatch;
        assert_eq!(mismatch.expect("the claim is false").first_difference, None);
        outcome
    }
}

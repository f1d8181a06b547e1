//! What must hold of every game, whatever is played.

pub mod stores;

use arbitrary::Arbitrary;
use umpire_core::{Claim, Replay, Status, TrailPoint};
use umpire_games::{Action, AnyGame, Game, Input, Outcome, Seed, Setup};

/// Any action at any time, for the inputs that no honest client sends.
#[derive(Debug, Arbitrary)]
pub struct Wild {
    at: u32,
    verb: u8,
    argument: i32,
}

impl Wild {
    fn input(&self) -> Input {
        let value = self.argument;
        let actions = [
            Action::Press { lane: value },
            Action::Release { lane: value },
            Action::Quit,
            Action::Start { level: value },
            Action::Shoot { angle: value },
            Action::Swap,
            Action::Steady,
            Action::Push,
        ];
        actions[usize::from(self.verb) % actions.len()].at(self.at)
    }
}

/// A game played as a client plays it, and the log that the client would keep.
pub struct Client {
    pub game: AnyGame,
    replay: Replay,
}

impl Client {
    pub fn new(seed: u64, setup: Setup) -> Self {
        let seed = Seed::from_number(seed);
        let game = AnyGame::new(&seed, &setup).expect("the targets make only legal setups");
        Self { game, replay: Replay::new(seed, setup, Vec::new()) }
    }

    /// The time of the last input that was accepted.
    pub fn now(&self) -> u32 {
        self.replay.inputs.last().map_or(0, |input| input.at)
    }

    /// Logs the input if the game takes it. A refused input must change nothing.
    pub fn play(&mut self, input: Input) {
        let (before, score) = (self.game.state_words(), self.game.score());
        match self.game.apply(input) {
            Ok(()) => self.replay.inputs.push(input),
            Err(_) => assert_eq!(self.game.state_words(), before, "the refused {input:?} changed the state"),
        }
        assert!(self.game.score() >= score, "{input:?} lowered the score");
    }

    pub fn play_wild(&mut self, wild: &Wild) {
        self.play(wild.input());
    }

    /// Checks that the size of a time step doesn't matter, and that the verifier agrees with the client.
    pub fn finish(mut self) -> Outcome {
        let mut stepped = AnyGame::new(&self.replay.seed, &self.replay.setup).expect("it was dealt before");
        for &input in &self.replay.inputs {
            stepped.advance(input.at.saturating_sub(16));
            stepped.advance(input.at);
            stepped.apply(input).expect("the client's game took it");
        }
        assert_eq!(stepped.state_words(), self.game.state_words());
        let last = TrailPoint::new(self.now(), self.game.score(), Some(self.game.state_hash()));

        let outcome = self.game.finish();
        assert_eq!(self.game.finish(), outcome);
        self.replay.claim = Some(Claim::new(outcome.score()));
        let verdict = umpire_verify::verify(&self.replay).expect("the setup is legal");
        assert_eq!((verdict.status, &verdict.outcome), (Status::Verified, &outcome));

        let mut raised = Claim::new(i64::from(outcome.score()) + 1);
        raised.trail = Some(vec![last]);
        self.replay.claim = Some(raised);
        let mismatch = umpire_verify::verify(&self.replay).expect("the setup is legal").mismatch;
        assert_eq!(mismatch.expect("the claim is false").first_difference, None);
        outcome
    }
}

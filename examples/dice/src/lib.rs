//! Dice: throw five dice, throw any of them again up to twice, and bank the hand. A game is three hands.

use serde::{Deserialize, Serialize};
use umpire_rules::{Game, Input, InvalidInput, Random, Verb};

const DICE: usize = 5;
const HANDS: u32 = 3;
const RETHROWS: u32 = 2;
const EVERY_DIE: i64 = (1 << DICE) - 1;

#[derive(Serialize)]
struct Dice {
    faces: [u32; DICE],
    rethrows_left: u32,
    hands: u32,
    score: u32,
    best_match: u32,
}

#[derive(Deserialize)]
struct Setup {}

#[derive(Serialize)]
struct Outcome {
    score: u32,
    completed: bool,
    best_match: u32,
}

impl Dice {
    /// `dice` has a bit for each die to throw.
    fn throw(&mut self, dice: i64, random: &mut Random) {
        for (index, face) in self.faces.iter_mut().enumerate() {
            if dice & (1 << index) != 0 {
                *face = 1 + random.below(6);
            }
        }
    }

    /// A hand scores its pips, times the most dice that show one face.
    fn bank(&mut self, random: &mut Random) {
        let showing = |face| self.faces.iter().filter(|&&other| other == face).count() as u32;
        let matched = (1..=6).map(showing).max().unwrap_or(1);
        self.score += matched * self.faces.iter().sum::<u32>();
        self.best_match = self.best_match.max(matched);
        self.hands += 1;
        self.rethrows_left = RETHROWS;
        self.throw(EVERY_DIE, random);
    }
}

impl Game for Dice {
    const NAME: &str = "dice";
    const INPUTS: &[Verb] = &[Verb("throw", &[("dice", 1..=EVERY_DIE)]), Verb("bank", &[])];

    type Setup = Setup;
    type Outcome = Outcome;

    fn init(_: Setup, random: &mut Random) -> Result<Self, InvalidInput> {
        let mut game = Self { faces: [0; DICE], rethrows_left: RETHROWS, hands: 0, score: 0, best_match: 0 };
        game.throw(EVERY_DIE, random);
        Ok(game)
    }

    fn check(&self, input: Input<'_>) -> Result<(), InvalidInput> {
        if input.verb == "throw" && self.rethrows_left == 0 {
            return Err("no throw is left: bank the hand".into());
        }
        Ok(())
    }

    fn apply(&mut self, input: Input<'_>, random: &mut Random) -> Result<(), InvalidInput> {
        match (input.verb, input.values) {
            ("throw", &[dice]) => {
                self.rethrows_left -= 1;
                self.throw(dice, random);
            }
            _ => self.bank(random),
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.hands == HANDS
    }

    fn outcome(&self) -> Outcome {
        Outcome { score: self.score, completed: self.is_over(), best_match: self.best_match }
    }

    fn describe(&self, input: Input<'_>) -> String {
        match input.values {
            [dice] => format!("threw {} of the dice, and has {:?}", dice.count_ones(), self.faces),
            _ => format!("banked hand {}", self.hands),
        }
    }

    fn draw(&self) -> String {
        let die = |(index, face): (usize, &u32)| {
            let x = 12 * index;
            format!(
                r#"<rect x="{x}" width="10" height="10" rx="2" fill="tan"/><text x="{}" y="8">{face}</text>"#,
                x + 3
            )
        };
        let dice: String = self.faces.iter().enumerate().map(die).collect();
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 58 10" font-size="8">{dice}</svg>"#)
    }
}

umpire_rules::export!(Dice);

//! Crack a safe: guess its number, and be told "higher" or "lower". Each safe has twice the numbers of the last.

use serde::{Deserialize, Serialize};
use umpire_rules::{End, Game, Input, InvalidInput, Random, Start, Value, Verb, json};

const SAFES: u32 = 16;

#[derive(Deserialize)]
pub struct Setup {
    #[serde(default = "first_safe")]
    safe: u32,
    /// It gives one more guess.
    #[serde(default)]
    stethoscope: bool,
}

fn first_safe() -> u32 {
    1
}

#[derive(Serialize)]
pub struct Safe {
    guesses_left: u32,
    /// The dealer's last reply.
    hint: Value,
}

impl Safe {
    fn is_open(&self) -> bool {
        self.hint == "open"
    }
}

impl Game for Safe {
    const NAME: &str = "safe";
    const INPUTS: &[Verb] = &[Verb("guess", &[("number", 1..=1 << SAFES)])];
    const SAVE: Option<&str> = Some(r#"{"cracked": 0}"#);
    const DEALT: &[&str] = &["guess"];

    type Setup = Setup;
    type Outcome = Value;

    fn start(setup: Setup, start: &mut Start, _: &mut Random) -> Result<Self, InvalidInput> {
        let cracked = start.player().save["cracked"].as_u64().unwrap_or(0);
        if !(1..=SAFES).contains(&setup.safe) || u64::from(setup.safe) > cracked + 1 {
            return Err("that safe is locked away".into());
        }
        if setup.stethoscope {
            start.charge("stethoscope");
        }
        Ok(Self { guesses_left: setup.safe + u32::from(setup.stethoscope), hint: Value::Null })
    }

    fn deal(setup: Setup, guesses: &[Input<'_>], random: &mut Random) -> Vec<Value> {
        let number = 1 + i64::from(random.below(1 << setup.safe));
        let hint = |guess: &Input<'_>| match number.cmp(&guess.values[0]) {
            std::cmp::Ordering::Less => json!("lower"),
            std::cmp::Ordering::Equal => json!("open"),
            std::cmp::Ordering::Greater => json!("higher"),
        };
        guesses.iter().map(hint).collect()
    }

    fn apply(&mut self, _: Input<'_>, _: &mut Random) -> Result<(), InvalidInput> {
        Err("every guess goes to the dealer".into())
    }

    fn apply_reply(&mut self, _: Input<'_>, hint: Value, _: &mut Random) -> Result<(), InvalidInput> {
        self.guesses_left -= 1;
        self.hint = hint;
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.is_open() || self.guesses_left == 0
    }

    fn outcome(&self) -> Value {
        json!({"score": u32::from(self.is_open()), "completed": self.is_open()})
    }

    fn describe(&self, input: Input<'_>) -> String {
        format!("guessed {}, and was told {}", input.values[0], self.hint)
    }

    fn draw(&self) -> String {
        let colour = if self.is_open() { "gold" } else { "silver" };
        let door = format!(r#"<rect width="40" height="40" rx="4" fill="{colour}"/>"#);
        let dial = format!(r#"<text x="20" y="23" text-anchor="middle">{} left</text>"#, self.guesses_left);
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 40" font-size="9">{door}{dial}</svg>"#
        )
    }

    fn settle(save: &mut Value, End { outcome, setup, rewarded, .. }: End<Setup>, _: &mut Random) -> Value {
        let is_new = save["cracked"].as_u64() < Some(setup.safe.into());
        let first_crack = rewarded && outcome["completed"] == true && is_new;
        if first_crack {
            save["cracked"] = setup.safe.into();
        }
        json!({"first_crack": first_crack})
    }
}

umpire_rules::export!(Safe);

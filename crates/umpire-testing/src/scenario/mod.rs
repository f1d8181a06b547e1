//! Scenario fixtures: one player's steps through the economy, and what is expected of each.

mod boards;
mod expectation;
mod run;
mod time;

use schemars::JsonSchema;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Map, Value};
use umpire_core::{Refusal, Seed, json};
use umpire_economy::{Correction, Goods};
use umpire_games::bots::Skill;

pub use self::{
    expectation::Expect,
    run::{Seen, Surroundings},
};

/// Each of a step's `times` counts.
const MOST_STEPS: u64 = 10_000;

/// One new player's steps through the economy. A field that is not listed here is refused.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// What the scenario shows, for people.
    #[serde(rename = "note")]
    _note: Option<String>,
    /// When it begins, with an offset. By default, 2027-01-15T12:00:00Z.
    at: Option<String>,
    /// Keys to change in the economy that it is run with.
    config: Option<Map<String, Value>>,
    #[schemars(length(min = 1, max = MOST_STEPS))]
    steps: Vec<Step>,
}

/// One action, or `start` and `play` together, or only an `expect`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a step, such as {\"grant\": {\"coins\": 5}}")]
struct Step {
    #[serde(rename = "note")]
    _note: Option<String>,
    grant: Option<Goods>,
    spend: Option<Goods>,
    transact: Option<Exchange>,
    start: Option<Start>,
    play: Option<Play>,
    /// A length of time such as "30m" or "1h 59m 59s", or the moment to wait for.
    wait: Option<String>,
    correct: Option<Correction>,
    /// With `"correct": "reverse"`: also takes back the unlocks.
    with_unlocks: Option<bool>,
    /// True freezes the player, and false unfreezes them.
    freeze: Option<bool>,
    /// Waits for the end of the last session's period on a board, and closes it.
    close: Option<boards::Close>,
    /// Keys to change in the economy, from here on.
    config: Option<Map<String, Value>>,
    /// A name for the session, grant, spend or transaction that this step makes.
    name: Option<String>,
    /// The name of what to play or to correct. By default, the last that was made.
    of: Option<String>,
    /// How many times the step is taken. `expect` is of the last, and no earlier one may be refused.
    #[schemars(range(min = 1))]
    times: Option<u32>,
    expect: Option<Expect>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Exchange {
    take: Option<Goods>,
    give: Option<Goods>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a start, such as {\"game\": \"bubble\"}")]
struct Start {
    /// This and the next four are as in a request to start. With a replay file, they default to the file's.
    game: Option<String>,
    setup: Option<Map<String, Value>>,
    rules: Option<u32>,
    client: Option<String>,
    board: Option<String>,
    /// By default the replay file's, or else the number of this start in the scenario.
    seed: Option<Seed>,
    /// It decides food drops, rewards by chance, and Wind's rolls. By default, the same as `seed`.
    hidden_seed: Option<Seed>,
}

/// Plays a session, lets its time pass, and settles it.
#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a play, such as {\"bot\": \"good\"} or {\"replay\": \"song.json\"}"
)]
struct Play {
    bot: Option<Skill>,
    /// Another performance by the same bot.
    variation: Option<u64>,
    /// The path of a replay file, from the scenario's folder. Without `of`, the step starts a session for it.
    replay: Option<String>,
    /// The score to claim, in place of the bot's or the file's.
    claim: Option<i64>,
}

impl Scenario {
    /// Whether a file is meant as a scenario, and not as a replay.
    pub fn is_in(bytes: &[u8]) -> bool {
        #[derive(Deserialize)]
        struct Fields {
            steps: Option<IgnoredAny>,
            inputs: Option<IgnoredAny>,
        }

        json::read(bytes).is_ok_and(|Fields { steps, inputs }| steps.is_some() && inputs.is_none())
    }

    /// Reads a scenario's file.
    pub fn read(bytes: &[u8]) -> Result<Self, Refusal> {
        let scenario: Self = json::read(bytes)?;
        let steps: u64 = scenario.steps.iter().map(|step| u64::from(step.times.unwrap_or(1))).sum();
        if !(1..=MOST_STEPS).contains(&steps) {
            return Err(Refusal::malformed(format!(
                "a scenario takes 1 to {MOST_STEPS} steps, and this takes {steps}"
            )));
        }
        for (index, step) in scenario.steps.iter().enumerate() {
            step.check().map_err(|problem| in_step(index, Refusal::malformed(problem)))?;
        }
        Ok(scenario)
    }
}

fn in_step(index: usize, refusal: Refusal) -> Refusal {
    Refusal::new(refusal.code, format!("steps[{index}]: {refusal}"))
}

impl Step {
    /// Refuses what would be ignored, or could be read in two ways.
    fn check(&self) -> Result<(), &'static str> {
        let transfers = [self.grant.is_some(), self.spend.is_some(), self.transact.is_some()];
        let others = [
            self.wait.is_some(),
            self.correct.is_some(),
            self.freeze.is_some(),
            self.config.is_some(),
            self.close.is_some(),
        ];
        let is_session = self.start.is_some() || self.play.is_some();
        let actions =
            transfers.iter().chain(&others).chain([&is_session]).filter(|&&is_given| is_given).count();
        let takes_of = self.correct.is_some() || self.play.is_some() && self.start.is_none();
        let play = self.play.as_ref();
        let faults = [
            (actions > 1, "a step has one action, or `start` and `play` together"),
            (actions == 0 && self.expect.is_none(), "a step needs an action or an `expect`"),
            (self.times == Some(0), "`times` is at least 1"),
            (self.of.is_some() && !takes_of, "`of` goes with `correct`, or with `play` alone"),
            (
                self.name.is_some() && !transfers.contains(&true) && !self.starts(),
                "`name` goes with a step that starts a session, grants, spends or transacts",
            ),
            (
                self.with_unlocks == Some(true) && self.correct != Some(Correction::Reverse),
                "`with_unlocks` goes with \"correct\": \"reverse\"",
            ),
            (
                play.is_some_and(|play| play.bot.is_some() == play.replay.is_some()),
                "`play` takes either `bot` or `replay`",
            ),
            (
                play.is_some_and(|play| play.bot.is_none() && play.variation.is_some()),
                "`variation` goes with `bot`",
            ),
        ];
        faults.into_iter().find(|&(is_so, _)| is_so).map_or(Ok(()), |(_, problem)| Err(problem))
    }

    /// Whether it starts a session.
    fn starts(&self) -> bool {
        self.start.is_some()
            || self.of.is_none() && self.play.as_ref().is_some_and(|play| play.replay.is_some())
    }
}

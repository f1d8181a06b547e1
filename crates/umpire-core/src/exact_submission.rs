//! Reads a submission whose JSON has only the documented names and forms, as the first release's client writes it.
//!
//! Games that shipped with that client send hundreds of objects for a song, and the lenient reader would take half of
//! a gateway's time. This gives up at the first thing that is different, and then that reader decides.

use serde::Deserialize;
use umpire_games::{Action, Input, StateHash};

use crate::{Claim, Submission, TrailPoint};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExactSubmission {
    ticket: String,
    inputs: Vec<ExactInput>,
    claim: Option<ExactClaim>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExactInput {
    at: u32,
    #[serde(rename = "do")]
    verb: Verb,
    lane: Option<i32>,
    level: Option<i32>,
    angle: Option<i32>,
}

/// Read as an identifier, which only a string can be. An enum could also be an object.
#[derive(Deserialize)]
#[serde(variant_identifier, rename_all = "lowercase")]
enum Verb {
    Press,
    Release,
    Quit,
    Start,
    Shoot,
    Swap,
    Steady,
    Push,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExactClaim {
    score: i64,
    trail: Option<Vec<ExactPoint>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExactPoint {
    at: u32,
    score: i64,
    hash: Option<StateHash>,
}

pub(crate) fn read(bytes: &[u8]) -> Option<Submission> {
    let text = str::from_utf8(bytes).ok().filter(|text| text.starts_with('{'))?;
    let ExactSubmission { ticket, inputs, claim } = serde_json::from_str(text).ok()?;
    let inputs = inputs.into_iter().map(input).collect::<Option<_>>()?;
    let point = |ExactPoint { at, score, hash }| TrailPoint { at, score, hash };
    let claim = claim.map(|ExactClaim { score, trail }| Claim {
        score,
        trail: trail.map(|points| points.into_iter().map(point).collect()),
    });
    Some(Submission { ticket, inputs, claim })
}

fn input(ExactInput { at, verb, lane, level, angle }: ExactInput) -> Option<Input> {
    let action = match verb {
        Verb::Press => Action::Press { lane: lane? },
        Verb::Release => Action::Release { lane: lane? },
        Verb::Quit => Action::Quit,
        Verb::Start => Action::Start { level: level? },
        Verb::Shoot => Action::Shoot { angle: angle? },
        Verb::Swap => Action::Swap,
        Verb::Steady => Action::Steady,
        Verb::Push => Action::Push,
    };
    Some(action.at(at))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json;

    const BODY: &str = r#"{"ticket":"AQ","inputs":[{"at":1,"do":"press","lane":2},{"at":2,"do":"release","lane":2},
        {"at":3,"do":"start","level":4},{"at":4,"do":"shoot","angle":-5},{"at":5,"do":"swap"},{"at":6,"do":"steady"},
        {"at":7,"do":"push"},{"at":8,"do":"quit"}],"claim":{"score":9,"trail":[{"at":1,"score":9,"hash":"00112233aabbccdd"}]}}"#;

    #[test]
    fn it_reads_every_kind_of_input_as_the_lenient_reader_does() {
        assert_eq!(read(BODY.as_bytes()), Some(json::read(BODY.as_bytes()).unwrap()));
    }

    #[test]
    fn after_any_small_edit_it_gives_up_or_agrees_with_the_lenient_reader() {
        let edits =
            ["", " ", "H", "_", "0", "-", ".0", "null", "{}", "[]", "\"\"", "\"Trail\":[],", "\"lane\":1,"];
        let mut agreed = 0;
        for start in 0..BODY.len() {
            for end in start..BODY.len().min(start + 20) {
                for edit in edits {
                    let body = [&BODY[..start], edit, &BODY[end..]].concat();
                    let Some(exact) = read(body.as_bytes()) else { continue };
                    assert_eq!(json::read(body.as_bytes()), Ok(exact), "{body}");
                    agreed += 1;
                }
            }
        }
        assert!(agreed > 500, "{agreed}");
    }
}

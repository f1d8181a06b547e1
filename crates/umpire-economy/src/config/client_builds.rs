//! Which builds of the game client may start a session.

use umpire_core::{Code, Refusal, section};

section!(
    /// A build that is refused can still send the replays of sessions that it has started.
    Clients {
        /// The oldest build that may start a session, such as "1.4.0".
        #[serde(skip_serializing_if = "Option::is_none")]
        min: Option<String> = None,
        /// Builds that may not, by their versions or their exact names.
        blocked: Vec<String> = Vec::new(),
    }
);

/// The numbers of a build's version: the first run of them with dots between, or a name that is one number.
/// So "ps5-1.4.0+77" is 1.4. Zeros at the end are dropped, so that versions compare as lists.
pub(crate) fn version_of(build: &str) -> Option<Vec<u64>> {
    let runs = build.split(|letter: char| !letter.is_ascii_digit() && letter != '.');
    let run = runs.map(|run| run.trim_matches('.')).find(|run| run.contains('.')).unwrap_or(build);
    let mut numbers: Vec<u64> = run.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    while numbers.pop_if(|number| *number == 0).is_some() {}
    Some(numbers)
}

/// A bare version names every build with that version, and anything else names one build.
fn names(blocked: &str, build: &str) -> bool {
    let is_bare = blocked.chars().all(|letter| letter.is_ascii_digit() || letter == '.');
    blocked == build
        || is_bare && version_of(blocked).is_some_and(|version| version_of(build) == Some(version))
}

impl Clients {
    pub(crate) fn check(&self, build: Option<&str>) -> Result<(), Refusal> {
        let problem = match (build, &self.min) {
            (Some(build), _) if self.blocked.iter().any(|blocked| names(blocked, build)) => {
                format!("build {build:?} may no longer start a game")
            }
            (_, Some(min)) if build.and_then(version_of) < version_of(min) => {
                format!(
                    "a start needs build {min} or later, and its `client` is {:?}",
                    build.unwrap_or_default()
                )
            }
            _ => return Ok(()),
        };
        Err(Refusal::new(Code::UpgradeRequired, problem))
    }
}

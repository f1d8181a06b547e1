//! A request to start a session, which is read in two steps: only its game's rules can read its setup.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{
    Catalogue, GameName, Heading, Refusal, Ruleset, Seed, Setup, SetupFields,
    json::{self, Part, Verbatim},
};

const MOST_CLIENT_CHARACTERS: usize = 128;

/// Asks to start a session.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "StartRequest")]
pub struct StartRequest<G = GameName, S = SetupFields> {
    /// Chosen by the client. Sending it again gets the first answer and costs nothing.
    #[schemars(length(min = 1, max = 128))]
    pub request_id: String,
    pub game: G,
    /// Bubble needs none.
    pub setup: Option<S>,
    /// The rules version that the client plays. If absent or 0, it is 1 for a built-in game, and otherwise the newest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<u32>,
    /// The client's build, recorded for support.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 128))]
    pub client: Option<String>,
    /// The challenge that this is an attempt at. It may give the setup, the seed and the rules version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub board: Option<String>,
    /// In a sandbox only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<Seed>,
}

/// A [`StartRequest`] as it was written.
pub type WrittenStart<'a> = StartRequest<String, Verbatim<'a>>;

impl<'a> WrittenStart<'a> {
    /// Reads all of a request but its setup. `catalogue` tells whether newer rules are why it can't be read.
    pub fn read(catalogue: &Catalogue, document: &'a str) -> Result<Self, Refusal> {
        let mut request: Self = json::read_text(document)
            .map_err(|unreadable| Heading::newer_rules(catalogue, document).unwrap_or(unreadable))?;
        // Unity and Go write an unset number as 0, and an unset text as empty.
        request.rules.take_if(|rules| *rules == 0);
        request.board.take_if(|board| board.is_empty());
        if request.client.as_ref().is_some_and(|client| client.chars().count() > MOST_CLIENT_CHARACTERS) {
            return Err(Refusal::malformed(format!(
                "`client` has more than {MOST_CLIENT_CHARACTERS} characters"
            )));
        }
        Ok(request)
    }

    /// The setup. `document` is the text that the request was read from.
    pub fn setup(&self, document: &str, ruleset: &dyn Ruleset) -> Result<Setup, Refusal> {
        ruleset.read_asked_setup(Part::new(document, self.setup.map_or("{}", Verbatim::text), "setup"))
    }
}

impl StartRequest {
    /// A request for a setup, under the game's default rules.
    pub fn new(request_id: String, setup: &Setup, client: &str) -> Self {
        let game = GameName(setup.game().to_string());
        let setup = setup.parse().map(SetupFields).ok();
        Self {
            request_id,
            game,
            setup,
            rules: None,
            client: Some(client.to_owned()),
            board: None,
            seed: None,
        }
    }
}

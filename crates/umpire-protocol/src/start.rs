//! Reads a request to start a session of any game in a catalogue.

use serde::Deserialize;
use serde_json::{Map, Value};
use umpire_games::{
    GameId, Seed, Setup,
    catalogue::{Catalogue, Manifest},
    custom::CustomSetup,
};

use crate::{Refusal, api::StartRequest, json};

const MOST_CLIENT_CHARACTERS: usize = 128;

/// A [`StartRequest`] whose game, rules and setup can be played.
#[derive(Debug, Clone)]
pub struct CheckedStart {
    pub request_id: String,
    pub rules: u32,
    pub setup: Setup,
    pub client: Option<String>,
    pub seed: Option<Seed>,
}

impl CheckedStart {
    /// Reads a request's body.
    pub fn read(catalogue: &Catalogue, body: &[u8]) -> Result<Self, Refusal> {
        let error = match json::read::<StartRequest>(body) {
            Ok(request) => {
                let game = request.game;
                // Shipped clients of these games leave the version out, and play the first.
                let rules = request.rules_or(1);
                catalogue.get(&game.into(), rules)?;
                let setup = request.setup.clone().unwrap_or_default().for_start(game)?;
                return request.checked(rules, setup);
            }
            Err(error) => error,
        };
        let newest = custom_game(catalogue, body, error)?;
        let mut request = json::read::<StartRequest<GameId, Map<String, Value>>>(body)?;
        let rules = request.rules_or(newest.rules);
        let setup =
            Setup::Custom(CustomSetup::new(newest.game.clone(), request.setup.take().unwrap_or_default())?);
        // Only the game's own rules can say whether they allow the setup, and it must not be charged for if not.
        catalogue.get(&newest.game, rules)?.deal(&Seed::from_number(0), &setup)?;
        request.checked(rules, setup)
    }
}

impl<G, S> StartRequest<G, S> {
    /// Unity and Go write an unset number as 0.
    fn rules_or(&self, default: u32) -> u32 {
        self.rules.filter(|&rules| rules != 0).unwrap_or(default)
    }

    fn checked(self, rules: u32, setup: Setup) -> Result<CheckedStart, Refusal> {
        let Self { request_id, client, seed, .. } = self;
        if client.as_ref().is_some_and(|client| client.chars().count() > MOST_CLIENT_CHARACTERS) {
            return Err(Refusal::malformed(format!(
                "`client` has more than {MOST_CLIENT_CHARACTERS} characters"
            )));
        }
        Ok(CheckedStart { request_id, rules, setup, client, seed })
    }
}

/// For JSON that failed to read as a built-in game's: the newest rules of the custom game that it names, or else the
/// real cause of the failure.
pub(crate) fn custom_game<'a>(
    catalogue: &'a Catalogue,
    json: &[u8],
    error: Refusal,
) -> Result<&'a Manifest, Refusal> {
    #[derive(Deserialize)]
    struct Heading {
        game: Option<String>,
        rules: Option<u64>,
    }

    let Ok(Heading { game, rules }) = json::read(json) else { return Err(error) };
    if let Some(newest) =
        game.and_then(|game| catalogue.newest(&game)).filter(|newest| newest.game.kind().is_none())
    {
        return Ok(newest);
    }
    // Newer rules may bring games and inputs that we can't read, and then the version is the real cause.
    Refusal::check_rules(rules.unwrap_or(1).clamp(1, u32::MAX.into()) as u32)?;
    Err(error)
}

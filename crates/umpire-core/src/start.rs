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

/// A [`StartRequest`] whose game and rules exist. Only dealing a custom game can tell whether its setup is allowed.
#[derive(Debug, Clone)]
pub struct CheckedStart {
    pub request_id: String,
    pub rules: u32,
    /// Whether the request left it to the service to pick the newest version, which a retry may find to be another.
    pub takes_newest: bool,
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
                let rules = version(request.rules).unwrap_or(1);
                catalogue.get(&game.into(), rules)?;
                let setup = request.setup.clone().unwrap_or_default().for_start(game)?;
                return request.checked(rules, setup);
            }
            Err(error) => error,
        };
        let newest = custom_game(catalogue, body, error)?;
        let mut request = json::read::<StartRequest<GameId, Map<String, Value>>>(body)?;
        let rules = version(request.rules).unwrap_or(newest.rules);
        let setup =
            Setup::Custom(CustomSetup::new(newest.game.clone(), request.setup.take().unwrap_or_default())?);
        catalogue.get(&newest.game, rules)?;
        Ok(Self { takes_newest: version(request.rules).is_none(), ..request.checked(rules, setup)? })
    }
}

/// Unity and Go write an unset number as 0.
fn version(given: Option<u32>) -> Option<u32> {
    given.filter(|&rules| rules != 0)
}

/// The game and the version that a start or a replay file names, whatever else is in it.
#[derive(Deserialize)]
pub struct Heading {
    pub game: Option<String>,
    rules: Option<u64>,
}

impl Heading {
    /// The version, unless it is absent or 0.
    pub fn rules(&self) -> Option<u32> {
        version(self.rules.map(|rules| rules.try_into().unwrap_or(u32::MAX)))
    }
}

impl<G, S> StartRequest<G, S> {
    fn checked(self, rules: u32, setup: Setup) -> Result<CheckedStart, Refusal> {
        let Self { request_id, client, seed, .. } = self;
        if client.as_ref().is_some_and(|client| client.chars().count() > MOST_CLIENT_CHARACTERS) {
            return Err(Refusal::malformed(format!(
                "`client` has more than {MOST_CLIENT_CHARACTERS} characters"
            )));
        }
        Ok(CheckedStart { request_id, rules, takes_newest: false, setup, client, seed })
    }
}

/// For JSON that failed to read as a built-in game's: the newest rules of the custom game that it names, or else the
/// real cause of the failure.
pub(crate) fn custom_game<'a>(
    catalogue: &'a Catalogue,
    json: &[u8],
    error: Refusal,
) -> Result<&'a Manifest, Refusal> {
    let Ok(heading) = json::read::<Heading>(json) else { return Err(error) };
    if let Some(newest) = heading
        .game
        .as_ref()
        .and_then(|game| catalogue.newest(game))
        .filter(|newest| newest.game.kind().is_none())
    {
        return Ok(newest);
    }
    // Newer rules may bring games and inputs that we can't read, and then the version is the real cause.
    Refusal::check_rules(heading.rules().unwrap_or(1))?;
    Err(error)
}

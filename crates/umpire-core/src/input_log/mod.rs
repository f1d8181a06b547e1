//! A replay's inputs. They stay packed from the gateway to the ledger, and are unpacked only as they are played.

mod named;
mod tagged;
mod written;

use bincode::{Decode, Encode};
use schemars::JsonSchema;
pub(crate) use tagged::TagTable;
pub use written::WrittenLog;

use crate::{
    Code, GameId, Input, InputError, InvalidInput, MAX_INPUTS, Manifest, NamedInput, Refusal,
    names::{is_field, same_name},
};

/// About what the longest tagged log takes. With its trail, a replay has to fit in one commit.
const MOST_BYTES: usize = 128 << 10;

/// WebAssembly has only the first release's games, so browsers needn't download what reads any other's inputs.
const HAS_NAMED_LOGS: bool = cfg!(not(target_family = "wasm"));

/// Any inputs, valid or not, as bytes. They are tagged if they all can be, and otherwise they list their names.
///
/// The same inputs always have the same bytes. A log from outside must be [`checked`](Self::checked) to ensure that.
#[derive(Debug, Clone, Default, PartialEq, Eq, Encode, Decode, JsonSchema)]
#[schemars(with = "Vec<NamedInput>", inline, description = "")]
pub struct InputLog(Vec<u8>);

impl InputLog {
    /// What follows the mark, if this log lists its names.
    #[inline]
    fn named_body(&self) -> Option<&[u8]> {
        self.0.strip_prefix(&named::MARK).filter(|_| HAS_NAMED_LOGS)
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// The same inputs in their usual bytes, unless the log is damaged or has too many.
    pub fn checked(self) -> Result<Self, Refusal> {
        // This shortcut is only for speed, which a browser needs less than a small download.
        if cfg!(not(target_family = "wasm")) && tagged::is_plainly_usual(&self.0) {
            return Ok(self);
        }
        match self.named_body() {
            Some(body) => Ok(named::unpack(body)?.into_iter().collect()),
            None => tagged::repack(&self.0).map(Self),
        }
    }

    /// As [`checked`](Self::checked), and refuses a log that JSON could not hold for this game.
    pub(crate) fn checked_for(self, game: &GameId) -> Result<Self, Refusal> {
        let log = self.checked()?;
        let has_reserved_name = |input: &NamedInput| input.arguments.keys().any(|name| is_time_or_verb(name));
        if log.named_body().is_some()
            && (game.is_of_first_release() || log.named().iter().any(has_reserved_name))
        {
            return Err(Refusal::malformed(format!(
                "the compact log has names that no input of {game} can have"
            )));
        }
        Ok(log)
    }

    /// The same inputs, with verbs and arguments in any naming style spelt as the manifest has them. A name that the
    /// game lacks is kept as it is.
    #[must_use]
    pub fn in_names_of(self, manifest: &Manifest) -> Self {
        if self.named_body().is_none() {
            return self;
        }
        self.named().into_iter().map(|input| respell(input, manifest)).collect()
    }

    /// Refuses a log that is too large for the ledger.
    pub(crate) fn check_size(&self) -> Result<(), Refusal> {
        if self.size() > MOST_BYTES {
            return Err(Refusal::new(
                Code::TooLarge,
                "a log has at most 128 KiB when packed, and this has more",
            ));
        }
        Ok(())
    }

    /// Each input, with its verb and arguments by name.
    pub fn named(&self) -> Vec<NamedInput> {
        match self.named_body() {
            Some(body) => named::unpack(body).unwrap_or_default(),
            None => tagged::unpack(&self.0),
        }
    }

    /// Gives `take` each input in turn, up to the first that is out of order, doesn't fit the manifest, or is refused.
    #[inline]
    pub fn for_each(
        &self,
        manifest: &Manifest,
        mut take: impl FnMut(&Input) -> Result<(), InputError>,
    ) -> Result<(), InvalidInput> {
        if self.named_body().is_some() {
            return self.for_each_named(manifest, &mut take);
        }
        if cfg!(target_family = "wasm") {
            // One copy of the loop serves every game, which keeps the download small.
            return tagged::for_each(
                &self.0,
                manifest,
                &mut take as &mut dyn FnMut(&Input) -> Result<(), InputError>,
            );
        }
        tagged::for_each(&self.0, manifest, take)
    }

    fn for_each_named(
        &self,
        manifest: &Manifest,
        take: &mut dyn FnMut(&Input) -> Result<(), InputError>,
    ) -> Result<(), InvalidInput> {
        let mut previous = 0;
        for (index, named) in self.named().iter().enumerate() {
            let taken = manifest
                .resolve(named)
                .and_then(|input| input.check_order(previous).and_then(|()| take(&input)));
            taken.map_err(|reason| InvalidInput { index, reason })?;
            previous = named.at;
        }
        Ok(())
    }

    /// The inputs before the first that is out of order or doesn't fit the manifest.
    pub fn resolved(&self, manifest: &Manifest) -> Vec<Input> {
        let mut inputs = Vec::new();
        let _ = self.for_each(manifest, |input| {
            inputs.push(*input);
            Ok(())
        });
        inputs
    }
}

fn is_time_or_verb(key: &str) -> bool {
    is_field(key, "at") || is_field(key, "do")
}

fn respell(mut input: NamedInput, manifest: &Manifest) -> NamedInput {
    let exact = manifest.verbs().iter().find(|verb| verb.name == input.verb);
    let Some(verb) =
        exact.or_else(|| manifest.verbs().iter().find(|verb| same_name(&input.verb, &verb.name)))
    else {
        return input;
    };
    input.verb.clone_from(&verb.name);
    let is_declared = |key: &str| verb.arguments.iter().any(|argument| argument.name == key);
    for name in verb.arguments.iter().map(|argument| &argument.name) {
        if input.arguments.contains_key(name) {
            continue;
        }
        let written = input.arguments.keys().find(|key| is_field(key, name) && !is_declared(key)).cloned();
        if let Some(value) = written.and_then(|key| input.arguments.remove(&key)) {
            input.arguments.insert(name.clone(), value);
        }
    }
    input
}

impl FromIterator<NamedInput> for InputLog {
    fn from_iter<I: IntoIterator<Item = NamedInput>>(inputs: I) -> Self {
        let inputs = Vec::from_iter(inputs);
        Self(tagged::pack(&inputs).unwrap_or_else(|| named::pack(inputs)))
    }
}

/// In JSON, the list of inputs.
impl serde::Serialize for InputLog {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.named_body().is_some() {
            return self.named().serialize(serializer);
        }
        serializer.collect_seq(tagged::Rows::of(&self.0))
    }
}

impl<'de> serde::Deserialize<'de> for InputLog {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<NamedInput>::deserialize(deserializer).map(Self::from_iter)
    }
}

pub(crate) fn check_count(what: &str, count: usize) -> Result<(), Refusal> {
    if count > MAX_INPUTS {
        return Err(Refusal::new(
            Code::TooLarge,
            format!("a replay has at most {MAX_INPUTS} {what}, and this has more"),
        ));
    }
    Ok(())
}

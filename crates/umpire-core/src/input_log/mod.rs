//! A replay's inputs. They stay packed from the gateway to the ledger, and are unpacked only as they are played.

mod named;
mod tagged;
mod varint;
mod written;

use bincode::{Decode, Encode};
use named::{Row, Table};
use schemars::JsonSchema;
pub(crate) use tagged::TagTable;
pub use written::WrittenLog;

use crate::{
    Argument, Code, GameId, Input, InputError, InvalidInput, MAX_FIRST_RELEASE_INPUTS, MAX_INPUTS, Manifest,
    NamedInput, Refusal,
    names::{is_field, same_name},
};

/// With some of its trail, a replay has to fit in one commit.
const MOST_BYTES: usize = 400 << 10;

/// WebAssembly has only the first release's games, so browsers needn't download what reads any other's inputs.
const HAS_NAMED_LOGS: bool = cfg!(not(target_family = "wasm"));

/// Any inputs, valid or not, as bytes. They are tagged if they all can be, and otherwise they list their names.
///
/// The same inputs always have the same bytes. A log from outside must be [`checked`](Self::checked) to ensure that.
#[derive(Debug, Clone, Default, PartialEq, Eq, Encode, Decode, JsonSchema)]
#[schemars(with = "Vec<NamedInput>", inline, description = "")]
pub struct InputLog(Vec<u8>);

impl InputLog {
    /// Whether this log lists its names.
    #[inline]
    fn is_named(&self) -> bool {
        HAS_NAMED_LOGS && named::is_named(&self.0)
    }

    /// Only for a log that lists its names. One that can't be unpacked was never checked, and has no inputs.
    fn table(&self) -> Table {
        Table::unpack(&self.0).unwrap_or_default()
    }

    /// The log of a table whose shapes are in their usual order.
    fn of_table(table: &Table) -> Result<Self, Refusal> {
        table.check_shapes()?;
        let may_be_tagged = tagged::pack(&Vec::from_iter(table.patterns())).is_some();
        let tagged = may_be_tagged.then(|| tagged::pack(&table.inputs())).flatten();
        Self(tagged.unwrap_or_else(|| table.pack())).within_size()
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// The same inputs in their usual bytes, unless the log is damaged or too long.
    pub fn checked(self) -> Result<Self, Refusal> {
        if self.is_named() {
            return Self::of_table(&Table::unpack(&self.0)?.renamed(|input| input));
        }
        self.checked_as_tagged(MAX_INPUTS)
    }

    fn checked_as_tagged(self, most_inputs: usize) -> Result<Self, Refusal> {
        // This shortcut is only for speed, which a browser needs less than a small download.
        if cfg!(not(target_family = "wasm")) && tagged::is_plainly_usual(&self.0) {
            return Ok(self);
        }
        Self(tagged::repack(&self.0, most_inputs)?).within_size()
    }

    /// As [`checked`](Self::checked), and refuses a log that JSON could not hold for this game.
    pub(crate) fn checked_for(self, game: &GameId) -> Result<Self, Refusal> {
        if !self.is_named() {
            return self.checked_as_tagged(most_inputs(game));
        }
        let table = Table::unpack(&self.0)?.renamed(|input| input);
        check_count("inputs", table.len(), most_inputs(game))?;
        let log = Self::of_table(&table)?;
        let has_reserved_name = |input: NamedInput| input.arguments.keys().any(|name| is_time_or_verb(name));
        if log.is_named() && (game.is_of_first_release() || table.patterns().any(has_reserved_name)) {
            return Err(Refusal::malformed(format!(
                "the compact log has names that no input of {game} can have"
            )));
        }
        Ok(log)
    }

    /// The same inputs, with verbs and arguments in any naming style spelt as the manifest has them. A name that the
    /// game lacks is kept as it is.
    pub fn in_names_of(self, manifest: &Manifest) -> Result<Self, Refusal> {
        if !self.is_named() {
            return Ok(self);
        }
        let (shapes, _) = Table::unpack_shapes(&self.0)?;
        if shapes.patterns().all(|pattern| respell(pattern.clone(), manifest) == pattern) {
            return Ok(self);
        }
        Self::of_table(&self.table().renamed(|input| respell(input, manifest)))
    }

    /// Refuses a log that is too large for the ledger.
    fn within_size(self) -> Result<Self, Refusal> {
        if self.size() > MOST_BYTES {
            return Err(Refusal::new(
                Code::TooLarge,
                "a log has at most 400 KiB when packed, and this has more",
            ));
        }
        Ok(self)
    }

    /// Each input, with its verb and arguments by name.
    pub fn named(&self) -> Vec<NamedInput> {
        if self.is_named() { self.table().inputs() } else { tagged::unpack(&self.0) }
    }

    /// Gives `take` each input in turn, up to the first that is out of order, doesn't fit the manifest, or is refused.
    #[inline]
    pub fn for_each(
        &self,
        manifest: &Manifest,
        mut take: impl FnMut(&Input) -> Result<(), InputError>,
    ) -> Result<(), InvalidInput> {
        if self.is_named() {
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
        let table = self.table();
        let readings: Vec<_> = table.patterns().map(|pattern| Reading::of(&pattern, manifest)).collect();
        let mut previous = 0;
        for (index, row) in table.rows().enumerate() {
            let plain = readings[row.shape].as_ref().and_then(|reading| reading.input(&row));
            // Only an input that is invalid is resolved by its names, which says what is wrong with it.
            let input = plain.map_or_else(|| manifest.resolve(&table.input(&row)), Ok);
            let taken = input.and_then(|input| input.check_order(previous).and_then(|()| take(&input)));
            taken.map_err(|reason| InvalidInput { index, reason })?;
            previous = row.at;
        }
        Ok(())
    }

    /// The inputs before the first that is out of order or doesn't fit the manifest.
    pub fn resolved(&self, manifest: &Manifest) -> Vec<Input> {
        self.resolve(manifest).0
    }

    /// The same, and that first one.
    pub fn resolve(&self, manifest: &Manifest) -> (Vec<Input>, Option<InvalidInput>) {
        let mut inputs = Vec::with_capacity(self.size() / 4);
        let checked = self.for_each(manifest, |input| {
            inputs.push(*input);
            Ok(())
        });
        (inputs, checked.err())
    }
}

/// How a game reads the rows of one shape.
struct Reading<'a> {
    verb: u32,
    /// Each of the verb's arguments, with its place among a row's values.
    arguments: Vec<(&'a Argument, usize)>,
}

impl<'a> Reading<'a> {
    /// None if the game lacks the verb, or the shape lacks an argument.
    fn of(pattern: &NamedInput, manifest: &'a Manifest) -> Option<Self> {
        let (number, verb) = (0..).zip(manifest.verbs()).find(|(_, verb)| verb.name == pattern.verb)?;
        let placed =
            |argument: &'a Argument| Some((argument, *pattern.arguments.get(&argument.name)? as usize));
        Some(Self { verb: number, arguments: verb.arguments.iter().map(placed).collect::<Option<_>>()? })
    }

    /// None if an argument is out of range.
    fn input(&self, row: &Row<'_>) -> Option<Input> {
        let mut input = Input::new(row.at, self.verb, 0);
        for (&(argument, place), value) in self.arguments.iter().zip(&mut input.values) {
            *value = Some(row.values[place]).filter(|value| argument.range.contains(value))?;
        }
        Some(input)
    }
}

fn most_inputs(game: &GameId) -> usize {
    if game.is_of_first_release() { MAX_FIRST_RELEASE_INPUTS } else { MAX_INPUTS }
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
        let tagged = tagged::pack(&inputs);
        Self(if HAS_NAMED_LOGS {
            tagged.unwrap_or_else(|| Table::of(inputs).pack())
        } else {
            tagged.unwrap_or_default()
        })
    }
}

/// In JSON, the list of inputs.
impl serde::Serialize for InputLog {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.is_named() {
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

pub(crate) fn check_count(what: &str, count: usize, most: usize) -> Result<(), Refusal> {
    if count > most {
        return Err(Refusal::new(
            Code::TooLarge,
            format!("a replay has at most {most} {what}, and this has more"),
        ));
    }
    Ok(())
}

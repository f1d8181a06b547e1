//! Reads a log from JSON, in two steps: first only its shape, and then its names, once the game is known.
//!
//! Names may be in any style, as everywhere. Fields that an input's verb doesn't take are ignored, because some
//! languages write every field of a struct.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{
    HAS_NAMED_LOGS, InputLog, check_count, is_time_or_verb,
    named::Table,
    tagged::{self, Row},
};
use crate::{
    GameId, MAX_FIRST_RELEASE_INPUTS, MAX_INPUTS, NamedInput, Refusal,
    json::{self, Part, unquote},
    names::{UnknownName, is_field, same_name},
};

/// A key, and the text of its value.
type Member<'a> = (Cow<'a, str>, &'a str);

/// The inputs of a JSON document, as they were written.
#[derive(Default)]
pub struct WrittenLog<'a> {
    /// Those of every input, one after another.
    members: Vec<Member<'a>>,
    /// Where each input's members end.
    ends: Vec<usize>,
}

impl WrittenLog<'_> {
    /// The inputs of a game. `document` is the text that this was read from.
    ///
    /// It needs only the game's name, so a gateway can queue a replay whose module it can't fetch.
    pub fn read(&self, document: &str, game: &GameId) -> Result<InputLog, Refusal> {
        if !HAS_NAMED_LOGS || game.is_of_first_release() {
            return self.read_tagged(document);
        }
        let inputs = self.inputs(document, MAX_INPUTS)?.map(|input| input.named());
        InputLog::of_table(&Table::of(inputs.collect::<Result<_, _>>()?))
    }

    /// The inputs of one of the first release's games. Any that could be no such game's is refused.
    pub fn read_tagged(&self, document: &str) -> Result<InputLog, Refusal> {
        let rows = self.inputs(document, MAX_FIRST_RELEASE_INPUTS)?.map(|input| input.tagged());
        Ok(InputLog(tagged::pack_rows(&rows.collect::<Result<Vec<_>, _>>()?)))
    }

    fn inputs<'a>(
        &'a self,
        document: &'a str,
        most: usize,
    ) -> Result<impl Iterator<Item = Written<'a>>, Refusal> {
        check_count("inputs", self.ends.len(), most)?;
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        let written =
            move |(index, (start, &end))| Written { document, index, members: &self.members[start..end] };
        Ok(starts.zip(&self.ends).enumerate().map(written))
    }
}

/// One input, as it was written.
struct Written<'a> {
    document: &'a str,
    index: usize,
    members: &'a [Member<'a>],
}

impl<'a> Written<'a> {
    fn tagged(&self) -> Result<Row, Refusal> {
        let (at, given) = self.time_and_verb()?;
        let exact = tagged::verbs().find(|(_, (verb, _))| *verb == given);
        let Some((tag, (verb, argument))) =
            exact.or_else(|| tagged::verbs().find(|(_, (verb, _))| same_name(&given, verb)))
        else {
            let verbs = Vec::from_iter(tagged::verbs().map(|(_, (verb, _))| verb));
            return Err(self.refusal(".do", UnknownName::new("input", &given, &verbs)));
        };
        let value = match argument {
            Some(name) => self
                .number(name)?
                .ok_or_else(|| self.refusal("", format_args!("the `{verb}` at {at} ms has no `{name}`")))?,
            None => 0,
        };
        self.check_given_once(argument.into_iter())?;
        Ok(Row { at, tag, value })
    }

    /// With its names as written. A field that looks like no number is left out.
    fn named(&self) -> Result<NamedInput, Refusal> {
        let (at, verb) = self.time_and_verb()?;
        self.check_given_once([].into_iter())?;
        let mut input = NamedInput::new(at, &verb, []);
        for (key, text) in self.members.iter().filter(|(key, _)| !is_time_or_verb(key)) {
            if !text.trim_start_matches('"').starts_with(|first: char| first == '-' || first.is_ascii_digit())
            {
                continue;
            }
            let value = text.parse().or_else(|_| self.slowly(key, text))?;
            if input.arguments.insert(key.to_string(), value).is_some() {
                return Err(self.refusal("", format_args!("duplicate field `{key}`")));
            }
        }
        Ok(input)
    }

    fn time_and_verb(&self) -> Result<(u32, Cow<'a, str>), Refusal> {
        let missing = |name| self.refusal("", format_args!("missing field `{name}`"));
        let at = self.number("at")?.ok_or_else(|| missing("at"))?;
        let verb = self.text("do").ok_or_else(|| missing("do"))?;
        if verb.starts_with('"') {
            return Ok((at, unquote(verb)));
        }
        Ok((at, self.slowly::<String>("do", verb)?.into()))
    }

    fn text(&self, name: &str) -> Option<&'a str> {
        let exact = self.members.iter().find(|(key, _)| key == name);
        exact.or_else(|| self.members.iter().find(|(key, _)| is_field(key, name))).map(|&(_, text)| text)
    }

    /// None if the field is absent or unset.
    fn number<T: std::str::FromStr + Deserialize<'a>>(&self, name: &str) -> Result<Option<T>, Refusal> {
        let Some(text) = self.text(name) else { return Ok(None) };
        text.parse().map(Some).or_else(|_| self.slowly(name, text))
    }

    /// Reads a value that is not in its plainest form.
    #[cold]
    fn slowly<T: Deserialize<'a>>(&self, name: &str, text: &'a str) -> Result<T, Refusal> {
        Part::new(self.document, text, &format!("inputs[{}].{name}", self.index)).read()
    }

    /// A field may be given in two naming styles only with one value, as in any other object.
    fn check_given_once<'n>(
        &self,
        arguments: impl ExactSizeIterator<Item = &'n str> + Clone,
    ) -> Result<(), Refusal> {
        if self.members.len() <= 2 + arguments.len() {
            return Ok(());
        }
        let names = || ["at", "do"].into_iter().chain(arguments.clone());
        for name in names() {
            let is_own = |key: &str| key == name || is_field(key, name) && names().all(|other| other != key);
            let mut given = self.members.iter().filter(|(key, _)| is_own(key));
            let Some((first_key, first_text)) = given.next() else { continue };
            if given.any(|(key, text)| key.eq_ignore_ascii_case(first_key) || text != first_text) {
                return Err(self.refusal("", format_args!("duplicate field `{name}`")));
            }
        }
        Ok(())
    }

    #[cold]
    fn refusal(&self, field: &str, problem: impl fmt::Display) -> Refusal {
        let place = self.members.first().map(|(_, text)| json::place_of(self.document, text));
        let place = place.map(|(line, column)| format!(", at line {line} column {column}"));
        Refusal::malformed(format!("inputs[{}]{field}: {problem}{}", self.index, place.unwrap_or_default()))
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for WrittenLog<'a> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_newtype_struct(json::VERBATIM, ListVisitor)
    }
}

struct ListVisitor;

impl<'de> Visitor<'de> for ListVisitor {
    type Value = WrittenLog<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of inputs")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_any(self)
    }

    /// Go writes an empty list as `null`.
    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(WrittenLog::default())
    }

    /// Lua can't tell an empty list from an empty object.
    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        match members.next_key::<IgnoredAny>()? {
            Some(_) => Err(Error::invalid_type(serde::de::Unexpected::Map, &self)),
            None => Ok(WrittenLog::default()),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut inputs: A) -> Result<Self::Value, A::Error> {
        let mut log = WrittenLog::default();
        while inputs.next_element_seed(InputVisitor(&mut log.members))?.is_some() {
            log.ends.push(log.members.len());
        }
        Ok(log)
    }
}

/// Adds one input's members to the list.
struct InputVisitor<'a, 'de>(&'a mut Vec<Member<'de>>);

impl<'de> DeserializeSeed<'de> for InputVisitor<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for InputVisitor<'_, 'de> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(r#"an input, such as {"at": 1203, "do": "press", "lane": 2}"#)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some((key, value)) = members.next_entry::<&RawValue, &RawValue>()? {
            self.0.push((unquote(key.get()), value.get()));
        }
        Ok(())
    }
}

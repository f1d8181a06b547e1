//! The short form of a log, for the first release's eight verbs: about two and a half bytes an input.
//!
//! Each input is its time less the one before (modulo 2^32, as LEB128), a tag, and for some tags an argument (zigzag
//! LEB128).

use std::ops::RangeInclusive;

use serde::{Serialize, ser::SerializeMap};

use super::{check_count, varint};
use crate::{Input, InputError, InvalidInput, MAX_FIRST_RELEASE_INPUTS, Manifest, NamedInput, Refusal, Verb};

/// A verb, and the name of its argument.
pub(super) type Shape = (&'static str, Option<&'static str>);

const PRESS: Shape = ("press", Some("lane"));
const RELEASE: Shape = ("release", Some("lane"));
/// The tags below this are a press or a release, with its lane in their low bits.
const KEY_TAGS: u8 = 8;
const LANES: u8 = 4;
/// The tags from this on are followed by their argument.
const FIRST_WITH_ARGUMENT: u8 = 12;
const PRESS_ANY_LANE: u8 = 14;
const RELEASE_ANY_LANE: u8 = 15;
/// Each tag's shape.
const SHAPES: [Shape; 16] = [
    PRESS,
    PRESS,
    PRESS,
    PRESS,
    RELEASE,
    RELEASE,
    RELEASE,
    RELEASE,
    ("quit", None),
    ("swap", None),
    ("steady", None),
    ("push", None),
    ("start", Some("level")),
    ("shoot", Some("angle")),
    PRESS,
    RELEASE,
];

/// The tag and the shape of each verb. A press or a release gets its shorter tag as it is packed.
pub(super) fn verbs() -> impl Iterator<Item = (u8, Shape)> + Clone {
    (0..).zip(SHAPES).skip(KEY_TAGS.into())
}

/// For each tag, a game's number for that verb, and the values that it allows. None are allowed if it lacks the verb.
#[derive(Debug, Clone)]
pub(crate) struct TagTable([(u32, RangeInclusive<i64>); SHAPES.len()]);

impl TagTable {
    pub(crate) fn of(verbs: &[Verb]) -> Self {
        let entry = |(name, argument): Shape| {
            let (number, verb) = (0..).zip(verbs).find(|(_, verb)| verb.name == name)?;
            match (argument, verb.arguments.as_slice()) {
                (None, []) => Some((number, 0..=0)),
                (Some(name), [only]) if only.name == name => Some((number, only.range.clone())),
                _ => None,
            }
        };
        Self(SHAPES.map(|shape| entry(shape).unwrap_or((0, RangeInclusive::new(1, 0)))))
    }
}

impl Default for TagTable {
    fn default() -> Self {
        Self::of(&[])
    }
}

/// One input. `value` is 0 if the verb has no argument.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub(super) at: u32,
    pub(super) tag: u8,
    pub(super) value: i32,
}

impl Row {
    fn named(self) -> NamedInput {
        let (verb, argument) = SHAPES[usize::from(self.tag)];
        NamedInput::new(self.at, verb, argument.map(|name| (name, self.value.into())))
    }

    fn of(input: &NamedInput) -> Option<Self> {
        let (tag, (_, argument)) = verbs().find(|(_, (verb, _))| *verb == input.verb)?;
        let value = argument.map_or(Some(0), |name| (*input.arguments.get(name)?).try_into().ok())?;
        (input.arguments.len() == usize::from(argument.is_some())).then_some(Self {
            at: input.at,
            tag,
            value,
        })
    }
}

/// The same JSON as its [`NamedInput`] has, without making one.
impl Serialize for Row {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (verb, argument) = SHAPES[usize::from(self.tag)];
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("at", &self.at)?;
        fields.serialize_entry("do", verb)?;
        argument.map_or(Ok(()), |name| fields.serialize_entry(name, &self.value))?;
        fields.end()
    }
}

/// The inputs of a log. It stops at any damage, and then `rest` is not empty.
pub(super) struct Rows<'a> {
    rest: &'a [u8],
    at: u32,
}

impl<'a> Rows<'a> {
    pub(super) fn of(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, at: 0 }
    }
}

impl Iterator for Rows<'_> {
    type Item = Row;

    #[inline(always)]
    fn next(&mut self) -> Option<Row> {
        // Nearly every input is a press or a release, within 16 seconds of the last.
        let (delay, tag, value, rest) = match *self.rest {
            [low @ 0x80..=0xff, high @ 0..0x80, tag @ 0..KEY_TAGS, ref rest @ ..] => {
                (u32::from(low) - 0x80 + (u32::from(high) << 7), tag, (tag % LANES).into(), rest)
            }
            [low @ 0..0x80, tag @ 0..KEY_TAGS, ref rest @ ..] => {
                (low.into(), tag, (tag % LANES).into(), rest)
            }
            _ => take_any(self.rest)?,
        };
        self.rest = rest;
        self.at = self.at.wrapping_add(delay);
        Some(Row { at: self.at, tag, value })
    }
}

/// The first input's time since the one before, its tag and its value, and the bytes after it.
#[inline(never)]
fn take_any(bytes: &[u8]) -> Option<(u32, u8, i32, &[u8])> {
    let mut rest = bytes.iter();
    let delay = varint::take(&mut rest)?;
    let tag = *rest.next()?;
    let value = match tag {
        ..KEY_TAGS => (tag % LANES).into(),
        KEY_TAGS..FIRST_WITH_ARGUMENT => 0,
        FIRST_WITH_ARGUMENT..=RELEASE_ANY_LANE => {
            varint::unzigzag(varint::take::<u32>(&mut rest)?.into()) as i32
        }
        _ => return None,
    };
    Some((delay, tag, value, rest.as_slice()))
}

#[inline]
pub(super) fn for_each(
    bytes: &[u8],
    manifest: &Manifest,
    mut take: impl FnMut(&Input) -> Result<(), InputError>,
) -> Result<(), InvalidInput> {
    let mut previous = 0;
    for (index, row) in Rows::of(bytes).enumerate() {
        let (verb, allowed) = &manifest.tags.0[usize::from(row.tag) % SHAPES.len()];
        let value = row.value.into();
        let is_plain = previous <= row.at && *allowed.start() <= value && value <= *allowed.end();
        let invalid = |reason| InvalidInput { index, reason };
        // With only one call of `take`, a game's own code is inlined into this loop.
        let input = if is_plain {
            Input::new(row.at, *verb, value)
        } else {
            resolve_by_name(row, previous, manifest).map_err(invalid)?
        };
        take(&input).map_err(invalid)?;
        previous = row.at;
    }
    Ok(())
}

/// For an input that is most likely invalid.
#[cold]
fn resolve_by_name(row: Row, previous: u32, manifest: &Manifest) -> Result<Input, InputError> {
    let input = manifest.resolve(&row.named())?;
    input.check_order(previous).map(|()| input)
}

pub(super) fn unpack(bytes: &[u8]) -> Vec<NamedInput> {
    Rows::of(bytes).map(Row::named).collect()
}

/// None, if some input has no tag.
pub(super) fn pack(inputs: &[NamedInput]) -> Option<Vec<u8>> {
    Some(pack_rows(&inputs.iter().map(Row::of).collect::<Option<Vec<_>>>()?))
}

pub(super) fn pack_rows(rows: &[Row]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(3 * rows.len());
    let mut previous = 0;
    for &Row { at, tag, value } in rows {
        varint::push(&mut bytes, at.wrapping_sub(previous).into());
        previous = at;
        match (tag, u8::try_from(value)) {
            (PRESS_ANY_LANE, Ok(lane @ ..LANES)) => bytes.push(lane),
            (RELEASE_ANY_LANE, Ok(lane @ ..LANES)) => bytes.push(LANES + lane),
            (..FIRST_WITH_ARGUMENT, _) => bytes.push(tag),
            _ => {
                bytes.push(tag);
                varint::push(&mut bytes, varint::zigzag(value.into()));
            }
        }
    }
    bytes
}

pub(super) fn repack(bytes: &[u8], most_inputs: usize) -> Result<Vec<u8>, Refusal> {
    let mut reader = Rows::of(bytes);
    let rows: Vec<Row> = reader.by_ref().take(most_inputs + 1).collect();
    check_count("inputs", rows.len(), most_inputs)?;
    if !reader.rest.is_empty() {
        return Err(Refusal::malformed(format!("input {} of the compact log is damaged", rows.len())));
    }
    Ok(pack_rows(&rows))
}

/// Whether a log is only presses and releases, in their shortest bytes. Most are, and need not be packed again.
pub(super) fn is_plainly_usual(mut bytes: &[u8]) -> bool {
    // An input has two bytes at least.
    if bytes.len() > 2 * MAX_FIRST_RELEASE_INPUTS {
        return false;
    }
    loop {
        while let [0x80..=0xff, 1..0x80, 0..FIRST_WITH_ARGUMENT, rest @ ..]
        | [0..0x80, 0..FIRST_WITH_ARGUMENT, rest @ ..] = bytes
        {
            bytes = rest;
        }
        // A press or a release with an argument may have a shorter form.
        let Some([FIRST_WITH_ARGUMENT..PRESS_ANY_LANE, argument @ ..]) = after_short_varint(bytes) else {
            return bytes.is_empty();
        };
        let Some(rest) = after_short_varint(argument) else { return false };
        bytes = rest;
    }
}

/// What follows a number that has one or two bytes, and could have no fewer.
fn after_short_varint(bytes: &[u8]) -> Option<&[u8]> {
    if let [0x80..=0xff, 1..0x80, rest @ ..] | [0..0x80, rest @ ..] = bytes { Some(rest) } else { None }
}

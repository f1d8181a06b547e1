//! An input log in about two and a half bytes an input.

use bincode::{Decode, Encode};
use umpire_games::{Action, Input, catalogue::Log, custom::CustomInput};

use crate::{Code, MAX_INPUTS, Refusal, named_log};

const RELEASE: u8 = 4;
const QUIT: u8 = 8;
const SWAP: u8 = 9;
const STEADY: u8 = 10;
const PUSH: u8 = 11;
const START: u8 = 12;
const SHOOT: u8 = 13;
const ODD_PRESS: u8 = 14;
const ODD_RELEASE: u8 = 15;

/// The actions of the tags below [`QUIT`].
static KEYS: [Action; QUIT as usize] = {
    let (mut keys, mut lane) = ([Action::Quit; QUIT as usize], 0);
    while lane < RELEASE {
        keys[lane as usize] = Action::Press { lane: lane as i32 };
        keys[(RELEASE + lane) as usize] = Action::Release { lane: lane as i32 };
        lane += 1;
    }
    keys
};

/// Inputs as bytes. Each is its time less the one before (modulo 2^32, as LEB128), a tag, and for some tags an
/// argument (zigzag LEB128). Packing the same inputs always gives the same bytes.
///
/// A log with any input that has no tag is packed by name instead, as `named_log` describes.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct PackedLog(Vec<u8>);

impl PackedLog {
    /// Packs any inputs, valid or not.
    pub fn pack(inputs: &[Input]) -> Self {
        let mut bytes = Vec::with_capacity(3 * inputs.len());
        let mut previous = 0;
        for &Input { at, action } in inputs {
            push_varint(&mut bytes, at.wrapping_sub(previous));
            previous = at;
            let (tag, argument) = match action {
                Action::Press { lane: lane @ 0..4 } => (lane as u8, None),
                Action::Release { lane: lane @ 0..4 } => (RELEASE + lane as u8, None),
                Action::Quit => (QUIT, None),
                Action::Swap => (SWAP, None),
                Action::Steady => (STEADY, None),
                Action::Push => (PUSH, None),
                Action::Start { level } => (START, Some(level)),
                Action::Shoot { angle } => (SHOOT, Some(angle)),
                Action::Press { lane } => (ODD_PRESS, Some(lane)),
                Action::Release { lane } => (ODD_RELEASE, Some(lane)),
                _ => return Self(named_log::pack(Log::BuiltIn(inputs).named())),
            };
            bytes.push(tag);
            if let Some(argument) = argument {
                push_varint(&mut bytes, ((argument << 1) ^ (argument >> 31)) as u32);
            }
        }
        Self(bytes)
    }

    /// Packs any game's inputs. Those that could be a built-in game's get the same bytes as that game's would.
    pub fn of(log: Log<'_>) -> Self {
        let as_built_in = |named: &CustomInput| {
            Input::try_from(named).ok().filter(|&input| CustomInput::from(input) == *named)
        };
        match log {
            Log::BuiltIn(inputs) => Self::pack(inputs),
            Log::Custom(inputs) => match inputs.iter().map(as_built_in).collect::<Option<Vec<_>>>() {
                Some(built_in) => Self::pack(&built_in),
                None => Self(named_log::pack(log.named())),
            },
        }
    }

    /// The inputs, as a custom game takes them.
    pub fn unpack_named(&self) -> Result<Vec<CustomInput>, Refusal> {
        match self.0.strip_prefix(&named_log::MARK) {
            Some(body) => named_log::unpack(body),
            None => Ok(Log::BuiltIn(&self.unpack()?).named().collect()),
        }
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// The inputs, as a built-in game takes them.
    pub fn unpack(&self) -> Result<Vec<Input>, Refusal> {
        // An input has two bytes at least, and one more than the most is enough to know that there are too many.
        let mut inputs = vec![Action::Quit.at(0); (MAX_INPUTS + 1).min(self.0.len().div_ceil(2))];
        let (mut rest, mut at, mut count) = (self.0.as_slice(), 0_u32, 0);
        for input in &mut inputs {
            let (delta, action);
            // Nearly every input is a press or a release, within 16 seconds of the last.
            if let &[low @ 0x80..=0xff, high @ 0..0x80, tag @ 0..QUIT, ref after @ ..] = rest {
                (delta, action, rest) =
                    (u32::from(low) - 0x80 + (u32::from(high) << 7), KEYS[usize::from(tag)], after);
            } else if let [low @ 0..0x80, tag @ 0..QUIT, after @ ..] = rest {
                (delta, action, rest) = ((*low).into(), KEYS[usize::from(*tag)], after);
            } else if rest.is_empty() {
                break;
            } else {
                (delta, action, rest) = take_input(rest).ok_or_else(|| damaged(count))?;
            }
            at = at.wrapping_add(delta);
            *input = action.at(at);
            count += 1;
        }
        inputs.truncate(count);
        check_count("inputs", inputs.len())?;
        Ok(inputs)
    }
}

/// In JSON, the list of inputs.
impl serde::Serialize for PackedLog {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.unpack() {
            Ok(inputs) => inputs.serialize(serializer),
            Err(_) => self.unpack_named().map_err(serde::ser::Error::custom)?.serialize(serializer),
        }
    }
}

impl<'de> serde::Deserialize<'de> for PackedLog {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(|inputs| Self::of(Log::Custom(&inputs)))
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

#[cold]
fn damaged(index: usize) -> Refusal {
    Refusal::malformed(format!("input {index} of the compact log is damaged"))
}

/// The first input's time since the one before, its action, and the bytes after it.
#[inline(never)]
fn take_input(bytes: &[u8]) -> Option<(u32, Action, &[u8])> {
    let mut rest = bytes.iter();
    let delta = take_varint(&mut rest)?;
    let tag = *rest.next()?;
    let mut argument = || take_varint(&mut rest).map(|zigzag| (zigzag >> 1) as i32 ^ -((zigzag & 1) as i32));
    let action = match tag {
        ..QUIT => KEYS[usize::from(tag)],
        QUIT => Action::Quit,
        SWAP => Action::Swap,
        STEADY => Action::Steady,
        PUSH => Action::Push,
        START => Action::Start { level: argument()? },
        SHOOT => Action::Shoot { angle: argument()? },
        ODD_PRESS => Action::Press { lane: argument()? },
        ODD_RELEASE => Action::Release { lane: argument()? },
        _ => return None,
    };
    Some((delta, action, rest.as_slice()))
}

#[inline]
fn push_varint(bytes: &mut Vec<u8>, mut value: u32) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

#[inline]
fn take_varint(rest: &mut std::slice::Iter<'_, u8>) -> Option<u32> {
    let mut value = 0;
    for shift in [0, 7, 14, 21] {
        let byte = *rest.next()?;
        value |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    rest.next().filter(|&&top| top < 0x10).map(|&top| value | u32::from(top) << 28)
}

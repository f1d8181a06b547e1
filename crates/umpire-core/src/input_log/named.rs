//! The packed log of a game with verbs of its own. It lists its names once, so it can be read without the game's rules.

use bincode::{Decode, Encode};

use super::check_count;
use crate::{NamedInput, Refusal, binary};

/// It starts the log. No tagged log starts so, as this would be an input with an unknown tag.
pub(super) const MARK: [u8; 2] = [0, 0x10];
/// A log has only so many shapes, and each only so many bytes of names, or a small log could unpack to a huge one.
const MOST_SHAPES: usize = 256;
const MOST_SHAPE_BYTES: usize = 256;

/// A verb, and the names of the arguments that it came with.
#[derive(PartialEq, Encode, Decode)]
struct Shape {
    verb: String,
    arguments: Vec<String>,
}

#[derive(Encode, Decode)]
struct Row {
    /// Since the input before, modulo 2^32.
    delay: u32,
    /// An index into the shapes.
    shape: u32,
    values: Vec<i64>,
}

pub(super) fn pack(inputs: Vec<NamedInput>) -> Vec<u8> {
    let mut shapes = Vec::new();
    let mut rows = Vec::new();
    let mut previous = 0;
    for NamedInput { at, verb, arguments } in inputs {
        let (arguments, values) = arguments.into_iter().unzip();
        let shape = Shape { verb, arguments };
        // Past the limit the log is refused as it is unpacked, so there is no need to look further.
        let index = shapes.iter().take(MOST_SHAPES).position(|known| *known == shape).unwrap_or_else(|| {
            shapes.push(shape);
            shapes.len() - 1
        });
        rows.push(Row { delay: at.wrapping_sub(previous), shape: index as u32, values });
        previous = at;
    }
    binary::encode(&(MARK, shapes, rows))
}

/// `body` is what follows the mark.
pub(super) fn unpack(body: &[u8]) -> Result<Vec<NamedInput>, Refusal> {
    let (shapes, rows): (Vec<Shape>, Vec<Row>) = binary::decode(body)?;
    check_count("inputs", rows.len())?;
    let is_long = |shape: &Shape| binary::encode(shape).len() > MOST_SHAPE_BYTES;
    if shapes.len() > MOST_SHAPES || shapes.iter().any(is_long) {
        return Err(Refusal::malformed(format!(
            "a log has at most {MOST_SHAPES} kinds of input, each with at most {MOST_SHAPE_BYTES} bytes of names"
        )));
    }
    let mut at = 0_u32;
    let mut inputs = Vec::with_capacity(rows.len());
    for Row { delay, shape, values } in rows {
        let shape = shapes.get(shape as usize).filter(|shape| shape.arguments.len() == values.len());
        let Shape { verb, arguments } =
            shape.ok_or_else(|| Refusal::malformed("the compact log is damaged"))?;
        at = at.wrapping_add(delay);
        inputs.push(NamedInput::new(at, verb, arguments.iter().map(String::as_str).zip(values)));
    }
    Ok(inputs)
}

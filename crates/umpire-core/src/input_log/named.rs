//! The packed log of a game with verbs of its own. It lists its names once, so it can be read without the game's rules.
//!
//! It has two forms, which docs/formats.md lays out. A log has the plain one wherever that fits the limits of
//! release 1.1, because a retry is recognised by having the same bytes as what was stored.

use bincode::{Decode, Encode};

use super::{check_count, varint};
use crate::{MAX_INPUTS, NamedInput, Refusal, binary};

/// These start the two forms. No tagged log starts so, as each would be an input with an unknown tag.
const PLAIN: [u8; 2] = [0, 0x10];
const DENSE: [u8; 2] = [0, 0x11];
const MOST_PLAIN_INPUTS: usize = 10_000;
const MOST_PLAIN_BYTES: usize = 128 << 10;
/// A log has only so many shapes, and each only so many bytes of names, or a small log could unpack to a huge one.
const MOST_SHAPES: usize = 256;
const MOST_SHAPE_BYTES: usize = 256;

/// A verb, and the names of the arguments that it came with.
#[derive(PartialEq, Encode, Decode)]
struct Shape {
    verb: String,
    arguments: Vec<String>,
}

impl Shape {
    fn with_values(&self, at: u32, values: impl IntoIterator<Item = i64>) -> NamedInput {
        NamedInput::new(at, &self.verb, self.arguments.iter().map(String::as_str).zip(values))
    }
}

/// One input of a table.
pub(super) struct Row<'a> {
    pub(super) at: u32,
    /// An index into the shapes.
    pub(super) shape: usize,
    pub(super) values: &'a [i64],
}

/// An unpacked log. Work on names is done once for each shape, and not for each input.
#[derive(Default)]
pub(super) struct Table {
    shapes: Vec<Shape>,
    /// Each input's time and shape.
    rows: Vec<(u32, usize)>,
    /// The arguments of every input, one after another.
    values: Vec<i64>,
}

#[inline]
pub(super) fn is_named(bytes: &[u8]) -> bool {
    bytes.starts_with(&PLAIN) || bytes.starts_with(&DENSE)
}

impl Table {
    pub(super) fn of(inputs: Vec<NamedInput>) -> Self {
        let mut table = Self::default();
        for NamedInput { at, verb, arguments } in inputs {
            table.values.extend(arguments.values());
            let shape = table.index_of(Shape { verb, arguments: arguments.into_keys().collect() });
            table.rows.push((at, shape));
        }
        table
    }

    fn reserve(&mut self, rows: usize) {
        self.rows.reserve(rows);
        self.values.reserve(rows);
    }

    /// Adds the shape if it is new.
    fn index_of(&mut self, shape: Shape) -> usize {
        // Past the limit the log is refused, so there is no need to look further.
        self.shapes.iter().take(MOST_SHAPES).position(|known| *known == shape).unwrap_or_else(|| {
            self.shapes.push(shape);
            self.shapes.len() - 1
        })
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let mut rest = self.values.as_slice();
        self.rows.iter().map(move |&(at, shape)| {
            let values;
            (values, rest) = rest.split_at(self.shapes[shape].arguments.len());
            Row { at, shape, values }
        })
    }

    pub(super) fn input(&self, row: &Row<'_>) -> NamedInput {
        self.shapes[row.shape].with_values(row.at, row.values.iter().copied())
    }

    pub(super) fn inputs(&self) -> Vec<NamedInput> {
        self.rows().map(|row| self.input(&row)).collect()
    }

    /// Each shape as an input, in which an argument's value is its place among a row's values.
    pub(super) fn patterns(&self) -> impl Iterator<Item = NamedInput> {
        self.shapes.iter().map(|shape| shape.with_values(0, 0..))
    }

    /// The same inputs with their names changed, and with the shapes in their usual order.
    pub(super) fn renamed(&self, rename: impl Fn(NamedInput) -> NamedInput) -> Self {
        let patterns: Vec<_> = self.patterns().map(rename).collect();
        let mut indexes = vec![None; patterns.len()];
        let mut table = Self::default();
        table.reserve(self.len());
        for Row { at, shape, values } in self.rows() {
            let NamedInput { verb, arguments, .. } = &patterns[shape];
            let index = *indexes[shape].get_or_insert_with(|| {
                table.index_of(Shape { verb: verb.clone(), arguments: arguments.keys().cloned().collect() })
            });
            table.rows.push((at, index));
            table.values.extend(arguments.values().map(|&place| values[place as usize]));
        }
        table
    }

    pub(super) fn check_shapes(&self) -> Result<(), Refusal> {
        let is_long = |shape: &Shape| binary::encode(shape).len() > MOST_SHAPE_BYTES;
        if self.shapes.len() > MOST_SHAPES || self.shapes.iter().any(is_long) {
            return Err(Refusal::malformed(format!(
                "a log has at most {MOST_SHAPES} kinds of input, each with at most {MOST_SHAPE_BYTES} bytes of names"
            )));
        }
        Ok(())
    }

    pub(super) fn pack(&self) -> Vec<u8> {
        let plain = (self.len() <= MOST_PLAIN_INPUTS).then(|| self.pack_plainly());
        plain.filter(|bytes| bytes.len() <= MOST_PLAIN_BYTES).unwrap_or_else(|| self.pack_densely())
    }

    fn pack_plainly(&self) -> Vec<u8> {
        let mut bytes = binary::encode(&(PLAIN, &self.shapes, self.len()));
        bytes.reserve(4 * (self.len() + self.values.len()));
        let mut previous = 0;
        for Row { at, shape, values } in self.rows() {
            binary::append(&mut bytes, &(at.wrapping_sub(previous), shape, values));
            previous = at;
        }
        bytes
    }

    fn pack_densely(&self) -> Vec<u8> {
        let mut bytes = binary::encode(&(DENSE, &self.shapes));
        let mut previous = 0;
        let mut last_values = self.zeros();
        for Row { at, shape, values } in self.rows() {
            varint::push(&mut bytes, at.wrapping_sub(previous).into());
            varint::push(&mut bytes, shape as u64);
            for (&value, last) in values.iter().zip(&mut last_values[shape]) {
                varint::push(&mut bytes, varint::zigzag(value.wrapping_sub(*last)));
                *last = value;
            }
            previous = at;
        }
        bytes
    }

    /// A 0 for each argument of each shape.
    fn zeros(&self) -> Vec<Vec<i64>> {
        self.shapes.iter().map(|shape| vec![0; shape.arguments.len()]).collect()
    }

    /// A table with a log's shapes and no rows, and the bytes of the rows.
    pub(super) fn unpack_shapes(bytes: &[u8]) -> Result<(Self, &[u8]), Refusal> {
        let ((_, shapes), rows): (([u8; 2], _), _) = binary::decode_start(bytes)?;
        Ok((Self { shapes, ..Self::default() }, rows))
    }

    /// Reads either form.
    pub(super) fn unpack(bytes: &[u8]) -> Result<Self, Refusal> {
        let (mut table, rows) = Self::unpack_shapes(bytes)?;
        table.check_shapes()?;
        table.reserve(MAX_INPUTS.min(rows.len() / 3));
        if bytes.starts_with(&PLAIN) {
            table.read_plain_rows(rows)?;
        } else {
            table.read_dense_rows(rows).ok_or_else(damaged)?;
        }
        check_count("inputs", table.len(), MAX_INPUTS)?;
        Ok(table)
    }

    fn read_plain_rows(&mut self, bytes: &[u8]) -> Result<(), Refusal> {
        let (count, mut rest): (usize, _) = binary::decode_start(bytes)?;
        check_count("inputs", count, MAX_INPUTS)?;
        let mut at = 0_u32;
        for _ in 0..count {
            let ((delay, shape, width), mut values): ((u32, usize, usize), _) = binary::decode_start(rest)?;
            self.shapes.get(shape).filter(|shape| shape.arguments.len() == width).ok_or_else(damaged)?;
            for _ in 0..width {
                let value;
                (value, values) = binary::decode_start(values)?;
                self.values.push(value);
            }
            at = at.wrapping_add(delay);
            self.rows.push((at, shape));
            rest = values;
        }
        binary::decode(rest)
    }

    /// It stops at one input past the limit.
    fn read_dense_rows(&mut self, bytes: &[u8]) -> Option<()> {
        let mut rest = bytes.iter();
        let mut at = 0_u32;
        let mut last_values = self.zeros();
        while rest.len() > 0 && self.len() <= MAX_INPUTS {
            at = at.wrapping_add(varint::take(&mut rest)?);
            let shape: usize = varint::take(&mut rest)?;
            for last in last_values.get_mut(shape)? {
                *last = last.wrapping_add(varint::unzigzag(varint::take(&mut rest)?));
                self.values.push(*last);
            }
            self.rows.push((at, shape));
        }
        Some(())
    }
}

fn damaged() -> Refusal {
    Refusal::malformed("the compact log is damaged")
}

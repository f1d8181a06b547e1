//! Reads CSV strictly, for the files that move money.
//!
//! The `csv` crate takes any text for some table: a quote that is never closed swallows every later row, with no error.

/// A spreadsheet has no more columns than this.
const MOST_CELLS: usize = 16_384;
const MOST_ROW_BYTES: usize = 256 << 10;

/// A row, with its cells trimmed.
pub(super) struct Row {
    pub(super) line: u64,
    /// Where in the text it begins.
    pub(super) offset: usize,
    pub(super) cells: csv::StringRecord,
}

/// A row that can't be told from the next.
#[derive(Debug, thiserror::Error)]
#[error("line {line} {problem}")]
pub(super) struct BadRow {
    pub(super) line: u64,
    pub(super) offset: usize,
    /// The rest of a sentence about the line.
    pub(super) problem: &'static str,
}

/// The rows of a text whose lines end in `\n`, without those that are blank. After an error there are no more.
pub(super) fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Result<Row, BadRow>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    builder.terminator(csv::Terminator::Any(b'\n'));
    let mut records = builder.from_reader(text.as_bytes()).into_records();
    // The reader skips a byte-order mark.
    let mut next = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
    let mut next_line = 1;
    std::iter::from_fn(move || {
        while next < text.len() {
            let (offset, line) = (next, next_line);
            let rest = &text.as_bytes()[offset..];
            let raw = match row_length(rest, delimiter) {
                Ok(length) => &rest[..length],
                Err(problem) => {
                    next = text.len();
                    return Some(Err(BadRow { line, offset, problem }));
                }
            };
            next += raw.len() + 1;
            next_line += 1 + raw.iter().filter(|&&byte| byte == b'\n').count() as u64;
            // The reader skips empty lines by itself.
            if raw.is_empty() {
                continue;
            }
            let cells = records.next()?.expect("it is text, cut at ASCII delimiters");
            if cells.iter().any(|cell| !cell.is_empty()) {
                return Some(Ok(Row { line, offset, cells }));
            }
        }
        None
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    CellStart,
    Plain,
    Quoted,
    /// Just after a quote that either closes the cell or is the first of two.
    AfterQuote,
    /// In the spaces after a cell's closing quote.
    Closed,
}

/// The length of the first row, by RFC 4180. It is checked before the reader is let loose on it.
fn row_length(text: &[u8], delimiter: u8) -> Result<usize, &'static str> {
    const UNCLOSED: &str = "has a quote that is not closed at the end of its cell";
    let mut place = Place::CellStart;
    let mut cells = 1;
    for (index, &byte) in text.iter().enumerate() {
        place = match (place, byte) {
            (Place::Quoted, _) if index > MOST_ROW_BYTES => return Err(UNCLOSED),
            _ if index > MOST_ROW_BYTES => return Err("has over 256 KiB"),
            _ if cells > MOST_CELLS => return Err("has over 16,384 cells"),
            (Place::Quoted, b'"') => Place::AfterQuote,
            (Place::Quoted, _) | (Place::CellStart | Place::AfterQuote, b'"') => Place::Quoted,
            (_, b'\n') => return Ok(index),
            _ if byte == delimiter => {
                cells += 1;
                Place::CellStart
            }
            (Place::AfterQuote | Place::Closed, b' ' | b'\r') => Place::Closed,
            (Place::AfterQuote | Place::Closed, _) => return Err(UNCLOSED),
            (Place::CellStart | Place::Plain, _) => Place::Plain,
        };
    }
    if place == Place::Quoted { Err(UNCLOSED) } else { Ok(text.len()) }
}

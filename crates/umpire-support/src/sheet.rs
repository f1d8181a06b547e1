//! Rows for a spreadsheet, as CSV or as an Excel workbook. In both, anybody's text stays text.

use std::io::Write;

use anyhow::ensure;
use rust_xlsxwriter::{Format, Workbook};
use umpire_core::words::safe;

/// With the heading.
const MOST_ROWS_IN_WORKBOOK: u32 = 1_048_576;
/// Excel keeps 15 digits of a number.
const LEAST_ROUNDED: u128 = 1_000_000_000_000_000;

pub enum Cell {
    Text(String),
    Number(i128),
}

impl Cell {
    /// Text, or an empty cell.
    pub fn text(value: Option<impl ToString>) -> Self {
        Self::Text(value.map(|value| value.to_string()).unwrap_or_default())
    }

    /// A number, or an empty cell.
    pub fn number(value: Option<impl Into<i128>>) -> Self {
        value.map_or(Self::Text(String::new()), |number| Self::Number(number.into()))
    }
}

/// A table that is being written.
pub enum Sheet<W: Write> {
    Csv(Box<csv::Writer<W>>),
    Xlsx { workbook: Box<Workbook>, rows: u32, output: W },
}

impl<W: Write> Sheet<W> {
    pub fn csv(heading: &[&str], mut output: W) -> anyhow::Result<Self> {
        writeln!(output, "{}", heading.join(","))?;
        // Text is always quoted, so that a spreadsheet that splits on semicolons can't find a formula inside it.
        let writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(output);
        Ok(Self::Csv(Box::new(writer)))
    }

    pub fn xlsx(heading: &[&str], output: W) -> anyhow::Result<Self> {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet_with_constant_memory()?;
        sheet.write_row_with_format(0, 0, heading.iter().copied(), &Format::new().set_bold())?;
        sheet.set_freeze_panes(1, 0)?;
        sheet.set_column_range_width(0, heading.len() as u16 - 1, 22)?;
        Ok(Self::Xlsx { workbook: Box::new(workbook), rows: 1, output })
    }

    pub fn add(&mut self, row: impl IntoIterator<Item = Cell>) -> anyhow::Result<()> {
        match self {
            Self::Csv(writer) => {
                let written = writer.write_record(row.into_iter().map(in_csv));
                written.map_err(|error| match error.into_kind() {
                    csv::ErrorKind::Io(cause) => anyhow::Error::new(cause),
                    other => anyhow::anyhow!("{other:?}"),
                })?;
            }
            Self::Xlsx { workbook, rows, .. } => {
                ensure!(
                    *rows < MOST_ROWS_IN_WORKBOOK,
                    "a workbook holds 1,048,575 rows: ask for fewer, or for CSV"
                );
                let sheet = workbook.worksheet_from_index(0)?;
                let whole = Format::new().set_num_format_index(1);
                for (column, cell) in (0..).zip(row) {
                    match cell {
                        Cell::Text(text) => sheet.write_string(*rows, column, safe(text)),
                        Cell::Number(number) if number.unsigned_abs() < LEAST_ROUNDED => {
                            sheet.write_number_with_format(*rows, column, number as f64, &whole)
                        }
                        Cell::Number(number) => sheet.write_string(*rows, column, number.to_string()),
                    }?;
                }
                *rows += 1;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> anyhow::Result<()> {
        match self {
            Self::Csv(mut writer) => writer.flush(),
            Self::Xlsx { mut workbook, mut output, .. } => output.write_all(&workbook.save_to_buffer()?),
        }?;
        Ok(())
    }
}

/// Text is on one line, and behind an apostrophe if a spreadsheet would take it for a formula.
fn in_csv(cell: Cell) -> String {
    let text = match cell {
        Cell::Number(number) => return number.to_string(),
        Cell::Text(text) => safe(text),
    };
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{text}") } else { text }
}

//! Numbers and ids, as spreadsheets write them into CSV.

use anyhow::{Context, bail, ensure};

/// A spreadsheet keeps this many digits of a number, and turns the rest into zeros.
const DIGITS_KEPT: usize = 15;

/// A whole amount. An empty cell is 0. In a file with commas between its cells, a comma is never a decimal mark.
pub(super) fn amount(cell: &str, delimiter: u8) -> anyhow::Result<u64> {
    let text = cell.trim().trim_start_matches('+');
    if text.is_empty() || text == "-" {
        return Ok(0);
    }
    ensure!(!text.starts_with(['-', '(', '−']), "{cell:?} is negative, and a grant only gives");
    let whole = [".0", ".00", ",0", ",00"].iter().find_map(|zeros| text.strip_suffix(zeros)).unwrap_or(text);
    let groups: Vec<_> = whole.split([',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let marks: Vec<_> = whole.chars().filter(|mark| !mark.is_ascii_digit()).collect();
    let is_number = groups.iter().all(|group| is_digits(group)) && marks.iter().all(|mark| *mark == marks[0]);
    ensure!(is_number && (groups.len() == 1 || is_grouped), "{cell:?} is not a whole number in plain digits");
    if whole == text && (marks == ['.'] || marks == [','] && delimiter != b',') {
        bail!("{cell:?} could be thousands or a fraction: write it in plain digits");
    }
    groups.concat().parse().ok().with_context(|| format!("{cell:?} is too large"))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The text in `="007"`, which is how an id is kept from being taken for a number.
pub(super) fn protected(cell: &str) -> Option<&str> {
    cell.strip_prefix("=\"")?.strip_suffix('"')
}

/// Whether an id has been rewritten as a number, such as `7.65612E+16`, `1234.0` or `1,234,567`.
pub(super) fn is_rewritten(id: &str) -> bool {
    let is_decimal = |text: &str| text.split(['.', ',']).all(is_digits);
    let is_scientific = id.split_once(['e', 'E']).is_some_and(|(number, power)| {
        // Without a point or a sign it may be an id in hex.
        is_decimal(number) && is_digits(power.trim_start_matches('+')) && id.contains(['.', ',', '+'])
    });
    let has_zero_fraction = [".0", ".00"].iter().any(|zeros| id.strip_suffix(zeros).is_some_and(is_digits));
    is_scientific || has_zero_fraction || id.contains(',') && is_decimal(id)
}

/// Whether a cell is the label of a row of sums, such as `Total (3)`.
pub(super) fn is_total(cell: &str) -> bool {
    let first_word = cell.split([' ', ':', '(']).next().unwrap_or_default();
    ["total", "totals", "sum", "subtotal", "grand"].iter().any(|word| first_word.eq_ignore_ascii_case(word))
}

/// Whether a cell is an error such as `#N/A`, has the apostrophe that marks text, or was made a date such as `1-Mar`.
pub(super) fn is_debris(cell: &str) -> bool {
    const MONTHS: [&str; 12] =
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let is_error = cell == "#N/A" || cell.starts_with('#') && cell.ends_with(['!', '?']);
    let is_date = |day, month| is_digits(day) && MONTHS.contains(&month);
    is_error
        || cell.starts_with('\'')
        || cell.split_once('-').is_some_and(|(a, b)| is_date(a, b) || is_date(b, a))
}

/// For an id that is a number too long for a spreadsheet: whether it ends as a rounded one does, and how likely that is
/// for a true one.
pub(super) fn ends_rounded(id: &str) -> Option<(bool, f64)> {
    let lost = id.get(DIGITS_KEPT..).filter(|lost| is_digits(id) && !lost.is_empty())?;
    Some((lost.bytes().all(|digit| digit == b'0'), 0.1_f64.powi(lost.len() as i32)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_amount_is_read_only_if_it_has_one_meaning() {
        for (cell, expected) in [
            ("", 0),
            (" 50 ", 50),
            ("50.00", 50),
            ("50,0", 50),
            ("1 500", 1_500),
            ("1.500.000", 1_500_000),
            ("1.500,00", 1_500),
        ] {
            assert_eq!(super::amount(cell, b';').unwrap(), expected, "{cell}");
        }
        assert_eq!(super::amount("1,500", b',').unwrap(), 1_500);
        for cell in [
            "1,500",
            "1.000",
            "1.5",
            "0.500",
            "1,500.250",
            "-5",
            "(5)",
            "1E+06",
            "$5",
            "5%",
            "12 34",
            "99999999999999999999",
        ] {
            assert!(super::amount(cell, b';').is_err(), "{cell}");
        }
    }

    #[test]
    fn an_id_that_was_made_a_number_is_told_from_a_true_one() {
        assert!(
            ["7.65612E+16", "7,65612E+16", "1E+17", "1234.0", "1,234,567"]
                .into_iter()
                .all(super::is_rewritten)
        );
        assert!(!["12e45", "76561198000000001", "1.2.3", "ana.e"].into_iter().any(super::is_rewritten));
    }
}

//! Reads a list of session ids: typed, printed by our own commands, or saved by a spreadsheet or PowerShell.
//!
//! Corrections move money, so an id must never be dropped or picked up by accident. Whatever isn't understood fails
//! the whole list.

use serde_json::Value;
use umpire_core::{
    SessionId,
    names::{folded, same_name},
};

use super::csv_table::{self, BadRow, Row};

/// The first word of the heading of a list of sessions.
pub(super) const HEADING: &str = "SESSION";
/// What a column or a JSON field of ids may be called, the likeliest first.
const ID_NAMES: [&str; 8] =
    ["session", "session_id", "sessions", "session_ids", "grant", "spend", "id", "ids"];
const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

/// What wasn't understood, and where it is in the text.
#[derive(Debug)]
pub(super) struct Misread {
    pub(super) offset: usize,
    /// The rest of a sentence about the line.
    pub(super) problem: &'static str,
}

/// The ids in `text`, in order.
pub(super) fn read(text: &str) -> Result<Vec<SessionId>, Misread> {
    let mut ids = Vec::new();
    let mut rest = text;
    let mut may_be_heading = true;
    // Prose that names ids is taken for a heading only if ids follow, or an error message would be an empty list.
    let mut prose = None;
    loop {
        rest = rest.trim_start_matches(['\n', ' ', '\u{feff}']);
        let offset = text.len() - rest.len();
        let Some(line) = rest.lines().next() else { break };
        let mut length = line.len();
        if line.starts_with(['{', '[']) {
            let problem = "is not JSON that names sessions";
            length = read_json(rest, &mut ids).ok_or(Misread { offset, problem })?;
        } else if let Some(found) = in_line(line) {
            ids.extend(found);
        } else if let Some(table) = Table::headed_by(line).filter(|_| may_be_heading) {
            return table
                .read(rest)
                .map_err(|misread| Misread { offset: offset + misread.offset, ..misread });
        } else if may_be_heading && names_ids(line) && !is_decoration(line) {
            let is_only_a_name = ID_NAMES.iter().any(|name| same_name(line.trim_matches('"'), name));
            prose = prose.or((!is_only_a_name).then_some(offset));
        } else if !is_decoration(line) {
            let problem = "is not a list of session ids, a line of `ledger sessions`, or a first line that heads a \
                column `session`";
            return Err(Misread { offset, problem });
        }
        may_be_heading = ids.is_empty();
        rest = &rest[length..];
    }
    match prose {
        Some(offset) if ids.is_empty() => Err(Misread { offset, problem: "has no session id under it" }),
        _ => Ok(ids),
    }
}

/// The ids in text that holds nothing else but separators and quotes.
fn bare_ids(text: &str) -> Option<Vec<SessionId>> {
    let words = text.split(|letter: char| letter.is_whitespace() || ",;\"'“”‘’".contains(letter));
    words.filter(|word| !word.is_empty()).map(|word| word.parse().ok()).collect()
}

/// Whether text has an id in it, even a damaged one.
fn may_hold_id(text: &str) -> bool {
    text.split(|letter: char| !letter.is_alphanumeric()).any(|word| {
        let hex_digits = word.bytes().filter(u8::is_ascii_hexdigit).count();
        hex_digits == 20 || word.starts_with(['s', 'S']) && hex_digits >= 8
    })
}

fn in_line(line: &str) -> Option<Vec<SessionId>> {
    if let Some(ids) = bare_ids(line) {
        return Some(ids);
    }
    // Our own commands print an id, two spaces, and then what they have to say of it. Spreadsheets copy with tabs.
    let (id, rest) = line.split_once("  ").or_else(|| line.split_once('\t'))?;
    // Only in a row of `sessions` is a date next, and there a player whose name looks like an id is no id.
    let is_session_row = rest.get(..10).is_some_and(|start| start.parse::<jiff::civil::Date>().is_ok());
    bare_ids(id).filter(|ids| ids.len() == 1 && (is_session_row || !may_hold_id(rest)))
}

/// What `sessions`, Excel and PowerShell put around a list.
fn is_decoration(line: &str) -> bool {
    let is_rule = line.trim().bytes().all(|byte| matches!(byte, b'-' | b' '));
    let is_heading = line.split_whitespace().next() == Some(HEADING);
    (is_rule || is_heading || line.starts_with("#TYPE ") || line.starts_with("sep=")) && !may_hold_id(line)
}

/// Whether a heading, such as `Session ID` or `ids to refund`, says that its column holds ids.
fn names_ids(heading: &str) -> bool {
    let mut words = heading.split(|letter: char| !letter.is_alphanumeric());
    words.any(|word| ID_NAMES.iter().any(|name| same_name(word, name))) && !may_hold_id(heading)
}

/// Adds the ids in the JSON value that `text` starts with, and returns its length.
fn read_json(text: &str, ids: &mut Vec<SessionId>) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    add_json(&values.next()?.ok()?, ids)?;
    Some(values.byte_offset())
}

fn add_json(value: &Value, ids: &mut Vec<SessionId>) -> Option<()> {
    match value {
        Value::String(id) => ids.push(id.parse().ok()?),
        Value::Array(items) => items.iter().try_for_each(|item| add_json(item, ids))?,
        Value::Object(fields) => {
            let named = |name| fields.iter().find(|(key, _)| same_name(key, name));
            // `export` prints some events that are of no session, and `reverify` ends with its totals.
            let is_ours = fields.contains_key("seq") || fields.contains_key("checked");
            match ID_NAMES.into_iter().find_map(named) {
                Some((_, value)) if is_ours && !holds_id(value) && !fields.contains_key("session") => {}
                Some((_, value)) => add_json(value, ids)?,
                None => is_ours.then_some(())?,
            }
        }
        _ => return None,
    }
    Some(())
}

fn holds_id(value: &Value) -> bool {
    match value {
        Value::String(text) => text.parse::<SessionId>().is_ok(),
        Value::Array(items) => items.iter().any(holds_id),
        _ => false,
    }
}

/// CSV with several columns, of which one holds the ids.
struct Table {
    delimiter: u8,
    columns: usize,
    /// The columns whose headings say that they may hold the ids. There is at least one.
    candidates: Vec<usize>,
    /// In `export`'s CSV, the events that are of no session have no id.
    is_export: bool,
}

impl Table {
    fn headed_by(line: &str) -> Option<Self> {
        let split = |delimiter| Some((delimiter, csv_table::rows(line, delimiter).next()?.ok()?.cells));
        let (delimiter, names) =
            DELIMITERS.into_iter().filter_map(split).max_by_key(|(_, names)| names.len())?;
        let column = |wanted| names.iter().position(|name| same_name(name, wanted));
        let mentions_session = |name| String::from_iter(folded(name).map(char::from)).contains("session");
        let may_head_ids = |&index: &usize| names_ids(&names[index]) || mentions_session(&names[index]);
        let candidates: Vec<usize> = (0..names.len()).filter(may_head_ids).collect();
        let is_export = column("seq").is_some() && column("kind").is_some();
        let is_table = names.len() > 1 && !candidates.is_empty() && !may_hold_id(line);
        is_table.then_some(Self { delimiter, columns: names.len(), candidates, is_export })
    }

    /// The one candidate that has an id in it. With two, either could be meant.
    fn id_column(&self, text: &str) -> Result<usize, Misread> {
        let holds_ids = |&column: &usize| {
            let mut rows = csv_table::rows(text, self.delimiter).flatten();
            rows.any(|row| row.cells.get(column).and_then(bare_ids).is_some_and(|ids| !ids.is_empty()))
        };
        match self.candidates.iter().copied().filter(holds_ids).collect::<Vec<_>>()[..] {
            [] => Ok(self.candidates[0]),
            [column] => Ok(column),
            _ => Err(Misread {
                offset: 0,
                problem: "heads more than one column of session ids: keep only one",
            }),
        }
    }

    /// `text` starts with the heading.
    fn read(&self, text: &str) -> Result<Vec<SessionId>, Misread> {
        let id_column = self.id_column(text)?;
        let mut ids = Vec::new();
        for row in csv_table::rows(text, self.delimiter).skip(1) {
            let Row { offset, cells, .. } =
                row.map_err(|BadRow { offset, problem, .. }| Misread { offset, problem })?;
            let misread = |problem| Err(Misread { offset, problem });
            if cells.len() != self.columns {
                return misread("doesn't have as many cells as the heading");
            }
            match bare_ids(&cells[id_column]) {
                Some(found) if !found.is_empty() || self.is_export => ids.extend(found),
                _ => return misread("has no session id in the column of ids"),
            }
        }
        Ok(ids)
    }
}

#[cfg(test)]
mod tests {
    const A: &str = "s0a0000000001c0ffee01";
    const B: &str = "s0b0000000002c0ffee02";

    fn read(text: &str) -> Result<Vec<String>, &'static str> {
        let ids = super::read(&text.replace("$A", A).replace("$B", B)).map_err(|misread| misread.problem)?;
        Ok(ids.iter().map(ToString::to_string).collect())
    }

    #[test]
    fn every_form_of_a_list_gives_all_its_ids_and_no_others() {
        for text in [
            "$A $B",
            "$A,$B;",
            "'$A', “$B”",
            "Session ID\n$A\n\n$B\n",
            "ids to refund\n$A, $B",
            "session\n-------\n$A\n$B",
            "$A\tAna\n$B\t76561198000000001",
            "$A  accepted by its true outcome; paid 3 coins; for ana\n$B  2027-01-14 18:00:00 UTC  wind  $A",
            "sep=;\nplayer;sessionId;note\n$B;$A;\"a; b\nc\"\n;;\nben;$B;",
            "#TYPE Selected.Object\n\"Session\",\"Player\"\n\"$A\",\"ana\"\n\"$B\",\"ben\"",
            "\tid\tsession\n0\t7\t$A\n1\t8\t$B",
            "seq,kind,session\n1,configured,\n2,started,$A\n3,granted,$B",
            "Session date,Grant ID,Player ID\n2027-01-14,$A,ana\n2027-01-15,$B,ben",
            "{\"seq\": 1, \"sessionId\": \"$A\"}\n{\"checked\": true, \"id\": \"$B\"}",
            "[\n  {\"Session\": \"$A\"},\n  \"$B\"\n]",
            "{\"seq\": 1, \"id\": \"0123\"}\n{\"player\": \"$B\", \"sessions\": [\"$A\"]}\n$B",
        ] {
            assert_eq!(read(text), Ok(vec![A.to_owned(), B.to_owned()]), "{text}");
        }
    }

    #[test]
    fn whatever_could_hide_an_id_fails_the_list() {
        for text in [
            "$A and $B",
            "$A  and $B",
            "$A  s0b0000000002c0ffee",
            "$A not this one",
            "s0a0000000001c0ffee0\n$B",
            "SESSION $A",
            "error: can't reach the service\n$A",
            "$A\nsession\n$B",
            "error: no session found",
            "Original session,Duplicate session\n$A,$B",
            "session,note\n$A,\"open\n$B,fine",
            "session,note\n$A,x,$B",
            "session,note\n,$A",
            "session,note\n$A,x\nTotal,1",
            "{\"player\": \"ana\"}",
            "[\"$A\", \"$B\"",
        ] {
            assert!(read(text).is_err(), "{text}");
        }
    }
}

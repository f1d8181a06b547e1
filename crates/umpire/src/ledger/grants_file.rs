//! Reads the CSV of `grant --from`. Whatever could be misread is a problem, and one problem stops the whole file.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, bail, ensure};
use umpire_core::{PlayerId, names::same_name, words::count};
use umpire_economy::{Config, Goods};

use super::{csv_table, spreadsheet};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// What the column of players may be called, the likeliest first.
const PLAYER_HEADINGS: [&str; 7] = ["player", "player_id", "players", "user_id", "account_id", "user", "id"];
const REMARK_HEADINGS: [&str; 8] =
    ["remark", "remarks", "name", "email", "note", "notes", "comment", "comments"];
/// A title and the like may come before the heading.
const MOST_ROWS_BEFORE_HEADING: usize = 20;
const MOST_ROWS: usize = 1_000_000;
/// Reading stops after so many problems.
const MOST_PROBLEMS: usize = 1_000;
const MOST_QUOTED_CHARACTERS: usize = 64;
/// How many times more ids may end in zeros than chance would have it, before they are taken to be rounded.
const ROUNDED_BEYOND_CHANCE: f64 = 4.0;

pub(super) struct Row {
    pub(super) line: u64,
    pub(super) player: PlayerId,
    pub(super) give: Goods,
    /// Why the id is not to be believed, if it is new to the ledger.
    pub(super) doubt: Option<String>,
    /// Whether the id is a number that a spreadsheet would have stripped of leading zeros.
    pub(super) is_plain_number: bool,
    /// As [`spreadsheet::ends_rounded`] has it.
    ends_rounded: Option<(bool, f64)>,
}

#[derive(Default)]
pub(super) struct GrantsFile {
    pub(super) rows: Vec<Row>,
    /// The rows that name a player and give nothing.
    pub(super) empty_rows: u64,
    /// The headings of the columns that were passed over.
    pub(super) ignored: Vec<String>,
    /// Each with its line.
    pub(super) problems: Vec<(u64, String)>,
}

#[derive(Clone, PartialEq)]
enum Column {
    Player,
    Coins,
    CashCents,
    Energy,
    Xp,
    Completions,
    Pets,
    Watches,
    Stars,
    /// One food, or with no name, a list of them.
    Food(Option<String>),
    Asset(Option<String>),
    Ignored,
    /// It has no heading, so it must be empty.
    Blank,
}

impl Column {
    fn named(heading: &str, config: &Config, ignore: &[String]) -> anyhow::Result<Self> {
        let fixed = [
            ("", Self::Blank),
            ("coins", Self::Coins),
            ("cash_cents", Self::CashCents),
            ("energy", Self::Energy),
            ("xp", Self::Xp),
            ("completions", Self::Completions),
            ("pets", Self::Pets),
            ("pet", Self::Pets),
            ("watches", Self::Watches),
            ("watch", Self::Watches),
            ("stars", Self::Stars),
            ("food", Self::Food(None)),
            ("assets", Self::Asset(None)),
        ];
        let ignored = ignore.iter().map(|name| (name.as_str(), Self::Ignored));
        let assets = config.assets.keys().map(|name| (name.as_str(), Self::Asset(Some(name.clone()))));
        let foods = config
            .settings
            .food
            .values()
            .flatten()
            .map(|name| (name.as_str(), Self::Food(Some(name.clone()))));
        let remarks = REMARK_HEADINGS.map(|name| (name, Self::Ignored));
        let mut known = ignored.chain(assets).chain(fixed).chain(foods).chain(remarks);
        let found = known.find(|(name, _)| same_name(heading, name)).map(|(_, column)| column);
        found.with_context(|| {
            let heading: String = heading.chars().take(MOST_QUOTED_CHARACTERS).collect();
            format!(
                "the column {heading:?} is not coins, cash_cents, energy, xp, completions, pets, watches, stars, or a food \
                 or an asset of the config. Rename it, or pass it over with --ignore {heading:?}"
            )
        })
    }

    fn read(&self, cell: &str, delimiter: u8, give: &mut Goods) -> anyhow::Result<()> {
        let amount = |text| {
            spreadsheet::amount(text, delimiter).map(|amount| Some(amount).filter(|&amount| amount > 0))
        };
        let items = || cell.split([',', ';', '|']).map(str::trim).filter(|item| !item.is_empty());
        let add_named = |sums: &mut Option<BTreeMap<String, u64>>, name: &Option<String>| {
            let pairs = match name {
                Some(name) => vec![(name.as_str(), cell)],
                None => items().map(|item| item.split_once('=').unwrap_or((item, "1"))).collect(),
            };
            for (name, count) in pairs {
                let Some(count) = amount(count)? else { continue };
                let sum = sums.get_or_insert_default().entry(name.trim().to_owned()).or_default();
                *sum = sum.saturating_add(count);
            }
            anyhow::Ok(())
        };
        match self {
            _ if cell.is_empty() => {}
            Self::Coins => give.coins = amount(cell)?,
            Self::CashCents => give.cash_cents = amount(cell)?,
            Self::Energy => give.energy = amount(cell)?,
            Self::Xp => give.xp = amount(cell)?,
            Self::Completions => give.completions = amount(cell)?,
            Self::Food(name) => add_named(&mut give.food, name)?,
            Self::Asset(name) => add_named(&mut give.assets, name)?,
            Self::Pets => {
                give.pets =
                    Some(items().flat_map(str::split_whitespace).map(str::parse).collect::<Result<_, _>>()?);
            }
            Self::Watches => give.watches = Some(items().map(str::to_owned).collect()),
            Self::Stars => {
                for item in items().flat_map(str::split_whitespace) {
                    let (level, stars) = stars(item)?;
                    let other = give.stars.get_or_insert_default().insert(level, stars);
                    ensure!(
                        other.is_none_or(|other| other == stars),
                        "level {level} has two numbers of stars"
                    );
                }
            }
            Self::Blank => bail!("{cell:?} is in a column that has no heading"),
            Self::Player | Self::Ignored => {}
        }
        Ok(())
    }
}

pub(super) fn stars(text: &str) -> anyhow::Result<(u16, u8)> {
    let pair = text
        .split_once('=')
        .and_then(|(level, stars)| level.trim().parse().ok().zip(stars.trim().parse().ok()));
    pair.context("expected a level and its stars, such as 12=3")
}

fn player_column(heading: &csv::StringRecord) -> Option<usize> {
    let position = |name| heading.iter().position(|cell| same_name(cell, name));
    PLAYER_HEADINGS
        .into_iter()
        .find_map(position)
        .filter(|_| heading.iter().filter(|cell| !cell.is_empty()).count() > 1)
}

/// Reads a file's text. `ignore` names columns to pass over.
pub(super) fn read(text: &str, config: &Config, ignore: &[String]) -> anyhow::Result<GrantsFile> {
    // Spreadsheets on a Mac may end lines with a bare CR.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let with_heading = |delimiter| {
        let mut rest = csv_table::rows(&text, delimiter);
        let mut above = Vec::new();
        for row in rest.by_ref().take(MOST_ROWS_BEFORE_HEADING) {
            let cells = row.ok()?.cells;
            match player_column(&cells) {
                Some(player) => return Some((delimiter, above, player, cells, rest)),
                None => above.push(cells),
            }
        }
        None
    };
    let Some((delimiter, above, player, heading, rest)) = DELIMITERS.into_iter().find_map(with_heading)
    else {
        csv_table::rows(&text, b',').take(MOST_ROWS_BEFORE_HEADING).try_for_each(|row| row.map(drop))?;
        bail!("it has no heading with a column `player` and a column for an amount, such as `coins`");
    };
    // Counting is quicker than reading, and takes no memory.
    let is_filled = |line: &&str| line.bytes().any(|byte| byte != delimiter && byte != b' ');
    ensure!(
        text.lines().filter(is_filled).nth(MOST_ROWS + MOST_ROWS_BEFORE_HEADING).is_none(),
        "a file of grants has at most 1,000,000 rows: split it"
    );

    let mut file = GrantsFile::default();
    let mut columns = Vec::new();
    for (index, name) in heading.iter().enumerate() {
        let column = if index == player { Column::Player } else { Column::named(name, config, ignore)? };
        let may_repeat = matches!(column, Column::Blank | Column::Ignored);
        ensure!(may_repeat || !columns.contains(&column), "it has two columns for {name:?}");
        file.ignored.extend((column == Column::Ignored).then(|| name.to_owned()));
        columns.push(column);
    }
    for record in above {
        let row = read_row(0, &record, (&heading, &columns), player, delimiter);
        if let Some(row) = row.ok().filter(|row| row.give != Goods::default()) {
            bail!("the row for \"{}\" is above the heading: move the heading to the top", row.player);
        }
    }
    let mut lines = HashMap::new();
    for row in rest {
        let csv_table::Row { line, cells, .. } = row?;
        if file.problems.len() == MOST_PROBLEMS {
            break;
        }
        if cells.len() != heading.len() {
            let problem =
                format!("it has {}, under {} headings", count(cells.len() as u64, "cell"), heading.len());
            file.problems.push((line, problem));
            continue;
        }
        match read_row(line, &cells, (&heading, &columns), player, delimiter) {
            Err(problem) => file.problems.push((line, format!("{problem:#}"))),
            Ok(row) if row.give == Goods::default() => file.empty_rows += 1,
            Ok(row) => match lines.insert(row.player.clone(), line) {
                Some(first) => file.problems.push((
                    line,
                    format!("\"{}\" is on line {first} too: give each player one row", row.player),
                )),
                None => file.rows.push(row),
            },
        }
    }
    file.find_rounded_ids();
    Ok(file)
}

fn read_row(
    line: u64,
    record: &csv::StringRecord,
    (heading, columns): (&csv::StringRecord, &[Column]),
    player: usize,
    delimiter: u8,
) -> anyhow::Result<Row> {
    let cell = record.get(player).unwrap_or_default();
    ensure!(!cell.is_empty(), "it names no player");
    ensure!(!spreadsheet::is_rewritten(cell), "{}", rounded(cell));
    let mut give = Goods::default();
    for (index, cell) in record.iter().enumerate() {
        let read = columns.get(index).unwrap_or(&Column::Blank).read(cell, delimiter, &mut give);
        read.with_context(|| {
            heading
                .get(index)
                .filter(|name| !name.is_empty())
                .map_or(format!("column {}", index + 1), str::to_owned)
        })?;
    }
    Ok(Row {
        line,
        player: spreadsheet::protected(cell).unwrap_or(cell).parse()?,
        give,
        doubt: doubt_about(cell),
        is_plain_number: cell.bytes().all(|byte| byte.is_ascii_digit()),
        ends_rounded: spreadsheet::ends_rounded(cell),
    })
}

fn doubt_about(id: &str) -> Option<String> {
    if spreadsheet::is_total(id) {
        return Some(format!("{id:?} looks like a row of totals: delete it"));
    }
    if spreadsheet::is_debris(id) {
        return Some(format!(
            "{id:?} looks like a spreadsheet's doing. If it is an id, write it as =\"{id}\""
        ));
    }
    // Some programs on a Mac store accents apart from their letters, which makes another id that looks the same.
    let has_loose_accent = id.contains(|letter| ('\u{300}'..='\u{36f}').contains(&letter));
    (has_loose_accent && spreadsheet::protected(id).is_none())
        .then(|| format!("{id:?} has an accent that is apart from its letter. If your login's id has too, write it as =\"{id}\""))
}

fn rounded(id: &str) -> String {
    format!(
        "{id} looks like an id that a spreadsheet has rounded. Paste the ids again into a column that is formatted as \
         text. If it is right, write it as =\"{id}\""
    )
}

impl GrantsFile {
    /// A rounded id may be another player's, and a true one may end in zeros. So the file as a whole decides.
    fn find_rounded_ids(&mut self) {
        let long: Vec<_> = self.rows.iter().filter_map(|row| row.ends_rounded).collect();
        let found = long.iter().filter(|(is_rounded, _)| *is_rounded).count();
        let by_chance: f64 = long.iter().map(|(_, chance)| chance).sum();
        for row in self.rows.iter_mut().filter(|row| matches!(row.ends_rounded, Some((true, _)))) {
            if found == long.len() {
                self.problems.push((row.line, rounded(row.player.as_str())));
            } else if found as f64 > ROUNDED_BEYOND_CHANCE * by_chance {
                row.doubt = Some(rounded(row.player.as_str()));
            }
        }
    }
}

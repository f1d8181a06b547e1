//! No grants file panics its reader, pays a player twice, or is read differently with Windows line ends.

#![no_main]

// The reader is private to the binary, so its files are built in here. Some of their items are only used there.
#[allow(dead_code)]
#[path = "../../umpire/src/ledger/csv_table.rs"]
#[expect(dead_code, reason = "only lists of ids use a row's offset")]
mod csv_table;
#[path = "../../umpire/src/ledger/grants_file.rs"]
#[expect(dead_code, reason = "only the command asks whether an id is a plain number")]
mod grants_file;
#[path = "../../umpire/src/ledger/spreadsheet.rs"]
mod spreadsheet;

use std::collections::BTreeSet;

use umpire_economy::Config;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let grants = |text: &str| {
        let file = grants_file::read(text, &Config::default(), &["note".to_owned()]).ok()?;
        Some(Vec::from_iter(file.rows.into_iter().map(|row| (row.line, row.player, row.give))))
    };
    let Some(rows) = grants(text) else { return };
    assert_eq!(BTreeSet::from_iter(rows.iter().map(|(_, player, _)| player)).len(), rows.len());
    if !text.contains('\r') {
        assert_eq!(grants(&text.replace('\n', "\r\n")), Some(rows));
    }
});

//! The service's folders are layers, in the order that `lib.rs` declares them.

use std::{fs, path::Path};

/// Every word that could name a top-level module: whatever follows `crate::`, or is a member of its braces.
fn imports_of(source: &str) -> Vec<String> {
    let mut found = Vec::new();
    for rest in source.split("crate::").skip(1) {
        let (mut depth, mut members) = (0, String::new());
        for letter in rest.chars() {
            depth += i32::from(letter == '{');
            if depth <= 1 {
                members.push(letter);
            }
            depth -= i32::from(letter == '}');
            if depth == 0 && !letter.is_alphanumeric() {
                break;
            }
        }
        let first_word = |member: &str| {
            member
                .trim_matches(['{', ' ', '\n'])
                .chars()
                .take_while(|letter| letter.is_alphanumeric())
                .collect()
        };
        found.extend(members.split(',').map(first_word));
    }
    found
}

fn check(path: &Path, later: &[&str]) {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().for_each(|entry| check(&entry.unwrap().path(), later));
    }
    for import in imports_of(&fs::read_to_string(path).unwrap()) {
        assert!(!later.contains(&import.as_str()), "{} imports from {import}, a later layer", path.display());
    }
}

#[test]
fn no_import_runs_back_up() {
    assert_eq!(imports_of("use crate::{a::{b, c}, d};\ncrate::e::f()"), ["a", "d", "e"]);
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let layers: Vec<_> =
        root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert_eq!(layers.len() + 1, fs::read_dir(&source).unwrap().count());
    for (index, layer) in layers.iter().enumerate() {
        check(&source.join(layer), &layers[index + 1..]);
    }
}

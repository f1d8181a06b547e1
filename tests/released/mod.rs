//! What earlier releases stored and answered still works. README.md says what is kept.

mod cluster;
mod exchanges;
mod newer;
mod stored;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::harness::cli::{Folder, shipped};

const RELEASES: [&str; 3] = ["v1", "v1.1", "v2"];
const KEYS: &str = "keys-for-tests-only.json";

/// Every file under a folder, by its path from there.
fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files
        .map(|file| (file.path().strip_prefix(folder).unwrap().into(), fs::read(file.path()).unwrap()))
        .collect()
}

/// A copy of a release's files. Like git, it keeps no empty folder.
fn copy_of(release: &str) -> Folder {
    let folder = Folder::new();
    for (path, bytes) in files(&shipped("../tests/released").join(release)) {
        folder.write(path.to_str().unwrap(), bytes);
    }
    folder
}

fn lines<T: DeserializeOwned>(folder: &Folder, name: &str) -> Vec<T> {
    folder.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Checks that `found` has all that was `recorded`. At the pointers in `by_shape`, only the type counts.
fn compare(recorded: &Value, found: &Value, by_shape: &[String], at: &str) -> Result<(), String> {
    let inside = |key: &str, recorded, found: Option<&Value>| {
        let at = format!("{at}/{key}");
        compare(recorded, found.ok_or_else(|| format!("{at} is gone"))?, by_shape, &at)
    };
    match (recorded, found) {
        (Value::Object(recorded), Value::Object(found)) => {
            recorded.iter().try_for_each(|(key, value)| inside(key, value, found.get(key)))
        }
        (Value::Array(recorded), Value::Array(found)) if recorded.len() == found.len() => (0..recorded.len())
            .try_for_each(|index| inside(&index.to_string(), &recorded[index], found.get(index))),
        (Value::String(_), Value::String(_)) | (Value::Number(_), Value::Number(_))
            if by_shape.iter().any(|pointer| pointer == at) =>
        {
            Ok(())
        }
        _ if recorded == found => Ok(()),
        _ => Err(format!("{at} was {recorded}, and is now {found}")),
    }
}

#[test]
fn an_answer_may_gain_fields_and_change_in_no_other_way() {
    let recorded = json!({"id": "a", "reason": null, "items": [{"coins": 1}]});
    let check = |found| compare(&recorded, &found, &["/id".to_owned()], "");
    assert_eq!(check(json!({"id": "b", "reason": null, "items": [{"coins": 1, "gems": 2}]})), Ok(()));
    for changed in [
        json!({"id": 1, "reason": null, "items": [{"coins": 1}]}),
        json!({"id": "a", "items": [{"coins": 1}]}),
        json!({"id": "a", "reason": null, "items": [{"coins": 2}]}),
        json!({"id": "a", "reason": null, "items": [{"coins": 1}, {"coins": 1}]}),
    ] {
        assert!(check(changed).is_err());
    }
}

//! Reads TOML into plain values, and remembers the line of each key.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use toml::de::{DeTable, DeValue};

pub(super) struct Located {
    /// With keys in lower case unless they name environment variables, and `10.0` as 10.
    pub(super) table: Map<String, Value>,
    lines: BTreeMap<Vec<u8>, usize>,
    line_starts: Vec<usize>,
}

impl Located {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let mut located = Self { table: Map::new(), lines: BTreeMap::new(), line_starts };
        let table = DeTable::parse(text).map_err(|error| {
            let line = located.line_at(error.span().map_or(0, |span| span.start));
            let shown: String =
                text.lines().nth(line - 1).unwrap_or_default().trim().chars().take(80).collect();
            format!("line {line}: {}, in `{shown}`", error.message())
        })?;
        located.table = located.table("", table.get_ref())?;
        Ok(located)
    }

    /// The line of a dotted key, or else of the nearest table around it.
    pub(super) fn line_of(&self, key: &str) -> Option<usize> {
        let outer = || self.line_of(&key[..key.rfind(['.', '['])?]);
        self.lines.get(&fold(key)).copied().or_else(outer)
    }

    /// Whether the file has this dotted key.
    pub(super) fn sets(&self, key: &str) -> bool {
        self.lines.contains_key(&fold(key))
    }

    fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    fn table(&mut self, prefix: &str, table: &DeTable<'_>) -> Result<Map<String, Value>, String> {
        let mut map = Map::new();
        for (key, value) in table {
            let is_variable = prefix.starts_with("runners[") && prefix.ends_with("].env.");
            let name = if is_variable { key.get_ref().to_string() } else { key.get_ref().to_lowercase() };
            let line = self.line_at(key.span().start);
            let path = format!("{prefix}{name}");
            if let Some(other) = self.lines.insert(fold(&path), line) {
                return Err(format!(
                    "line {}: {path} is already set on line {}",
                    line.max(other),
                    line.min(other)
                ));
            }
            map.insert(name, self.value(&path, line, value.get_ref())?);
        }
        Ok(map)
    }

    fn value(&mut self, path: &str, line: usize, value: &DeValue<'_>) -> Result<Value, String> {
        let unusable = |text: &dyn std::fmt::Display| {
            format!("line {line}: {path}: `{text}` is not a value that it can have")
        };
        Ok(match value {
            DeValue::String(text) => text.as_ref().into(),
            DeValue::Boolean(flag) => (*flag).into(),
            DeValue::Integer(number) => {
                i64::from_str_radix(number.as_str(), number.radix()).map_err(|_| unusable(number))?.into()
            }
            DeValue::Float(number) => match number.as_str().parse::<f64>() {
                Ok(value) if value.fract() == 0.0 && value.abs() < 1e15 => (value as i64).into(),
                Ok(value) if value.is_finite() => value.into(),
                _ => return Err(unusable(number)),
            },
            DeValue::Datetime(time) => return Err(unusable(time)),
            DeValue::Array(items) => (0..)
                .zip(items)
                .map(|(index, item)| self.value(&format!("{path}[{index}]"), line, item.get_ref()))
                .collect::<Result<Value, _>>()?,
            DeValue::Table(table) => self.table(&format!("{path}."), table)?.into(),
        })
    }
}

/// A dotted key, the same in any naming style.
fn fold(key: &str) -> Vec<u8> {
    umpire_core::names::folded(key).collect()
}

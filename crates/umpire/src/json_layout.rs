//! JSON laid out for reading and for diffs: a field a line, and an input a line.

use serde_json::Value;

use crate::terminal;

const WIDTH: usize = 120;

/// A replay file or a fixture, without a final newline.
pub(crate) fn readable(file: &impl serde::Serialize) -> anyhow::Result<String> {
    lay_out(&serde_json::to_value(file)?, 0)
}

fn lay_out(value: &Value, depth: usize) -> anyhow::Result<String> {
    let (open, close, members): (_, _, Vec<_>) = match value {
        Value::Object(fields) => ('{', '}', fields.iter().map(|(key, value)| (Some(key), value)).collect()),
        Value::Array(items) => ('[', ']', items.iter().map(|item| (None, item)).collect()),
        scalar => return Ok(terminal::json_line(scalar)?),
    };
    let mut lines = Vec::with_capacity(members.len());
    for (key, member) in &members {
        let key = key.map(terminal::json_line).transpose()?.map(|key| key + ": ").unwrap_or_default();
        lines.push(key + &lay_out(member, depth + 1)?);
    }
    let is_log = members.iter().any(|(key, member)| key.is_none() && member.is_object());
    let inline = lines.join(", ");
    if lines.is_empty() || (depth > 0 && !is_log && inline.len() <= WIDTH && !inline.contains('\n')) {
        return Ok(format!("{open}{inline}{close}"));
    }
    let indent = "  ".repeat(depth);
    Ok(format!("{open}\n{indent}  {}\n{indent}{close}", lines.join(&format!(",\n{indent}  "))))
}

//! Tracing an error of the builder back to its line.

use crate::document::{Node, Problem, Value};

/// Finds the place of an error from the builder, which starts with the item's kind and name, and quotes its key.
pub(super) fn locate(document: &Node, cause: &str) -> Problem {
    let (kind, rest) = cause.split_once([' ', ':']).unwrap_or_default();
    let item = match document.get(kind) {
        Some(Node { value: Value::List(items), .. }) => {
            let (name, _) = rest.trim_start_matches('"').split_once(['"', ':']).unwrap_or_default();
            let is_copy = |item: &&Node| {
                item.name().and_then(|stem| name.strip_prefix(stem)).is_some_and(|index| index.parse::<usize>().is_ok())
            };
            let numbered = || items.get(name.parse::<usize>().ok()?);
            items
                .iter()
                .rfind(|item| item.name() == Some(name))
                .or_else(|| items.iter().find(is_copy))
                .or_else(numbered)
        }
        table => table,
    };
    let (item, key) = (item.unwrap_or(document), cause.split('`').nth(1).unwrap_or_default());
    let part = cause.split(": ").nth(1).and_then(|part| item.get(part)).unwrap_or(item);
    Problem::new(cause).at(part.get(key).unwrap_or(part))
}

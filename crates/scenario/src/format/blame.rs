//! Tracing an error of the builder back to its line.

use crate::document::{Node, Value};
use stiction::{Error, Place};

/// Follows the error's path from `table`. A place that the file leaves out, such as a default or a robot file's link, is passed over.
/// So many `foreign_pairs` come from MJCF files, before the scenario's own.
pub(super) fn node_of<'a>(table: &'a Node, error: &Error, foreign_pairs: usize) -> &'a Node {
    error.path().iter().fold(table, |node, place| {
        let own = if let Place::Item("pair", index) = *place {
            Place::Item("pair", index.wrapping_sub(foreign_pairs))
        } else {
            place.clone()
        };
        enter(node, &own).unwrap_or(node)
    })
}

fn enter<'a>(table: &'a Node, place: &Place) -> Option<&'a Node> {
    let list = |key: &str| if let Value::List(items) = &table.get(key)?.value { Some(items) } else { None };
    match place {
        Place::Key(key) => table.get(key),
        Place::Item(key, index) => list(key)?.get(*index),
        Place::Named(key, name) => {
            // A table with a `count` makes copies, whose names end in their numbers.
            let is_copy = |item: &&Node| {
                item.name().and_then(|stem| name.strip_prefix(stem)).is_some_and(|index| index.parse::<usize>().is_ok())
            };
            let items = list(key)?;
            items.iter().rfind(|item| item.name() == Some(name)).or_else(|| items.iter().find(is_copy))
        }
        _ => None,
    }
}

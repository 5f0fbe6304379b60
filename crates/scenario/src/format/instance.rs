//! The items of a list of tables, and their copies.

use crate::document::{Node, Problem, Scope, Value};

/// One of the copies that an item's `count` asks for; or the item itself, if it has none.
pub(super) struct Instance<'a> {
    pub node: &'a Node,
    pub scope: Scope,
    pub index: usize,
    pub count: Option<usize>,
}

impl Instance<'_> {
    pub fn name(&self, name: &str) -> String {
        if self.count.is_some() { format!("{name}{}", self.index) } else { name.into() }
    }
}

/// Calls `visit` with each item of the list at `key`, and tells which one an error is about.
pub(super) fn for_each_item(
    document: &Node,
    key: &str,
    mut visit: impl FnMut(&Node) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let Some(Node { value: Value::List(items), .. }) = document.get(key) else { return Ok(()) };
    items.iter().enumerate().try_for_each(|(index, node)| {
        visit(node).map_err(|problem| problem.at(node).under(node.label(index)).under(key))
    })
}

//! What is read before all else: `format`, `seed` and `[parameters]`.

use crate::document::{Node, Problem, Scope, Value};

/// The latest version of the format. Earlier ones must still open: `tests/fixtures` holds every key of each.
const FORMAT: u64 = 1;
/// These would hide a parameter.
const TAKEN: [&str; 2] = ["pi", "i"];

/// The seed and the parameters, each of which may use those before it.
pub(super) fn read(document: &Node) -> Result<Scope, Problem> {
    let blank = Scope::new(0);
    if let Some(format) = blank.read_key::<u64>(document, "format")?.filter(|&format| format != FORMAT) {
        return Err(Problem::new(format!("`format` is {format}, but this release reads only up to {FORMAT}"))
            .at(document.get("format").unwrap_or(document)));
    }
    let mut scope = Scope::new(blank.read_key(document, "seed")?.unwrap_or(0));
    match document.get("parameters") {
        None => {}
        Some(Node { value: Value::Table(entries), .. }) => {
            for (name, node) in entries {
                if TAKEN.contains(&name.as_str()) {
                    let taken = Problem::new("expressions have this name already; choose another");
                    return Err(taken.at(node).under(name).under("parameters"));
                }
                let value = scope.read(node).map_err(|problem| {
                    let unknown = |(other, _): &&(String, Node)| {
                        problem.to_string().contains(&format!("unknown parameter \"{other}\""))
                    };
                    let too_late = |(other, _): &(String, Node)| {
                        Problem::new(format!("it uses \"{other}\", but a parameter may use only those before it"))
                            .at(node)
                    };
                    entries.iter().find(unknown).map(too_late).unwrap_or(problem).under(name).under("parameters")
                })?;
                scope.define(name, value);
            }
        }
        Some(node) => {
            return Err(Problem::new(format!("expected a table, not {}", node.value)).at(node).under("parameters"));
        }
    }
    Ok(scope)
}

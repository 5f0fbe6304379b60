//! Sorting items, and picking the least or the greatest, by their keys.

use super::{Outcome, Value};
use std::cmp::Ordering;

/// An item's key, and the item.
pub(crate) type Keyed = (Value, Value);

/// Equal items keep their order, in reverse too.
pub(crate) fn sorted(items: Vec<Keyed>, is_reversed: bool) -> Outcome<Vec<Value>> {
    let earlier = if is_reversed { Ordering::Greater } else { Ordering::Less };
    Ok(merged(items, earlier)?.into_iter().map(|entry| entry.1).collect())
}

/// By merging, since a comparison can fail, or contradict another.
fn merged(mut items: Vec<Keyed>, earlier: Ordering) -> Outcome<Vec<Keyed>> {
    if items.len() < 2 {
        return Ok(items);
    }
    let mut later = merged(items.split_off(items.len() / 2), earlier)?.into_iter().peekable();
    let mut result = Vec::new();
    for item in merged(items, earlier)? {
        while let Some(other) = later.peek()
            && other.0.compare(&item.0)? == Some(earlier)
        {
            result.extend(later.next());
        }
        result.push(item);
    }
    result.extend(later);
    Ok(result)
}

/// `min` or `max`: the first of the best.
pub(crate) fn extreme(name: &str, items: &[Keyed]) -> Outcome {
    let better = Some(if name == "min" { Ordering::Less } else { Ordering::Greater });
    let mut best = items.first().ok_or_else(|| format!("{name} needs at least one value"))?;
    for item in items {
        if item.0.compare(&best.0)? == better {
            best = item;
        }
    }
    Ok(best.1.clone())
}

//! `PATH=VALUE`: changing one value of a document before it is read.

use super::{Node, Origin, Outline, Problem, Value};
use crate::limits::{MAX_NESTING, MAX_OVERRIDES};
use std::collections::HashMap;
use toml::de::DeValue;

/// For lists at the top of a document, by key: the index of each item by its label. Without it, a change to each of
/// many bodies would take time in the square of their number.
type Labels = HashMap<String, HashMap<String, usize>>;

/// What is left of `path` after `key`, if it starts with that key.
fn after<'a>(path: &'a str, key: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(key)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
}

/// Of two items with one label, the first counts.
fn index_labels(items: &[Node]) -> HashMap<String, usize> {
    items.iter().enumerate().rev().map(|(index, item)| (item.label(index), index)).collect()
}

/// The item that `path` starts with, by its longest label or else by its index, and what is left of the path.
fn find_item<'a>(
    items: &[Node],
    labels: &HashMap<String, usize>,
    kind: &str,
    path: &'a str,
) -> Result<(usize, &'a str), Problem> {
    let splits = || path.match_indices('.').map(|(dot, _)| (&path[..dot], &path[dot + 1..])).chain([(path, "")]);
    let (first, rest) = splits().next().unwrap_or_default();
    let named = splits().rev().find_map(|(label, rest)| Some((*labels.get(label)?, rest)));
    let numbered = first.parse().ok().filter(|&index| index < items.len()).map(|index| (index, rest));
    named.or(numbered).ok_or_else(|| {
        let labels: Vec<String> = items.iter().enumerate().map(|(index, item)| item.label(index)).collect();
        Problem::new(stiction::Error::unknown(kind, first, labels.iter().map(String::as_str)))
    })
}

impl Node {
    pub fn set_all(&mut self, assignments: &[String], outline: &Outline<'_>) -> Result<(), Problem> {
        if assignments.len() > MAX_OVERRIDES {
            return Err(Problem::new(format!(
                "there are {} overrides, and the limit is {MAX_OVERRIDES}",
                assignments.len()
            )));
        }
        let mut labels = Labels::new();
        assignments.iter().try_for_each(|assignment| self.set(assignment, outline, &mut labels))
    }

    /// The value is TOML if it can be, and otherwise a string. A parameter's name alone is a path too, unless it is in quotes.
    fn set(&mut self, assignment: &str, outline: &Outline<'_>, labels: &mut Labels) -> Result<(), Problem> {
        let origin = Origin::Override(assignment.into());
        let blame = |problem: Problem| Problem { origin: origin.clone(), ..problem };
        let halves = assignment
            .split_once('=')
            .filter(|(path, _)| !path.trim().is_empty() && path.split('.').count() <= MAX_NESTING);
        let (path, text) =
            halves.ok_or_else(|| blame(Problem::new("expected PATH=VALUE, as in body.cube.friction=0.5")))?;
        let is_quoted = path.contains('"');
        let path = path.trim().replace('"', "");
        let text = text.trim();
        let plain = || Ok(Self { value: Value::Text(text.into()), origin: origin.clone() });
        let value =
            DeValue::parse(text).map_or_else(|_| plain(), |value| Self::convert(&value, 0, &|_| origin.clone()))?;
        let is_parameter = !is_quoted
            && self.get(&path).is_none()
            && self.get("parameters").is_some_and(|parameters| parameters.get(&path).is_some());
        let path = if is_parameter { format!("parameters.{path}") } else { path };
        let (key, rest) = path.split_once('.').unwrap_or((&path, ""));
        if let Some(Self { value: Value::List(items), .. }) = self.get_mut(key).filter(|_| !rest.is_empty()) {
            let known = labels.entry(key.into()).or_insert_with(|| index_labels(items));
            let (index, rest) = find_item(items, known, key, rest).map_err(blame)?;
            let label = items[index].label(index);
            items[index].put(key, rest, value, &outline.key(key).item()).map_err(blame)?;
            if items[index].label(index) != label {
                known.remove(&label);
                known.insert(items[index].label(index), index);
            }
            return Ok(());
        }
        labels.remove(key);
        self.put("", &path, value, outline).map_err(blame)
    }

    fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Value::Table(entries) = &mut self.value else { return None };
        entries.iter_mut().find(|entry| entry.0 == key).map(|entry| &mut entry.1)
    }

    fn put(&mut self, own_key: &str, path: &str, value: Self, outline: &Outline<'_>) -> Result<(), Problem> {
        if path.is_empty() {
            *self = value;
            return Ok(());
        }
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        match &mut self.value {
            Value::List(items) => {
                let (index, rest) = find_item(items, &index_labels(items), own_key, path)?;
                items[index].put(own_key, rest, value, &outline.item())
            }
            Value::Table(entries) => {
                if let Some((key, node)) =
                    entries.iter_mut().filter(|(key, _)| after(path, key).is_some()).max_by_key(|(key, _)| key.len())
                {
                    return node.put(key, after(path, key).unwrap_or_default(), value, &outline.key(key));
                }
                if own_key == "parameters" {
                    return Err(Problem::new(stiction::Error::unknown(
                        "parameter",
                        first,
                        entries.iter().map(|entry| entry.0.as_str()),
                    )));
                }
                let (key, rest) = if outline.has_free_keys() { (path, "") } else { (first, rest) };
                let rivals = outline.rivals(key);
                entries.retain(|(other, _)| !rivals.contains(&other.as_str()));
                let mut node = value;
                if !rest.is_empty() {
                    let inner = outline.key(key);
                    let whole = || Problem::new(format!("`{key}` is not set and has no default, so give all of it"));
                    let blank = inner.blank(&node.origin).ok_or_else(whole)?;
                    let part = std::mem::replace(&mut node, blank);
                    node.put(key, rest, part, &inner)?;
                }
                entries.push((key.into(), node));
                Ok(())
            }
            other => Err(Problem::new(format!("`{own_key}` is {other}, which has no \"{first}\""))),
        }
    }
}

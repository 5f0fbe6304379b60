//! What may stand at a place in a document, going by a JSON Schema.

use super::{Node, Origin, Problem, Value};
use serde_json::Value as Json;

pub(crate) struct Outline<'a> {
    root: &'a Json,
    /// Every schema that may apply here. An unknown place has none.
    forms: Vec<&'a Json>,
}

impl<'a> Outline<'a> {
    pub fn new(root: &'a Json) -> Self {
        Self { root, forms: vec![root] }
    }

    fn inside(&self, child: impl Fn(&'a Json) -> Option<&'a Json>) -> Self {
        let (mut forms, mut next): (Vec<_>, _) = (self.forms.iter().copied().filter_map(child).collect(), 0);
        while let Some(&form) = forms.get(next) {
            forms.extend(form["$ref"].as_str().and_then(|address| self.root.pointer(address.strip_prefix('#')?)));
            forms.extend(["allOf", "anyOf", "oneOf"].iter().filter_map(|key| form[key].as_array()).flatten());
            next += 1;
        }
        Self { root: self.root, forms }
    }

    pub fn key(&self, key: &str) -> Self {
        self.inside(|form| form["properties"].get(key).or(form.get("additionalProperties")))
    }

    pub fn item(&self) -> Self {
        self.inside(|form| form.get("items"))
    }

    /// Whether this is a table whose keys are the user's own names, which may hold dots.
    pub fn has_free_keys(&self) -> bool {
        self.forms.iter().any(|form| form["additionalProperties"].is_object())
    }

    /// The keys that a table cannot have beside this one.
    pub fn rivals(&self, key: &str) -> Vec<&'a str> {
        let sets = self.forms.iter().filter_map(|&form| form["not"]["required"].as_array());
        sets.filter(|keys| keys.iter().any(|other| other == key))
            .flatten()
            .filter_map(Json::as_str)
            .filter(|&other| other != key)
            .collect()
    }

    /// What stands for a value that was left out, so that a part of it can be set. A vector without a default has none.
    pub fn blank(&self, origin: &Origin) -> Option<Node> {
        let node = |value| Node { value, origin: origin.clone() };
        let Some(list) = self.forms.iter().find(|form| form["type"] == "array").filter(|_| !self.has_free_keys())
        else {
            return Some(node(Value::Table(Vec::new())));
        };
        let numbers = list["default"].as_array().into_iter().flatten().filter_map(Json::as_f64);
        let items: Vec<_> = numbers.map(|number| node(Value::Number(number))).collect();
        (items.len() as u64 >= list["minItems"].as_u64().unwrap_or(0)).then(|| node(Value::List(items)))
    }

    /// Refuses an unknown key anywhere in a value that will not be read.
    pub fn check_keys(&self, node: &Node) -> Result<(), Problem> {
        let tables = self.forms.iter().filter_map(|form| form["properties"].as_object());
        let known: std::collections::BTreeSet<&str> = tables.flat_map(|keys| keys.keys()).map(String::as_str).collect();
        match &node.value {
            Value::List(items) => items.iter().enumerate().try_for_each(|(index, item)| {
                self.item().check_keys(item).map_err(|problem| problem.under(item.label(index)))
            }),
            Value::Table(entries) if !self.has_free_keys() => entries.iter().try_for_each(|(key, value)| {
                if !known.contains(key.as_str()) {
                    return Err(Problem::new(stiction::Error::unknown("key", key, known.iter().copied())).at(value));
                }
                self.key(key).check_keys(value).map_err(|problem| problem.under(key))
            }),
            _ => Ok(()),
        }
    }
}

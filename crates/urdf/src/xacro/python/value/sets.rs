//! Sets, with their operators and methods.

use super::Key;
use crate::xacro::python::{Outcome, Value};
use indexmap::IndexSet;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::rc::Rc;

type Members = IndexSet<Key>;

#[derive(Clone)]
pub(crate) struct Set {
    members: Rc<RefCell<Members>>,
    pub is_frozen: bool,
}

/// The methods that stand for an operator: that which makes a new set, and that which changes its own.
const COMBINATIONS: [(&str, &str, &str); 4] = [
    ("|", "union", "update"),
    ("&", "intersection", "intersection_update"),
    ("-", "difference", "difference_update"),
    ("^", "symmetric_difference", "symmetric_difference_update"),
];

fn members(items: &Value) -> Outcome<Members> {
    items.items()?.iter().map(Key::new).collect()
}

fn combined(first: &Members, operator: &str, second: &Members) -> Members {
    match operator {
        "|" => first | second,
        "&" => first & second,
        "-" => first - second,
        _ => first ^ second,
    }
}

impl Set {
    pub fn of(items: &Value, is_frozen: bool) -> Outcome {
        Ok(Value::Set(Self { members: Rc::new(members(items)?.into()), is_frozen }))
    }

    fn like(&self, members: Members) -> Value {
        Value::Set(Self { members: Rc::new(members.into()), is_frozen: self.is_frozen })
    }

    pub fn length(&self) -> usize {
        self.members.borrow().len()
    }

    pub fn contains(&self, item: &Value) -> bool {
        Key::new(item).is_ok_and(|key| self.members.borrow().contains(&key))
    }

    /// In the order that they were added.
    pub fn unordered(&self) -> Vec<Value> {
        self.members.borrow().iter().map(|key| key.value().clone()).collect()
    }

    /// Python promises no order, but files come to rely on its small integers rising.
    pub fn items(&self) -> Vec<Value> {
        let mut items = self.unordered();
        if items.iter().all(Value::is_whole) {
            items.sort_by_key(|item| item.integer().ok());
        }
        items
    }

    /// A subset is less; `None` if neither holds the other.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        let (first, second) = (self.members.borrow(), other.members.borrow());
        (first.is_subset(&second) || second.is_subset(&first)).then(|| first.len().cmp(&second.len()))
    }

    pub fn combine(&self, operator: &str, other: &Self) -> Value {
        self.like(combined(&self.members.borrow(), operator, &other.members.borrow()))
    }

    /// `None` if it has no such method.
    pub fn call(&self, name: &str, arguments: &[Value]) -> Outcome<Option<Value>> {
        let changes = |entry: &(&str, &str, &str)| entry.2 == name && !self.is_frozen;
        if let Some(entry) = COMBINATIONS.iter().find(|entry| entry.1 == name || changes(entry)) {
            if entry.0 == "^" && arguments.len() != 1 {
                return Ok(None);
            }
            // Each step takes time in its own argument alone, which is what has been paid for.
            let mut result = self.members.borrow().clone();
            let mut removed = Members::new();
            for other in arguments {
                match entry.0 {
                    "|" => result.extend(members(other)?),
                    "-" => removed.extend(members(other)?),
                    operator => result = combined(&result, operator, &members(other)?),
                }
            }
            result.retain(|key| !removed.contains(key));
            if !changes(entry) {
                return Ok(Some(self.like(result)));
            }
            self.members.replace(result);
            return Ok(Some(Value::None));
        }
        let own = || self.members.borrow();
        Ok(Some(match (name, arguments) {
            ("issubset", [other]) => Value::Truth(own().is_subset(&members(other)?)),
            ("issuperset", [other]) => Value::Truth(own().is_superset(&members(other)?)),
            ("isdisjoint", [other]) => Value::Truth(own().is_disjoint(&members(other)?)),
            ("copy", []) => self.like(own().clone()),
            _ if self.is_frozen => return Ok(None),
            ("remove", [item]) if !self.contains(item) => return Err(format!("{} is not in the set", item.quoted())),
            ("add" | "remove" | "discard", [item]) => {
                let key = Key::new(item)?;
                let mut own = self.members.borrow_mut();
                _ = if name == "add" { own.insert(key) } else { own.shift_remove(&key) };
                Value::None
            }
            ("pop", []) => {
                let first = self.items().into_iter().next().ok_or("the set is empty")?;
                self.members.borrow_mut().shift_remove(&Key::new(&first)?);
                first
            }
            ("clear", []) => {
                self.members.borrow_mut().clear();
                Value::None
            }
            _ => return Ok(None),
        }))
    }
}

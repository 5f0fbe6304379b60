//! What tells one model's states from another's.

use std::collections::HashSet;
use std::sync::Arc;
use stiction_input::stable_hash;

/// As a share of a mass or a size. Mesh files hold seven digits.
const TOLERANCE: f64 = 1e-6;

/// A body, a robot, a connection or a sensor.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Item {
    /// Its kind and its name, as errors give them.
    pub label: String,
    /// A hash of the words for its parts.
    pub structure: u64,
    /// Its mass or its density, whichever was given.
    pub mass: f64,
    /// A weighted sum of its lengths.
    pub size: f64,
}

/// A model's items, in the order of their shares of a state.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Identity {
    pub items: Arc<Vec<Item>>,
}

impl Item {
    pub(crate) fn new(label: String, words: &str) -> Self {
        Self { label, structure: stable_hash(words.bytes()), mass: 0.0, size: 0.0 }
    }

    fn difference(&self, here: &Self) -> Option<String> {
        let differ = |first: f64, second: f64| (first - second).abs() > TOLERANCE * second.abs();
        let Self { label, structure, mass, size } = self;
        if *structure != here.structure {
            Some(format!("its {label} is of another kind, or has other parts"))
        } else if differ(*mass, here.mass) {
            Some(format!("the mass or density of {label} is {mass} there, and {} here", here.mass))
        } else {
            differ(*size, here.size).then(|| format!("its {label} has other sizes"))
        }
    }
}

impl Identity {
    /// The first way in which this, a state's, is not that of the model `here`.
    pub fn difference(&self, here: &Self) -> Option<String> {
        if Arc::ptr_eq(&self.items, &here.items) {
            return None;
        }
        let pairs = || self.items.iter().zip(here.items.iter());
        if self.items.len() == here.items.len() && pairs().all(|(there, here)| there.label == here.label) {
            return pairs().find_map(|(there, here)| there.difference(here));
        }
        let only_in = |first: &Self, second: &Self| {
            let known: HashSet<&str> = second.items.iter().map(|item| item.label.as_str()).collect();
            first.items.iter().find(|item| !known.contains(item.label.as_str())).map(|item| item.label.clone())
        };
        (only_in(self, here).map(|label| format!("it has {label}, which this one lacks")))
            .or_else(|| only_in(here, self).map(|label| format!("it lacks {label}")))
            .or_else(|| Some("it has the same things in another order".into()))
    }
}

//! Warnings, folded so that each cause takes one line however many links or joints share it.

use crate::error::Place;
use indexmap::{IndexMap, IndexSet};
use std::mem::{Discriminant, discriminant};
use stiction_input::limits::WARNING_BYTES;

/// What a warning is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    File,
    Link(String),
    Joint(String),
    /// Shown as it is: a tag, or a file's name.
    Other(String),
}

impl Subject {
    /// The start of a message about it alone.
    pub fn prefix(&self) -> String {
        heading(&[self])
    }

    fn name(&self) -> &str {
        match self {
            Self::File => "",
            Self::Link(name) | Self::Joint(name) | Self::Other(name) => name,
        }
    }
}

fn heading(subjects: &[&Subject]) -> String {
    let names = subjects.iter().map(|subject| match subject {
        Subject::File => String::new(),
        Subject::Link(name) | Subject::Joint(name) => format!("\"{name}\""),
        Subject::Other(text) => text.clone(),
    });
    let names = names.collect::<Vec<_>>().join(", ");
    let plural = if subjects.len() > 1 { "s" } else { "" };
    match subjects {
        [] | [Subject::File, ..] => String::new(),
        [Subject::Link(_), ..] => format!("link{plural} {names}: "),
        [Subject::Joint(_), ..] => format!("joint{plural} {names}: "),
        [Subject::Other(_), ..] => format!("{names}: "),
    }
}

struct Warning {
    /// Of its first subject.
    place: Place,
    subjects: IndexSet<Subject>,
}

#[derive(Default)]
pub(crate) struct Warnings {
    /// By their cause and their kind of subject.
    folded: IndexMap<(String, Discriminant<Subject>), Warning>,
    bytes: usize,
    /// Of the first that there was no room for.
    overflow: Option<Place>,
}

impl Warnings {
    pub fn add(&mut self, place: &Place, subject: Subject, cause: impl Into<String>) {
        if self.bytes > WARNING_BYTES {
            self.overflow.get_or_insert_with(|| place.clone());
            return;
        }
        let warning = self.folded.entry((cause.into(), discriminant(&subject))).or_insert_with_key(|(cause, _)| {
            self.bytes += cause.len();
            Warning { place: place.clone(), subjects: IndexSet::new() }
        });
        let length = subject.name().len();
        if warning.subjects.insert(subject) {
            self.bytes += length;
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let lines = self
            .folded
            .iter()
            .map(|((cause, _), warning)| warning.place.error(heading(&Vec::from_iter(&warning.subjects)) + cause));
        let last = self.overflow.iter().map(|place| place.error("there are too many warnings; the rest are left out"));
        lines.chain(last).map(|line| line.to_string()).collect()
    }
}

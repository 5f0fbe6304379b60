//! Warnings, folded so that each cause takes one line however many links or joints share it.

use crate::error::Place;

/// What a warning is about.
#[derive(Clone, Debug, PartialEq)]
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
        heading(std::slice::from_ref(self))
    }
}

fn heading(subjects: &[Subject]) -> String {
    let names = subjects.iter().map(|subject| match subject {
        Subject::File => String::new(),
        Subject::Link(name) | Subject::Joint(name) => format!("\"{name}\""),
        Subject::Other(text) => text.clone(),
    });
    let (names, plural) = (names.collect::<Vec<_>>().join(", "), if subjects.len() > 1 { "s" } else { "" });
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
    subjects: Vec<Subject>,
    cause: String,
}

#[derive(Default)]
pub(crate) struct Warnings(Vec<Warning>);

impl Warnings {
    pub fn add(&mut self, place: &Place, subject: Subject, cause: impl Into<String>) {
        let (cause, kind) = (cause.into(), std::mem::discriminant(&subject));
        let alike = |known: &&mut Warning| known.cause == cause && std::mem::discriminant(&known.subjects[0]) == kind;
        match self.0.iter_mut().find(alike) {
            Some(known) if known.subjects.contains(&subject) => {}
            Some(known) => known.subjects.push(subject),
            None => self.0.push(Warning { place: place.clone(), subjects: vec![subject], cause }),
        }
    }

    pub fn lines(&self) -> Vec<String> {
        self.0
            .iter()
            .map(|warning| warning.place.error(heading(&warning.subjects) + &warning.cause).to_string())
            .collect()
    }
}

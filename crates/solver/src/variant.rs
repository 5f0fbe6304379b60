//! The options of the published methods, which follow a solver's name: `acary:update=he:steps=plain`.

use crate::Method;
use std::fmt;

/// The first penalty ρ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Penalty {
    Ghadimi,
    DiCairano,
    Acary,
    Given(f64),
}

/// How ρ changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Update {
    Constant,
    Balanced,
    BalancedPrinted,
    Normalized,
    Spectral,
    He,
    Wohlberg,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Steps {
    Plain,
    Relaxed,
    Restarted,
}

/// Whatever is `None` has its method's default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Variant {
    pub omega: Option<f64>,
    pub penalty: Option<Penalty>,
    pub update: Option<Update>,
    pub interval: Option<usize>,
    pub precondition: Option<bool>,
    pub warm: Option<bool>,
    pub steps: Option<Steps>,
    pub external_slip: Option<bool>,
}

type Words<T> = &'static [(&'static str, T)];

const PENALTIES: Words<Penalty> = &[
    ("di-cairano", Penalty::DiCairano),
    ("ghadimi", Penalty::Ghadimi),
    ("acary", Penalty::Acary),
    ("normal", Penalty::Given(1.0)),
];
const TASORA_UPDATES: Words<Update> = &[
    ("balanced", Update::Balanced),
    ("balanced-printed", Update::BalancedPrinted),
    ("normalized", Update::Normalized),
    ("spectral", Update::Spectral),
    ("constant", Update::Constant),
];
const ACARY_UPDATES: Words<Update> = &[
    ("he", Update::He),
    ("wohlberg", Update::Wohlberg),
    ("spectral", Update::Spectral),
    ("constant", Update::Constant),
];
const STEPS: Words<Steps> = &[("restarted", Steps::Restarted), ("relaxed", Steps::Relaxed), ("plain", Steps::Plain)];
const SLIPS: Words<bool> = &[("internal", false), ("external", true)];
const SWITCH: Words<bool> = &[("on", true), ("off", false)];

/// A solver's name, or one of its options, is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UnknownSolver {
    /// No solver has this name.
    #[doc(hidden)]
    Name(String),
    /// What is wrong with an option.
    #[doc(hidden)]
    Option(String),
}

impl fmt::Display for UnknownSolver {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = Method::ALL.iter().map(|method| method.name()).collect();
        match self {
            Self::Name(name) => write!(formatter, "unknown solver \"{name}\"; the solvers are {}", names.join(", ")),
            Self::Option(cause) => formatter.write_str(cause),
        }
    }
}

impl std::error::Error for UnknownSolver {}

/// The value that `text` names; or else, what was expected.
fn word<T: Copy>(words: Words<T>, text: &str) -> Result<T, String> {
    let names = || words.iter().map(|word| word.0).collect::<Vec<_>>().join(", ");
    words.iter().find(|word| word.0 == text).map(|word| word.1).ok_or_else(|| format!("one of {}", names()))
}

fn name_of<T: PartialEq>(words: Words<T>, value: Option<T>) -> Option<String> {
    words.iter().find(|word| Some(&word.1) == value.as_ref()).map(|word| word.0.into())
}

fn positive(text: &str) -> Result<f64, String> {
    text.parse().ok().filter(|value: &f64| *value > 0.0 && value.is_finite()).ok_or_else(|| "a positive number".into())
}

impl Method {
    /// The keys of its options.
    pub fn options(self) -> &'static [&'static str] {
        match self {
            Self::Sor | Self::SymmetricSor | Self::Jacobi => &["omega"],
            Self::Admm => &["penalty", "update", "interval", "precondition", "warm"],
            Self::FastAdmm => &["penalty", "precondition", "warm"],
            Self::Acary => &["penalty", "update", "steps", "slip"],
            Self::AcaryConvex => &["penalty", "update", "steps"],
            _ => &[],
        }
    }

    fn updates(self) -> Words<Update> {
        if self == Self::Admm { TASORA_UPDATES } else { ACARY_UPDATES }
    }
}

impl Variant {
    /// `key` is one of the method's. An error says what was expected.
    pub(crate) fn set(&mut self, method: Method, key: &str, text: &str) -> Result<(), String> {
        match key {
            "omega" => self.omega = Some(positive(text)?),
            "penalty" if matches!(method, Method::Admm | Method::FastAdmm) => {
                self.penalty = Some(Penalty::Given(positive(text)?));
            }
            "penalty" => {
                let named = |number: String| word(PENALTIES, text).map_err(|words| format!("{number}, or {words}"));
                self.penalty = Some(positive(text).map(Penalty::Given).or_else(named)?);
            }
            "update" => self.update = Some(word(method.updates(), text)?),
            "interval" => {
                self.interval = Some(text.parse().ok().filter(|&count| count > 0).ok_or("a positive whole number")?);
            }
            "precondition" => self.precondition = Some(word(SWITCH, text)?),
            "warm" => self.warm = Some(word(SWITCH, text)?),
            "steps" => self.steps = Some(word(STEPS, text)?),
            _ => self.external_slip = Some(word(SLIPS, text)?),
        }
        Ok(())
    }

    pub(crate) fn get(&self, method: Method, key: &str) -> Option<String> {
        match (key, self.penalty) {
            ("omega", _) => self.omega.map(|omega| omega.to_string()),
            ("penalty", Some(Penalty::Given(value))) => Some(value.to_string()),
            ("penalty", rule) => name_of(PENALTIES, rule),
            ("update", _) => name_of(method.updates(), self.update),
            ("interval", _) => self.interval.map(|count| count.to_string()),
            ("precondition", _) => name_of(SWITCH, self.precondition),
            ("warm", _) => name_of(SWITCH, self.warm),
            ("steps", _) => name_of(STEPS, self.steps),
            _ => name_of(SLIPS, self.external_slip),
        }
    }
}

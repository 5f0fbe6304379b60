//! What can go wrong, in words that name the cause.

/// A bad value or an unknown name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

/// At most this many valid names are listed.
const LISTED_NAMES: usize = 40;
/// A suggestion comes from the names that start most alike, and from their first letters: comparing is slow.
const COMPARED_NAMES: usize = 2000;
const COMPARED_LETTERS: usize = 80;

impl Error {
    /// With any message, for a [`Controller`](crate::Controller) that must give up.
    pub fn new(message: impl std::fmt::Display) -> Self {
        Self(message.to_string())
    }

    /// There is no `kind` of thing called `name`: suggests the nearest of `known`, and lists them.
    pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let mut candidates = known.clone();
        if candidates.len() > COMPARED_NAMES {
            let shared = |other: &str| other.bytes().zip(name.bytes()).take_while(|pair| pair.0 == pair.1).count();
            candidates.sort_by_cached_key(|other| std::cmp::Reverse(shared(other)));
            candidates.truncate(COMPARED_NAMES);
        }
        let start = |name: &'_ str| name.chars().take(COMPARED_LETTERS).collect::<String>();
        let own = start(name);
        let likeness =
            |other: &str| strsim::jaro_winkler(&own, other) + strsim::normalized_damerau_levenshtein(&own, other);
        let scores = candidates.into_iter().map(|other| (likeness(&start(other)), other));
        let Some((_, nearest)) = scores.max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return Self(format!("unknown {kind} \"{name}\"; there is none"));
        };
        let more = if known.len() > LISTED_NAMES { ", …" } else { "" };
        let list = known[..known.len().min(LISTED_NAMES)].join(", ");
        Self(format!("unknown {kind} \"{name}\"; did you mean \"{nearest}\"? (known: {list}{more})"))
    }

    /// Says where it happened.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }
}

/// Fails unless `value` is finite and `valid`; `need` completes "must be".
pub(crate) fn require(name: &str, value: f64, valid: bool, need: &str) -> Result<(), Error> {
    if valid && value.is_finite() { Ok(()) } else { Err(Error(format!("`{name}` must be {need}, not {value}"))) }
}

pub(crate) fn finite<'a>(name: &str, values: impl IntoIterator<Item = &'a f64>) -> Result<(), Error> {
    values.into_iter().try_for_each(|&value| require(name, value, true, "finite"))
}

pub(crate) fn finite_pose(pose: &crate::Pose) -> Result<(), Error> {
    finite("position", &pose.translation.vector).and(finite("rpy", pose.rotation.matrix()))
}

pub(crate) fn not_negative(name: &str, value: f64) -> Result<(), Error> {
    require(name, value, value >= 0.0, "zero or more")
}

pub(crate) fn positive(name: &str, value: f64) -> Result<(), Error> {
    require(name, value, value > 0.0, "positive")
}

/// A step produced speeds that no real machine has, or none at all. The state is that before the step.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the simulation diverged at step {step}: the speed of {} is not finite or far too high", .bodies.join(", "))]
#[non_exhaustive]
pub struct Diverged {
    /// The step's number, counted from 1.
    pub step: u64,
    /// The bodies and robots concerned.
    pub bodies: Vec<String>,
}

impl From<Diverged> for Error {
    fn from(diverged: Diverged) -> Self {
        Self::new(diverged)
    }
}

//! What can go wrong, in words that name the cause.

/// A bad value, an unknown name, a bad file, or a step that [diverged](Self::diverged).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    diverged: Option<Diverged>,
}

/// At most this many valid names are listed.
const LISTED_NAMES: usize = 40;
/// A suggestion comes from the names that start most alike, and from their first letters: comparing is slow.
const COMPARED_NAMES: usize = 2000;
const COMPARED_LETTERS: usize = 80;

impl Error {
    /// With any message, for a [control law](crate::Simulation::step_with) that must give up.
    pub fn new(message: impl std::fmt::Display) -> Self {
        Self { message: message.to_string(), diverged: None }
    }

    /// The step and the bodies, if this is a step that diverged.
    pub fn diverged(&self) -> Option<&Diverged> {
        self.diverged.as_ref()
    }

    /// There is no `kind` of thing called `name`: lists the `known`, and suggests one that is near.
    #[doc(hidden)]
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
            return Self::new(format!("unknown {kind} \"{name}\"; there is none"));
        };
        let more = if known.len() > LISTED_NAMES { ", …" } else { "" };
        let list = known[..known.len().min(LISTED_NAMES)].join(", ");
        let guess =
            if is_near(&own, &start(nearest)) { format!("; did you mean \"{nearest}\"?") } else { String::new() };
        Self::new(format!("unknown {kind} \"{name}\"{guess} (known: {list}{more})"))
    }

    /// Says where it happened.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }
}

/// Whether one name is a slip of the hand from the other, or is the other without its start or its end.
fn is_near(name: &str, other: &str) -> bool {
    let (name, other) = (name.to_lowercase(), other.to_lowercase());
    let is_slip = strsim::damerau_levenshtein(&name, &other) <= name.len().max(other.len()).div_ceil(4);
    is_slip || name.contains(&other) || other.contains(&name)
}

/// Fails unless `value` is finite and `valid`; `need` completes "must be".
pub(crate) fn require(name: &str, value: f64, valid: bool, need: &str) -> Result<(), Error> {
    if valid && value.is_finite() { Ok(()) } else { Err(Error::new(format!("`{name}` must be {need}, not {value}"))) }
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

/// A step produced speeds that no real machine has, or none at all.
///
/// The time, and all that forces move, are as before the step. Drives that follow waypoints have their targets for it
/// already, and prescribed bodies their velocities.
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
        Self { message: diverged.to_string(), diverged: Some(diverged) }
    }
}

impl From<crate::ShapeError> for Error {
    fn from(cause: crate::ShapeError) -> Self {
        Self::new(cause)
    }
}

impl From<crate::urdf::Error> for Error {
    fn from(cause: crate::urdf::Error) -> Self {
        Self::new(cause)
    }
}

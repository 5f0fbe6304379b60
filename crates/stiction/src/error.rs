//! What can go wrong, in words that name the cause.

use std::fmt::Display;

/// A bad value, an unknown name, a bad file, or a step that [diverged](Self::diverged).
///
/// The message is for people. A program that fills a [`Builder`](crate::Builder) from its own files reads the
/// [`kind`](Self::kind), and follows the [`path`](Self::path) to its line.
///
/// ```
/// use stiction::{Body, Builder, ErrorKind, Mass, Place, Shape};
///
/// let ball = Body::new("ball", Shape::Sphere { radius: 0.1 }, Mass::Total(-1.0));
/// let error = Builder::default().with_body(ball).build().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Invalid);
/// assert_eq!(error.path(), [Place::Named("body", "ball".into()), Place::Key("mass".into())]);
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    diverged: Option<Diverged>,
    kind: ErrorKind,
    path: Vec<Place>,
}

/// Errors that say the same are equal, so one made by [`Error::new`] can stand for any.
impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.message == other.message && self.diverged == other.diverged
    }
}

impl Eq for Error {}

/// What sort of fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value out of its range, values that contradict each other, or anything that has no other kind.
    Invalid,
    /// A name that nothing has.
    Unknown,
    /// A name or an item that is given twice.
    Duplicate,
    /// More of something than a model may have.
    Limit,
    /// A step [diverged](Error::diverged).
    Diverged,
}

/// One step of an error's [path](Error::path). Its words are the keys of a scenario file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A value or a table, such as `"mass"` or `"controller"`.
    Key(String),
    /// A thing with a name, such as `("robot", "arm")` or `("joint", "elbow")`.
    Named(&'static str, String),
    /// An item of a list, counted from 0, such as `("pair", 2)`.
    Item(&'static str, usize),
}

impl Place {
    pub(crate) fn key(key: &str) -> Self {
        Self::Key(key.into())
    }

    /// Messages count waypoints from 1.
    pub(crate) fn waypoint(number: usize) -> Self {
        Self::Item("waypoint", number.saturating_sub(1))
    }
}

/// At most this many valid names are listed.
const LISTED_NAMES: usize = 40;
/// A suggestion comes from the names that start most alike, and from their first letters: comparing is slow.
const COMPARED_NAMES: usize = 2000;
const COMPARED_LETTERS: usize = 80;

impl Error {
    /// With any message, for a [control law](crate::Simulation::step_with) that must give up.
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), diverged: None, kind: ErrorKind::Invalid, path: Vec::new() }
    }

    /// What sort of fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Where the fault is, from the outermost place inwards, as far as that is known.
    pub fn path(&self) -> &[Place] {
        &self.path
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
            return Self::new(format!("unknown {kind} \"{name}\"; there is none")).of(ErrorKind::Unknown);
        };
        let more = if known.len() > LISTED_NAMES { ", …" } else { "" };
        let list = known[..known.len().min(LISTED_NAMES)].join(", ");
        let guess =
            if is_near(&own, &start(nearest)) { format!("; did you mean \"{nearest}\"?") } else { String::new() };
        Self::new(format!("unknown {kind} \"{name}\"{guess} (known: {list}{more})")).of(ErrorKind::Unknown)
    }

    pub(crate) fn of(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Sets the path of an error whose message has the place already.
    pub(crate) fn at(self, path: impl Into<Vec<Place>>) -> Self {
        Self { path: path.into(), ..self }
    }

    /// [`Self::at`] one key.
    pub(crate) fn about(self, key: &str) -> Self {
        self.at([Place::key(key)])
    }

    /// Puts a place around it: `words` before the message, and `place` before the path.
    pub(crate) fn within_as(mut self, words: impl Display, place: Place) -> Self {
        self.path.insert(0, place);
        Self { message: format!("{words}: {}", self.message), ..self }
    }

    pub(crate) fn within(self, key: &str) -> Self {
        self.within_as(key, Place::key(key))
    }

    pub(crate) fn within_named(self, kind: &'static str, name: &str) -> Self {
        self.within_as(format!("{kind} \"{name}\""), Place::Named(kind, name.into()))
    }

    /// For a body or a link, which the message does not tell apart.
    pub(crate) fn within_body(self, name: &str) -> Self {
        self.within_as(format!("\"{name}\""), Place::Named("body", name.into()))
    }

    pub(crate) fn within_item(self, list: &'static str, index: usize) -> Self {
        self.within_as(format!("{list} {index}"), Place::Item(list, index))
    }

    pub(crate) fn within_waypoint(self, number: usize) -> Self {
        self.within_as(format!("waypoint {number}"), Place::waypoint(number))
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
    if valid && value.is_finite() {
        Ok(())
    } else {
        Err(Error::new(format!("`{name}` must be {need}, not {value}")).about(name))
    }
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
        let error = Self::new(&diverged).of(ErrorKind::Diverged);
        Self { diverged: Some(diverged), ..error }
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

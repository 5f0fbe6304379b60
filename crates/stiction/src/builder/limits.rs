//! How large a world and its numbers may be. Each limit is far above real use, and is there so that a slip of a few
//! decades is refused at once, instead of filling the memory or overflowing.

use crate::error;
use crate::{Error, ErrorKind, Pose, SCALE};

/// No product of ten numbers between these overflows or vanishes.
const LARGEST: f64 = 1e30;
const SMALLEST: f64 = 1e-30;
/// In metres from an origin. Doubles are 0.1 µm apart there, which is all that contact can bear.
const MAX_DISTANCE: f64 = 1e9;
/// In seconds.
pub(super) const STEPS: [f64; 2] = [1e-9, 100.0];
/// Reducing a pair's contacts takes time in the square of this.
pub(super) const MAX_CONTACT_CAP: usize = 10_000;
/// Solvers multiply it by small factors.
pub(super) const MAX_ITERATIONS: usize = 1_000_000_000;
/// Each takes up to a kilobyte.
pub(super) const MAX_SHAPES: usize = 4_000_000 / SCALE;
/// A chain's mass matrix grows with the square of this, and its factorisation with the cube.
pub(super) const MAX_TREE_DOFS: usize = 1000;
/// Each joint that moves no inertia has its tree's mass matrix factorised again. This bounds their number times its entries.
pub(super) const MAX_REPAIRED_ENTRIES: usize = 20_000_000;
/// In one robot whose links collide with each other, all pairs of which are looked at.
pub(super) const MAX_SELF_COLLIDING_SHAPES: usize = 5000;
/// Of one flexible body. Each looks at all its nodes.
pub(super) const MAX_REGIONS: usize = 1000;
/// Of all tendons and actuators together. Each is a term of up to four rows in every step.
pub(super) const MAX_TERMS: usize = 100_000 / SCALE;
/// Each takes some 100 bytes.
pub(super) const MAX_KEYFRAME_VALUES: usize = 10_000_000 / SCALE;
/// One joint's target at one time, of which each takes some 30 bytes.
pub(super) const MAX_PATH_POINTS: usize = 50_000_000 / SCALE;
/// The bodies that groups and pairs name, or try a pattern on.
pub(super) const MAX_MATCHES: usize = 50_000_000 / SCALE;
/// The laws between two sets of bodies that the pairs tell apart.
pub(super) const MAX_PAIR_LAWS: usize = 10_000_000 / SCALE;
/// A dish or a thread is drawn with up to 5,000 triangles, and each turn with 600 more. Copies share them.
pub(super) const MAX_GENERATED_SHAPES: usize = 10_000 / SCALE;
pub(super) const MAX_GENERATED_TURNS: usize = 50_000 / SCALE;
/// Of the meshes of links that collide as drawn by default. Each takes about a kilobyte, and ten microseconds to set up.
pub(super) const MAX_DRAWN_TRIANGLES: usize = 3_000_000 / SCALE;

/// A running total that must stay within a limit.
pub(super) struct Tally {
    total: usize,
    limit: usize,
    what: &'static str,
}

impl Tally {
    pub fn new(limit: usize, what: &'static str) -> Self {
        Self { total: 0, limit, what }
    }

    pub fn add(&mut self, amount: usize) -> Result<(), Error> {
        self.total = self.total.saturating_add(amount);
        let Self { total, limit, what } = *self;
        if total > limit {
            Err(Error::new(format!("that makes {total} {what}, and the limit is {limit}")).of(ErrorKind::Limit))
        } else {
            Ok(())
        }
    }
}

pub(super) fn between(name: &str, value: f64, [least, most]: [f64; 2]) -> Result<(), Error> {
    if (least..=most).contains(&value) {
        Ok(())
    } else {
        Err(Error::new(format!("`{name}` must be from {least:e} to {most:e}, not {value:e}")).about(name))
    }
}

pub(super) fn finite<'a>(name: &str, values: impl IntoIterator<Item = &'a f64>) -> Result<(), Error> {
    values
        .into_iter()
        .try_for_each(|value| error::finite(name, [value]).and(between(name, *value, [-LARGEST, LARGEST])))
}

/// For coordinates.
pub(super) fn near<'a>(name: &str, values: impl IntoIterator<Item = &'a f64>) -> Result<(), Error> {
    let range = [-MAX_DISTANCE, MAX_DISTANCE];
    values.into_iter().try_for_each(|value| error::finite(name, [value]).and(between(name, *value, range)))
}

pub(super) fn finite_pose(pose: &Pose) -> Result<(), Error> {
    error::finite_pose(pose).and(near("position", &pose.translation.vector))
}

pub(super) fn not_negative(name: &str, value: f64) -> Result<(), Error> {
    error::not_negative(name, value).and(between(name, value, [0.0, LARGEST]))
}

pub(super) fn positive(name: &str, value: f64) -> Result<(), Error> {
    error::positive(name, value).and(between(name, value, [SMALLEST, LARGEST]))
}

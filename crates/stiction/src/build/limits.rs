//! How large a world and its numbers may be. Each limit is far above real use, and is there so that a slip of a few
//! decades is refused at once, instead of filling the memory or overflowing.

use super::shapes::Generated;
use super::waypoints::path_points;
use super::{Builder, Robot};
use crate::error::{self, require};
use crate::{Error, ErrorKind, Pose};

/// A fuzzer gets smaller limits, so that whatever it still finds slow is something that they miss.
pub(crate) const SCALE: usize = if cfg!(fuzzing) { 1000 } else { 1 };
/// No product of ten numbers between these overflows or vanishes.
const LARGEST: f64 = 1e30;
const SMALLEST: f64 = 1e-30;
/// In metres from an origin. Doubles are 0.1 µm apart there, which is all that contact can bear.
const MAX_DISTANCE: f64 = 1e9;
/// In seconds.
const STEPS: [f64; 2] = [1e-9, 100.0];
/// Reducing a pair's contacts takes time in the square of this.
const MAX_CONTACT_CAP: usize = 10_000;
/// Solvers multiply it by small factors.
const MAX_ITERATIONS: usize = 1_000_000_000;
/// Each takes up to a kilobyte.
const MAX_SHAPES: usize = 4_000_000 / SCALE;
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
const MAX_PATH_POINTS: usize = 50_000_000 / SCALE;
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

fn between(name: &str, value: f64, [least, most]: [f64; 2]) -> Result<(), Error> {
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

fn count(name: &str, value: usize, most: usize) -> Result<(), Error> {
    error::positive(name, value as f64)?;
    require(name, value as f64, value <= most, &format!("at most {most}")).map_err(|error| error.of(ErrorKind::Limit))
}

impl Builder {
    /// The most bodies and links in a model. Each takes some 5 kB.
    #[doc(hidden)]
    pub const MAX_BODIES: usize = 1_000_000 / SCALE;
    /// The most tetrahedra of all flexible bodies together. Each takes some 600 bytes, before its share of the factor.
    #[doc(hidden)]
    pub const MAX_TETRAHEDRA: usize = 2_000_000 / SCALE;

    /// Counts what there would be, before any of it is made.
    pub(super) fn check_limits(&self) -> Result<(), Error> {
        error::positive("step", self.step).and(between("step", self.step, STEPS))?;
        count("contact_cap", self.contact_cap, MAX_CONTACT_CAP)?;
        count("max_iterations", self.solver.max_iterations.unwrap_or(1), MAX_ITERATIONS)
            .map_err(|error| error.within("solver"))?;

        let (mut bodies, mut shapes) =
            (Tally::new(Self::MAX_BODIES, "bodies and links"), Tally::new(MAX_SHAPES, "shapes"));
        let mut generated = Generated::default();
        for body in &self.bodies {
            (bodies.add(1).and(shapes.add(body.parts.len())))
                .and_then(|()| body.parts.iter().try_for_each(|part| generated.add(&part.shape)))
                .map_err(|error| error.within_named("body", &body.name))?;
        }
        let mut points = Tally::new(MAX_PATH_POINTS, "points on the joints' paths");
        for robot @ Robot { name, description, .. } in &self.robots {
            let parts = description.links.iter().map(|link| link.collisions.len().max(link.visuals.len())).sum();
            (bodies.add(description.links.len()).and(shapes.add(parts)).and(points.add(path_points(robot))))
                .map_err(|error| error.within_named("robot", name))?;
        }
        bodies.add(self.sites.len()).map_err(|error| error.within("site"))?;
        let mut tetrahedra = Tally::new(Self::MAX_TETRAHEDRA, "tetrahedra");
        self.flexibles.iter().try_for_each(|flexible| {
            (bodies.add(1).and(tetrahedra.add(flexible.mesh.elements.len())))
                .map_err(|error| error.within_named("flexible", &flexible.name))
        })
    }
}

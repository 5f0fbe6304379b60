//! The check of a builder's settings and counts against the limits.

use super::limits::{MAX_CONTACT_CAP, MAX_ITERATIONS, MAX_PATH_POINTS, MAX_SHAPES, STEPS, Tally, between};
use super::robot::waypoints::path_points;
use super::shapes::Generated;
use super::{Builder, Robot};
use crate::error::{self, require};
use crate::{Error, ErrorKind, SCALE};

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

        let mut bodies = Tally::new(Self::MAX_BODIES, "bodies and links");
        let mut shapes = Tally::new(MAX_SHAPES, "shapes");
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

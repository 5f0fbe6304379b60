//! Distances and rays at the present pose.

use crate::error::finite;
use crate::{BodyId, Error, Pose, Shape, Simulation, TriangleMesh};
use nalgebra::Vector3;
use std::borrow::Cow;
use std::sync::Arc;
use stiction_collision::{Bounds, Index, NarrowPhase};

/// Where two bodies are nearest, or deepest in each other. All is in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Separation {
    /// In metres; negative in overlap.
    pub distance: f64,
    /// One of each side's.
    pub bodies: [BodyId; 2],
    /// On each one's surface.
    pub points: [Vector3<f64>; 2],
    /// From the second into the first.
    pub normal: Vector3<f64>,
}

/// What a ray meets first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// In metres; zero from inside a solid.
    pub distance: f64,
    /// Whose shape it is.
    pub body: BodyId,
}

/// A shape in the world.
pub(super) struct Solid<'a> {
    pub body: BodyId,
    /// `None` for the surface of a flexible body.
    pub collider: Option<usize>,
    pub shape: Cow<'a, Shape>,
    pub pose: Pose,
}

impl Solid<'_> {
    pub fn bounds(&self) -> Bounds {
        self.shape.extent(&self.pose)
    }

    fn is_plane(&self) -> bool {
        matches!(*self.shape, Shape::Plane)
    }
}

impl Simulation {
    /// The shapes of the chosen bodies that are enabled. A flexible body's is a mesh of its surface as it now is.
    pub(super) fn solids(&self, is_chosen: impl Fn(BodyId) -> bool) -> Vec<Solid<'_>> {
        let colliders = self.model.colliders.iter().zip(self.model.scene.shapes()).enumerate();
        let mut solids = Vec::with_capacity(colliders.len());
        for (index, (collider, shape)) in
            colliders.filter(|(_, (own, _))| is_chosen(own.body) && self.is_enabled(own.body))
        {
            let body = collider.body;
            let pose = self.mount_pose(&collider.mount);
            solids.push(Solid { body, collider: Some(index), shape: Cow::Borrowed(shape), pose });
        }
        let skins = self.model.flexibles.iter().map(|own| own.surface.body).zip(self.model.scene.skins());
        for (body, skin) in skins.filter(|(body, _)| is_chosen(*body)) {
            let mesh = TriangleMesh::new(&Vec::from_iter(self.nodes(body)), skin.triangles());
            let shape = mesh.map(|mesh| Cow::Owned(Shape::Mesh(Arc::new(mesh))));
            solids.extend(shape.map(|shape| Solid { body, collider: None, shape, pose: Pose::identity() }));
        }
        solids
    }

    /// How far along a unit direction a flexible body's surface lies, if within `range`; zero from inside it.
    pub(crate) fn cast_at_skin(
        &self,
        skin: usize,
        origin: &Vector3<f64>,
        direction: &Vector3<f64>,
        range: f64,
    ) -> Option<f64> {
        let flexible = &self.model.flexibles[skin];
        let hits = flexible.solid.mesh.triangles().filter_map(|face| {
            let [a, b, c] = face.map(|node| Vector3::from(flexible.nodes(&self.state)[node as usize]) - origin);
            // The ray passes through it if it lies on one side of all three planes through the origin and an edge.
            let sides = [[a, b], [b, c], [c, a]].map(|[from, to]| from.cross(&to).dot(direction));
            let is_through = sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0);
            let facing = sides.iter().sum::<f64>();
            Some((a.dot(&b.cross(&c)) / facing, facing > 0.0)).filter(|hit| is_through && hit.0 >= 0.0)
        });
        let (distance, leaves) = hits.min_by(|first, second| first.0.total_cmp(&second.0))?;
        Some(if leaves { 0.0 } else { distance }).filter(|&distance| distance <= range)
    }

    /// By body, whether it is one of these.
    pub(crate) fn marks(&self, bodies: &[BodyId]) -> Vec<bool> {
        let mut marks = vec![false; self.model.bodies.len()];
        bodies.iter().for_each(|body| marks[body.0] = true);
        marks
    }

    /// The signed distance between two sets of bodies, whether or not they collide in a step.
    /// [`Model::bodies_matching`](crate::Model::bodies_matching) gives a whole robot's. `None` if no two different
    /// bodies among them are enabled and have shapes. Two planes have no distance.
    pub fn distance(&self, first: &[BodyId], second: &[BodyId]) -> Option<Separation> {
        let [own, other] =
            [first, second].map(|bodies| self.marks(bodies)).map(|marks| self.solids(|body| marks[body.0]));
        let bounds = Vec::from_iter(other.iter().map(Solid::bounds));
        let mut pairs = Vec::new();
        for first in &own {
            let around = first.bounds();
            let others = other.iter().zip(&bounds);
            let others =
                others.filter(|(second, _)| second.body != first.body && !(first.is_plane() && second.is_plane()));
            pairs.extend(others.map(|(second, bounds)| (around.gap(bounds), [first, second])));
        }
        // Those whose boxes are nearest come first, and soon rule the others out.
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut narrow = NarrowPhase::default();
        let mut best = None::<Separation>;
        for (gap, sides) in pairs {
            let reach = best.map_or(f64::INFINITY, |best| best.distance);
            if gap > reach.max(0.0) {
                break;
            }
            if let Some(point) = narrow.nearest(sides.map(|side| &*side.shape), sides.map(|side| &side.pose), reach) {
                let points = [0, 1].map(|side| sides[side].pose.translation.vector + point.arms[side]);
                best = Some(Separation {
                    distance: point.gap,
                    bodies: sides.map(|side| side.body),
                    points,
                    normal: point.normal,
                });
            }
        }
        best
    }

    /// What each ray meets first, apart from the bodies in `excluded`. Directions may have any length but zero.
    pub fn raycast(
        &self,
        origins: &[Vector3<f64>],
        directions: &[Vector3<f64>],
        excluded: &[BodyId],
    ) -> Result<Vec<Option<RayHit>>, Error> {
        if origins.len() != directions.len() {
            return Err(Error::new(format!(
                "there are {} origins, but {} directions",
                origins.len(),
                directions.len()
            )));
        }
        finite("origins", origins.iter().flatten()).and(finite("directions", directions.iter().flatten()))?;
        let marks = self.marks(excluded);
        let solids = self.solids(|body| !marks[body.0]);
        let index = Index::new(solids.iter().map(Solid::bounds), origins.len());
        let mut hits = Vec::with_capacity(origins.len());
        for (number, (origin, direction)) in origins.iter().zip(directions).enumerate() {
            let unit = direction.try_normalize(0.0).ok_or_else(|| Error::new(format!("direction {number} is zero")))?;
            let cast = |own: usize, range: f64| solids[own].shape.cast_ray(&solids[own].pose, origin, &unit, range);
            hits.push(
                index.cast(origin, &unit, cast).map(|(own, distance)| RayHit { distance, body: solids[own].body }),
            );
        }
        Ok(hits)
    }
}

//! Entering bodies and their shapes in a model that is being built.

use super::material::Surfaces;
use super::shapes::Centred;
use crate::model::{BodyData, Collider, Mount};
use crate::{BodyId, BodyKind, Error, ErrorKind, Material, Model, Pose, Shape};
use stiction_collision::Mobility;
use stiction_dynamics::{Inertia, Kinematics};

/// A shape that is about to become a collider.
pub(crate) struct Piece<'a> {
    pub body: BodyId,
    /// Among its body's shapes.
    pub place: usize,
    pub name: Option<&'a str>,
    pub shape: Shape,
    /// In its body's frame.
    pub pose: Pose,
    pub material: Material,
}

impl Model {
    /// Lends out the start positions, for `work` to move one mechanism in, and puts that one back afterwards. A copy
    /// of them all for each robot would take time in the square of their number.
    pub(super) fn with_spare_positions<T>(&mut self, mechanism: usize, work: impl FnOnce(&Self, &mut [f64]) -> T) -> T {
        let mut positions = std::mem::take(&mut self.initial.positions);
        let own = self.mechanisms[mechanism].positions.clone();
        let start = positions[own.clone()].to_vec();
        let result = work(self, &mut positions);
        positions[own].copy_from_slice(&start);
        self.initial.positions = positions;
        result
    }

    pub(super) fn name_body(&mut self, name: &str, body: BodyId) -> Result<(), Error> {
        if name.is_empty() {
            return Err(Error::new("`name` is empty").about("name"));
        }
        match self.body_names.insert(name.into(), body) {
            Some(_) => {
                Err(Error::new(format!("the name \"{name}\" is used twice")).of(ErrorKind::Duplicate).about("name"))
            }
            None => Ok(()),
        }
    }

    pub(super) fn push_body(&mut self, name: &str, kind: BodyKind, mount: Mount) -> Result<BodyId, Error> {
        let body = BodyId(self.bodies.len());
        self.bodies.push(BodyData {
            name: name.into(),
            owner: name.into(),
            kind,
            mount,
            parent: None,
            inertia: Inertia::ZERO,
            is_implied: false,
        });
        self.name_body(name, body).map(|()| body)
    }

    /// Gives the latest mechanism its shapes. They collide about their own middles.
    pub(super) fn push_colliders(&mut self, mut parts: Vec<Piece<'_>>, centred: &mut Centred, surfaces: &mut Surfaces) {
        // By link, so that the contacts between two links follow each other.
        parts.sort_by_key(|part| self.bodies[part.body.0].mount.link);
        let first = self.colliders.len();
        for part in &mut parts {
            let body = part.body;
            let centre = centred.replace(&mut part.shape);
            let mount = self.bodies[body.0].mount;
            let pose = part.pose * Pose::from(centre);
            let surface = surfaces.place(self, part.material);
            self.shape_names.extend(part.name.map(|name| (self.colliders.len(), name.into())));
            let mount = Mount { offset: mount.offset * pose, ..mount };
            let moves = self.body_moves(body);
            let yields = self.body_yields(body);
            self.colliders.push(Collider {
                body,
                mount,
                centre,
                moves,
                yields,
                class: 0,
                surface,
                place: part.place as u32,
            });
        }
        let mobility = |collider: &Collider| match (collider.moves, collider.yields) {
            (false, _) => Mobility::Fixed,
            (true, false) => Mobility::Prescribed,
            (true, true) => Mobility::Free,
        };
        let range = self
            .scene
            .add_group(parts.into_iter().map(|part| part.shape).zip(self.colliders[first..].iter().map(mobility)));
        self.mechanisms.last_mut().into_iter().for_each(|mechanism| mechanism.colliders = range.clone());
    }

    /// Each of a mechanism's shapes with its collider, and its pose in the world at time zero.
    pub(super) fn placed_shapes(&self, mechanism: usize) -> impl Iterator<Item = (&Collider, &Shape, Pose)> {
        let kinematics = self.kinematics_at(mechanism, &self.initial.positions);
        let colliders = self.mechanisms[mechanism].colliders.clone();
        let shapes = self.colliders[colliders.clone()].iter().zip(&self.scene.shapes()[colliders]);
        shapes.map(move |(collider, shape)| {
            (collider, shape, kinematics.poses()[collider.mount.link] * collider.mount.offset)
        })
    }

    pub(crate) fn kinematics_at(&self, mechanism: usize, positions: &[f64]) -> Kinematics {
        let mechanism = &self.mechanisms[mechanism];
        let mut kinematics = Kinematics::default();
        stiction_dynamics::forward_kinematics(
            &mechanism.tree,
            &positions[mechanism.positions.clone()],
            &mut kinematics,
        );
        kinematics
    }
}

/// The height of a placed shape's lowest point.
pub(super) fn lowest_point(shape: &Shape, pose: &Pose) -> f64 {
    // The box around a turned hull or mesh is loose.
    match matches!(shape, Shape::Hull(_) | Shape::Mesh(_)).then(|| shape.surface(0)).flatten() {
        Some(surface) => surface
            .vertices
            .iter()
            .map(|vertex| (pose.rotation * vertex).z + pose.translation.z)
            .fold(f64::INFINITY, f64::min),
        None => shape.corners(pose)[0].z,
    }
}

//! A robot's links as bodies, with their shapes and visuals.

use super::Member;
use super::link_shapes::ShapeCache;
use crate::builder::parts::{Piece, lowest_point};
use crate::model::Mount;
use crate::{BodyId, BodyKind, Error, Model, Vector, Visual};

impl Member<'_> {
    /// Adds its links at `mounts`, and returns their shapes. `carrier` is the link that it is mounted on.
    pub(crate) fn add_links(
        &self,
        model: &mut Model,
        mounts: impl Iterator<Item = Mount>,
        carrier: Option<BodyId>,
        shapes: &mut ShapeCache,
    ) -> Result<Vec<Piece<'_>>, Error> {
        let robot = self.robot;
        let mut parts = Vec::new();
        for (index, (described, mount)) in self.description.links.iter().zip(mounts).enumerate() {
            let name = robot.full_name(&described.name);
            let kind = if index > 0 || robot.mount.is_some() {
                BodyKind::Link
            } else if name == robot.name {
                if robot.floating { BodyKind::Free } else { BodyKind::Fixed }
            } else if robot.floating {
                BodyKind::FloatingBase
            } else {
                BodyKind::FixedBase
            };
            let body = model.push_body(&name, kind, mount)?;
            let data = &mut model.bodies[body.0];
            (data.owner, data.inertia) = (robot.name.clone(), crate::robot_tree::inertia(described));
            data.parent = index
                .checked_sub(1)
                .map(|joint| BodyId(body.0 - index + self.description.joints[joint].parent))
                .or(carrier);
            data.is_implied = described.implied;
            if index == 0 && name != robot.name {
                model.name_body(&robot.name, body)?;
            }
            let is_plain = described.visuals.is_empty() && robot.mjcf.is_none();
            let drawn = if is_plain { &described.collisions } else { &described.visuals };
            model.visuals.extend(drawn.iter().map(|part| Visual::new(body, part.clone())));
            for (place, part) in described.collisions.iter().enumerate() {
                let link = &model.bodies[body.0].name;
                let material = robot.material(described, place).map_err(|error| error.within_named("link", link))?;
                let shape =
                    shapes.shape(link, &part.geometry, robot.convex_choice(&described.name), &mut model.warnings);
                let name = part.name.as_deref();
                let pose = part.pose;
                parts.extend(shape.map(|shape| Piece { body, place, name, shape, pose, material }));
            }
        }
        for (link, share) in robot.mjcf.iter().flat_map(|traits| &traits.lifted) {
            model.lifted.extend(model.body_names.get(&robot.full_name(link)).map(|&body| (body, *share)));
        }
        Ok(parts)
    }

    /// Raises or lowers the whole tree until it has the robot's `clearance`.
    pub(crate) fn stand(&self, model: &mut Model) {
        let Some(clearance) = self.robot.clearance else { return };
        let index = model.bodies[self.bodies.start].mount.mechanism;
        let shapes = model.placed_shapes(index).map(|(_, shape, pose)| lowest_point(shape, &pose)).reduce(f64::min);
        let origins = || {
            model
                .kinematics_at(index, &model.initial.positions)
                .poses()
                .iter()
                .map(|pose| pose.translation.z)
                .fold(f64::INFINITY, f64::min)
        };
        let rise = clearance - shapes.unwrap_or_else(origins);
        let mechanism = &mut model.mechanisms[index];
        mechanism.tree.shift_root(&(Vector::z() * rise));
        if self.robot.floating {
            model.initial.positions[mechanism.positions.start + 2] += rise;
        }
    }
}

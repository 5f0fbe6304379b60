//! Telling terrain from a thin sheet. Feet that were put a little low would be trapped under a sheet.

use super::{Body, Builder, Part};
use crate::{Mass, Pose, Shape, Vector};
use std::sync::Arc;

impl Builder {
    /// For a fixed body that is one open surface, faces up, and has nothing under it: the same solid below, and a warning.
    pub(super) fn as_terrain(&self, body: &Body) -> Option<(Shape, String)> {
        let [Part { shape: shape @ Shape::Mesh(mesh), pose, .. }] = &body.parts[..] else { return None };
        if body.mass != Mass::Fixed || body.motion.is_some() || self.ground.is_some() || !mesh.repairs().is_sheet() {
            return None;
        }
        let pose = body.pose * pose;
        let (solid, depth) = mesh.solid_below(&pose.rotation.inverse_transform_vector(&Vector::z()))?;
        let bottom = shape.corners(&pose)[0].z - 0.5 * depth;
        let tops = self
            .bodies
            .iter()
            .flat_map(|other| other.parts.iter().map(|part| top(&part.shape, &(other.pose * part.pose))));
        let roots = self.robots.iter().filter(|robot| robot.mount.is_none());
        let roots = roots.map(|robot| robot.clearance.unwrap_or(robot.pose.translation.z));
        let is_lowest =
            tops.chain(roots).chain(self.flexibles.iter().map(|own| own.pose.translation.z)).all(|z| z > bottom);
        is_lowest.then(|| {
            let warning = format!(
                "body \"{}\": its open mesh faces up and has nothing under it, so it is taken for terrain, solid for {depth:.2} m below; `sheet = true` keeps it thin",
                body.name
            );
            (Shape::Mesh(Arc::new(solid)), warning)
        })
    }
}

/// The height of a shape's highest point. Some of a plane is under everything, so it counts as the ground does.
fn top(shape: &Shape, pose: &Pose) -> f64 {
    if matches!(shape, Shape::Plane) { f64::NEG_INFINITY } else { shape.corners(pose)[1].z }
}

//! Which shapes are on limbs. A wheel or a free body may roll for ever, and a foot cannot.

use crate::Model;
use std::f64::consts::TAU;

pub(super) fn mark(model: &mut Model) {
    for (index, collider) in model.colliders.iter().enumerate().filter(|(_, collider)| collider.mount.link > 0) {
        let mechanism = &model.mechanisms[collider.mount.mechanism];
        let joint = &model.joints[mechanism.joints.start + collider.mount.link - 1];
        if !joint.slides && joint.range[1] - joint.range[0] < TAU {
            model.scene.mark_limb(index);
        }
    }
}

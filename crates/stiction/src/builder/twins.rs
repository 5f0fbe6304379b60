//! Bodies that were put in the very same place, as a copied table does.

use crate::{Model, Shape};
use std::collections::HashMap;

/// Warns of the first two concave shapes that coincide. No point of either is inside the other, so no step would see it.
pub(super) fn warn(model: &mut Model) {
    let mut places = HashMap::new();
    let mut warning = None;
    for mechanism in 0..model.mechanisms.len() {
        let is_sharp = |shape: &Shape| matches!(shape, Shape::Mesh(_) | Shape::Thread(_) | Shape::Field(_));
        if !model.scene.shapes()[model.mechanisms[mechanism].colliders.clone()].iter().any(is_sharp) {
            continue;
        }
        for (collider, shape, pose) in model.placed_shapes(mechanism).filter(|(_, shape, _)| is_sharp(shape)) {
            let place = shape.corners(&pose).map(|corner| corner.map(f64::to_bits));
            let other = *places.entry(place).or_insert(collider);
            let may_meet = model.pair_law([other, collider]).is_none_or(|law| law.collide != Some(false));
            if other.mount.mechanism != mechanism && (other.yields || collider.yields) && may_meet {
                let [first, second] = [other, collider].map(|side| model.body_name(side.body));
                warning.get_or_insert_with(|| {
                    format!("\"{first}\" and \"{second}\" start in the same place, and may stay in each other")
                });
            }
        }
    }
    model.warnings.extend(warning);
}

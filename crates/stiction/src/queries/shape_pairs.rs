//! Which shapes may meet, and by what law.

use crate::{BodyId, Simulation};

/// Two shapes that collide if they meet.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShapePair {
    /// Their bodies.
    pub bodies: [BodyId; 2],
    /// Each one's place among its body's shapes.
    pub shapes: [usize; 2],
    /// The coefficient between them.
    pub friction: f64,
    /// In metres.
    pub torsional_friction: f64,
    /// In metres.
    pub rolling_friction: f64,
}

impl Simulation {
    /// All pairs of rigid shapes that can collide. Their number grows with the square of the shapes'.
    pub fn shape_pairs(&self) -> impl Iterator<Item = ShapePair> {
        let model = &self.model;
        let all = (0..model.colliders.len())
            .flat_map(|first| (first + 1..model.colliders.len()).map(move |second| [first, second]));
        all.filter_map(|pair| {
            let sides = pair.map(|collider| &model.colliders[collider]);
            (model.colliders_meet(pair) && sides.iter().all(|side| self.is_enabled(side.body))).then(|| {
                let law = model.contact_law(&self.state, sides);
                ShapePair {
                    bodies: sides.map(|side| side.body),
                    shapes: sides.map(|side| side.place as usize),
                    friction: law.friction,
                    torsional_friction: law.lengths[0],
                    rolling_friction: law.lengths[1],
                }
            })
        })
    }
}

//! The friction, restitution and compliance between two colliders.

use crate::model::Collider;
use crate::{Model, State};
use std::collections::HashMap;

/// What the pair rules say of two classes of colliders. What they leave out comes from the two surfaces.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PairLaw {
    pub collide: Option<bool>,
    pub friction: Option<f64>,
    pub restitution: Option<f64>,
    pub stiffness: Option<f64>,
    pub damping: Option<f64>,
}

/// By their two classes, the smaller first.
pub(crate) type PairLaws = HashMap<[u32; 2], PairLaw>;

#[derive(Clone, Copy)]
pub(crate) struct ContactLaw {
    pub friction: f64,
    pub restitution: f64,
    /// The stiffness (N/m) and the damping (N·s/m) of a pair that is not rigid.
    pub spring: Option<[f64; 2]>,
}

impl Model {
    #[inline]
    pub(crate) fn pair_law(&self, [first, second]: [&Collider; 2]) -> Option<&PairLaw> {
        if self.pair_laws.is_empty() {
            return None;
        }
        self.pair_laws.get(&[first.class.min(second.class), first.class.max(second.class)])
    }

    #[inline(always)]
    pub(crate) fn contact_law(&self, state: &State, [first, second]: [&Collider; 2]) -> ContactLaw {
        let (friction, restitution) = (
            first.friction_root_with(&state.frictions) * second.friction_root_with(&state.frictions),
            first.restitution.max(second.restitution),
        );
        match self.pair_law([first, second]) {
            None => ContactLaw { friction, restitution, spring: None },
            Some(law) => ContactLaw {
                friction: law.friction.unwrap_or(friction),
                restitution: law.restitution.unwrap_or(restitution),
                spring: law.stiffness.map(|stiffness| [stiffness, law.damping.unwrap_or(0.0)]),
            },
        }
    }
}

//! The friction, restitution and compliance between two colliders.

use crate::model::Collider;
use crate::{Material, Model, State};
use std::collections::HashMap;

/// A shape's material, in the form in which two combine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Surface {
    /// √μ: a pair's coefficient is the product of two of these.
    pub friction_root: f64,
    pub restitution: f64,
    /// Of torsional and of rolling friction, in metres.
    pub lengths: [f64; 2],
    /// 1/k and c/k², which add up in series. Both are zero if it is rigid.
    pub give: f64,
    pub lag: f64,
}

/// What the pair rules say of two classes of colliders. What they leave out comes from the two surfaces.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PairLaw {
    pub collide: Option<bool>,
    pub material: Material,
}

/// By their two classes, the smaller first.
pub(crate) type PairLaws = HashMap<[u32; 2], PairLaw>;

#[derive(Clone, Copy)]
pub(crate) struct ContactLaw {
    pub friction: f64,
    pub restitution: f64,
    /// Of torsional and of rolling friction, in metres.
    pub lengths: [f64; 2],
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
    pub(crate) fn surface(&self, collider: &Collider) -> &Surface {
        &self.surfaces[collider.surface as usize]
    }

    #[inline(always)]
    pub(crate) fn contact_law(&self, state: &State, [first, second]: [&Collider; 2]) -> ContactLaw {
        let (own, other) = (self.surface(first), self.surface(second));
        let give = own.give + other.give;
        let law = ContactLaw {
            friction: state.friction_root(first.body, own) * state.friction_root(second.body, other),
            restitution: own.restitution.max(other.restitution),
            lengths: [0, 1].map(|kind| own.lengths[kind].max(other.lengths[kind])),
            spring: (give > 0.0).then(|| [1.0 / give, (own.lag + other.lag) / (give * give)]),
        };
        let Some(PairLaw { material: rule, .. }) = self.pair_law([first, second]) else { return law };
        ContactLaw {
            friction: rule.friction.unwrap_or(law.friction),
            restitution: rule.restitution.unwrap_or(law.restitution),
            lengths: [
                rule.torsional_friction.unwrap_or(law.lengths[0]),
                rule.rolling_friction.unwrap_or(law.lengths[1]),
            ],
            spring: rule.stiffness.map(|stiffness| [stiffness, rule.damping.unwrap_or(0.0)]).or(law.spring),
        }
    }
}

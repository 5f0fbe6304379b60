//! The friction, restitution and compliance between two colliders.

use super::Collider;
use crate::{Model, State};
use std::collections::HashMap;
use stiction_urdf::GeomRules;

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
    pub rules: Option<GeomRules>,
}

impl Surface {
    /// Its `condim`, or the least that holds all its friction.
    pub fn dimensions(&self) -> u8 {
        self.rules.map_or(if self.lengths == [0.0; 2] { 3 } else { 6 }, |rules| rules.dimensions)
    }

    pub fn masks(&self) -> [u32; 2] {
        self.rules.map_or([1, 1], |rules| rules.masks)
    }
}

/// MuJoCo's friction, and its two lengths. `roots` are those of the sides' own friction.
fn by_geom_rules(surfaces: [&Surface; 2], roots: [f64; 2]) -> (f64, [f64; 2]) {
    let priorities = surfaces.map(|surface| surface.rules.map_or(0, |rules| rules.priority));
    let [first, second] = [0, 1].map(|side| if priorities[side] < priorities[1 - side] { 1 - side } else { side });
    let dimensions = surfaces[first].dimensions().max(surfaces[second].dimensions());
    let from = |least: u8, value: f64| if dimensions >= least { value } else { 0.0 };
    let length = |kind: usize| surfaces[first].lengths[kind].max(surfaces[second].lengths[kind]);
    (from(3, roots[first].max(roots[second]).powi(2)), [from(4, length(0)), from(6, length(1))])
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

    /// Whether two colliders, in ascending order, collide if they meet.
    pub(crate) fn colliders_meet(&self, pair: [usize; 2]) -> bool {
        let [first, second] = pair.map(|collider| self.colliders[collider].mount.mechanism);
        self.scene.can_meet(pair[0], pair[1]) && (first != second || self.scene.is_inner_pair(pair))
    }

    /// How the coefficient of [`contact_law`](Self::contact_law) changes with each side's own. A geometric mean has no slope at zero.
    pub(crate) fn friction_slopes(&self, state: &State, colliders: [&Collider; 2]) -> [f64; 2] {
        let surfaces = colliders.map(|collider| self.surface(collider));
        let roots = [0, 1].map(|side| state.friction_root(colliders[side].body, surfaces[side]));
        if self.pair_law(colliders).is_some_and(|law| law.material.friction.is_some()) {
            [0.0; 2]
        } else if surfaces.iter().any(|surface| surface.rules.is_some()) {
            // One side decides, or in a tie each by half.
            let decides = [0, 1].map(|side| {
                let mut raised = roots;
                raised[side] += 1e-9;
                f64::from(by_geom_rules(surfaces, raised).0 > by_geom_rules(surfaces, roots).0)
            });
            decides.map(|own| own / (decides[0] + decides[1]).max(1.0))
        } else {
            [0, 1].map(|side| if roots[side] > 0.0 { 0.5 * roots[1 - side] / roots[side] } else { 0.0 })
        }
    }

    #[inline(always)]
    pub(crate) fn contact_law(&self, state: &State, [first, second]: [&Collider; 2]) -> ContactLaw {
        let (own, other) = (self.surface(first), self.surface(second));
        let give = own.give + other.give;
        let roots = [state.friction_root(first.body, own), state.friction_root(second.body, other)];
        let mut law = ContactLaw {
            friction: roots[0] * roots[1],
            restitution: own.restitution.max(other.restitution),
            lengths: [0, 1].map(|kind| own.lengths[kind].max(other.lengths[kind])),
            spring: (give > 0.0).then(|| [1.0 / give, (own.lag + other.lag) / (give * give)]),
        };
        if self.has_geom_rules && (own.rules.is_some() || other.rules.is_some()) {
            (law.friction, law.lengths) = by_geom_rules([own, other], roots);
        }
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

/// How a shape meets others. What it leaves out is its body's or its robot's.
///
/// ```
/// use stiction::Material;
///
/// let mut rubber = Material::default();
/// (rubber.friction, rubber.torsional_friction) = (Some(1.2), Some(0.004));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// A pair uses the geometric mean of its two values.
    pub friction: Option<f64>,
    /// A pair uses the larger of its two values.
    pub restitution: Option<f64>,
    /// The largest torque against rolling, over the normal force, in metres. A pair uses the larger of its two values.
    pub rolling_friction: Option<f64>,
    /// The same against twisting about the normal.
    pub torsional_friction: Option<f64>,
    /// Makes the shape compliant, in N/m. Two such shapes are springs in series.
    pub stiffness: Option<f64>,
    /// In N·s/m, beside the stiffness.
    pub damping: Option<f64>,
    /// For a shape of an MJCF file.
    #[doc(hidden)]
    pub rules: Option<GeomRules>,
}

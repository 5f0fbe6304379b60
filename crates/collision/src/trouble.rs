//! Signs that a step was too long for a pair.

use crate::pair::Pair;
use crate::tolerances::MARGIN;
use crate::{Contact, Scene, Shape};

/// A step may add this much overlap (m), and no more than this share of the two shapes' thickness.
const MOST_SINKING: f64 = 6.0 * MARGIN;
const SINKING_SHARE: f64 = 0.25;
/// Smaller overlaps (m) and turns (rad) are within any bound.
const SLIGHT_DEPTH: f64 = 2e-6;
const SLIGHT_TURN: f64 = 0.01;

/// What a finished step could not follow of one pair.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Trouble {
    /// The pair.
    pub colliders: [usize; 2],
    /// The overlap (m) that the step added.
    pub sinking: f64,
    /// The most that it may.
    pub most_sinking: f64,
    /// How far (rad) the normal of a loaded contact turned along a concave shape, or two meshes that were swept turned.
    pub turn: f64,
    /// Σ |λ · error| of the strays that the passes gave up on, in N·s·m.
    pub unmet: f64,
}

impl Trouble {
    #[inline(always)]
    pub(crate) fn of(pair: &Pair, scene: &Scene, contacts: &[Contact]) -> Option<Self> {
        (pair.depth > SLIGHT_DEPTH || pair.turn > SLIGHT_TURN || pair.unmet > 0.0).then(|| {
            let colliders = [pair.id[2] as usize, pair.id[3] as usize];
            let thickness = match colliders.map(|collider| &scene.shapes[collider]) {
                // This spares a mesh its trees.
                [Shape::Plane, _] | [_, Shape::Plane] => f64::INFINITY,
                [first, second] => first.thickness() + second.thickness(),
            };
            // The depth of shapes that start far in each other is no smooth function of their poses.
            let overlap = contacts.iter().fold(0.0, |deepest, contact| contact.overlap.max(deepest));
            let most_sinking = (SINKING_SHARE * thickness).clamp(SLIGHT_DEPTH, MOST_SINKING) + overlap;
            Self { colliders, sinking: pair.depth - overlap, most_sinking, turn: pair.turn, unmet: pair.unmet }
        })
    }
}

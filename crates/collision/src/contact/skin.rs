//! A contact on a skin.

use crate::{Scene, Vector};
use nalgebra::Vector3;

/// A point of a skin, as a weighted sum of up to three of its nodes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Patch {
    /// The skin's index in its scene.
    pub skin: usize,
    /// Those with no weight do not count.
    pub nodes: [u32; 3],
    /// They add up to one.
    pub weights: [f64; 3],
}

impl Patch {
    /// The weighted sum of a value at each of its skin's nodes.
    pub fn mix(&self, value: impl Fn(usize) -> Vector3<f64>) -> Vector3<f64> {
        (0..3).map(|corner| value(self.nodes[corner] as usize) * self.weights[corner]).sum()
    }
}

/// What a skin touches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    /// Another skin, or another part of itself.
    Skin(Patch),
    /// A collider, and the point from its origin before the step, in world axes.
    Collider(usize, Vector3<f64>),
}

/// A skin; a collider, or a skin counted on from the colliders; a kind of pair; and the features that name it.
pub(crate) type Key = [u32; 5];

/// The constraint `gap` + h n·(v₀ − v₁) ≥ 0 between a point of a skin and another point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SkinContact {
    pub(crate) key: Key,
    /// The first side.
    pub patch: Patch,
    /// The second.
    pub other: Anchor,
    /// From the second side into the first.
    pub normal: Vector3<f64>,
    /// Before the step, along that normal, with the normal part of `drift`.
    pub gap: f64,
    /// How much real overlap there was before the step.
    pub overlap: f64,
    /// How far the first point is expected to stray from the second because a rigid one's path curves.
    pub drift: Vector3<f64>,
    /// On the first side, in world axes: a guess until the caller writes the solved one here.
    pub impulse: Vector3<f64>,
    /// Whether the latest search added or changed it.
    pub revised: bool,
}

impl SkinContact {
    pub(crate) const WORDS: usize = 29;

    /// Whether it carries a force.
    pub(crate) fn is_loaded(&self) -> bool {
        self.impulse != Vector::zeros()
    }

    pub(crate) fn put(&self, words: &mut Vec<u64>) {
        let (nodes, reals) = match self.other {
            Anchor::Skin(patch) => (patch.nodes, patch.weights),
            Anchor::Collider(_, arm) => ([u32::MAX; 3], arm.into()),
        };
        let index = self.other_index() as u64;
        let vectors = [self.normal, self.drift, self.impulse];
        words.extend(
            self.key.iter().chain(&self.patch.nodes).chain(&nodes).map(|&index| u64::from(index)).chain([index]),
        );
        let reals =
            self.patch.weights.iter().chain(&reals).chain(vectors.iter().flatten()).chain([&self.gap, &self.overlap]);
        words.extend(reals.map(|real| real.to_bits()));
    }

    pub(crate) fn take(words: &[u64]) -> Option<Self> {
        let indices: Vec<u32> = words[..12].iter().map(|&word| word.try_into().ok()).collect::<Option<_>>()?;
        let reals: Vec<f64> = words[12..]
            .iter()
            .map(|&word| Some(f64::from_bits(word)).filter(|real| real.is_finite()))
            .collect::<Option<_>>()?;
        let vector = |first: usize| Vector::from_column_slice(&reals[first..first + 3]);
        let patch = |skin: u32, first: usize, weights: usize| Patch {
            skin: skin as usize,
            nodes: [0, 1, 2].map(|corner| indices[first + corner]),
            weights: vector(weights).into(),
        };
        let other = if indices[8] == u32::MAX {
            Anchor::Collider(indices[11] as usize, vector(3))
        } else {
            Anchor::Skin(patch(indices[11], 8, 3))
        };
        let key = indices[..5].try_into().ok()?;
        let normal = vector(6);
        let drift = vector(9);
        let impulse = vector(12);
        Some(Self {
            key,
            patch: patch(indices[0], 5, 0),
            other,
            normal,
            gap: reals[15],
            overlap: reals[16],
            drift,
            impulse,
            revised: false,
        })
    }

    fn other_index(&self) -> usize {
        match self.other {
            Anchor::Skin(patch) => patch.skin,
            Anchor::Collider(collider, _) => collider,
        }
    }

    /// Whether all that it names is in `scene`.
    pub(crate) fn fits(&self, scene: &Scene) -> bool {
        let is_known = |patch: &Patch| {
            scene
                .skins
                .get(patch.skin)
                .is_some_and(|skin| patch.nodes.iter().all(|&node| (node as usize) < skin.sheet.points))
        };
        is_known(&self.patch)
            && match &self.other {
                Anchor::Skin(patch) => is_known(patch),
                Anchor::Collider(collider, _) => *collider < scene.shapes.len(),
            }
    }
}

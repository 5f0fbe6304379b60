//! The face, edge or corner that a convex shape turns towards another.

use crate::Vector;

/// A disc that faces the normal as squarely as this cosine is the reference, and so stays round.
const SQUARE: f64 = 0.9999;

#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub position: Vector,
    pub key: u64,
}

/// A point, a segment, or a face with its corners anticlockwise from outside.
#[derive(Default)]
pub(super) struct Feature {
    pub corners: Vec<Corner>,
    pub normal: Option<Vector>,
    /// The centre and the radius, if the corners stand for a circle.
    pub disc: Option<(Vector, f64)>,
}

/// Each side of an outline, as its two ends. A segment has one.
#[inline(always)]
pub(super) fn sides(corners: &[Corner]) -> impl Iterator<Item = (&Corner, &Corner)> {
    let closing = (corners.len() > 2).then(|| (&corners[corners.len() - 1], &corners[0]));
    corners.iter().zip(corners.iter().skip(1)).chain(closing)
}

impl Feature {
    /// The length of its outline.
    pub fn span(&self) -> f64 {
        sides(&self.corners).map(|(from, to)| (to.position - from.position).norm()).sum()
    }

    pub(super) fn squareness(&self, normal: &Vector) -> f64 {
        let cosine = self.normal.map_or(0.0, |own| own.dot(normal).abs());
        // Of two square discs, the larger.
        self.disc.filter(|_| cosine > SQUARE).map_or(cosine, |(_, radius)| 1.0 + radius)
    }

    /// How far along `normal` the face's plane lies from `point`.
    #[inline(always)]
    pub(super) fn height(&self, own_normal: &Vector, point: &Vector, normal: &Vector) -> f64 {
        own_normal.dot(&(self.corners[0].position - point)) / own_normal.dot(normal)
    }
}

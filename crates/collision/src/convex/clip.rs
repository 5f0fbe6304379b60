//! Where two facing features overlap, seen along the contact normal.
//!
//! The feature that faces the normal more squarely is the *reference*. The other, *incident*, one is
//! cut to the reference's outline, and each corner left is paired with the point under it.

use super::Convex;
use super::feature::{Corner, Feature, sides};
use crate::Vector;
use crate::flood::Flood;

/// A corner this far (m) outside an outline counts as inside, so that equal faces keep their corners.
const FLUSH: f64 = 1e-7;
/// A face that is steeper than this cosine gives no reliable height.
const STEEP: f64 = 0.2;
/// Two segments lie alongside each other up to this sine.
const ALONGSIDE: f64 = 0.05;
/// An end of that stretch counts only if they are this near (m) to each other there, seen along the normal.
const IN_LINE: f64 = 1e-4;

#[derive(Default)]
pub(crate) struct Clipper {
    pub(super) features: [Feature; 2],
    pub(super) flood: Flood,
    outline: Vec<Corner>,
    spare: Vec<Corner>,
}

/// The key of the point where the edge that starts at `corner` crosses a boundary.
#[inline(always)]
fn crossing_key(corner: u64, boundary: u64) -> u64 {
    (corner ^ boundary.rotate_left(32)).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Clipper {
    /// Finds the feature of a shape that lies towards a unit direction, and returns the numbers of its corners.
    #[inline]
    pub fn feature(&mut self, shape: &Convex<'_>, direction: &Vector) -> std::ops::Range<usize> {
        shape.feature(direction, &mut self.features[0]);
        0..self.features[0].corners.len()
    }

    /// One of those, and its key.
    #[inline(always)]
    pub fn corner(&self, number: usize) -> (Vector, u64) {
        let corner = &self.features[0].corners[number];
        (corner.position, corner.key)
    }

    /// Calls `visit` with a point on the first feature, the distance along `normal` to the second,
    /// and a key, for each corner of their overlap. `normal` points from the first to the second.
    #[inline]
    pub(super) fn clip(&mut self, normal: &Vector, visit: impl FnMut(Vector, f64, u64)) {
        let squareness = self.features.each_ref().map(|feature| feature.squareness(normal));
        let reference = usize::from(squareness[1] > squareness[0] + 1e-9);
        if squareness[reference] > STEEP {
            self.clip_to(reference, normal, visit)
        } else {
            clip_segments(&self.features, normal, visit)
        }
    }

    /// The same, with a given face as the reference.
    #[inline(always)]
    pub(super) fn clip_to(&mut self, reference: usize, normal: &Vector, mut visit: impl FnMut(Vector, f64, u64)) {
        let Self { features, outline, spare, .. } = self;
        let face = &features[reference];
        let incident = &features[1 - reference];
        let Some(face_normal) = face.normal else { return };
        let outward = if reference == 0 { *normal } else { -normal };
        outline.clear();
        match face.disc {
            Some((center, radius)) => {
                let flatten = |point: &Vector| point + normal * face.height(&face_normal, point, normal) - center;
                clip_to_disc(&incident.corners, flatten, radius, outline);
                add_covered_corners(face, incident, &outward, outline);
            }
            None => {
                outline.extend_from_slice(&incident.corners);
                for (from, to) in sides(&face.corners) {
                    clip_to_side(from, &(to.position - from.position).cross(&outward), outline, spare);
                }
            }
        }
        for corner in outline.iter() {
            let height = face.height(&face_normal, &corner.position, normal);
            let key = corner.key << 1 | reference as u64;
            if reference == 0 {
                visit(corner.position + normal * height, -height, key)
            } else {
                visit(corner.position, height, key)
            }
        }
    }
}

/// Sutherland-Hodgman: cuts away what lies beyond the plane through `from` with the normal `beyond`.
#[inline]
fn clip_to_side(from: &Corner, beyond: &Vector, outline: &mut Vec<Corner>, spare: &mut Vec<Corner>) {
    let offset = beyond.dot(&from.position);
    let squared_slack = FLUSH * FLUSH * beyond.norm_squared();
    let excess = |corner: &Corner| beyond.dot(&corner.position) - offset;
    let outside = |excess: f64| excess > 0.0 && excess * excess > squared_slack;
    if !outline.iter().any(|corner| outside(excess(corner))) {
        return;
    }
    spare.clear();
    for (start, end) in sides(outline) {
        let (before, after) = (excess(start), excess(end));
        if !outside(before) {
            spare.push(*start);
        }
        if outside(before) != outside(after) && before * after < 0.0 {
            let position = start.position.lerp(&end.position, before / (before - after));
            spare.push(Corner { position, key: crossing_key(start.key, from.key) });
        }
    }
    if let [_, end] = outline[..] {
        spare.extend(Some(end).filter(|end| !outside(excess(end))));
    }
    std::mem::swap(outline, spare);
}

/// The corners inside a circle, and the points where sides cross it. `flatten` gives a point's
/// offset from the centre, in the circle's plane.
fn clip_to_disc(corners: &[Corner], flatten: impl Fn(&Vector) -> Vector, radius: f64, outline: &mut Vec<Corner>) {
    let inside = |corner: &Corner| flatten(&corner.position).norm() <= radius + FLUSH;
    outline.extend(corners.iter().filter(|corner| inside(corner)));
    for (start, end) in sides(corners).filter(|(start, end)| !inside(start) || !inside(end)) {
        let from = flatten(&start.position);
        let along = flatten(&end.position) - flatten(&start.position);
        let middle = -from.dot(&along) / along.norm_squared();
        let half_chord = (middle * middle - (from.norm_squared() - radius * radius) / along.norm_squared()).sqrt();
        for (which, share) in [(32, middle - half_chord), (33, middle + half_chord)] {
            if share > 0.0 && share < 1.0 {
                outline.push(Corner {
                    position: start.position.lerp(&end.position, share),
                    key: crossing_key(start.key, which),
                });
            }
        }
    }
}

/// The points of the incident face that lie over the reference's own corners.
fn add_covered_corners(face: &Feature, incident: &Feature, outward: &Vector, outline: &mut Vec<Corner>) {
    let Some(incident_normal) = incident.normal.filter(|own| own.dot(outward).abs() > STEEP) else { return };
    for corner in &face.corners {
        let within = |(from, to): (&Corner, &Corner)| {
            let inward = (to.position - from.position).cross(outward);
            inward.dot(&(corner.position - from.position)) > FLUSH * inward.norm()
        };
        if sides(&incident.corners).all(within) {
            let position = corner.position + outward * incident.height(&incident_normal, &corner.position, outward);
            outline.push(Corner { position, key: crossing_key(corner.key, 34) });
        }
    }
}

/// The two ends of the stretch over which two segments lie alongside each other.
fn clip_segments(features: &[Feature; 2], normal: &Vector, mut visit: impl FnMut(Vector, f64, u64)) {
    let ([a, b], [c, d]) = match (&features[0].corners[..], &features[1].corners[..]) {
        ([a, b], [c, d]) => ([a.position, b.position], [c.position, d.position]),
        _ => return,
    };
    let flatten = |vector: Vector| vector - normal * normal.dot(&vector);
    let (first, second) = (flatten(b - a), flatten(d - c));
    if first.cross(&second).norm_squared() >= ALONGSIDE.powi(2) * first.norm_squared() * second.norm_squared() {
        return;
    }
    let [from, to] = [c, d].map(|end| first.dot(&(end - a)) / first.norm_squared());
    let start = from.min(to).max(0.0);
    let end = from.max(to).min(1.0);
    for (key, share) in [start, end].into_iter().enumerate().filter(|_| start < end) {
        let point = a.lerp(&b, share);
        let across = c.lerp(&d, (share - from) / (to - from)) - point;
        if flatten(across).norm() < IN_LINE {
            visit(point, normal.dot(&across), key as u64);
        }
    }
}

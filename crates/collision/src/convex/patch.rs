//! A finely faceted hull against a flat face. One facet is too small to stand on: the load would rock
//! from each to the next. So the manifold takes in all the facets that nearly touch.

use super::clip::Clipper;
use super::core::{Convex, Core};
use super::separation::Separation;
use crate::Vector;
use crate::shape::hull::GENTLE;
use crate::tolerances::MARGIN;

impl Clipper {
    /// As `clip`, for the features that it holds and the facets around one of them. Returns false, having
    /// done nothing, unless a facet lies nearly flat on a larger face.
    #[inline]
    pub(super) fn clip_patch(
        &mut self,
        shapes: [&Convex<'_>; 2],
        separation: &Separation,
        mut visit: impl FnMut(Vector, f64, u64),
    ) -> bool {
        let facet = |side: usize| {
            let Core::Hull(hull) = shapes[side].core else { return None };
            let outward = if side == 0 { separation.normal } else { -separation.normal };
            self.features[1 - side].normal.filter(|other| other.dot(&outward) < -GENTLE)?;
            let local = shapes[side].rotation.tr_mul(&outward);
            let seed = hull.facing(&local);
            let is_smaller = || {
                !matches!(shapes[1 - side].core, Core::Hull(_))
                    || self.features[side].span() <= self.features[1 - side].span()
            };
            (hull.faces[seed].is_facet && hull.faces[seed].normal.dot(&local) > GENTLE && is_smaller())
                .then_some((side, hull, local, seed))
        };
        let Some((side, hull, local, seed)) = facet(0).or_else(|| facet(1)) else { return false };
        self.flood.start(hull.faces.len());
        self.flood.add(seed as u32);
        while let Some(index) = self.flood.next() {
            let face = &hull.faces[index as usize];
            let mut is_near = false;
            shapes[side].hull_face(hull, face, &mut self.features[side]);
            self.clip_to(1 - side, &separation.normal, |point, gap, key| {
                is_near |= gap < separation.gap + MARGIN;
                // A vertex keeps its key in all its facets. Crossings, whose keys are large, do not.
                visit(point, gap, if key >> 33 == 0 { key } else { key ^ u64::from(index) << 1 });
            });
            for &vertex in face.vertices.iter().filter(|_| is_near) {
                let around = hull.vertex_faces[vertex as usize].iter();
                around
                    .filter(|&&next| hull.faces[next as usize].normal.dot(&local) > GENTLE)
                    .for_each(|&next| self.flood.add(next));
            }
        }
        true
    }
}

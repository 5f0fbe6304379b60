//! Bolts and nuts with the right-handed ISO 60° thread, in closed form.
//!
//! With the pitch P, k = P/2π, and s = +1 for a bolt and −1 for a nut, a flank is at the distance
//! s c (½ (r − R) + (√3/2)(|a| − P/16)), where a = z − kθ is wrapped to ±P/2, R is the major radius,
//! and c = 1/√(1 + ¾ k²/r²) allows for the helix. Its normal is at right angles to the screw motion.

use super::positive;
use super::probing::Sample;
use crate::{Hull, Shape, ShapeError, Surface, Vector};
use std::f64::consts::{FRAC_PI_3, FRAC_PI_6, TAU};
use std::sync::{Arc, OnceLock};

const ROOT_3: f64 = 1.732_050_807_568_877_2;
const COS_30: f64 = 0.5 * ROOT_3;
/// The width across the flats and the height of a bolt's head, in diameters (ISO 4014's, at M48).
const ACROSS_FLATS: f64 = 1.5625;
const HEAD_HEIGHT: f64 = 0.625;
/// Weighing a thread takes 3,000 triangles for each.
const MAX_TURNS: f64 = 2000.0;
/// Facets to a turn with which a bolt or a nut meets a mesh. With 64, a thread would stick.
pub(crate) const THREAD_FACETS: usize = 192;

/// A bolt or a nut, about z. Both are hexagonal outside, with flats that face ±x. Each open end has a
/// lead-in: a cone from the root radius, at 30° to the axis (at 45° a nut that is off centre jams).
#[derive(Clone, Debug)]
pub struct Thread {
    pub(crate) pitch: f64,
    pub(crate) length: f64,
    /// s.
    sign: f64,
    major: f64,
    crest: f64,
    root: f64,
    /// From the axis to a flat.
    apothem: f64,
    /// The hexagon's lowest and highest z.
    span: [f64; 2],
    /// A nut's hull, or a bolt's head.
    pub(crate) prism: Shape,
    mesh: OnceLock<Option<Shape>>,
}

impl Thread {
    /// A thread from z = 0 to `length`, with its head below z = 0.
    pub fn bolt(diameter: f64, pitch: f64, length: f64) -> Result<Self, ShapeError> {
        positive("length", length)?;
        Self::new(1.0, diameter, pitch, length, 0.0)
    }

    /// From z = 0 to `height`. It mates with an unrotated coaxial bolt when it is raised by a whole
    /// number of pitches. `clearance` is radial.
    pub fn nut(diameter: f64, pitch: f64, height: f64, clearance: f64) -> Result<Self, ShapeError> {
        positive("height", height)?;
        Self::new(-1.0, diameter, pitch, height, clearance)
    }

    fn new(sign: f64, diameter: f64, pitch: f64, length: f64, clearance: f64) -> Result<Self, ShapeError> {
        positive("diameter", diameter).and(positive("pitch", pitch))?;
        let depth = 5.0 * ROOT_3 / 16.0 * pitch;
        if pitch > 0.5 * diameter || length > MAX_TURNS * pitch {
            return Err(ShapeError(format!(
                "`pitch` must be at most half the diameter, and give at most {MAX_TURNS} turns in {length} m, not {pitch}"
            )));
        }
        if !(0.0..0.2 * diameter).contains(&clearance) {
            return Err(ShapeError(format!(
                "`clearance` must be from zero to a fifth of the diameter, not {clearance}"
            )));
        }
        let major = 0.5 * diameter + clearance;
        let apothem = 0.5 * ACROSS_FLATS * diameter;
        let (crest, root, span) = if sign > 0.0 {
            (major, major - depth, [-HEAD_HEIGHT * diameter, 0.0])
        } else {
            (major - depth, major, [0.0, length])
        };
        let corner = |index: usize| {
            let (sin, cos) = (FRAC_PI_6 + FRAC_PI_3 * (index / 2) as f64).sin_cos();
            Vector::new(apothem / COS_30 * cos, apothem / COS_30 * sin, span[index % 2])
        };
        let prism = Shape::Hull(Arc::new(Hull::new(&(0..12).map(corner).collect::<Vec<_>>())?));
        Ok(Self { pitch, length, sign, major, crest, root, apothem, span, prism, mesh: OnceLock::new() })
    }

    /// Its field is a distance only near its surface, so queries measure this in its place. It is made when first needed.
    pub(crate) fn as_mesh(self: &Arc<Self>) -> Option<&Shape> {
        let make = || {
            let surface = Shape::Thread(self.clone()).surface(THREAD_FACETS)?;
            Some(Shape::Mesh(Arc::new(crate::TriangleMesh::new(&surface.vertices, &surface.triangles).ok()?)))
        };
        self.mesh.get_or_init(make).as_ref()
    }

    /// Its length over its pitch.
    #[doc(hidden)]
    pub fn turns(&self) -> f64 {
        self.length / self.pitch
    }

    #[inline]
    pub(crate) fn is_nut(&self) -> bool {
        self.sign < 0.0
    }

    /// The radius within which the surface is thread.
    #[inline]
    pub(crate) fn major(&self) -> f64 {
        self.major
    }

    pub(crate) fn bounds(&self) -> crate::bounds::Bounds {
        let x = self.apothem;
        let y = self.apothem / COS_30;
        crate::bounds::Bounds { lower: Vector::new(-x, -y, self.span[0]), upper: Vector::new(x, y, self.length) }
    }

    /// The signed distance, near the surface. For a bolt it leaves out the head.
    #[inline]
    pub(crate) fn sample(&self, point: &Vector) -> Sample {
        let inside = self.sample_at(point, point.xy().norm(), point.y.atan2(point.x));
        if !self.is_nut() {
            return inside;
        }
        let flats = [Vector::x(), Vector::new(0.5, COS_30, 0.0), Vector::new(-0.5, COS_30, 0.0)];
        flats.into_iter().fold(inside, |best, flat| {
            let along = flat.dot(point);
            if along.abs() - self.apothem > best.distance {
                Sample { distance: along.abs() - self.apothem, normal: flat * along.signum(), branch: 7 }
            } else {
                best
            }
        })
    }

    /// The same without a nut's flats, for a point whose r and θ are known. Each choice in it is between two
    /// values that are at hand, so that a loop over it vectorises.
    #[inline(always)]
    pub(crate) fn sample_at(&self, point: &Vector, radius: f64, angle: f64) -> Sample {
        let pitch = self.pitch;
        let sign = self.sign;
        let lead = self.pitch / TAU;
        let is_off_axis = radius > 1e-3 * pitch;
        let radius = if is_off_axis { radius } else { 1e-3 * pitch };
        let inverse = 1.0 / radius;
        let unwrapped = point.z - lead * angle;
        let axial = unwrapped - pitch * nearest_whole(unwrapped * (1.0 / pitch));
        let slope = lead * inverse;
        let side = 1.0_f64.copysign(axial);
        let scale = sign / (1.0 + 0.75 * slope * slope).sqrt();
        // A distance, its normal as (r, θ, z), and its branch.
        let flank = scale * (0.5 * (radius - self.major) + COS_30 * (axial.abs() - pitch / 16.0));
        let mut best =
            (flank, 0.5 * scale, -COS_30 * side * slope * scale, COS_30 * side * scale, u64::from(side > 0.0));
        let (crest, root) = (sign * (radius - self.crest), sign * (radius - self.root));
        best = if root < best.0 { (root, sign, 0.0, 0.0, 2) } else { best };
        best = if crest > best.0 { (crest, sign, 0.0, 0.0, 2) } else { best };
        let is_low = self.is_nut() & (point.z < 0.5 * self.length);
        let (end, beyond) = if is_low { (-1.0, -point.z) } else { (1.0, point.z - self.length) };
        // Without a limit, a bolt's thread would go on below its head.
        let cone = COS_30 * root + 0.5 * beyond;
        let below = 0.5 * self.span[0] - point.z;
        best = if cone > best.0 { (cone, COS_30 * sign, 0.0, 0.5 * end, 3) } else { best };
        best = if beyond > best.0 { (beyond, 0.0, 0.0, end, 4) } else { best };
        best = if below > best.0 { (below, 0.0, 0.0, -1.0, 5) } else { best };
        let (distance, outward, around, upward, branch) = best;
        let (cos, sin) = if is_off_axis { (point.x * inverse, point.y * inverse) } else { (1.0, 0.0) };
        Sample {
            distance,
            normal: Vector::new(outward * cos - around * sin, outward * sin + around * cos, upward),
            branch,
        }
    }

    /// The height of the middle of tooth zero at θ = `angle`, in pitches.
    #[inline(always)]
    pub(crate) fn phase(&self, angle: f64) -> f64 {
        angle * (1.0 / TAU) + if self.is_nut() { 0.5 } else { 0.0 }
    }

    /// The r and z of the convex corner on one `side`, ±1, of the tooth at the height `middle`: the edge of
    /// its crest, or where a lead-in cuts its flank. Last comes whether there is one.
    #[inline(always)]
    pub(crate) fn corner(&self, middle: f64, side: f64) -> (f64, f64, bool) {
        let depth = (self.crest - self.root).abs();
        let half_crest = self.pitch * if self.is_nut() { 0.125 } else { 0.0625 };
        // How far below the crest the lead-in of each end cuts the flank.
        let upper = (ROOT_3 * depth - (self.length - middle) + side * half_crest) * (1.0 / (ROOT_3 - side / ROOT_3));
        let lower = (ROOT_3 * depth - middle - side * half_crest) * (1.0 / (ROOT_3 + side / ROOT_3));
        let lower = if self.is_nut() & (lower > 0.0) { lower } else { 0.0 };
        let drop = if upper > lower { upper } else { lower };
        let height = middle + side * (half_crest + drop * (1.0 / ROOT_3));
        (self.crest - self.sign * drop, height, (drop < depth) & (height >= 0.0))
    }

    /// The r and z of the rim of each open end.
    #[inline(always)]
    pub(crate) fn rims(&self) -> impl Iterator<Item = (f64, f64)> {
        [(self.root, 0.0), (self.root, self.length)].into_iter().skip(usize::from(!self.is_nut()))
    }

    /// The radius of the surface at θ = `turn` · 2π.
    fn radius_at(&self, turn: f64, height: f64) -> f64 {
        let phase = height / self.pitch - turn;
        let depth = (self.crest - self.root).abs();
        let profile =
            self.major - (ROOT_3 * self.pitch * ((phase - phase.round()).abs() - 1.0 / 16.0)).clamp(0.0, depth);
        let room = if self.is_nut() { height.min(self.length - height) } else { self.length - height };
        self.root + self.sign * (self.sign * (profile - self.root)).min(room / ROOT_3)
    }

    /// Its triangles follow the helix. `facets` is rounded up so that the hexagon has its corners.
    pub(crate) fn surface(&self, facets: usize) -> Surface {
        const PROFILE: [f64; 4] = [-1.0 / 16.0, 1.0 / 16.0, 3.0 / 8.0, 5.0 / 8.0];
        let facets = facets.next_multiple_of(12);
        let turns = self.turns().ceil() as usize + 3;
        let (mut helix, mut rest): (Vec<Vec<Vector>>, Vec<Vec<Vector>>) = (Vec::new(), Vec::new());
        for turn in (0..facets).map(|facet| facet as f64 / facets as f64) {
            let (sin, cos) = (TAU * turn).sin_cos();
            let place = |radius: f64, height: f64| Vector::new(radius * cos + 0.0, radius * sin + 0.0, height);
            let on_thread = |height: f64| place(self.radius_at(turn, height), height);
            // A hair short of an end is the end, so that no sliver is left there.
            let snap = |height: f64| {
                if height < 1e-4 * self.pitch {
                    0.0
                } else if height > self.length - 1e-4 * self.pitch {
                    self.length
                } else {
                    height
                }
            };
            helix.push(
                (0..4 * turns)
                    .map(|row| on_thread(snap(((row / 4) as f64 - 2.0 + PROFILE[row % 4] + turn) * self.pitch)))
                    .collect(),
            );
            let flat = self.apothem / ((TAU * turn + FRAC_PI_6).rem_euclid(FRAC_PI_3) - FRAC_PI_6).cos();
            let [below, above] = self.span.map(|height| place(flat, height));
            rest.push(match self.is_nut() {
                true => vec![on_thread(0.0), below, above, on_thread(self.length)],
                false => vec![
                    on_thread(self.length),
                    place(0.0, self.length),
                    place(0.0, self.span[0]),
                    below,
                    above,
                    on_thread(0.0),
                ],
            });
        }
        let mut surface = Surface::default();
        surface.add_tube(&helix, PROFILE.len());
        if self.is_nut() {
            surface.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        // The stretch of a bolt's outline along its axis has no area, and leaves no triangle.
        surface.add_tube(&rest, 0);
        surface
    }
}

/// 1.5 · 2⁵². Added to a number, it leaves the nearest whole one in the low bits.
pub(crate) const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// Rounds without a call into the maths library.
#[inline(always)]
pub(crate) fn nearest_whole(value: f64) -> f64 {
    (value + ROUNDER) - ROUNDER
}

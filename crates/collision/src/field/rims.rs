//! The search along a circle for its least distances from a field.

use super::Part;
use super::circle::{ANGLES, Circle, FINE_ANGLES, directions, sin_cos};
use super::probe::{PRECISION, Probe, Station};
use crate::shape::mesh::{Node, covers};
use crate::{Bounds, Vector};
use fearless_simd::{Level, dispatch};
use std::f64::consts::TAU;

const FINE_ERROR: f64 = 5e-7;

impl Probe<'_> {
    /// Keeps evenly spaced points, which a flat ring rests on, and the nearest places.
    pub fn circle(&mut self, radius: f64, height: f64, key: u64) {
        let turn = self.relative.rotation.matrix();
        let key = key << 12;
        let axes = [turn.column(0) * radius, turn.column(1) * radius];
        let circle = Circle { center: self.relative.translation.vector + turn.column(2) * height, radius, axes };
        let (nearest, speed) = circle.bounds(&self.part);
        if nearest > self.range() + 1e-9 {
            return;
        }
        let (ring, slopes) = match self.part {
            Part::Band(band) => {
                dispatch!(Level::new(), _simd => circle.ring(key, #[inline(always)] move |point| band.sample(point)))
            }
            part => circle.ring(key, |point| part.sample(point)),
        };
        self.emit_ring(&ring);
        if matches!(self.part, Part::Mesh(_) | Part::Terrain(_)) {
            return self.circle_on_facets(&circle, key);
        }
        for sector in
            (1..=ANGLES).filter(|sector| slopes[(sector + ANGLES - 2) % ANGLES] < 0.0 && slopes[sector - 1] >= 0.0)
        {
            let [before, after] = [sector - 1, sector].map(|index| {
                let lane = (index + ANGLES - 1) % ANGLES;
                let (position, sample) = ring.get(lane);
                Station { parameter: TAU / ANGLES as f64 * index as f64, position, sample, slope: slopes[lane] }
            });
            if let Some(found) = self.minimum(before, after, speed, &|angle| circle.at(sin_cos(angle))) {
                self.emit_around(&found, key, sector, &circle);
            }
        }
    }

    /// The distance from a faceted surface has too many minima to search for. But each is the circle's lowest point along
    /// one facet's normal, unless it is on an edge, which finds the circle's shape by itself.
    fn circle_on_facets(&mut self, circle: &Circle, key: u64) {
        let part = self.part;
        let range = self.range();
        let visit = &mut |corners: [Vector; 3], normal: Vector| {
            let [cos, sin] = circle.axes.map(|axis| -axis.dot(&normal));
            let drop = (cos * cos + sin * sin).sqrt();
            if drop > PRECISION && normal.dot(&(circle.center - corners[0])) - drop <= range {
                let position = circle.at((sin / drop, cos / drop)).0;
                if covers(&corners, &normal, &position, FINE_ERROR) {
                    let parameter = sin.atan2(cos).rem_euclid(TAU);
                    let sample = part.sample(&position);
                    let sector = (parameter * (ANGLES as f64 / TAU)) as usize + 1;
                    // The far side of a wall has a lowest point too.
                    if sample.normal.dot(&normal) > 0.0 {
                        self.emit_around(&Station { parameter, position, sample, slope: 0.0 }, key, sector, circle);
                    }
                }
            }
        };
        match part {
            Part::Mesh(mesh) => {
                let near = |node: &Node| circle.distance(&node.center) <= node.radius + range;
                mesh.for_each_triangle(0, &near, &mut |triangle| {
                    visit(mesh.corners(triangle), mesh.facets[triangle].normal)
                });
            }
            Part::Terrain(field) => {
                let half = circle.axes[0].zip_map(&circle.axes[1], f64::hypot).add_scalar(range);
                field.for_each_triangle(&Bounds::around(circle.center, half), visit);
            }
            _ => {}
        }
    }

    /// Keeps a circle's minimum, in the sector that ends at the angle of index `sector`.
    ///
    /// Where two surfaces nearly conform, the minimum races round the rim for the least tilt. Taken a
    /// step late, it would make them chatter. So a shallow minimum is replaced by the fixed angles on
    /// either side of it, at three scales, on which a swing of any size comes to a stop.
    fn emit_around(&mut self, minimum: &Station, key: u64, sector: usize, circle: &Circle) {
        if minimum.sample.distance > self.range() {
            return;
        }
        let mut least = f64::INFINITY;
        let directions = directions();
        for spacing in [1, 4, 16] {
            let below = (minimum.parameter / TAU * (FINE_ANGLES / spacing) as f64) as usize * spacing;
            for index in [below, below + spacing] {
                let position = circle.at(directions[index % FINE_ANGLES]).0;
                let sample = self.part.sample(&position);
                least = least.min(sample.distance);
                // The next scale has the multiples of four.
                if index % (4 * spacing) != 0 && sample.distance < minimum.sample.distance + 20.0 * FINE_ERROR {
                    self.emit(&position, &sample, key | index as u64);
                }
            }
        }
        if least > minimum.sample.distance + FINE_ERROR {
            self.emit(&minimum.position, &minimum.sample, key | (2 * FINE_ANGLES + sector) as u64);
        }
    }
}

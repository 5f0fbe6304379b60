//! How well a hull stands for the triangles that it was made of.

use crate::{Hull, Vector, to_parry};
use nalgebra::Vector3;
use parry3d_f64::query::PointQuery;
use parry3d_f64::shape::Triangle;

/// The most triangles whose depth is checked.
const DEPTH_SAMPLES: usize = 10_000;
/// The stand-off is measured on this many of the hull's triangles. Those that bridge a hollow are large.
const BRIDGES: usize = 48;

fn corners(vertices: &[Vector], &[a, b, c]: &[u32; 3]) -> Option<[Vector; 3]> {
    Some([*vertices.get(a as usize)?, *vertices.get(b as usize)?, *vertices.get(c as usize)?])
}

impl Hull {
    /// Whether the middle of every triangle lies within `tolerance` (m) under the hull's surface.
    /// Of more than 10,000 triangles, that many are sampled.
    #[doc(hidden)]
    pub fn hugs(&self, vertices: &[Vector3<f64>], triangles: &[[u32; 3]], tolerance: f64) -> bool {
        let planes = self.planes().collect::<Vec<_>>();
        let mut latest = 0;
        let sampled = triangles.iter().step_by(triangles.len().div_ceil(DEPTH_SAMPLES).max(1));
        sampled.filter_map(|triangle| corners(vertices, triangle)).all(|[a, b, c]| {
            // The depth is the least under any supporting plane, and the triangle's own is the likeliest.
            let middle = (a + b + c) / 3.0;
            let is_shallow =
                |normal: Vector| normal.dot(&(self.vertices()[self.support(&normal)] - middle)) <= tolerance;
            (b - a).cross(&(c - a)).try_normalize(0.0).is_none_or(is_shallow)
                || (latest..planes.len())
                    .chain(0..latest)
                    .find(|&face| planes[face].1 - planes[face].0.dot(&middle) <= tolerance)
                    .inspect(|&face| latest = face)
                    .is_some()
        })
    }

    /// An estimate, from below, of the greatest distance (m) from the hull's surface to the triangles.
    #[doc(hidden)]
    pub fn standoff(&self, vertices: &[Vector3<f64>], triangles: &[[u32; 3]]) -> f64 {
        let with_ball = |corners: [Vector; 3]| {
            let middle = corners.iter().sum::<Vector>() / 3.0;
            (middle, corners.iter().map(|corner| (corner - middle).norm()).fold(0.0, f64::max), corners)
        };
        let drawn: Vec<_> =
            triangles.iter().filter_map(|triangle| corners(vertices, triangle)).map(with_ball).collect();
        let mut bridges: Vec<_> = self.triangles().iter().filter_map(|own| corners(self.vertices(), own)).collect();
        // Positive numbers sort as their bits do.
        bridges.sort_by_cached_key(|[a, b, c]| std::cmp::Reverse((b - a).cross(&(c - a)).norm_squared().to_bits()));
        let probes = bridges
            .iter()
            .take(BRIDGES)
            .flat_map(|[a, b, c]| [(a + b + c) / 3.0, (a + b) / 2.0, (b + c) / 2.0, (c + a) / 2.0]);
        probes.fold(0.0, |greatest: f64, probe| {
            let mut nearest = f64::INFINITY;
            for (middle, radius, corners) in &drawn {
                if (middle - probe).norm_squared() < (nearest + radius).powi(2) {
                    let [a, b, c] = corners.each_ref().map(to_parry);
                    nearest = nearest.min(Triangle::new(a, b, c).distance_to_local_point(to_parry(&probe), true));
                    if nearest <= greatest {
                        break;
                    }
                }
            }
            greatest.max(nearest)
        })
    }
}

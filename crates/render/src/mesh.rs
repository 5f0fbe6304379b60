//! A mesh that is ready to be traced.

use crate::hits::Hits;
use crate::lanes::{Rays, WIDTH, Wide, add, cross, dot, load, scaled, splat, sub};
use crate::tree::Tree;
use crate::{Point, Smooth};
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use nalgebra::Vector3;
use stiction_urdf::Mesh;

/// Anticlockwise, with twice its area as the length of its normal.
struct Triangle {
    corners: [Point; 3],
    normal: Point,
}

/// Its lists are in the order of its tree. It lies about its own middle, and within ±1, so that single precision suffices.
pub(crate) struct Faces {
    tree: Tree,
    triangles: Vec<Triangle>,
    normals: Vec<[Point; 3]>,
    coordinates: Vec<[[f32; 2]; 3]>,
    /// Whether its inside can be seen only from within.
    pub is_closed: bool,
}

/// What it is like at eight points, in its own frame.
pub(crate) struct Spots<S: Simd> {
    /// The true normal, and the one to shade with. Neither has unit length.
    pub facing: Wide<S>,
    pub normal: Wide<S>,
    /// From the flat face to the curved surface that its normals imply.
    pub bulge: Wide<S>,
    /// In its texture, and the pictures to a unit of length there.
    pub place: ([f32x8<S>; 2], f32x8<S>),
}

/// Whether each edge is run through as often in one direction as in the other, around a positive volume.
fn is_closed(mesh: &Mesh, triangles: &[Triangle]) -> bool {
    let mixed = |from: u32, to: u32| {
        let bits = (u64::from(from) << 32 | u64::from(to)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (bits ^ bits >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 7
    };
    let edges = mesh.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let balance = edges.fold(0_u64, |sum, (from, to)| sum.wrapping_add(mixed(from, to)).wrapping_sub(mixed(to, from)));
    let volume: f64 = triangles.iter().map(|own| f64::from(own.corners[0].dot(&own.normal))).sum();
    balance == 0 && volume > 0.0
}

/// On which side of the edge from `a` to `b` each ray passes. A neighbour gets exactly the opposite, so no ray slips between.
#[inline(always)]
fn side<S: Simd>(a: &Wide<S>, b: &Wide<S>, direction: &Wide<S>) -> f32x8<S> {
    dot(&cross(&add(a, b), &sub(b, a)), direction)
}

impl Faces {
    /// A vertex lies at `(vertex - middle) / size`.
    pub fn new(mesh: &Mesh, middle: &Vector3<f64>, size: f64) -> Self {
        let smooth = Smooth::new(mesh);
        let corners =
            |sides: [u32; 3]| sides.map(|side| (mesh.vertices[smooth.vertices[side as usize]] - middle) / size);
        let bounds = smooth.triangles.iter().map(|&(_, sides)| {
            let [a, b, c] = corners(sides).map(Vector3::cast::<f32>);
            [a.inf(&b).inf(&c).into(), a.sup(&b).sup(&c).into()]
        });
        let (tree, order) = Tree::new(bounds, true);
        let ordered = || order.iter().map(|&index| smooth.triangles[index as usize]);
        let triangles = Vec::from_iter(ordered().map(|(_, sides)| {
            let all @ [a, b, c] = corners(sides);
            Triangle { corners: all.map(Vector3::cast), normal: (b - a).cross(&(c - a)).cast() }
        }));
        Self {
            tree,
            is_closed: is_closed(mesh, &triangles),
            triangles,
            normals: ordered().map(|(_, sides)| sides.map(|side| smooth.normals[side as usize].cast())).collect(),
            coordinates: ordered().map_while(|(index, _)| mesh.coordinates.get(index).copied()).collect(),
        }
    }

    #[inline(always)]
    pub fn trace<S: Simd, const ANY: bool>(
        &self,
        rays: &Rays<S>,
        (instance, has_backs): (usize, bool),
        hits: &mut Hits<S>,
        stack: &mut Vec<u32>,
    ) {
        let walk = self.tree.start(rays, stack);
        while let Some(leaf) = self.tree.next(&walk, rays, hits.distance, stack) {
            for face in leaf {
                let Triangle { corners, normal } = &self.triangles[face];
                let a = sub(&splat(rays.simd, &corners[0]), &rays.origin);
                let b = sub(&splat(rays.simd, &corners[1]), &rays.origin);
                let c = sub(&splat(rays.simd, &corners[2]), &rays.origin);
                let u = side(&b, &c, &rays.direction);
                let v = side(&c, &a, &rays.direction);
                let w = side(&a, &b, &rays.direction);
                let mut is_inside = u.max(v).max(w).simd_le(0.0);
                if has_backs {
                    is_inside |= u.min(v).min(w).simd_ge(0.0);
                }
                if is_inside.any_true() {
                    let normal = splat(rays.simd, normal);
                    let distance = dot(&a, &normal) / dot(&rays.direction, &normal);
                    hits.offer::<ANY>(rays, is_inside.select(distance, f32x8::splat(rays.simd, -1.0)), instance, face);
                }
            }
        }
    }

    #[inline(always)]
    pub fn spots<S: Simd>(&self, simd: S, faces: u32x8<S>, point: &Wide<S>) -> Spots<S> {
        let [mut corners, mut normals, mut places] = [[[[0.0; WIDTH]; 3]; 3]; 3];
        let mut facing = [[0.0; WIDTH]; 3];
        for (lane, face) in faces.to_array().into_iter().enumerate() {
            let (triangle, own) = (&self.triangles[face as usize], &self.normals[face as usize]);
            for corner in 0..3 {
                facing[corner][lane] = triangle.normal[corner];
                for axis in 0..3 {
                    corners[corner][axis][lane] = triangle.corners[corner][axis];
                    normals[corner][axis][lane] = own[corner][axis];
                }
            }
            for (corner, place) in self.coordinates.get(face as usize).into_iter().flatten().enumerate() {
                [places[corner][0][lane], places[corner][1][lane]] = *place;
            }
        }
        let facing = load(simd, &facing);
        let zero = f32x8::splat(simd, 0.0);
        let arms = [
            sub(&load(simd, &corners[0]), point),
            sub(&load(simd, &corners[1]), point),
            sub(&load(simd, &corners[2]), point),
        ];
        let mut shares = [zero; 3];
        for corner in 0..3 {
            shares[corner] = dot(&cross(&arms[(corner + 1) % 3], &arms[(corner + 2) % 3]), &facing).max(1e-30);
        }
        let shares = scaled(&shares, (shares[0] + shares[1] + shares[2]).recip());
        let [mut normal, mut bulge, mut place] = [[zero; 3]; 3];
        let places = [load(simd, &places[0]), load(simd, &places[1]), load(simd, &places[2])];
        for corner in 0..3 {
            let own = load(simd, &normals[corner]);
            normal = add(&normal, &scaled(&own, shares[corner]));
            place = add(&place, &scaled(&places[corner], shares[corner]));
            // After Hanika, "Hacking the shadow terminator" (2021): up to each corner's tangent plane.
            bulge = add(&bulge, &scaled(&own, shares[corner] * dot(&arms[corner], &own).max(0.0)));
        }
        let area = cross(&sub(&places[1], &places[0]), &sub(&places[2], &places[0]))[2].abs();
        Spots { facing, normal, bulge, place: ([place[0], place[1]], (area / dot(&facing, &facing).sqrt()).sqrt()) }
    }
}

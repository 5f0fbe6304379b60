//! Closing the seams that CAD tools leave where they mesh each face on its own: hairline cracks, and T-junctions, at which
//! the vertices of one face lie along an edge of the next.

use super::{ends, for_each_edge};
use crate::bounds::Bounds;
use crate::{Surface, Vector, to_parry};
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};
use std::collections::HashMap;

/// A seam is no wider than this share of the mesh's diagonal, nor than this share of the edges along it.
const WIDTH: f64 = 1e-4;
const EDGE_SHARE: f64 = 0.1;
/// The search gives up after looking at this many vertices for each open edge.
const LOOKS_PER_EDGE: usize = 1000;

/// The edges with an odd number of faces, each with its lower vertex first.
fn open_edges(triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let mut open = Vec::new();
    for_each_edge(triangles, |group| {
        let [from, to] = ends(triangles, group[0] as usize);
        open.extend((group.len() % 2 == 1).then_some([from.min(to), from.max(to)]));
    });
    open
}

/// The vertices on open edges.
struct Rim {
    edges: Vec<[u32; 2]>,
    vertices: Vec<u32>,
    tree: Bvh,
    looks: usize,
}

impl Rim {
    fn of(surface: &Surface) -> Option<Self> {
        let edges = Some(open_edges(&surface.triangles)).filter(|edges| !edges.is_empty())?;
        let mut vertices = edges.as_flattened().to_vec();
        vertices.sort_unstable();
        vertices.dedup();
        let places = vertices.iter().map(|&vertex| to_parry(&surface.vertices[vertex as usize]));
        let boxes: Vec<_> = places.map(|place| Aabb::new(place, place)).collect();
        Some(Self {
            looks: LOOKS_PER_EDGE * edges.len(),
            edges,
            vertices,
            tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes),
        })
    }

    /// Those within `width` of the box around some points.
    fn near(&mut self, points: &[Vector], width: f64) -> Vec<u32> {
        let Bounds { lower, upper } = Bounds::of_points(points).swept(&Vector::zeros(), width);
        let around = Aabb::new(to_parry(&lower), to_parry(&upper));
        let found: Vec<_> =
            self.tree.intersect_aabb(&around).take(self.looks).map(|leaf| self.vertices[leaf as usize]).collect();
        self.looks -= found.len();
        found
    }
}

/// Joins each vertex of a rim to the first that lies across a crack from it.
fn close_cracks(surface: &mut Surface, width: f64) {
    let Some(mut rim) = Rim::of(surface) else { return };
    let at = |vertex: u32| surface.vertices[vertex as usize];
    let mut widths = vec![width; surface.vertices.len()];
    for &[from, to] in &rim.edges {
        let most = EDGE_SHARE * (at(to) - at(from)).norm();
        [from, to].into_iter().for_each(|end| widths[end as usize] = widths[end as usize].min(most));
    }
    let mut heirs: Vec<u32> = (0..surface.vertices.len() as u32).collect();
    for vertex in rim.vertices.clone() {
        let is_twin = |&other: &u32| {
            heirs[other as usize] == other
                && (at(other) - at(vertex)).norm() <= widths[other as usize].min(widths[vertex as usize])
        };
        heirs[vertex as usize] = rim.near(&[at(vertex)], width).into_iter().filter(is_twin).min().unwrap_or(vertex);
    }
    surface.triangles.as_flattened_mut().iter_mut().for_each(|vertex| *vertex = heirs[*vertex as usize]);
    surface.triangles.retain(|[a, b, c]| a != b && b != c && c != a);
}

/// Splits each triangle at the rim's vertices that lie along its open edges.
fn split_junctions(surface: &mut Surface, width: f64) {
    let Some(mut rim) = Rim::of(surface) else { return };
    let at = |vertex: u32| surface.vertices[vertex as usize];
    let mut stops = HashMap::new();
    for [from, to] in rim.edges.clone() {
        let along = at(to) - at(from);
        let share = |vertex: u32| (at(vertex) - at(from)).dot(&along) / along.norm_squared();
        let mut between = rim.near(&[at(from), at(to)], width);
        between.retain(|&vertex| {
            let room = EDGE_SHARE * share(vertex).min(1.0 - share(vertex)) * along.norm();
            vertex != from && vertex != to && (at(vertex) - at(from) - along * share(vertex)).norm() < width.min(room)
        });
        between.sort_by(|&a, &b| share(a).total_cmp(&share(b)).then(a.cmp(&b)));
        if !between.is_empty() {
            stops.insert([from, to], between);
        }
    }
    // Each piece waits with the sides that it has from its triangle, since only those are split.
    let mut waiting: Vec<_> = surface.triangles.drain(..).rev().map(|triangle| (triangle, [true; 3])).collect();
    while let Some((triangle, is_old)) = waiting.pop() {
        let side = |slot: usize| [0, 1, 2].map(|step| triangle[(slot + step) % 3]);
        let split = (0..3).filter(|&slot| is_old[slot]).find_map(|slot| {
            let [from, to, apex] = side(slot);
            stops
                .get(&[from.min(to), from.max(to)])
                .filter(|between| !between.contains(&apex))
                .map(|between| (slot, between))
        });
        let Some((slot, between)) = split else {
            surface.triangles.push(triangle);
            continue;
        };
        let [from, to, apex] = side(slot);
        let mut path = [&[from.min(to)], &between[..], &[from.max(to)]].concat();
        if from > to {
            path.reverse();
        }
        let inherits = |piece: &[u32]| {
            [false, piece[1] == to && is_old[(slot + 1) % 3], piece[0] == from && is_old[(slot + 2) % 3]]
        };
        waiting.extend(path.windows(2).map(|piece| ([piece[0], piece[1], apex], inherits(piece))));
    }
}

/// Leaves the surface as it is, unless that closes some edges.
pub(super) fn mend(surface: &mut Surface) {
    let open = open_edges(&surface.triangles).len();
    if open > 0 {
        let mut mended = surface.clone();
        let width = 2.0 * WIDTH * Bounds::of_points(&surface.vertices).half().norm();
        close_cracks(&mut mended, width);
        split_junctions(&mut mended, width);
        if open_edges(&mended.triangles).len() < open {
            *surface = mended;
        }
    }
}

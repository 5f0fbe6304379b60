//! From triangle soup to a closed surface that faces outwards.

use crate::bounds::Bounds;
use crate::{MassProperties, ShapeError, Surface, Vector};
use std::collections::HashMap;

/// Vertices nearer than this share of the mesh's size are one. Files hold seven digits.
const WELD: f64 = 4e-7;
/// An open surface becomes a sheet of this thickness (m), behind its front.
pub(super) const SHEET: f64 = 1e-4;
const NONE: u32 = u32::MAX;

/// What had to be done to a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repairs {
    /// Triangles that faced inwards, and were turned.
    pub turned_triangles: usize,
    /// Edges with a triangle on one side only. If there are any, the mesh is a sheet 0.1 mm thick.
    pub open_edges: usize,
}

impl Repairs {
    /// A sentence for each repair that was made.
    pub fn describe(self) -> impl Iterator<Item = String> {
        let turned = (self.turned_triangles > 0)
            .then(|| format!("{} triangles faced inwards and were turned", self.turned_triangles));
        let open = (self.open_edges > 0).then(|| {
            format!(
                "the mesh is open at {} edges, so it collides and is weighed as a sheet 0.1 mm thick",
                self.open_edges
            )
        });
        turned.into_iter().chain(open)
    }
}

/// The two ends of half-edge 3 · triangle + corner, which leaves that corner.
#[inline]
pub(super) fn ends(triangles: &[[u32; 3]], half_edge: usize) -> [u32; 2] {
    [triangles[half_edge / 3][half_edge % 3], triangles[half_edge / 3][(half_edge + 1) % 3]]
}

/// For each half-edge, another on the same two vertices; one that runs the other way, if there is one.
fn match_edges(triangles: &[[u32; 3]]) -> Vec<u32> {
    let key = |&half_edge: &usize| {
        let [from, to] = ends(triangles, half_edge);
        (from.min(to), from.max(to), from < to)
    };
    let (mut order, mut twins): (Vec<usize>, _) = ((0..3 * triangles.len()).collect(), vec![NONE; 3 * triangles.len()]);
    order.sort_by_cached_key(key);
    for group in order.chunk_by(|a, b| (key(a).0, key(a).1) == (key(b).0, key(b).1)) {
        for (&first, &second) in group.iter().zip(group.iter().rev()).take(group.len() / 2) {
            (twins[first], twins[second]) = (second as u32, first as u32);
        }
    }
    twins
}

fn weld(vertices: &[Vector], triangles: &[[u32; 3]]) -> Surface {
    let bounds = Bounds::of_points(vertices);
    let distance =
        (WELD * bounds.lower.amax().max(bounds.upper.amax())).min(1e-5 * bounds.half().norm()).max(f64::MIN_POSITIVE);
    let cell = |point: Vector| <[i64; 3]>::from(point.map(|x| (x / (16.0 * distance)).floor() as i64));
    let (mut surface, mut cells) = (Surface::default(), HashMap::<[i64; 3], Vec<u32>>::new());
    let mut index_of = |vertex: &Vector| {
        let (low, high) = (cell(vertex.add_scalar(-distance)), cell(vertex.add_scalar(distance)));
        let around = (low[0]..=high[0])
            .flat_map(|x| (low[1]..=high[1]).flat_map(move |y| (low[2]..=high[2]).map(move |z| [x, y, z])));
        let known = around
            .filter_map(|key| cells.get(&key))
            .flatten()
            .find(|&&other| (surface.vertices[other as usize] - vertex).amax() <= distance);
        known.copied().unwrap_or_else(|| {
            cells.entry(cell(*vertex)).or_default().push(surface.vertices.len() as u32);
            surface.vertices.push(*vertex);
            surface.vertices.len() as u32 - 1
        })
    };
    let indices: Vec<u32> = vertices.iter().map(&mut index_of).collect();
    let welded = triangles.iter().map(|triangle| triangle.map(|index| indices[index as usize]));
    surface.triangles = welded.filter(|[a, b, c]| a != b && b != c && c != a).collect();
    surface
}

/// Makes neighbours agree, each connected piece following its majority, and then turns the whole
/// outwards. A cavity thus stays one. Returns how many triangles were turned.
fn orient(surface: &mut Surface) -> usize {
    let (twins, count) = (match_edges(&surface.triangles), surface.triangles.len());
    let (mut turned, mut seen, mut piece) = (vec![false; count], vec![false; count], Vec::new());
    for start in 0..count {
        piece.clear();
        piece.extend((!std::mem::replace(&mut seen[start], true)).then_some(start));
        let mut next = 0;
        while let Some(&triangle) = piece.get(next) {
            for half_edge in (3 * triangle..3 * triangle + 3).filter(|&half_edge| twins[half_edge] != NONE) {
                let twin = twins[half_edge] as usize;
                if !std::mem::replace(&mut seen[twin / 3], true) {
                    turned[twin / 3] =
                        turned[triangle] ^ (ends(&surface.triangles, twin) == ends(&surface.triangles, half_edge));
                    piece.push(twin / 3);
                }
            }
            next += 1;
        }
        if 2 * piece.iter().filter(|&&triangle| turned[triangle]).count() > piece.len() {
            piece.iter().for_each(|&triangle| turned[triangle] ^= true);
        }
    }
    surface
        .triangles
        .iter_mut()
        .zip(&turned)
        .filter(|(_, turned)| **turned)
        .for_each(|(triangle, _)| triangle.swap(1, 2));
    let inside_out =
        !twins.contains(&NONE) && MassProperties::of_surface(&surface.vertices, &surface.triangles).volume < 0.0;
    surface.triangles.iter_mut().filter(|_| inside_out).for_each(|triangle| triangle.swap(1, 2));
    turned.iter().filter(|&&turned| turned != inside_out).count()
}

/// At each vertex, the mean of its triangles' normals weighted by their angles there.
pub(super) fn pseudo_normals(surface: &Surface) -> Vec<Vector> {
    let mut normals = vec![Vector::zeros(); surface.vertices.len()];
    for half_edge in 0..3 * surface.triangles.len() {
        let [a, b, c] = [0, 1, 2].map(|step| surface.triangles[half_edge / 3][(half_edge + step) % 3] as usize);
        let (first, second) = (surface.vertices[b] - surface.vertices[a], surface.vertices[c] - surface.vertices[a]);
        normals[a] += first.cross(&second).try_normalize(0.0).unwrap_or_default() * first.angle(&second);
    }
    normals.iter().map(|normal| normal.try_normalize(1e-12).unwrap_or_default()).collect()
}

/// Gives an open surface a back and a rim.
fn thicken(surface: &mut Surface, open: &[[u32; 2]]) {
    let (count, normals) = (surface.vertices.len() as u32, pseudo_normals(surface));
    let back: Vec<Vector> =
        surface.vertices.iter().zip(&normals).map(|(vertex, normal)| vertex - normal * SHEET).collect();
    let backs: Vec<[u32; 3]> = surface.triangles.iter().map(|&[a, b, c]| [a + count, c + count, b + count]).collect();
    surface.vertices.extend(back);
    surface.triangles.extend(backs);
    surface
        .triangles
        .extend(open.iter().flat_map(|&[from, to]| [[to, from, from + count], [to, from + count, to + count]]));
}

/// The closed surface, each half-edge's twin, and what was done.
pub(super) fn close(vertices: &[Vector], triangles: &[[u32; 3]]) -> Result<(Surface, Vec<u32>, Repairs), ShapeError> {
    if let Some(index) = triangles.as_flattened().iter().find(|&&index| index as usize >= vertices.len()) {
        return Err(ShapeError(format!("a triangle uses vertex {index} of {}", vertices.len())));
    }
    if let Some(index) = vertices.iter().position(|vertex| !vertex.iter().all(|x| x.is_finite())) {
        return Err(ShapeError(format!("vertex {index} is not finite")));
    }
    let mut surface = weld(vertices, triangles);
    let turned_triangles = orient(&mut surface);
    let mut twins = match_edges(&surface.triangles);
    let open: Vec<[u32; 2]> = (0..twins.len())
        .filter(|&half_edge| twins[half_edge] == NONE)
        .map(|half_edge| ends(&surface.triangles, half_edge))
        .collect();
    if !open.is_empty() {
        thicken(&mut surface, &open);
        twins = match_edges(&surface.triangles);
    }
    let volume = MassProperties::of_surface(&surface.vertices, &surface.triangles).volume;
    if twins.contains(&NONE) || volume.is_nan() || volume <= 0.0 {
        return Err(ShapeError(format!("its {} triangles enclose no volume, and make no sheet", triangles.len())));
    }
    Ok((surface, twins, Repairs { turned_triangles, open_edges: open.len() }))
}

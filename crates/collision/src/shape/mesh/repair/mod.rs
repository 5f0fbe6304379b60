//! From triangle soup to a closed surface that faces outwards.

mod holes;
mod seams;
mod shells;

use crate::bounds::Bounds;
use crate::{MassProperties, ShapeError, Surface, Vector};
use holes::{open_shells, rim};
use shells::{drop_duplicates, orient};
use std::collections::HashMap;

/// Vertices nearer than this share of the mesh's size are one. Files hold seven digits.
const WELD: f64 = 4e-7;
/// An open surface becomes a sheet of this thickness (m), behind its front.
pub(super) const SHEET: f64 = 1e-4;
pub(super) const NONE: u32 = u32::MAX;

/// What had to be done to a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Repairs {
    /// Triangles that faced inwards, and were turned.
    pub turned_triangles: usize,
    /// Edges with a triangle on one side only. Each shell that has any is a sheet 0.1 mm thick.
    pub open_edges: usize,
    /// Narrow holes that were filled.
    pub filled_holes: usize,
    /// The width of the widest of those, in metres.
    pub widest_hole: f64,
}

impl Repairs {
    /// Whether the mesh stayed open.
    pub fn is_sheet(self) -> bool {
        self.open_edges > 0
    }

    /// A sentence on the triangles that were turned, if any were.
    pub fn describe_turning(self) -> Option<String> {
        (self.turned_triangles > 0).then(|| {
            let check =
                if self.is_sheet() { " to agree with their neighbours; check the normals in your file" } else { "" };
            format!("{} triangles faced inwards and were turned{check}", self.turned_triangles)
        })
    }

    /// A sentence for each repair that was made.
    pub fn describe(self) -> impl Iterator<Item = String> {
        let filled = (self.filled_holes > 0).then(|| {
            let count = self.filled_holes;
            let width = 1e3 * self.widest_hole;
            let holes = if count == 1 { "a hole".into() } else { format!("{count} holes") };
            format!("the mesh had {holes} of up to {width:.2} mm across, now filled to make it a solid; `sheet = true` keeps it hollow and open")
        });
        let open = (self.open_edges > 0).then(|| {
            format!(
                "the mesh is open at {} edges, so it collides and is weighed as a sheet 0.1 mm thick, behind its faces; \
                 if it is meant to be a solid, close its holes, or give it `convex = true`",
                self.open_edges
            )
        });
        self.describe_turning().into_iter().chain(filled).chain(open)
    }
}

/// What becomes of narrow holes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Holes {
    Filled,
    Kept,
}

#[derive(Clone, Debug)]
pub(crate) struct Closed {
    pub surface: Surface,
    /// Each half-edge's.
    pub twins: Vec<u32>,
    pub repairs: Repairs,
    /// The number of triangles that it had before any sheet got its back. The backs' vertices are the second half.
    pub fronts: usize,
}

/// The two ends of half-edge 3 · triangle + corner, which leaves that corner.
#[inline]
pub(super) fn ends(triangles: &[[u32; 3]], half_edge: usize) -> [u32; 2] {
    [triangles[half_edge / 3][half_edge % 3], triangles[half_edge / 3][(half_edge + 1) % 3]]
}

/// Calls `visit` with the half-edges of each edge; those that run the same way come together.
pub(super) fn for_each_edge(triangles: &[[u32; 3]], mut visit: impl FnMut(&[u32])) {
    let key = |&half_edge: &u32| {
        let [from, to] = ends(triangles, half_edge as usize);
        (from.min(to), from.max(to), from < to)
    };
    let mut order: Vec<u32> = (0..3 * triangles.len() as u32).collect();
    order.sort_by_cached_key(key);
    order.chunk_by(|a, b| (key(a).0, key(a).1) == (key(b).0, key(b).1)).for_each(&mut visit);
}

/// For each half-edge, another on the same two vertices; one that runs the other way, if there is one.
fn match_edges(triangles: &[[u32; 3]]) -> Vec<u32> {
    let mut twins = vec![NONE; 3 * triangles.len()];
    for_each_edge(triangles, |group| {
        for (&first, &second) in group.iter().zip(group.iter().rev()).take(group.len() / 2) {
            (twins[first as usize], twins[second as usize]) = (second, first);
        }
    });
    twins
}

fn weld(vertices: &[Vector], triangles: &[[u32; 3]]) -> Surface {
    let bounds = Bounds::of_points(vertices);
    let distance =
        (WELD * bounds.lower.amax().max(bounds.upper.amax())).min(1e-5 * bounds.half().norm()).max(f64::MIN_POSITIVE);
    let cell = |point: Vector| <[i64; 3]>::from(point.map(|x| (x / (16.0 * distance)).floor() as i64));
    let (mut surface, mut cells) = (Surface::default(), HashMap::<[i64; 3], Vec<u32>>::new());
    let mut index_of = |vertex: &Vector| {
        let low = cell(vertex.add_scalar(-distance));
        let high = cell(vertex.add_scalar(distance));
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

/// Gives each open shell a back and a rim. Returns the number of edges that were open.
fn thicken(surface: &mut Surface, twins: &[u32]) -> usize {
    let members = open_shells(twins).concat();
    let open = rim(&surface.triangles, twins, &members);
    let count = surface.vertices.len() as u32;
    let triangles = members.iter().map(|&triangle| surface.triangles[triangle]).collect();
    let front = Surface { vertices: surface.vertices.clone(), triangles };
    let normals = pseudo_normals(&front);
    surface.vertices.extend(front.vertices.iter().zip(&normals).map(|(vertex, normal)| vertex - normal * SHEET));
    surface.triangles.extend(front.triangles.iter().map(|&[a, b, c]| [a + count, c + count, b + count]));
    surface
        .triangles
        .extend(open.iter().flat_map(|&[from, to]| [[to, from, from + count], [to, from + count, to + count]]));
    open.len()
}

pub(crate) fn close(vertices: &[Vector], triangles: &[[u32; 3]], holes: Holes) -> Result<Closed, ShapeError> {
    if let Some(index) = triangles.as_flattened().iter().find(|&&index| index as usize >= vertices.len()) {
        return Err(ShapeError(format!("a triangle uses vertex {index} of {}", vertices.len())));
    }
    if let Some(index) = vertices.iter().position(|vertex| !vertex.iter().all(|x| x.is_finite())) {
        return Err(ShapeError(format!("vertex {index} is not finite")));
    }
    let mut surface = weld(vertices, triangles);
    drop_duplicates(&mut surface.triangles);
    seams::mend(&mut surface);
    let mut repairs = Repairs { turned_triangles: orient(&mut surface), ..Repairs::default() };
    let mut twins = match_edges(&surface.triangles);
    if holes == Holes::Filled && twins.contains(&NONE) {
        (repairs.filled_holes, repairs.widest_hole) = holes::fill(&mut surface, &twins);
        twins = match_edges(&surface.triangles);
    }
    let fronts = surface.triangles.len();
    if twins.contains(&NONE) {
        repairs.open_edges = thicken(&mut surface, &twins);
        twins = match_edges(&surface.triangles);
    }
    let volume = MassProperties::of_surface(&surface.vertices, &surface.triangles).volume;
    if twins.contains(&NONE) || volume.is_nan() || volume <= 0.0 {
        return Err(ShapeError(format!("its {} triangles enclose no volume, and make no sheet", triangles.len())));
    }
    Ok(Closed { surface, twins, repairs, fronts })
}

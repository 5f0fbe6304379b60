//! Convex hulls, with the whole polygon of each face.

mod faces;
mod fit;

pub(crate) use faces::{Face, GENTLE};

use crate::bounds::Bounds;
use crate::flood::Flood;
use crate::{MassProperties, Shape, ShapeError, Vector, from_parry, to_parry};
use nalgebra::Vector3;
use parry3d_f64::transformation::try_convex_hull;

/// Up to this many vertices, looking at all of them is faster than walking along edges.
const FEW_VERTICES: usize = 32;
/// A face is flat to within this many metres, and this share of the hull's size. Files hold seven digits.
const FLATNESS: [f64; 2] = [1e-7, 4e-6];

/// The convex hull of a set of points.
#[derive(Clone, Debug)]
pub struct Hull {
    vertices: Vec<Vector>,
    triangles: Vec<[u32; 3]>,
    pub(crate) faces: Vec<Face>,
    /// The two ends of each edge between faces.
    pub(crate) edges: Vec<[u32; 2]>,
    /// For each vertex, the vertices and the faces that it touches.
    neighbours: Vec<Vec<u32>>,
    pub(crate) vertex_faces: Vec<Vec<u32>>,
    /// The furthest vertex towards each octant, where a walk starts.
    extremes: [usize; 8],
    pub(crate) bounds: Bounds,
    /// The distance of the furthest vertex from the origin.
    pub(crate) radius: f64,
    pub(crate) mass: MassProperties,
}

fn furthest(vertices: &[Vector], direction: &Vector) -> usize {
    let heights = vertices.iter().map(|vertex| vertex.dot(direction)).enumerate();
    heights.fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best }).0
}

impl Hull {
    /// Fails if the points are not finite or enclose no volume.
    pub fn new(points: &[Vector3<f64>]) -> Result<Self, ShapeError> {
        if let Some(point) = points.iter().find(|point| !point.iter().all(|x| x.is_finite())) {
            return Err(ShapeError(format!("the point [{}, {}, {}] is not finite", point.x, point.y, point.z)));
        }
        Shape::check_points(points)?;
        let flat = || ShapeError(format!("its {} points enclose no volume", points.len()));
        if points.len() < 4 {
            return Err(flat());
        }
        let (corners, triangles) =
            try_convex_hull(&points.iter().map(to_parry).collect::<Vec<_>>()).map_err(|_| flat())?;
        let vertices: Vec<Vector> = corners.iter().copied().map(from_parry).collect();
        let (mass, bounds) = (MassProperties::of_surface(&vertices, &triangles), Bounds::of_points(&vertices));
        if mass.volume.is_nan() || mass.volume <= 1e-9 * bounds.half().norm().powi(3) {
            return Err(flat());
        }

        let (mut faces, owners) =
            faces::merge(&vertices, &triangles, FLATNESS[0].min(FLATNESS[1] * bounds.half().norm()));
        let (mut neighbours, mut vertex_faces) = (vec![Vec::new(); vertices.len()], vec![Vec::new(); vertices.len()]);
        let mut sides = Vec::with_capacity(3 * triangles.len());
        for (&[a, b, c], owner) in triangles.iter().zip(owners) {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                neighbours[from as usize].push(to);
                vertex_faces[from as usize].extend(owner);
                sides.push(([from.min(to), from.max(to)], owner));
            }
        }
        for around in &mut vertex_faces {
            around.sort_unstable();
            around.dedup();
        }
        sides.sort_unstable();
        let mut edges = Vec::new();
        for pair in sides.windows(2).filter(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1) {
            edges.push(pair[0].0);
            if let (Some(first), Some(second)) = (pair[0].1, pair[1].1) {
                let is_gentle = faces[first as usize].normal.dot(&faces[second as usize].normal) > GENTLE;
                [first, second].into_iter().for_each(|face| faces[face as usize].is_facet |= is_gentle);
            }
        }
        let sign = |octant: usize, axis: usize| if octant >> axis & 1 == 1 { 1.0 } else { -1.0 };
        let extremes =
            std::array::from_fn(|octant| furthest(&vertices, &Vector::from_fn(|axis, _| sign(octant, axis))));
        let radius = vertices.iter().map(Vector::norm).fold(0.0, f64::max);
        Ok(Self { vertices, triangles, faces, edges, neighbours, vertex_faces, extremes, bounds, radius, mass })
    }

    pub(crate) fn moved(&self, shift: &Vector) -> Self {
        let mut hull = Self { bounds: self.bounds.moved(shift), ..self.clone() };
        hull.vertices.iter_mut().for_each(|vertex| *vertex += shift);
        hull.radius = hull.vertices.iter().map(Vector::norm).fold(0.0, f64::max);
        hull.mass.center += shift;
        hull
    }

    /// The corners.
    pub fn vertices(&self) -> &[Vector3<f64>] {
        &self.vertices
    }

    /// The surface, anticlockwise from outside.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The furthest vertex in a direction.
    pub(crate) fn support(&self, direction: &Vector) -> usize {
        if self.vertices.len() <= FEW_VERTICES {
            return furthest(&self.vertices, direction);
        }
        let mut best = self.extremes[(0..3).map(|axis| usize::from(direction[axis] > 0.0) << axis).sum::<usize>()];
        let mut height = self.vertices[best].dot(direction);
        loop {
            let start = best;
            for &next in &self.neighbours[start] {
                let next_height = self.vertices[next as usize].dot(direction);
                if next_height > height {
                    (best, height) = (next as usize, next_height);
                }
            }
            if best == start {
                return best;
            }
        }
    }

    /// Each face's outward normal, and its distance from the origin along that.
    pub(crate) fn planes(&self) -> impl Iterator<Item = (Vector, f64)> {
        self.faces.iter().map(|face| (face.normal, face.normal.dot(&self.vertices[face.vertices[0] as usize])))
    }

    /// The vertices within `depth` of the furthest in a unit direction. Edges join them all to it.
    pub(crate) fn cap<'a>(&self, direction: &Vector, depth: f64, flood: &'a mut Flood) -> &'a [u32] {
        let top = self.support(direction);
        let floor = self.vertices[top].dot(direction) - depth;
        let is_high = |vertex: &u32| self.vertices[*vertex as usize].dot(direction) >= floor;
        flood.start(self.vertices.len());
        if self.vertices.len() <= FEW_VERTICES {
            flood.reached.extend((0..self.vertices.len() as u32).filter(is_high));
            return &flood.reached;
        }
        flood.add(top as u32);
        while let Some(vertex) = flood.next() {
            self.neighbours[vertex as usize].iter().copied().filter(is_high).for_each(|next| flood.add(next));
        }
        &flood.reached
    }

    /// Of the faces at the furthest vertex, the one that looks most nearly along `direction`.
    pub(crate) fn facing(&self, direction: &Vector) -> usize {
        let alignment = |face: usize| self.faces[face].normal.dot(direction);
        let around = self.vertex_faces[self.support(direction)].iter().map(|&face| face as usize);
        around.max_by(|&a, &b| alignment(a).total_cmp(&alignment(b))).unwrap_or(0)
    }
}

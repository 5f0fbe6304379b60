//! Convex hulls, with the whole polygon of each face.

mod faces;
mod fit;
mod support;

pub(crate) use faces::{Face, GENTLE};

use crate::bounds::Bounds;
use crate::{MassProperties, Polyhedron, Shape, ShapeError, Surface, Vector, from_parry, to_parry};
use nalgebra::Vector3;
use parry3d_f64::transformation::try_convex_hull;
use std::sync::{Arc, OnceLock};
use support::Extremes;

/// A flat face meets the vertices within this share of the hull's size from its lowest. With more vertices than the
/// second figure that shrinks in proportion, down to the third (m).
const CAP_SHARE: f64 = 0.02;
const CAP_VERTICES: f64 = 300.0;
const LEAST_CAP: f64 = 2e-4;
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
    /// For each vertex, the faces that it touches.
    pub(crate) vertex_faces: Vec<Vec<u32>>,
    extremes: Extremes,
    /// How far (m) above its lowest vertex others may carry it too.
    cap_depth: f64,
    mesh: OnceLock<Option<Arc<Polyhedron>>>,
    pub(crate) bounds: Bounds,
    /// The distance of the furthest vertex from the origin.
    pub(crate) radius: f64,
    pub(crate) mass: MassProperties,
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
        let mass = MassProperties::of_surface(&vertices, &triangles);
        let bounds = Bounds::of_points(&vertices);
        if mass.volume.is_nan() || mass.volume <= 1e-9 * bounds.half().norm().powi(3) {
            return Err(flat());
        }

        let (mut faces, owners) =
            faces::merge(&vertices, &triangles, FLATNESS[0].min(FLATNESS[1] * bounds.half().norm()));
        let mut vertex_faces = vec![Vec::new(); vertices.len()];
        let mut sides = Vec::with_capacity(3 * triangles.len());
        for (&[a, b, c], owner) in triangles.iter().zip(owners) {
            for (from, to) in [(a, b), (b, c), (c, a)] {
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
        let usual = CAP_SHARE * bounds.half().max();
        let cap_depth = (usual * CAP_VERTICES / vertices.len() as f64).max(LEAST_CAP).min(usual);
        let extremes = Extremes::new(&vertices, &triangles, cap_depth);
        let radius = vertices.iter().map(Vector::norm).fold(0.0, f64::max);
        Ok(Self {
            vertices,
            triangles,
            faces,
            edges,
            vertex_faces,
            extremes,
            cap_depth,
            mesh: OnceLock::new(),
            bounds,
            radius,
            mass,
        })
    }

    pub(crate) fn moved(&self, shift: &Vector) -> Self {
        let mut hull = Self { bounds: self.bounds.moved(shift), mesh: OnceLock::new(), ..self.clone() };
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
    #[inline]
    pub(crate) fn support(&self, direction: &Vector) -> usize {
        self.extremes.best_of(self.extremes.candidates(direction), &self.vertices, direction)
    }

    /// As it meets a mesh; made when it is first needed.
    pub(crate) fn as_mesh(&self) -> Option<&Polyhedron> {
        let surface = || Surface { vertices: self.vertices.clone(), triangles: self.triangles.clone() };
        self.mesh.get_or_init(|| Polyhedron::of_surface(&surface()).map(Arc::new)).as_deref()
    }

    /// Each face's outward normal, and its distance from the origin along that.
    pub(crate) fn planes(&self) -> impl Iterator<Item = (Vector, f64)> {
        self.faces.iter().map(|face| (face.normal, face.normal.dot(&self.vertices[face.vertices[0] as usize])))
    }

    /// The vertices that are nearly the furthest in a unit direction, in which the hull reaches `extent`.
    #[inline(always)]
    pub(crate) fn cap(&self, direction: Vector, extent: f64) -> impl Iterator<Item = u32> {
        let is_high = move |vertex: &u32| self.vertices[*vertex as usize].dot(&direction) >= extent - self.cap_depth;
        self.extremes.candidates(&direction).iter().copied().filter(is_high)
    }

    /// Of the faces at the furthest vertex, the one that looks most nearly along `direction`.
    pub(crate) fn facing(&self, direction: &Vector) -> usize {
        let alignment = |face: usize| self.faces[face].normal.dot(direction);
        let around = self.vertex_faces[self.support(direction)].iter().map(|&face| face as usize);
        around.max_by(|&a, &b| alignment(a).total_cmp(&alignment(b))).unwrap_or(0)
    }
}

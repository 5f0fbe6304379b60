//! Convex hulls, with the whole polygon of each face.

use crate::bounds::Bounds;
use crate::flood::Flood;
use crate::{MassProperties, ShapeError, Vector, from_parry, to_parry};
use nalgebra::Vector3;
use parry3d_f64::shape::ConvexPolyhedron;
use parry3d_f64::transformation::try_convex_hull;

/// Up to this many vertices, looking at all of them is faster than walking along edges.
const FEW_VERTICES: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct Face {
    pub normal: Vector,
    /// Anticlockwise, seen from outside.
    pub vertices: Vec<u32>,
}

/// The convex hull of a set of points.
#[derive(Clone, Debug)]
pub struct Hull {
    vertices: Vec<Vector>,
    triangles: Vec<[u32; 3]>,
    faces: Vec<Face>,
    /// For each vertex, the vertices and the faces that it touches.
    neighbours: Vec<Vec<u32>>,
    vertex_faces: Vec<Vec<u32>>,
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

        // parry merges coplanar triangles into polygons. Where it cannot, the triangles serve.
        let faces: Vec<Face> = match ConvexPolyhedron::from_convex_mesh(corners, &triangles) {
            Some(polyhedron) => {
                let polygon = |first: u32, count: u32| {
                    polyhedron.vertices_adj_to_face()[first as usize..][..count as usize].to_vec()
                };
                polyhedron
                    .faces()
                    .iter()
                    .map(|face| polygon(face.first_vertex_or_edge, face.num_vertices_or_edges))
                    .collect()
            }
            None => triangles.iter().map(|triangle| triangle.to_vec()).collect::<Vec<_>>(),
        }
        .into_iter()
        .filter_map(|polygon| {
            let at = |corner: usize| vertices[polygon[corner] as usize] - vertices[polygon[0] as usize];
            let area: Vector = (2..polygon.len()).map(|corner| at(corner - 1).cross(&at(corner))).sum();
            Some(Face { normal: area.try_normalize(0.0)?, vertices: polygon })
        })
        .collect();

        let (mut neighbours, mut vertex_faces) = (vec![Vec::new(); vertices.len()], vec![Vec::new(); vertices.len()]);
        for &[a, b, c] in &triangles {
            [(a, b), (b, c), (c, a)].into_iter().for_each(|(from, to)| neighbours[from as usize].push(to));
        }
        for (index, face) in faces.iter().enumerate() {
            face.vertices.iter().for_each(|&vertex| vertex_faces[vertex as usize].push(index as u32));
        }
        let sign = |octant: usize, axis: usize| if octant >> axis & 1 == 1 { 1.0 } else { -1.0 };
        let extremes =
            std::array::from_fn(|octant| furthest(&vertices, &Vector::from_fn(|axis, _| sign(octant, axis))));
        let radius = vertices.iter().map(Vector::norm).fold(0.0, f64::max);
        Ok(Self { vertices, triangles, faces, neighbours, vertex_faces, extremes, bounds, radius, mass })
    }

    /// The corners.
    pub fn vertices(&self) -> &[Vector3<f64>] {
        &self.vertices
    }

    /// The surface, anticlockwise from outside.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The two ends of each edge between faces.
    pub(crate) fn edges(&self) -> impl Iterator<Item = [u32; 2]> {
        let sides = self.faces.iter().flat_map(|face| face.vertices.iter().zip(face.vertices.iter().cycle().skip(1)));
        sides.filter(|(from, to)| from < to).map(|(&from, &to)| [from, to])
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
    pub(crate) fn facing(&self, direction: &Vector) -> &Face {
        let by_alignment = |a: &&Face, b: &&Face| a.normal.dot(direction).total_cmp(&b.normal.dot(direction));
        let around = self.vertex_faces[self.support(direction)].iter().map(|&face| &self.faces[face as usize]);
        // A vertex in the middle of a merged face has none of its own.
        around.max_by(by_alignment).or_else(|| self.faces.iter().max_by(by_alignment)).unwrap_or(&self.faces[0])
    }
}

//! A mesh's normals for shading.

use nalgebra::Vector3;
use stiction_urdf::Mesh;

/// Faces that meet at a smaller angle than this cosine's are shaded as one curved surface.
const SMOOTH: f64 = 0.85;
/// A face looks for its side among so many of a vertex's latest, which bounds the work on a fan of many creases.
const SEARCHED: usize = 64;

/// A mesh whose vertices are repeated for each side of a crease, so that creases stay sharp and the rest is smooth.
#[derive(Default)]
pub struct Smooth {
    /// Each side's vertex in the mesh.
    pub vertices: Vec<usize>,
    /// Each side's normal.
    pub normals: Vec<Vector3<f64>>,
    /// The triangles that have an area: each one's place in the mesh, and its corners' sides.
    pub triangles: Vec<(usize, [u32; 3])>,
}

impl Smooth {
    /// A side's normal is the mean of its faces' by area, so that a flat face is not bent by the bevel around it.
    pub fn new(mesh: &Mesh) -> Self {
        let mut smooth = Self::default();
        // For each side, the direction of its first face, and its vertex's side before it.
        let mut sides = Vec::<(Vector3<f64>, Option<usize>)>::new();
        let mut latest = vec![None; mesh.vertices.len()];
        for (index, triangle) in mesh.triangles.iter().enumerate() {
            let [Some(a), Some(b), Some(c)] = triangle.map(|vertex| mesh.vertices.get(vertex as usize)) else {
                continue;
            };
            let normal = (b - a).cross(&(c - a));
            let Some(facing) = normal.try_normalize(0.0) else { continue };
            let corners = triangle.map(|vertex| {
                let vertex = vertex as usize;
                let known = std::iter::successors(latest[vertex], |&side: &usize| sides[side].1);
                let side =
                    known.take(SEARCHED).find(|&side| sides[side].0.dot(&facing) > SMOOTH).unwrap_or_else(|| {
                        sides.push((facing, latest[vertex].replace(sides.len())));
                        smooth.vertices.push(vertex);
                        smooth.normals.push(Vector3::zeros());
                        sides.len() - 1
                    });
                smooth.normals[side] += normal;
                side as u32
            });
            smooth.triangles.push((index, corners));
        }
        smooth.normals.iter_mut().for_each(|normal| *normal = normal.normalize());
        smooth
    }
}

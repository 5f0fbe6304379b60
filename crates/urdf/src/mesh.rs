//! STL, OBJ and COLLADA files as triangles.

use crate::Error;
use nalgebra::Vector3;
use std::path::Path;

/// A surface of triangles, anticlockwise from outside.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// In metres.
    pub vertices: Vec<Vector3<f64>>,
    /// Indices of vertices.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// From its two lists.
    pub fn new(vertices: Vec<Vector3<f64>>, triangles: Vec<[u32; 3]>) -> Self {
        Self { vertices, triangles }
    }

    /// Reads a file and scales it along each axis. A COLLADA file's unit is applied and, as in RViz,
    /// its up axis is not.
    pub fn from_file(path: &Path, scale: &Vector3<f64>) -> Result<Self, Error> {
        let bytes =
            std::fs::read(path).map_err(|cause| Error::new(path, None, format!("cannot read the mesh: {cause}")))?;
        Self::from_bytes(bytes, path, scale)
    }

    /// The same for the contents of the file at `path`, which need not exist.
    pub fn from_bytes(mut bytes: Vec<u8>, path: &Path, scale: &Vector3<f64>) -> Result<Self, Error> {
        let fail = |cause: String| Error::new(path, None, cause);
        // Many binary STL files start with "solid", as text ones do. Their length tells them apart.
        if let Some(&count) = bytes
            .get(80..)
            .and_then(|rest| rest.first_chunk())
            .filter(|_| path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("stl")))
        {
            let needed = 84 + 50 * u64::from(u32::from_le_bytes(count));
            if needed == bytes.len() as u64 {
                bytes[..80].fill(0);
            } else if needed > bytes.len() as u64 && bytes[80..].contains(&0) {
                return Err(fail(format!(
                    "its {} triangles need {needed} bytes, but it has {}",
                    u32::from_le_bytes(count),
                    bytes.len()
                )));
            }
        }
        let loaded = std::panic::catch_unwind(|| mesh_loader::Loader::default().load_from_slice(&bytes, path));
        let scene = loaded
            .map_err(|_| fail("the mesh is damaged".into()))?
            .map_err(|cause| fail(format!("cannot read the mesh: {cause}")))?;
        let mut mesh = Self::default();
        for part in scene.meshes {
            if let Some(index) = part.faces.as_flattened().iter().find(|&&index| index as usize >= part.vertices.len())
            {
                return Err(fail(format!("a triangle uses vertex {index} of {}", part.vertices.len())));
            }
            // A mirror turns the triangles inside out.
            let (first, mirrored) = (mesh.vertices.len() as u32, scale.product() < 0.0);
            mesh.triangles.extend(
                part.faces
                    .iter()
                    .map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] }.map(|index| first + index)),
            );
            mesh.vertices
                .extend(part.vertices.iter().map(|vertex| Vector3::from(vertex.map(f64::from)).component_mul(scale)));
        }
        if let Some(index) = mesh.vertices.iter().position(|vertex| !vertex.iter().all(|x| x.is_finite())) {
            return Err(fail(format!("vertex {index} is not finite")));
        }
        if mesh.triangles.is_empty() { Err(fail("the mesh has no triangles".into())) } else { Ok(mesh) }
    }
}

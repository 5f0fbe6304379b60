//! STL, OBJ, COLLADA and glTF files as triangles.

mod collada;
mod gltf;
mod obj;
mod polygon;
mod stl;

use crate::{Disk, Error};
use nalgebra::{Matrix4, Point3, Vector3};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// Red, green, blue and opacity, from 0 to 1.
pub(crate) type Color = [f64; 4];
type Triangle = [Vector3<f64>; 3];

/// A scene's nodes can repeat each other, so a small file could otherwise ask for any amount of work.
const MOST_NODES: usize = 100_000;
const MOST_TRIANGLES: usize = 20_000_000;
const DEEPEST_NODE: usize = 200;
const TEXTURES: &str = "textures are not drawn";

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
    /// its up axis is not; a glTF file is turned so that its y, which is up, becomes z.
    pub fn from_file(path: &Path, scale: &Vector3<f64>) -> Result<Self, Error> {
        Self::from_disk(&Disk::default(), path, scale)
    }

    /// The same for a file on any disk.
    pub fn from_disk(disk: &Disk, path: &Path, scale: &Vector3<f64>) -> Result<Self, Error> {
        Ok(Drawing::from_file(path, disk)?.whole(scale))
    }

    /// The same for the contents of the file at `path`, which need not exist.
    pub fn from_bytes(bytes: Vec<u8>, path: &Path, scale: &Vector3<f64>) -> Result<Self, Error> {
        Ok(Drawing::from_bytes(&bytes, path, &Disk::default())?.whole(scale))
    }

    /// Corners at the same point become one vertex.
    fn welded<'a>(triangles: impl Iterator<Item = &'a Triangle>, scale: &Vector3<f64>) -> Self {
        let (mut vertices, mut indices) = (Vec::new(), HashMap::with_capacity(triangles.size_hint().0));
        let mut index = |corner: Vector3<f64>| {
            // Adding zero turns −0 into 0.
            *indices.entry([corner.x, corner.y, corner.z].map(|x| (x + 0.0).to_bits())).or_insert_with(|| {
                vertices.push(corner.component_mul(scale));
                vertices.len() as u32 - 1
            })
        };
        // A mirror turns the triangles inside out.
        let mirrored = scale.product() < 0.0;
        let triangles =
            triangles.map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] }.map(&mut index)).collect();
        Self { vertices, triangles }
    }
}

/// What a mesh file holds.
#[derive(Default)]
pub(crate) struct Drawing {
    /// The triangles of each colour.
    surfaces: Vec<(Option<Color>, Vec<Triangle>)>,
    nodes: usize,
    /// Where the files that it names come from.
    disk: Disk,
    /// The file, and those that it names.
    pub files: Vec<PathBuf>,
    /// What was left out of its form.
    pub notes: Vec<String>,
    /// What was left out of its look.
    pub color_notes: Vec<String>,
}

impl Drawing {
    pub fn from_file(path: &Path, disk: &Disk) -> Result<Self, Error> {
        let bytes =
            disk.read(path).map_err(|cause| Error::new(path, None, format!("cannot read the mesh: {cause}")))?;
        Self::from_bytes(&bytes, path, disk)
    }

    fn from_bytes(bytes: &[u8], path: &Path, disk: &Disk) -> Result<Self, Error> {
        let fail = |cause: &str| Err(Error::new(path, None, cause));
        if bytes.starts_with(b"version https://git-lfs") {
            return fail("this is a Git LFS pointer; `git lfs pull` fetches the mesh");
        }
        let mut drawing = Self { disk: disk.clone(), files: vec![path.into()], ..Self::default() };
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "stl" | "stla" | "stlb" => stl::read(bytes, path, &mut drawing)?,
            "obj" => obj::read(bytes, path, &mut drawing)?,
            "dae" => collada::read(bytes, path, &mut drawing)?,
            "gltf" | "glb" => gltf::read(bytes, path, &mut drawing).map_err(|cause| Error::new(path, None, cause))?,
            _ => return fail("a mesh must be an .stl, .obj, .dae, .gltf or .glb file"),
        }
        drawing.surfaces.retain(|surface| !surface.1.is_empty());
        let finite = |triangle: &Triangle| triangle.iter().flatten().all(|x| x.is_finite());
        if let Some(index) = drawing.triangles().position(|triangle| !finite(triangle)) {
            return fail(&format!("triangle {} has a corner that is not finite", index + 1));
        }
        if drawing.surfaces.is_empty() { fail("the mesh has no triangles") } else { Ok(drawing) }
    }

    fn triangles(&self) -> impl Iterator<Item = &Triangle> {
        self.surfaces.iter().flat_map(|surface| &surface.1)
    }

    pub fn whole(&self, scale: &Vector3<f64>) -> Mesh {
        Mesh::welded(self.triangles(), scale)
    }

    pub fn by_color(&self, scale: &Vector3<f64>) -> impl Iterator<Item = (Mesh, Option<Color>)> {
        self.surfaces.iter().map(|(color, triangles)| (Mesh::welded(triangles.iter(), scale), *color))
    }

    /// The triangles of one colour, to add to.
    fn surface(&mut self, color: Option<Color>) -> &mut Vec<Triangle> {
        let color =
            color.filter(|color| color.iter().all(|x| x.is_finite())).map(|color| color.map(|x| x.clamp(0.0, 1.0)));
        let index = self.surfaces.iter().position(|surface| surface.0 == color).unwrap_or_else(|| {
            self.surfaces.push((color, Vec::new()));
            self.surfaces.len() - 1
        });
        &mut self.surfaces[index].1
    }

    /// Adds triangles where a scene's node puts them.
    fn place(&mut self, triangles: &[Triangle], transform: &Matrix4<f64>, color: Option<Color>) {
        let mirrored = transform.fixed_view::<3, 3>(0, 0).into_owned().determinant() < 0.0;
        let moved = |corner: Vector3<f64>| transform.transform_point(&Point3::from(corner)).coords;
        self.surface(color)
            .extend(triangles.iter().map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] }.map(moved)));
    }

    /// Counts a node of a scene.
    fn enter(&mut self, depth: usize) -> Result<(), &'static str> {
        self.nodes += 1;
        let triangles: usize = self.surfaces.iter().map(|surface| surface.1.len()).sum();
        if depth > DEEPEST_NODE {
            Err("its nodes contain each other in a cycle")
        } else if self.nodes > MOST_NODES || triangles > MOST_TRIANGLES {
            Err("its scene is too large")
        } else {
            Ok(())
        }
    }

    fn note_color(&mut self, note: &str) {
        if !self.color_notes.iter().any(|known| known == note) {
            self.color_notes.push(note.into());
        }
    }
}

/// A file that a mesh file names.
fn beside(path: &Path, name: &str) -> PathBuf {
    let named = path.with_file_name(name.replace('\\', "/"));
    crate::resolve::in_any_case(&named).unwrap_or(named)
}

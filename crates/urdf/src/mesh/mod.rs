//! STL, OBJ, COLLADA and glTF files as triangles.

mod accessor;
mod collada;
mod gltf;
mod json;
mod obj;
mod paint;
mod polygon;
mod stl;

use crate::description::Mesh;
use crate::error::excerpt;
use crate::texture::Textures;
use crate::values::is_usable;
use crate::{Disk, Error, Part};
use indexmap::{IndexMap, IndexSet};
use nalgebra::{Matrix4, Point3, Vector3};
use paint::{Paint, Picture};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use stiction_input::limits::{LARGEST_NUMBER, MESH_WORK, NESTING, SCENE_NODES, TRIANGLES};

/// Red, green, blue and opacity, from 0 to 1.
pub(crate) type Color = [f64; 4];

type Triangle = [Corner; 3];

#[derive(Clone, Copy)]
struct Corner {
    position: Vector3<f64>,
    /// In a texture.
    place: [f32; 2],
}

/// So many passes over a file do not count as work.
const FREE_PASSES: usize = 8;
/// The units of work for a question to the disk.
const LOOKUP: usize = 10_000;
const SKINS: &str = "a skinned mesh is read in its bind pose";
const LINES: &str = "points and lines are left out";
const SCENES: &str = "it does not say which of its scenes is meant, so the first is read";

impl Mesh {
    /// From its two lists.
    pub fn new(vertices: Vec<Vector3<f64>>, triangles: Vec<[u32; 3]>) -> Self {
        Self { vertices, triangles, coordinates: Vec::new(), warnings: Vec::new() }
    }

    /// Reads a file and scales it along each axis. A COLLADA file's unit is applied and, as in RViz,
    /// its up axis is not; a glTF file is turned so that its y, which is up, becomes z.
    pub fn from_file(path: &Path, scale: &Vector3<f64>) -> Result<Self, Error> {
        Self::from_disk(&Disk::default(), path, scale)
    }

    /// The same for a file on any disk.
    #[doc(hidden)]
    pub fn from_disk(disk: &Disk, path: &Path, scale: &Vector3<f64>) -> Result<Self, Error> {
        Ok(Drawing::from_file(path, disk)?.alone(path, scale))
    }

    /// The same, with the parts that draw it if its file has textures. What is missing of those is among its warnings.
    #[doc(hidden)]
    pub fn with_look(
        disk: &Disk,
        path: &Path,
        scale: &Vector3<f64>,
        textures: &mut Textures,
    ) -> Result<(Self, Vec<Part>), Error> {
        let drawing = Drawing::from_file(path, disk)?;
        let mut notes = Vec::new();
        let mut parts = if drawing.has_textures() { drawing.parts(scale, textures, &mut notes) } else { Vec::new() };
        if parts.iter().all(|part| part.wrap.is_none()) {
            parts.clear();
        }
        let mut mesh = drawing.alone(path, scale);
        mesh.warnings.extend(notes.iter().map(|note| format!("{}: {note}", path.display())));
        Ok((mesh, parts))
    }

    /// The same for the contents of the file at `path`, which need not exist.
    pub fn from_bytes(bytes: Vec<u8>, path: &Path, scale: &Vector3<f64>) -> Result<Self, Error> {
        Ok(Drawing::from_bytes(&bytes, path, &Disk::default())?.alone(path, scale))
    }

    /// Corners at the same point become one vertex.
    fn welded<'a>(triangles: impl Iterator<Item = &'a Triangle> + Clone, scale: &Vector3<f64>, is_drawn: bool) -> Self {
        let mut vertices = Vec::new();
        let mut indices = HashMap::with_capacity(triangles.size_hint().0);
        let mut index = |Corner { position: corner, .. }| {
            // Adding zero turns −0 into 0.
            *indices.entry([corner.x, corner.y, corner.z].map(|x| (x + 0.0).to_bits())).or_insert_with(|| {
                vertices.push(corner.component_mul(scale));
                vertices.len() as u32 - 1
            })
        };
        // A mirror turns the triangles inside out.
        let mirrored = scale.product() < 0.0;
        let turned = triangles.map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] });
        let places = turned.clone().map(|triangle| triangle.map(|corner| corner.place));
        let has_places = is_drawn && places.clone().any(|places| places != [[0.0; 2]; 3]);
        let coordinates = if has_places { places.collect() } else { Vec::new() };
        let triangles = turned.map(|triangle| triangle.map(&mut index)).collect();
        Self { coordinates, ..Self::new(vertices, triangles) }
    }
}

/// What a mesh file holds.
#[derive(Default)]
pub(crate) struct Drawing {
    surfaces: IndexMap<Paint, Vec<Triangle>>,
    pictures: IndexSet<Picture>,
    /// Of all triangles.
    pub count: usize,
    nodes: usize,
    work: usize,
    /// The work that the file's size accounts for.
    allowance: usize,
    /// Where the files that it names come from.
    disk: Disk,
    /// The file, and those that it names.
    pub files: Vec<PathBuf>,
    /// What was left out of its form.
    notes: IndexSet<&'static str>,
    /// Names the optional glTF extensions that are not read.
    extension_note: Option<String>,
    /// What was left out of its look.
    pub color_notes: IndexSet<&'static str>,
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
        let allowance = FREE_PASSES.saturating_mul(bytes.len());
        let mut drawing = Self { allowance, disk: disk.clone(), files: vec![path.into()], ..Self::default() };
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "stl" | "stla" | "stlb" => stl::read(bytes, path, &mut drawing)?,
            "obj" => obj::read(bytes, path, &mut drawing)?,
            "dae" => collada::read(bytes, path, &mut drawing)?,
            "gltf" | "glb" => {
                gltf::read(bytes, path, &mut drawing).map_err(|cause| Error::new(path, None, excerpt(&cause)))?
            }
            _ => return fail("a mesh must be an .stl, .obj, .dae, .gltf or .glb file"),
        }
        drawing.surfaces.retain(|_, triangles| !triangles.is_empty());
        let finite = |triangle: &Triangle| triangle.iter().flat_map(|corner| &corner.position).all(is_usable);
        if let Some(index) = drawing.triangles().position(|triangle| !finite(triangle)) {
            return fail(&format!(
                "triangle {} has a corner that is not finite, or lies beyond {LARGEST_NUMBER:e}",
                index + 1
            ));
        }
        if drawing.surfaces.is_empty() { fail("the mesh has no triangles") } else { Ok(drawing) }
    }

    fn triangles(&self) -> impl Iterator<Item = &Triangle> + Clone {
        self.surfaces.values().flatten()
    }

    pub fn whole(&self, scale: &Vector3<f64>) -> Mesh {
        Mesh::welded(self.triangles(), scale, false)
    }

    /// The whole mesh, with the warnings that no robot is there to give.
    fn alone(&self, path: &Path, scale: &Vector3<f64>) -> Mesh {
        let warnings = self.form_notes().map(|note| format!("{}: {note}", path.display())).collect();
        Mesh { warnings, ..Mesh::welded(self.triangles(), scale, true) }
    }

    /// All that was left out of its form.
    pub fn form_notes(&self) -> impl Iterator<Item = &str> {
        self.notes.iter().copied().chain(self.extension_note.as_deref())
    }

    /// Refuses triangles past the limit, before any memory is taken for them.
    fn check_room(&self, triangles: usize) -> Result<(), String> {
        TRIANGLES.check(self.count.saturating_add(triangles)).map_err(too_large)
    }

    /// Room for `count` more triangles of one paint.
    fn surface(&mut self, paint: Paint, count: usize) -> Result<&mut Vec<Triangle>, String> {
        self.check_room(count)?;
        self.count += count;
        Ok(self.surfaces.entry(paint).or_default())
    }

    /// Adds a face of any number of corners.
    fn face(&mut self, corners: &[Corner], paint: Paint) -> Result<(), String> {
        let room = self.room_for_work();
        let work = polygon::fill(corners, self.surface(paint, corners.len().saturating_sub(2))?, room);
        self.spend(work)
    }

    /// Adds triangles where a scene's node puts them.
    fn place(&mut self, triangles: &[Triangle], transform: &Matrix4<f64>, paint: Paint) -> Result<(), String> {
        let mirrored = transform.fixed_view::<3, 3>(0, 0).into_owned().determinant() < 0.0;
        let moved =
            |own: Corner| Corner { position: transform.transform_point(&Point3::from(own.position)).coords, ..own };
        self.surface(paint, triangles.len())?
            .extend(triangles.iter().map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] }.map(moved)));
        Ok(())
    }

    /// Counts a node of a scene.
    fn enter(&mut self, depth: usize) -> Result<(), String> {
        self.nodes += 1;
        NESTING
            .check(depth)
            .map_err(|excess| format!("its nodes may contain each other in a cycle: the scene {excess}"))?;
        SCENE_NODES.check(self.nodes).map_err(too_large)
    }

    fn spend(&mut self, work: usize) -> Result<(), String> {
        self.work = self.work.saturating_add(work);
        let refusal = |excess| format!("its instances, named files or concave faces are too many: reading {excess}");
        MESH_WORK.check(self.work.saturating_sub(self.allowance)).map_err(refusal)
    }

    fn room_for_work(&self) -> usize {
        (MESH_WORK.most + self.allowance).saturating_sub(self.work)
    }

    /// The place of the texture that the mesh at `path` means by `name`. A path from another machine may end beside the mesh.
    fn picture(&mut self, path: &Path, name: &str) -> Option<usize> {
        let mut file = self.beside(path, name).ok()?;
        if !self.disk.is_file(&file) {
            let near = self.beside(path, name.rsplit(['/', '\\']).next()?).ok()?;
            file = if self.disk.is_file(&near) { near } else { file };
        }
        Some(self.pictures.insert_full(Picture::File(file)).0)
    }

    /// The file that the mesh at `path` means by `name`.
    fn beside(&mut self, path: &Path, name: &str) -> Result<PathBuf, String> {
        self.spend(LOOKUP)?;
        let named = path.with_file_name(name.replace('\\', "/"));
        Ok(self.disk.find("any case", &named, || crate::resolve::in_any_case(&named)).unwrap_or(named))
    }
}

fn too_large(excess: String) -> String {
    format!("the mesh {excess}")
}

/// An error in a line of a text file.
fn in_line(path: &Path, index: usize, line: &str, cause: &str) -> Error {
    Error::new(path, Some(index + 1), excerpt(&format!("\"{}\": {cause}", line.trim())))
}

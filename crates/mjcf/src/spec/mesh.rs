//! `<mesh>`: its triangles, and the mass that MuJoCo gives them.

use crate::file::{Document, Element};
use crate::place::Place;
use crate::report::Report;
use crate::{Error, Vector};
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use stiction::nalgebra::{Matrix3, Rotation3};
use stiction::urdf::Mesh;
use stiction::{Hull, Pose};
use stiction_dynamics::Inertia;
use stiction_input::limits::{ROBOT_TRIANGLES, TRIANGLES};
use stiction_urdf::shared::decode;

pub(super) struct Solid {
    pub whole: Arc<Mesh>,
    /// Of an OBJ file with several objects: the first, which alone has mass in MuJoCo.
    first: Option<Mesh>,
    rule: &'static str,
    inertia: OnceCell<Option<Inertia>>,
}

/// By their elements.
#[derive(Default)]
pub(super) struct Meshes {
    known: HashMap<*const Element, Result<Rc<Solid>, Error>>,
    told: HashSet<*const Element>,
}

fn hull(vertices: &[Vector]) -> Option<Mesh> {
    Hull::new(vertices).ok().map(|hull| Mesh::new(hull.vertices().into(), hull.triangles().into()))
}

/// From flat lists. With no faces it is the hull.
fn of_lists(coordinates: &[f64], corners: &[f64]) -> Result<Mesh, String> {
    let ((points, []), (faces, [])) = (coordinates.as_chunks::<3>(), corners.as_chunks::<3>()) else {
        return Err("its vertices and its faces must come in threes".into());
    };
    TRIANGLES.check(faces.len().max(points.len())).map_err(|excess| format!("it {excess}"))?;
    let vertices = Vec::from_iter(points.iter().copied().map(Vector::from));
    if let Some(corner) =
        corners.iter().find(|&&corner| corner.fract() != 0.0 || !(0.0..points.len() as f64).contains(&corner))
    {
        return Err(format!("a face has the corner {corner}, but there are {} vertices", points.len()));
    } else if !coordinates.iter().all(|coordinate| coordinate.is_finite()) {
        return Err("a vertex is not finite".into());
    } else if faces.is_empty() {
        return hull(&vertices).ok_or("it has no faces, and its vertices enclose no volume".into());
    }
    Ok(Mesh::new(vertices, faces.iter().map(|face| face.map(|corner| corner as u32)).collect()))
}

/// Gives it a place in a texture for each vertex, if the flat list has those.
fn with_places(mut mesh: Mesh, places: &[f64]) -> Mesh {
    if let (places, []) = places.as_chunks::<2>()
        && places.len() == mesh.vertices.len()
    {
        let place = |vertex: u32| places[vertex as usize].map(|own| if own.abs() < 1e9 { own as f32 } else { 0.0 });
        mesh.coordinates = mesh.triangles.iter().map(|triangle| triangle.map(place)).collect();
    }
    mesh
}

/// MuJoCo's own format: the counts of vertices, normals, texture coordinates and faces, and then those.
fn of_msh(bytes: &[u8]) -> Result<Mesh, String> {
    let (words, rest) = bytes.as_chunks::<4>();
    let [vertices, normals, places, faces] =
        words.first_chunk().ok_or("it is cut short")?.map(|word| u32::from_le_bytes(word) as usize);
    if !rest.is_empty() || words.len() != 4 + 3 * (vertices + normals + faces) + 2 * places {
        return Err("its length does not fit its counts; it is not in MuJoCo's .msh format".into());
    }
    let reals = |start: usize, count: usize| {
        Vec::from_iter(words[4 + start..][..count].iter().map(|&word| f64::from(f32::from_le_bytes(word))))
    };
    let corners =
        Vec::from_iter(words[words.len() - 3 * faces..].iter().map(|&word| f64::from(i32::from_le_bytes(word))));
    let mesh = of_lists(&reals(0, 3 * vertices), &corners)?;
    Ok(if faces > 0 { with_places(mesh, &reals(3 * (vertices + normals), 2 * places)) } else { mesh })
}

/// The text of an OBJ file up to its second object, if it has one.
fn first_object(text: &str) -> Option<&str> {
    let (mut offset, mut has_faces, mut end) = (0, false, None);
    for line in text.split_inclusive('\n') {
        match line.split_whitespace().next() {
            Some("f") if end.is_some() => return end.map(|end| &text[..end]),
            Some("f") => has_faces = true,
            Some("o" | "g") if has_faces => end = end.or(Some(offset)),
            _ => {}
        }
        offset += line.len();
    }
    None
}

fn of_file(path: &Path, report: &Report) -> Result<(Mesh, Option<Mesh>), String> {
    let ones = Vector::repeat(1.0);
    let unreadable = |cause: String| format!("{}: {cause}", path.display());
    let bytes = || report.disk.read(path).map_err(|cause| unreadable(cause.to_string()));
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if extension == "msh" {
        return Ok((of_msh(&bytes()?).map_err(unreadable)?, None));
    }
    let whole = Mesh::from_disk(&report.disk, path, &ones).map_err(|cause| cause.to_string())?;
    let text = if extension == "obj" { decode(&bytes()?) } else { String::new() };
    let first =
        first_object(&text).and_then(|text| Mesh::from_bytes(text.replace("mtllib", "#").into(), path, &ones).ok());
    Ok((whole, first))
}

impl Meshes {
    pub fn get(&mut self, asset: &Rc<Element>, document: &Document, report: &mut Report) -> Result<Rc<Solid>, Error> {
        self.known.entry(Rc::as_ptr(asset)).or_insert_with(|| Solid::read(asset, document, report).map(Rc::new)).clone()
    }

    /// Whether this is the first time that it is asked of a mesh.
    pub fn is_news(&mut self, asset: &Rc<Element>) -> bool {
        self.told.insert(Rc::as_ptr(asset))
    }
}

/// The volume, centroid and ∫ x xᵀ about `apex` of the cones from there to the triangles. The legacy rule counts each as
/// positive, so it fills hollows more than once.
fn cones(mesh: &Mesh, apex: &Vector, rule: &str) -> (f64, Vector, Matrix3<f64>) {
    let mut total = 0.0;
    let mut first = Vector::zeros();
    let mut second = Matrix3::zeros();
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|corner| mesh.vertices[corner as usize] - apex);
        let (amount, corners) = match rule {
            "shell" => (0.5 * (b - a).cross(&(c - a)).norm(), 3.0),
            "legacy" => (a.dot(&b.cross(&c)).abs() / 6.0, 4.0),
            _ => (a.dot(&b.cross(&c)) / 6.0, 4.0),
        };
        let sum = a + b + c;
        total += amount;
        first += sum * (amount / corners);
        second += [a, b, c, sum].iter().map(|x| x * x.transpose()).sum::<Matrix3<f64>>()
            * (amount / (corners * (corners + 1.0)));
    }
    (total, apex + first / total, second)
}

impl Solid {
    fn read(asset: &Element, document: &Document, report: &mut Report) -> Result<Self, Error> {
        let given = document.attributes(asset, "mesh", "main")?;
        let scale = given.vector("scale", Vector::repeat(1.0))?;
        let shift = given.vector("refpos", Vector::zeros())?;
        let turn = asset.rotation("refquat", &given.exactly("refquat", [1.0, 0.0, 0.0, 0.0])?)?;
        let read = match asset.get("file") {
            Some(name) => of_file(&document.find(asset, &document.compiler.mesh_folder, name, report)?, report),
            None => {
                let places = if asset.get("face").is_some() { asset.list("texcoord")? } else { Vec::new() };
                of_lists(&asset.list("vertex")?, &asset.list("face")?).map(|mesh| (with_places(mesh, &places), None))
            }
        };
        let (mut whole, mut first) = read.map_err(|cause| asset.place.error(cause))?;
        report.triangles += whole.triangles.len();
        ROBOT_TRIANGLES.check(report.triangles).map_err(|excess| asset.place.error(format!("the model {excess}")))?;
        report.lines.append(&mut whole.warnings);
        for mesh in [&mut whole].into_iter().chain(&mut first) {
            // MuJoCo reads vertices in single precision.
            let moved = |vertex: &Vector| {
                (turn.inverse() * (vertex.map(|x| f64::from(x as f32)) - shift)).component_mul(&scale)
            };
            mesh.vertices = mesh.vertices.iter().map(moved).collect();
            if scale.product() < 0.0 {
                mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
                mesh.coordinates.iter_mut().for_each(|places| places.swap(1, 2));
            }
        }
        let rule = given.word("inertia", &["legacy", "convex", "exact", "shell"])?;
        Ok(Self { whole: whole.into(), first, rule, inertia: OnceCell::new() })
    }

    /// At a density of 1.
    pub fn unit_inertia(&self, place: &Place) -> Result<Inertia, Error> {
        let compute = || {
            let convex = if self.rule == "convex" { Some(hull(&self.whole.vertices)?) } else { None };
            let mesh = convex.as_ref().or(self.first.as_ref()).unwrap_or(&self.whole);
            let (_, middle, _) = cones(mesh, &Vector::zeros(), "shell");
            let (_, center, _) = cones(mesh, &middle, self.rule);
            let (amount, _, second) = cones(mesh, &center, self.rule);
            (amount > 0.0).then(|| Inertia::new(amount, center, Matrix3::identity() * second.trace() - second))
        };
        let flat = || place.error("it has no volume, so it gives no mass; `inertia=\"shell\"` weighs its surface");
        self.inertia.get_or_init(compute).ok_or_else(flat)
    }

    /// The frame and the half sizes of a primitive that stands for it: by the box of equal inertia, or by the one around it.
    pub fn fit(&self, kind: &str, is_around: bool, place: &Place) -> Result<(Pose, [f64; 3]), Error> {
        let unit = self.unit_inertia(place)?;
        let principal = unit.about_center().symmetric_eigen();
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| principal.eigenvalues[b].total_cmp(&principal.eigenvalues[a]));
        let [x, y, _] = order.map(|axis| Vector::from(principal.eigenvectors.column(axis)));
        let mut frame = Pose::from_parts(unit.center().into(), Rotation3::from_basis_unchecked(&[x, y, x.cross(&y)]));
        let moments = order.map(|axis| principal.eigenvalues[axis]);
        let mut half =
            moments.map(|own| (1.5 * (principal.eigenvalues.sum() - 2.0 * own).max(0.0) / unit.mass()).sqrt());
        if is_around {
            let points =
                || self.whole.vertices.iter().map(|&vertex| frame.inverse_transform_point(&vertex.into()).coords);
            let (lower, upper) =
                (points().fold(Vector::zeros(), |a, b| a.inf(&b)), points().fold(Vector::zeros(), |a, b| a.sup(&b)));
            (frame, half) = (frame * Pose::from((lower + upper) * 0.5), ((upper - lower) * 0.5).into());
        }
        let radius = if is_around { half[0].max(half[1]) } else { 0.5 * (half[0] + half[1]) };
        let size = match kind {
            "sphere" => [if is_around { radius.max(half[2]) } else { half.iter().sum::<f64>() / 3.0 }, 0.0, 0.0],
            "capsule" => [radius, (half[2] - if is_around { radius } else { 0.5 * radius }).max(0.0), 0.0],
            "cylinder" => [radius, half[2], 0.0],
            _ => half,
        };
        Ok((frame, size))
    }
}

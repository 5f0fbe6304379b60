//! A file's links, with their meshes loaded.

use crate::error::Place;
use crate::mesh::{Color, Drawing};
use crate::resolve::Resolver;
use crate::texture::Textures;
use crate::tree::{Tree, pose};
use crate::warnings::{Subject, Warnings};
use crate::{Error, Geometry, Inertial, Link, Part, Pose, Projection, Texture, Wrap};
use indexmap::IndexSet;
use nalgebra::Matrix3;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use stiction_input::limits::{ROBOT_SHAPES, ROBOT_TRIANGLES};

/// Moments are written to a few digits, so a thin plate's may break the triangle inequality by this share.
const ROUNDING: f64 = 1e-3;

/// A geometry, in as many pieces as it has colours and textures.
type Pieces = Vec<Part>;
/// A material's colour, and its texture's address.
type Look<'a> = (Option<Color>, Option<&'a str>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Collision,
    Visual,
}

enum Failure {
    /// The address, and the places tried.
    Missing(String, String),
    Unreadable(Error),
    /// The limit that the whole robot has passed.
    Excess(String),
}

struct Loader<'a> {
    resolver: Resolver,
    skips_missing: bool,
    files: &'a mut IndexSet<PathBuf>,
    warnings: &'a mut Warnings,
    drawings: HashMap<PathBuf, Result<Drawing, Error>>,
    scaled: HashMap<(PathBuf, [u64; 3], Role), Pieces>,
    textures: Textures,
    /// The addresses of visuals that were not found.
    missing: Vec<(Place, String)>,
    shapes: usize,
    triangles: usize,
}

/// The links in the order of the tree.
pub(crate) fn read(
    tree: &Tree<'_>,
    resolver: Resolver,
    skips_missing: bool,
    files: &mut IndexSet<PathBuf>,
    warnings: &mut Warnings,
) -> Result<Vec<Link>, Error> {
    let order = || std::iter::once(tree.root).chain(tree.steps.iter().map(|step| step.child));
    let mut loader = Loader {
        resolver,
        skips_missing,
        files,
        warnings,
        drawings: HashMap::new(),
        scaled: HashMap::new(),
        textures: Textures::default(),
        missing: Vec::new(),
        shapes: 0,
        triangles: 0,
    };
    let mut links = order().map(|index| loader.physical(tree, index)).collect::<Result<Vec<_>, _>>()?;
    let palette = palette(tree.robot);
    for (link, index) in links.iter_mut().zip(order()) {
        link.visuals = loader.visuals(tree, index, &palette)?;
    }
    loader.warn_of_missing();
    loader.files.extend(loader.textures.files());
    Ok(links)
}

/// `None` if it is only a name.
fn look(material: &urdf_rs::Material) -> Option<Look<'_>> {
    let address = material.texture.as_ref().map(|own| own.filename.as_str()).filter(|address| !address.is_empty());
    Some((material.color.as_ref().map(|own| own.rgba.0), address)).filter(|look| *look != (None, None))
}

/// By the mesh's own coordinates, or else once on each side.
fn wrap(texture: &Arc<Texture>, geometry: &Geometry) -> Wrap {
    let around = Projection::around(geometry.reach().into());
    Wrap::new(texture.clone(), if geometry.has_coordinates() { Projection::Own } else { around })
}

/// The look of each name: that of the first such material anywhere in the file.
fn palette(robot: &urdf_rs::Robot) -> HashMap<&str, Look<'_>> {
    let inline = robot.links.iter().flat_map(|link| &link.visual).filter_map(|visual| visual.material.as_ref());
    let named = robot.materials.iter().chain(inline).filter(|material| !material.name.is_empty());
    named.rev().filter_map(|material| Some((material.name.as_str(), look(material)?))).collect()
}

fn file_name(address: &str) -> Subject {
    Subject::Other(address.rsplit(['/', '\\']).next().unwrap_or(address).into())
}

impl Loader<'_> {
    /// A link without its visuals.
    fn physical(&mut self, tree: &Tree<'_>, index: usize) -> Result<Link, Error> {
        let link = &tree.robot.links[index];
        let element = tree.links[index];
        let frame = pose(&link.inertial.origin);
        let urdf_rs::Inertia { ixx, ixy, ixz, iyy, iyz, izz } = link.inertial.inertia;
        let written = Matrix3::new(ixx, ixy, ixz, ixy, iyy, iyz, ixz, iyz, izz);
        if let Some(moments) = written.try_symmetric_eigen(f64::EPSILON, 100).map(|eigen| eigen.eigenvalues)
            && moments.min() >= 0.0
            && (2.0 - ROUNDING) * moments.max() > moments.sum()
        {
            self.warnings.add(
                &element.part("inertial").part("inertia").place,
                Subject::Link(link.name.clone()),
                "<inertia>: the principal moments break the triangle inequality, as no real body's do; they are used as written",
            );
        }
        let inertia = frame.rotation * written * frame.rotation.inverse();
        let inertial = Inertial { mass: link.inertial.mass.value, center: frame.translation.vector, inertia };

        let mut collisions = Vec::new();
        for (collision, element) in link.collision.iter().zip(element.all("collision")) {
            let place = &element.part("geometry").part("mesh").place;
            let pieces = self.pieces(&collision.geometry, Role::Collision, place);
            if let (Err(Failure::Missing(address, _)), true) = (&pieces, self.skips_missing) {
                let cause = format!("<collision>: left out, since \"{address}\" was not found");
                self.warnings.add(place, Subject::Link(link.name.clone()), cause);
                continue;
            }
            let pieces = pieces.map_err(|failure| {
                let cause = match failure {
                    Failure::Missing(address, tried) => {
                        format!("cannot find \"{address}\"; `skip_missing_meshes = true` leaves it out {tried}")
                    }
                    Failure::Unreadable(cause) => cause.to_string(),
                    Failure::Excess(excess) => format!("the robot {excess}"),
                };
                place.error(format!("link \"{}\": <collision>: <mesh>: {cause}", link.name))
            })?;
            let pose = pose(&collision.origin);
            let surface = element.surface;
            collisions.extend(pieces.into_iter().map(|piece| Part {
                name: collision.name.clone().filter(|name| !name.is_empty()),
                pose,
                surface,
                ..piece
            }));
        }
        Ok(Link {
            name: link.name.clone(),
            inertial,
            has_inertial: element.part("inertial").has("mass"),
            density: element.part("inertial").part("density").number("value"),
            collisions,
            visuals: Vec::new(),
            implied: false,
        })
    }

    fn visuals(
        &mut self,
        tree: &Tree<'_>,
        index: usize,
        palette: &HashMap<&str, Look<'_>>,
    ) -> Result<Vec<Part>, Error> {
        let link = &tree.robot.links[index];
        let mut parts = Vec::new();
        for (visual, element) in link.visual.iter().zip(tree.links[index].all("visual")) {
            let place = &element.part("geometry").part("mesh").place;
            let pose = pose(&visual.origin);
            let material = visual.material.as_ref().and_then(|own| look(own).or(palette.get(&*own.name).copied()));
            let (color, address) = material.unwrap_or_default();
            let texture = address.and_then(|address| self.texture(address, &element.part("material").place));
            match self.pieces(&visual.geometry, Role::Visual, place) {
                Ok(pieces) => {
                    parts.extend(pieces.into_iter().map(|piece| match (&texture, &piece.wrap) {
                        (Some(texture), None) => {
                            Part { pose, color, wrap: Some(wrap(texture, &piece.geometry)), ..piece }
                        }
                        _ => Part { pose, color: piece.color.or(color), ..piece },
                    }));
                }
                Err(Failure::Excess(excess)) => return Err(place.error(format!("the robot {excess}"))),
                Err(Failure::Missing(address, _)) => self.missing.push((place.clone(), address)),
                Err(Failure::Unreadable(cause)) => {
                    self.warnings.add(place, Subject::Link(link.name.clone()), format!("<visual>: left out: {cause}"));
                }
            }
        }
        Ok(parts)
    }

    fn texture(&mut self, address: &str, place: &Place) -> Option<Arc<Texture>> {
        let found = self.resolver.find(address).map_err(|_| "drawn without a texture that is not found".to_owned());
        let texture = found.and_then(|found| self.textures.get(&self.resolver.disk, &found.path));
        texture.map_err(|warning| self.warnings.add(place, file_name(address), warning)).ok()
    }

    /// In one line, which gives the folder that they share only once.
    fn warn_of_missing(&mut self) {
        let Some((_, first)) = self.missing.first() else { return };
        let alike = |other: &str| first.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
        let common = self.missing.iter().map(|other| alike(&other.1)).min().unwrap_or(0);
        let shared = first[..first.floor_char_boundary(common)].rfind(['/', '\\']).map_or("", |end| &first[..=end]);
        let cause = if shared.is_empty() { "not found".into() } else { format!("not found in \"{shared}\"") };
        for (place, address) in &self.missing {
            let name = Subject::Other(address[shared.len()..].into());
            self.warnings.add(place, name, format!("<visual>: left out, since {cause}"));
        }
    }

    fn pieces(&mut self, geometry: &urdf_rs::Geometry, role: Role, place: &Place) -> Result<Pieces, Failure> {
        let primitive = match geometry {
            urdf_rs::Geometry::Box { size } => Geometry::Box { size: size.0.into() },
            urdf_rs::Geometry::Sphere { radius } => Geometry::Sphere { radius: *radius },
            urdf_rs::Geometry::Cylinder { radius, length } => Geometry::Cylinder { radius: *radius, length: *length },
            urdf_rs::Geometry::Capsule { radius, length } => Geometry::Capsule { radius: *radius, length: *length },
            urdf_rs::Geometry::Mesh { filename, scale } => {
                let found = self.resolver.find(filename).map_err(|tried| Failure::Missing(filename.clone(), tried))?;
                if let Some(guess) = found.guess {
                    self.warnings.add(place, file_name(filename), guess);
                }
                return self.mesh(&found.path, scale.map_or([1.0; 3], |scale| scale.0), role, place);
            }
        };
        Ok(vec![Part::new(primitive, Pose::identity())])
    }

    fn mesh(&mut self, path: &Path, scale: [f64; 3], role: Role, place: &Place) -> Result<Pieces, Failure> {
        let identity = self.resolver.disk.identity(path).unwrap_or_else(|| path.into());
        let drawing = self.drawings.entry(identity.clone()).or_insert_with(|| {
            Drawing::from_file(path, &self.resolver.disk).inspect(|drawing| {
                self.files.extend(drawing.files.iter().cloned());
            })
        });
        let drawing = drawing.as_ref().map_err(|cause| Failure::Unreadable(cause.clone()))?;
        for note in drawing.form_notes().chain(drawing.color_notes.iter().copied().filter(|_| role == Role::Visual)) {
            self.warnings.add(place, file_name(&path.to_string_lossy()), note);
        }
        let key = (identity, scale.map(f64::to_bits), role);
        let scale = scale.into();
        if !self.scaled.contains_key(&key) {
            self.triangles += drawing.count;
            ROBOT_TRIANGLES.check(self.triangles).map_err(Failure::Excess)?;
        }
        let mut notes = Vec::new();
        let pieces = self.scaled.entry(key).or_insert_with(|| match role {
            Role::Collision => vec![Part::new(Geometry::Mesh(Arc::new(drawing.whole(&scale))), Pose::identity())],
            Role::Visual => drawing.parts(&scale, &mut self.textures, &mut notes),
        });
        notes.into_iter().for_each(|note| self.warnings.add(place, file_name(&path.to_string_lossy()), note));
        self.shapes += pieces.len();
        ROBOT_SHAPES.check(self.shapes).map_err(Failure::Excess)?;
        Ok(pieces.clone())
    }
}

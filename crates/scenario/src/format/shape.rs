//! Shape tables.

use super::material::MaterialTable;
use super::{Files, heights};
use crate::document::{Node, Problem};
use schemars::JsonSchema;
use serde::Deserialize;
use std::path::PathBuf;
use std::sync::Arc;
use stiction::nalgebra::Vector3;
use stiction::urdf::Mesh;
use stiction::urdf::Part as Drawn;
use stiction::{Dish, Hull, Part, Shape, Thread, TriangleMesh};

/// Declares the variants, and gives each a pose in its body, a name and a material.
macro_rules! shape_tables {
    ($(#[$about:meta] $variant:ident { $(#[$meaning:meta] $key:ident: $kind:ty,)* })*) => {
        // The reader takes an enum's variant from `type`.
        #[derive(Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case", deny_unknown_fields)]
        #[schemars(tag = "type")]
        pub(super) enum ShapeTable {
            $(#[$about] $variant {
                $(#[$meaning] $key: $kind,)*
                /// Of the shape in its body's frame, in metres.
                #[serde(default)]
                position: [f64; 3],
                /// Roll, pitch and yaw about fixed axes, in radians.
                #[serde(default)]
                rpy: [f64; 3],
                /// Pairs and groups call it `BODY:NAME`.
                name: Option<String>,
                /// In place of its body's.
                friction: Option<f64>,
                /// In place of its body's.
                restitution: Option<f64>,
                /// In metres, in place of its body's.
                rolling_friction: Option<f64>,
                /// In metres, in place of its body's.
                torsional_friction: Option<f64>,
                /// Makes the shape compliant, in N/m.
                stiffness: Option<f64>,
                /// In N·s/m, beside a `stiffness`.
                damping: Option<f64>,
            }),*
        }

        impl ShapeTable {
            fn part(&self, shape: Shape) -> Part {
                let ($(Self::$variant {
                    position, rpy, ref name, friction, restitution, rolling_friction, torsional_friction, stiffness, damping, ..
                })|*) = *self;
                let mut part = Part::new(shape, stiction::pose(position, rpy));
                part.name.clone_from(name);
                part.material =
                    MaterialTable { friction, restitution, rolling_friction, torsional_friction, stiffness, damping }.into();
                part
            }

            /// Its form, as text.
            fn dimensions(&self) -> String {
                match self {
                    $(Self::$variant { $($key,)* .. } => format!("{:?}", (stringify!($variant), $($key),*))),*
                }
            }
        }
    };
}

shape_tables! {
    /// A sphere, centred.
    Sphere {
        /// In metres.
        radius: f64,
    }
    /// A box, centred.
    Box {
        /// Its full extents, in metres.
        size: [f64; 3],
    }
    /// An ellipsoid, centred.
    Ellipsoid {
        /// Its full extents, in metres.
        size: [f64; 3],
    }
    /// A capsule, centred, along z.
    Capsule {
        /// In metres.
        radius: f64,
        /// Of the straight part, in metres.
        length: f64,
    }
    /// A cylinder, centred, along z.
    Cylinder {
        /// In metres.
        radius: f64,
        /// In metres.
        length: f64,
    }
    /// The convex hull of some points.
    Hull {
        /// In metres.
        points: Vec<[f64; 3]>,
    }
    /// The segments from the origin to `a` to `b`, turned about z and grown by `padding`.
    Dish {
        /// Its radius and height, in metres.
        a: [f64; 2],
        /// Its radius and height, in metres.
        b: [f64; 2],
        /// In metres.
        padding: f64,
    }
    /// A right-handed ISO metric thread from z = 0 to `length`, with its head below z = 0.
    Bolt {
        /// The nominal one, in metres.
        diameter: f64,
        /// In metres a turn.
        pitch: f64,
        /// Of the thread, in metres.
        length: f64,
    }
    /// A nut from z = 0 to `height`, which mates with a bolt when it is raised by a whole number of pitches.
    Nut {
        /// The nominal one, in metres.
        diameter: f64,
        /// In metres a turn.
        pitch: f64,
        /// In metres.
        height: f64,
        /// Radial, in metres.
        clearance: f64,
    }
    /// A mesh, which collides as it is drawn, concave or not.
    Mesh {
        /// Its path.
        file: String,
        /// On the file's lengths; 1 by default.
        scale: Option<Scale>,
        /// It acts as its hull; `false` by default.
        convex: Option<bool>,
        /// Its holes stay open, however narrow; `false` by default.
        sheet: Option<bool>,
    }
    /// Everything below z = 0, without end: a wall, a ramp or a floor. It is the only shape of a fixed body.
    Plane {}
    /// Terrain: heights over a rectangle, centred, with everything below them solid. Its body must be fixed.
    Heightfield {
        /// Along x and y, in metres.
        size: [f64; 2],
        /// In metres. A row runs along x, and rows go up y.
        heights: Option<Vec<Vec<f64>>>,
        /// In place of `heights`: the path of a grey PNG file, best of 16 bits.
        file: Option<String>,
        /// That of the file's white, in metres; black is zero.
        height: Option<f64>,
    }
}

/// One factor, or one for each axis.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number or a list of three")]
pub(super) enum Scale {
    Uniform(f64),
    Axes([f64; 3]),
}

fn hull(points: &[Vector3<f64>]) -> Result<Shape, Problem> {
    Hull::new(points).map(|hull| Shape::Hull(Arc::new(hull))).map_err(Problem::new)
}

/// A mesh file's triangles, and its path. `node` is the table that names it.
pub(super) fn read_mesh(
    file: &str,
    scale: Option<Scale>,
    node: &Node,
    files: &mut Files<'_>,
) -> Result<(Mesh, Vec<Drawn>, PathBuf), Problem> {
    let path = files.locate(file, node.get("file"));
    let disk = &files.reading.disk;
    let scale = match scale.unwrap_or(Scale::Uniform(1.0)) {
        Scale::Uniform(factor) => Vector3::repeat(factor),
        Scale::Axes(factors) => factors.into(),
    };
    let read = match crate::builtin::mesh(file).filter(|_| files.is_builtin) {
        Some(bytes) => Mesh::from_bytes(disk.built_in(file, bytes), &path, &scale).map(|mesh| (mesh, Vec::new())),
        None => Mesh::with_look(disk, &path, &scale, &mut files.textures),
    };
    let (mesh, look) = read.map_err(Problem::new)?;
    files.warnings.extend_from_slice(&mesh.warnings);
    files.totals.add_triangles(mesh.triangles.len()).map(|()| (mesh, look, path))
}

fn mesh(
    file: &str,
    scale: Option<Scale>,
    [convex, sheet]: [bool; 2],
    node: &Node,
    files: &mut Files<'_>,
) -> Result<(Shape, Vec<Drawn>), Problem> {
    let (mesh, look, path) = read_mesh(file, scale, node, files)?;
    let mesh = Arc::new(mesh);
    let in_file = |cause: String| format!("{}: {cause}", path.display());
    let drawn = |mesh: Result<TriangleMesh, _>| mesh.map(|mesh| Shape::Mesh(Arc::new(mesh))).map_err(Problem::new);
    if convex && sheet {
        return Err(Problem::new(in_file("it has both `convex` and `sheet`; give one".into())));
    }
    let (shape, causes) = stiction::prepared(&mesh, &format!("body {convex} {sheet}"), || {
        let shape = match (convex, sheet) {
            (true, _) => hull(&mesh.vertices),
            (_, true) => drawn(TriangleMesh::sheet(&mesh.vertices, &mesh.triangles)),
            _ => drawn(TriangleMesh::new(&mesh.vertices, &mesh.triangles)),
        };
        shape.map_or_else(|cause| (None, vec![cause.to_string()]), |shape| (Some(shape), Vec::new()))
    });
    let shape = shape.ok_or_else(|| Problem::new(in_file(causes.concat())))?;
    if let Shape::Mesh(mesh) = &shape {
        files.warnings.extend(mesh.repairs().describe().map(in_file));
    }
    Ok((shape, look))
}

impl ShapeTable {
    fn shape(&self, node: &Node, files: &mut Files<'_>) -> Result<(Shape, Vec<Drawn>), Problem> {
        let thread = |thread: Thread| Shape::Thread(Arc::new(thread));
        let shape = match *self {
            Self::Sphere { radius, .. } => Shape::Sphere { radius },
            Self::Box { size, .. } => Shape::Box { size: size.into() },
            Self::Ellipsoid { size, .. } => Shape::Ellipsoid { size: size.into() },
            Self::Plane { .. } => Shape::Plane,
            Self::Capsule { radius, length, .. } => Shape::Capsule { radius, length },
            Self::Cylinder { radius, length, .. } => Shape::Cylinder { radius, length },
            Self::Hull { ref points, .. } => hull(&points.iter().copied().map(Into::into).collect::<Vec<_>>())?,
            Self::Dish { a, b, padding, .. } => Shape::Dish(Dish::new(a, b, padding).map_err(Problem::new)?),
            Self::Bolt { diameter, pitch, length, .. } => {
                thread(Thread::bolt(diameter, pitch, length).map_err(Problem::new)?)
            }
            Self::Nut { diameter, pitch, height, clearance, .. } => {
                thread(Thread::nut(diameter, pitch, height, clearance).map_err(Problem::new)?)
            }
            Self::Mesh { ref file, scale, convex, sheet, .. } => {
                return mesh(file, scale, [convex, sheet].map(|flag| flag == Some(true)), node, files);
            }
            Self::Heightfield { size, ref heights, ref file, height, .. } => Shape::Heightfield(Arc::new(
                heights::load(size, heights.as_deref(), (file.as_deref(), height), node, files)?,
            )),
        };
        Ok((shape, Vec::new()))
    }

    /// `node` is the table that it was read from. Equal shapes that take any work are made once.
    pub fn load(&self, node: &Node, files: &mut Files<'_>) -> Result<Part, Problem> {
        let is_costly = matches!(
            self,
            Self::Hull { .. }
                | Self::Bolt { .. }
                | Self::Nut { .. }
                | Self::Mesh { .. }
                | Self::Heightfield { file: Some(_), .. }
        );
        let key = is_costly.then(|| self.dimensions());
        let known = key.as_ref().and_then(|key| files.shapes.get(key)).cloned();
        let (shape, look) = known.map_or_else(|| self.shape(node, files), Ok)?;
        shape.validate().map_err(Problem::new)?;
        files.shapes.extend(key.map(|key| (key, (shape.clone(), look.clone()))));
        let mut part = self.part(shape);
        part.look = look;
        Ok(part)
    }
}

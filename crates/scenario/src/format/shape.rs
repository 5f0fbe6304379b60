//! Shape tables.

use super::Files;
use crate::document::{Node, Problem};
use serde::Deserialize;
use std::sync::Arc;
use stiction::nalgebra::Vector3;
use stiction::urdf::Mesh;
use stiction::{Dish, Hull, Pose, Shape, Thread, TriangleMesh};

/// Declares the variants, and gives each a `position` and an `rpy` in its body.
macro_rules! shape_tables {
    ($($variant:ident { $($key:ident: $kind:ty),* }),* $(,)?) => {
        #[derive(Deserialize)]
        #[serde(rename_all = "snake_case", deny_unknown_fields)]
        pub(super) enum ShapeTable {
            $($variant { $($key: $kind,)* #[serde(default)] position: [f64; 3], #[serde(default)] rpy: [f64; 3] }),*
        }

        impl ShapeTable {
            fn pose(&self) -> Pose {
                match *self {
                    $(Self::$variant { position, rpy, .. })|* => stiction::pose(position, rpy),
                }
            }

            /// All but its pose, as text.
            fn dimensions(&self) -> String {
                match self {
                    $(Self::$variant { $($key,)* .. } => format!("{:?}", (stringify!($variant), $($key),*))),*
                }
            }
        }
    };
}

shape_tables!(
    Sphere { radius: f64 },
    Box { size: [f64; 3] },
    Capsule { radius: f64, length: f64 },
    Cylinder { radius: f64, length: f64 },
    Hull { points: Vec<[f64; 3]> },
    Dish { a: [f64; 2], b: [f64; 2], padding: f64 },
    Bolt { diameter: f64, pitch: f64, length: f64 },
    Nut { diameter: f64, pitch: f64, height: f64, clearance: f64 },
    Mesh { file: String, scale: Option<Scale>, convex: Option<bool> },
);

/// One factor, or one for each axis.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a number or a list of three")]
pub(super) enum Scale {
    Uniform(f64),
    Axes([f64; 3]),
}

fn hull(points: &[Vector3<f64>]) -> Result<Shape, Problem> {
    Hull::new(points).map(|hull| Shape::Hull(Arc::new(hull))).map_err(Problem::new)
}

fn mesh(
    file: &str,
    scale: Option<Scale>,
    convex: Option<bool>,
    node: &Node,
    files: &mut Files<'_>,
) -> Result<Shape, Problem> {
    let (path, disk) = (files.locate(file, node.get("file")), &files.reading.disk);
    let scale = match scale.unwrap_or(Scale::Uniform(1.0)) {
        Scale::Uniform(factor) => Vector3::repeat(factor),
        Scale::Axes(factors) => factors.into(),
    };
    let mesh = crate::builtin::mesh(file).filter(|_| files.is_builtin).map_or_else(
        || Mesh::from_disk(disk, &path, &scale),
        |bytes| Mesh::from_bytes(disk.built_in(file, bytes), &path, &scale),
    );
    let mesh = mesh.map_err(Problem::new)?;
    files.totals.add_triangles(mesh.triangles.len())?;
    let in_file = |cause: String| format!("{}: {cause}", path.display());
    let shape = match convex {
        Some(true) => hull(&mesh.vertices),
        _ => TriangleMesh::new(&mesh.vertices, &mesh.triangles)
            .map(|mesh| Shape::Mesh(Arc::new(mesh)))
            .map_err(Problem::new),
    };
    let shape = shape.map_err(|cause| Problem::new(in_file(cause.to_string())))?;
    if let Shape::Mesh(mesh) = &shape {
        files.warnings.extend(mesh.repairs().describe().map(in_file));
    }
    Ok(shape)
}

impl ShapeTable {
    fn shape(&self, node: &Node, files: &mut Files<'_>) -> Result<Shape, Problem> {
        let thread = |thread: Thread| Shape::Thread(Arc::new(thread));
        Ok(match *self {
            Self::Sphere { radius, .. } => Shape::Sphere { radius },
            Self::Box { size, .. } => Shape::Box { size: size.into() },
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
            Self::Mesh { ref file, scale, convex, .. } => mesh(file, scale, convex, node, files)?,
        })
    }

    /// `node` is the table that it was read from. Equal shapes that take any work are made once.
    pub fn load(&self, node: &Node, files: &mut Files<'_>) -> Result<(Shape, Pose), Problem> {
        let is_costly = matches!(self, Self::Hull { .. } | Self::Bolt { .. } | Self::Nut { .. } | Self::Mesh { .. });
        let key = is_costly.then(|| self.dimensions());
        let known = key.as_ref().and_then(|key| files.shapes.get(key)).cloned();
        let shape = known.map_or_else(|| self.shape(node, files), Ok)?;
        shape.validate().map_err(Problem::new)?;
        files.shapes.extend(key.map(|key| (key, shape.clone())));
        Ok((shape, self.pose()))
    }
}

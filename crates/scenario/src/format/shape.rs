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

impl ShapeTable {
    /// `node` is the table that it was read from.
    pub fn load(&self, node: &Node, files: &mut Files<'_>) -> Result<(Shape, Pose), Problem> {
        let shape = match *self {
            Self::Sphere { radius, .. } => Shape::Sphere { radius },
            Self::Box { size, .. } => Shape::Box { size: size.into() },
            Self::Capsule { radius, length, .. } => Shape::Capsule { radius, length },
            Self::Cylinder { radius, length, .. } => Shape::Cylinder { radius, length },
            Self::Hull { ref points, .. } => hull(&points.iter().copied().map(Into::into).collect::<Vec<_>>())?,
            Self::Dish { a, b, padding, .. } => Shape::Dish(Dish::new(a, b, padding).map_err(Problem::new)?),
            Self::Bolt { diameter, pitch, length, .. } => {
                Shape::Thread(Arc::new(Thread::bolt(diameter, pitch, length).map_err(Problem::new)?))
            }
            Self::Nut { diameter, pitch, height, clearance, .. } => {
                Shape::Thread(Arc::new(Thread::nut(diameter, pitch, height, clearance).map_err(Problem::new)?))
            }
            Self::Mesh { ref file, scale, convex, .. } => {
                let (path, key) = (files.locate(file, node.get("file")), format!("{file:?} {scale:?} {convex:?}"));
                if !files.shapes.contains_key(&key) {
                    let scale = match scale.unwrap_or(Scale::Uniform(1.0)) {
                        Scale::Uniform(factor) => Vector3::repeat(factor),
                        Scale::Axes(factors) => factors.into(),
                    };
                    let embedded = crate::builtin::mesh(file).filter(|_| files.is_builtin);
                    let mesh = embedded.map_or_else(
                        || Mesh::from_disk(&files.reading.disk, &path, &scale),
                        |bytes| Mesh::from_bytes(bytes.into(), &path, &scale),
                    );
                    let mesh = mesh.map_err(Problem::new)?;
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
                    files.shapes.insert(key.clone(), shape);
                }
                files.shapes[&key].clone()
            }
        };
        shape.validate().map_err(Problem::new)?;
        Ok((shape, self.pose()))
    }
}

//! A body's `visual`.

use super::shape::{Scale, read_mesh};
use super::{Files, Instance};
use crate::document::{Node, Problem, Value};
use schemars::JsonSchema;
use serde::Deserialize;
use std::sync::Arc;
use stiction::Shape;
use stiction::urdf::{Geometry, Part};

/// Something to draw, which touches nothing. It has the keys of its `type` of shape.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct VisualTable {
    /// `mesh` by default.
    #[serde(default, rename = "type")]
    kind: Kind,
    /// A mesh's path.
    file: Option<String>,
    /// On the file's lengths; 1 by default.
    scale: Option<Scale>,
    /// A box's full extents, in metres.
    size: Option<[f64; 3]>,
    /// In metres.
    radius: Option<f64>,
    /// Of the straight part, in metres.
    length: Option<f64>,
    /// In its body's frame, in metres.
    #[serde(default)]
    position: [f64; 3],
    /// Roll, pitch and yaw about fixed axes, in radians.
    #[serde(default)]
    rpy: [f64; 3],
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "VisualKind")]
enum Kind {
    /// A mesh file, which need not be closed.
    #[default]
    Mesh,
    /// A sphere, centred.
    Sphere,
    /// A box, centred.
    Box,
    /// A capsule, centred, along z.
    Capsule,
    /// A cylinder, centred, along z.
    Cylinder,
}

impl VisualTable {
    fn load(&self, node: &Node, files: &mut Files<'_>) -> Result<Vec<Part>, Problem> {
        let pose = stiction::pose(self.position, self.rpy);
        let checked = |shape: Shape, geometry: Geometry| shape.validate().map(|()| geometry).map_err(Problem::new);
        let geometry = match (self.kind, self.file.as_ref(), self.scale, self.size, self.radius, self.length) {
            (Kind::Mesh, Some(file), scale, None, None, None) => {
                let key = format!("{:?}", (file, scale));
                if !files.visuals.contains_key(&key) {
                    let (mesh, look, _) = read_mesh(file, scale, node, files)?;
                    files.visuals.insert(key.clone(), (Arc::new(mesh), look));
                }
                let (mesh, mut look) = files.visuals[&key].clone();
                if !look.is_empty() {
                    look.iter_mut().for_each(|part| part.pose = pose);
                    return Ok(look);
                }
                Ok(Geometry::Mesh(mesh))
            }
            (Kind::Sphere, None, None, None, Some(radius), None) => {
                checked(Shape::Sphere { radius }, Geometry::Sphere { radius })
            }
            (Kind::Box, None, None, Some(size), None, None) => {
                checked(Shape::Box { size: size.into() }, Geometry::Box { size: size.into() })
            }
            (Kind::Capsule, None, None, None, Some(radius), Some(length)) => {
                checked(Shape::Capsule { radius, length }, Geometry::Capsule { radius, length })
            }
            (Kind::Cylinder, None, None, None, Some(radius), Some(length)) => {
                checked(Shape::Cylinder { radius, length }, Geometry::Cylinder { radius, length })
            }
            (Kind::Mesh, ..) => Err(Problem::new("a mesh has a `file`, and no other dimension than its `scale`")),
            (Kind::Sphere, ..) => Err(Problem::new("a sphere has a `radius`, and no other dimension")),
            (Kind::Box, ..) => Err(Problem::new("a box has a `size`, and no other dimension")),
            _ => Err(Problem::new("it has a `radius` and a `length`, and no other dimension")),
        };
        Ok(vec![Part::new(geometry?, pose)])
    }
}

pub(super) fn read(instance: &Instance<'_>, files: &mut Files<'_>) -> Result<Vec<Part>, Problem> {
    let nodes = match instance.node.get("visual") {
        Some(Node { value: Value::List(nodes), .. }) => &nodes[..],
        other => other.map(std::slice::from_ref).unwrap_or_default(),
    };
    let load = |node: &Node| {
        let table = match &node.value {
            Value::Text(file) => VisualTable { file: Some(file.clone()), ..VisualTable::default() },
            _ => instance.scope.read(node)?,
        };
        table.load(node, files).map_err(|problem| problem.at(node))
    };
    Ok(nodes.iter().map(load).collect::<Result<Vec<_>, _>>()?.concat())
}

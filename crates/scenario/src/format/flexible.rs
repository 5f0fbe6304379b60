//! `[[flexible]]` tables.

use super::layout::Array;
use super::{Color, Files, Instance};
use crate::document::Problem;
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::sync::Arc;
use stiction::urdf::VolumeMesh;
use stiction::{Flexible, Motion, Region, Tetrahedra};

/// A box with no `cells` has this many across its thinnest side, and cells that are about cubes; but at most so many along any.
const CELLS_ACROSS: f64 = 3.0;
const MOST_CELLS: f64 = 40.0;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FlexibleTable {
    name: Option<String>,
    #[serde(rename = "count")]
    _count: IgnoredAny,
    array: Option<Array>,
    size: Option<[f64; 3]>,
    cells: Option<[usize; 3]>,
    file: Option<String>,
    scale: Option<f64>,
    density: Option<f64>,
    modulus: Option<f64>,
    poisson: Option<f64>,
    damping: Option<f64>,
    mass_damping: f64,
    friction: Option<f64>,
    self_collision: bool,
    position: [f64; 3],
    rpy: [f64; 3],
    velocity: [f64; 3],
    angular_velocity: [f64; 3],
    pin: Vec<PinTable>,
    load: Vec<LoadTable>,
    color: Option<Color>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PinTable {
    x: Option<[f64; 2]>,
    y: Option<[f64; 2]>,
    z: Option<[f64; 2]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LoadTable {
    x: Option<[f64; 2]>,
    y: Option<[f64; 2]>,
    z: Option<[f64; 2]>,
    force: [f64; 3],
}

fn region(ranges: [Option<[f64; 2]>; 3]) -> Region {
    let ranges = ranges.map(|range| range.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]));
    Region::new(ranges.map(|[from, to]| from.min(to)), ranges.map(|[from, to]| from.max(to)))
}

impl FlexibleTable {
    fn mesh(&self, instance: &Instance<'_>, files: &mut Files<'_>) -> Result<Arc<Tetrahedra>, Problem> {
        match (self.size, &self.file) {
            (Some(size), None) if self.scale.is_none() => {
                let thinnest = size.into_iter().fold(f64::INFINITY, f64::min);
                let cells = self
                    .cells
                    .unwrap_or(size.map(|extent| (CELLS_ACROSS * extent / thinnest).round().min(MOST_CELLS) as usize));
                Tetrahedra::cuboid(size, cells).map(Arc::new).map_err(Problem::new)
            }
            (None, Some(file)) if self.cells.is_none() => {
                let (path, scale) = (files.locate(file, instance.node.get("file")), self.scale.unwrap_or(1.0));
                let in_file = |cause: &dyn std::fmt::Display| Problem::new(format!("{}: {cause}", path.display()));
                if scale <= 0.0 {
                    return Err(Problem::new(format!("`scale` must be positive, not {scale}")));
                }
                let bytes = files
                    .reading
                    .disk
                    .read(&path)
                    .map_err(|cause| in_file(&format!("cannot read the file: {cause}")))?;
                let mesh = VolumeMesh::from_gmsh(&bytes, &path).map_err(Problem::new)?;
                let nodes: Vec<_> = mesh.nodes.iter().map(|node| node * scale).collect();
                Tetrahedra::new(&nodes, &mesh.elements).map(Arc::new).map_err(|cause| in_file(&cause))
            }
            _ => Err(Problem::new(
                "it needs either a box's `size` and perhaps its `cells`, or a Gmsh `file` and perhaps its `scale`",
            )),
        }
    }
}

pub(super) fn read(instance: &Instance<'_>, files: &mut Files<'_>) -> Result<Flexible, Problem> {
    let table: FlexibleTable = instance.scope.read(instance.node)?;
    let missing = |key: &str| Problem::new(format!("`{key}` is missing"));
    let name = instance.name(table.name.as_deref().ok_or_else(|| missing("name"))?);
    let (density, modulus) =
        (table.density.ok_or_else(|| missing("density"))?, table.modulus.ok_or_else(|| missing("modulus"))?);
    let key = format!("{:?}", (table.size, table.cells, &table.file, table.scale));
    let mesh = files.solids.get(&key).cloned().map_or_else(|| table.mesh(instance, files), Ok)?;
    files.totals.add_tetrahedra(mesh.elements().len())?;
    files.solids.insert(key, mesh.clone());
    let mut body = Flexible::new(name, mesh, density, modulus);
    (body.poisson, body.damping) = (table.poisson.unwrap_or(body.poisson), table.damping.unwrap_or(body.damping));
    (body.mass_damping, body.self_collision) = (table.mass_damping, table.self_collision);
    (body.friction, body.color) = (table.friction.unwrap_or(body.friction), table.color.map(|color| color.0));
    body.pose = stiction::pose(table.position, table.rpy);
    body.pose.translation.vector +=
        table.array.as_ref().map(|array| array.offset(instance)).transpose()?.unwrap_or_default();
    body.velocity = Motion::new(table.velocity.into(), table.angular_velocity.into());
    body.pins = table.pin.iter().map(|pin| region([pin.x, pin.y, pin.z])).collect();
    body.loads =
        table.load.iter().map(|load| stiction::Load::new(region([load.x, load.y, load.z]), load.force)).collect();
    Ok(body)
}

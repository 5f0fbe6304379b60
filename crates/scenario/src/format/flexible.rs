//! `[[flexible]]` tables.

use super::later::Later;
use super::layout::Array;
use super::material::default_friction;
use super::{Color, Files, Instance};
use crate::document::Problem;
use schemars::JsonSchema;
use serde::Deserialize;
use std::sync::Arc;
use stiction::urdf::VolumeMesh;
use stiction::{BodyPin, Flexible, Motion, Region, Tetrahedra};

/// A box with no `cells` has this many across its thinnest side, and cells that are about cubes; but at most so many along any.
const CELLS_ACROSS: f64 = 3.0;
const MOST_CELLS: f64 = 40.0;

/// An elastic solid of tetrahedra: a box of some `size`, or a Gmsh `file`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FlexibleTable {
    /// Unique among bodies and robots.
    name: String,
    /// Makes this many copies, named `NAME0`, `NAME1` and so on. In each, `i` is its index.
    #[serde(default, rename = "count")]
    _count: Later<usize>,
    /// Lays the copies out on a lattice.
    array: Option<Array>,
    /// The full extents of a centred box, in metres.
    size: Option<[f64; 3]>,
    /// That box's cells along each axis. By default, three across its thinnest side, and at most 40 along any.
    cells: Option<[usize; 3]>,
    /// A Gmsh mesh, of format 4.1 or 2.2.
    file: Option<String>,
    /// A factor on that file's lengths; 1 by default.
    scale: Option<f64>,
    /// In kg/m³.
    density: f64,
    /// Young's modulus, in Pa.
    modulus: f64,
    /// Poisson's ratio, below 0.5; 0.3 by default.
    poisson: Option<f64>,
    /// Rayleigh's factor on the stiffness, in seconds; 0.01 by default. It damps deformation alone.
    damping: Option<f64>,
    /// Rayleigh's factor on the mass, in 1/s. It damps all motion.
    #[serde(default)]
    mass_damping: f64,
    /// Coulomb's coefficient. A pair uses the geometric mean of its two values.
    #[serde(default = "default_friction")]
    friction: f64,
    /// Its skin meets itself.
    #[serde(default)]
    self_collision: bool,
    /// Of its frame in the world, in metres.
    #[serde(default)]
    position: [f64; 3],
    /// Roll, pitch and yaw about fixed axes, in radians.
    #[serde(default)]
    rpy: [f64; 3],
    /// Of its origin, in world axes, in m/s.
    #[serde(default)]
    velocity: [f64; 3],
    /// In world axes, in rad/s.
    #[serde(default)]
    angular_velocity: [f64; 3],
    /// Regions whose nodes stay where they start, or move with a body.
    #[serde(default)]
    pin: Vec<PinTable>,
    /// Regions that bear a constant force.
    #[serde(default)]
    load: Vec<LoadTable>,
    /// From a palette by default.
    color: Option<Color>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PinTable {
    /// From and to, in the body's frame, in metres. By default it has no bounds.
    x: Option<[f64; 2]>,
    /// From and to, in the body's frame, in metres. By default it has no bounds.
    y: Option<[f64; 2]>,
    /// From and to, in the body's frame, in metres. By default it has no bounds.
    z: Option<[f64; 2]>,
    /// The body, link or site that its nodes move with. By default they stay where they start.
    to: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LoadTable {
    /// From and to, in the body's frame, in metres. By default it has no bounds.
    x: Option<[f64; 2]>,
    /// From and to, in the body's frame, in metres. By default it has no bounds.
    y: Option<[f64; 2]>,
    /// From and to, in the body's frame, in metres. By default it has no bounds.
    z: Option<[f64; 2]>,
    /// In world axes, in N. It is spread evenly over the skin there, or else over the nodes.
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
                let path = files.locate(file, instance.node.get("file"));
                let scale = self.scale.unwrap_or(1.0);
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
    let key = format!("{:?}", (table.size, table.cells, &table.file, table.scale));
    let mesh = files.solids.get(&key).cloned().map_or_else(|| table.mesh(instance, files), Ok)?;
    files.totals.add_tetrahedra(mesh.elements().len())?;
    files.solids.insert(key, mesh.clone());
    let mut body = Flexible::new(instance.name(&table.name), mesh, table.density, table.modulus);
    (body.poisson, body.damping) = (table.poisson.unwrap_or(body.poisson), table.damping.unwrap_or(body.damping));
    (body.mass_damping, body.self_collision) = (table.mass_damping, table.self_collision);
    (body.friction, body.color) = (table.friction, table.color.map(|color| color.0));
    body.pose = stiction::pose(table.position, table.rpy);
    body.pose.translation.vector +=
        table.array.as_ref().map(|array| array.offset(instance)).transpose()?.unwrap_or_default();
    body.velocity = Motion::new(table.velocity.into(), table.angular_velocity.into());
    for PinTable { x, y, z, to } in table.pin {
        match to {
            None => body.pins.push(region([x, y, z])),
            Some(name) => body.body_pins.push(BodyPin::new(region([x, y, z]), name)),
        }
    }
    body.loads =
        table.load.iter().map(|load| stiction::Load::new(region([load.x, load.y, load.z]), load.force)).collect();
    Ok(body)
}

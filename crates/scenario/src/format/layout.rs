//! Where the copies of a body or a robot go.

use super::Instance;
use crate::document::Problem;
use crate::limits::MAX_FILL_CELLS;
use schemars::JsonSchema;
use serde::Deserialize;
use stiction::nalgebra::Vector3;

/// A fill leaves this share of a body's size between neighbours, and uses it for a random offset.
const LOOSENESS: f64 = 0.08;

/// A lattice, centred in x and y on the item's position: along x, then y, then layer upon layer.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Array {
    /// The copies in a layer, along x and y. By default they all stand in one row along x.
    columns: Option<[usize; 2]>,
    /// Between neighbours along x and y, and between layers, in metres.
    spacing: [f64; 3],
}

/// A region that copies fill from its floor, which is centred on the item's position.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Fill {
    /// A box's extents along x and y, in metres. A fill needs this or `radius`.
    size: Option<[f64; 2]>,
    /// A cylinder's, in metres.
    radius: Option<f64>,
    /// Narrows that cylinder towards its floor.
    funnel: Option<Funnel>,
}

/// The lower part of a round region, which widens from `radius` at the floor to the region's own at `height`.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(deny_unknown_fields)]
struct Funnel {
    /// At the floor, in metres.
    radius: f64,
    /// In metres.
    height: f64,
}

fn lattice(index: usize, [along, across]: [usize; 2], spacing: &Vector3<f64>) -> Vector3<f64> {
    let centred = |place: usize, count: usize| place as f64 - 0.5 * (count - 1) as f64;
    Vector3::new(
        centred(index % along, along),
        centred(index / along % across, across),
        (index / along / across) as f64,
    )
    .component_mul(spacing)
}

impl Array {
    pub fn offset(&self, instance: &Instance<'_>) -> Result<Vector3<f64>, Problem> {
        let count = instance.count.ok_or_else(|| Problem::new("an `array` needs a `count`"))?;
        match self.columns.unwrap_or([count, 1]) {
            columns @ ([0, _] | [_, 0]) => {
                Err(Problem::new(format!("`array.columns` must be at least 1, not {columns:?}")))
            }
            columns => Ok(lattice(instance.index, columns, &self.spacing.into())),
        }
    }
}

/// The y of each row of cells in a circle, and how many fit along that chord.
fn rows(radius: f64, cell: &Vector3<f64>) -> impl Iterator<Item = (f64, usize)> {
    let room = radius - 0.5 * cell.x.max(cell.y);
    let count = if room >= 0.0 { fitting(2.0 * radius, cell.y) } else { 0 };
    (0..count).map(move |row| {
        let y = lattice(row, [1, count], cell).y;
        (y, fitting(2.0 * (room * room - y * y).sqrt() + cell.x, cell.x))
    })
}

fn fitting(length: f64, cell: f64) -> usize {
    (length / cell) as usize
}

struct Row {
    /// The index of its first cell.
    first: usize,
    count: usize,
    y: f64,
    layer: usize,
}

/// The rows of a round region that have been counted so far, up to its first layer of full width. The next copy
/// goes on from them.
#[derive(Default)]
pub(super) struct Rows {
    /// The radius, the funnel and the cell that they are for.
    key: Option<(f64, Funnel, Vector3<f64>)>,
    list: Vec<Row>,
    layers: usize,
    /// The cells before the latest layer, and with it.
    cells: [usize; 2],
}

impl Rows {
    /// The cell with this index, layer by layer and row by row; none if the region is too narrow.
    fn cell(&mut self, radius: f64, funnel: Funnel, cell: &Vector3<f64>, mut index: usize) -> Option<Vector3<f64>> {
        if self.key != Some((radius, funnel, *cell)) {
            *self = Self { key: Some((radius, funnel, *cell)), ..Self::default() };
        }
        let Funnel { radius: least, height } = funnel;
        let tapered = fitting(height, cell.z) + usize::from(height > 0.0);
        while self.cells[1] <= index && self.layers <= tapered {
            let layer = self.layers;
            // A layer is as wide as the funnel is at its underside.
            let own =
                if layer < tapered { least + (radius - least) * (layer as f64 * cell.z / height) } else { radius };
            (self.layers, self.cells[0]) = (layer + 1, self.cells[1]);
            for (y, count) in rows(own, cell).filter(|row| row.1 > 0) {
                self.list.push(Row { first: self.cells[1], count, y, layer });
                self.cells[1] += count;
            }
        }
        let [below, all] = self.cells;
        let mut repeats = 0;
        if index >= all {
            repeats = (index - below).checked_div(all - below)?;
            index -= repeats * (all - below);
        }
        let Row { first, count, y, layer } = self.list[self.list.partition_point(|row| row.first <= index) - 1];
        Some(Vector3::new(lattice(index - first, [count, 1], cell).x, y, (layer + repeats) as f64 * cell.z))
    }
}

impl Fill {
    fn check_size(&self, cell: &Vector3<f64>) -> Result<(), Problem> {
        let [x, y] = self.size.unwrap_or_default();
        let width = cell.x.min(cell.y);
        let radius = self.radius.unwrap_or(0.0);
        let height = self.funnel.map_or(0.0, |funnel| funnel.height);
        let lengths = [
            ("size", x, cell.x),
            ("size", y, cell.y),
            ("radius", radius, 0.5 * width),
            ("funnel.height", height, cell.z),
        ];
        match lengths.into_iter().find(|&(_, length, cell)| fitting(length, cell) > MAX_FILL_CELLS) {
            Some((key, length, _)) => {
                Err(Problem::new(format!("`fill.{key}` is {length:e}, which spans more than {MAX_FILL_CELLS} bodies")))
            }
            None => Ok(()),
        }
    }

    /// For a body that spans from `lower` to `upper` about its origin.
    pub fn offset(
        &self,
        instance: &Instance<'_>,
        [lower, upper]: [Vector3<f64>; 2],
        rows: &mut Rows,
    ) -> Result<Vector3<f64>, Problem> {
        instance.count.ok_or_else(|| Problem::new("a `fill` needs a `count`"))?;
        let extent = upper - lower;
        let cell = (upper - lower) * (1.0 + LOOSENESS);
        let fits = |length: f64, axis: usize| fitting(length, cell[axis]);
        let widens =
            |funnel: Funnel| funnel.height > 0.0 && (0.0..=self.radius.unwrap_or(-1.0)).contains(&funnel.radius);
        if let Some(Funnel { radius, height }) = self.funnel.filter(|&funnel| !widens(funnel)) {
            return Err(Problem::new(format!(
                "`fill.funnel` needs a positive `height`, and a `radius` from zero to `fill.radius`, not {height} and {radius}"
            )));
        }
        self.check_size(&cell)?;
        let too_narrow =
            || Problem::new(format!("the `fill` is too narrow for a body of {:.4} by {:.4} m", extent.x, extent.y));
        let place = match (self.size, self.radius) {
            (Some([x, y]), None) if fits(x, 0) * fits(y, 1) == 0 => return Err(too_narrow()),
            (Some([x, y]), None) => lattice(instance.index, [fits(x, 0), fits(y, 1)], &cell),
            (None, Some(radius)) => {
                let funnel = self.funnel.unwrap_or(Funnel { radius, height: 0.0 });
                rows.cell(radius, funnel, &cell, instance.index).ok_or_else(too_narrow)?
            }
            _ => return Err(Problem::new("a `fill` needs either `size` or `radius`")),
        };
        let jitter = Vector3::from_fn(|axis, _| (instance.scope.random() - 0.5) * 0.7 * LOOSENESS * extent[axis]);
        Ok(place + jitter + Vector3::z() * (0.5 * cell.z) - (lower + upper) * 0.5)
    }
}

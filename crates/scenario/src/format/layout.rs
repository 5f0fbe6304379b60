//! Where the copies of a body or a robot go.

use super::Instance;
use crate::document::Problem;
use serde::Deserialize;
use stiction::nalgebra::Vector3;

/// A fill leaves this share of a body's size between neighbours, and uses it for a random offset.
const LOOSENESS: f64 = 0.08;

/// A lattice, centred in x and y on the item's position: along x, then y, then layer upon layer.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Array {
    /// The copies in a layer, along x and y. By default they all stand in one row along x.
    columns: Option<[usize; 2]>,
    spacing: [f64; 3],
}

/// A region that copies fill from its floor, which is centred on the item's position.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fill {
    size: Option<[f64; 2]>,
    radius: Option<f64>,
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

impl Fill {
    /// For a body that spans from `lower` to `upper` about its origin.
    pub fn offset(&self, instance: &Instance<'_>, [lower, upper]: [Vector3<f64>; 2]) -> Result<Vector3<f64>, Problem> {
        instance.count.ok_or_else(|| Problem::new("a `fill` needs a `count`"))?;
        let (extent, cell) = (upper - lower, (upper - lower) * (1.0 + LOOSENESS));
        let fits = |length: f64, axis: usize| (length / cell[axis]).clamp(0.0, 1e4) as usize;
        let too_narrow =
            || Problem::new(format!("the `fill` is too narrow for a body of {:.4} by {:.4} m", extent.x, extent.y));
        let place = match (self.size, self.radius) {
            (Some([x, y]), None) if fits(x, 0) * fits(y, 1) == 0 => return Err(too_narrow()),
            (Some([x, y]), None) => lattice(instance.index, [fits(x, 0), fits(y, 1)], &cell),
            (None, Some(radius)) => {
                // Row by row, as many as fit along each chord.
                let (room, rows) = (radius - 0.5 * cell.x.max(cell.y), fits(2.0 * radius, 1));
                let row = |row: usize| lattice(row, [1, rows], &cell).y;
                let counts: Vec<usize> =
                    (0..rows).map(|index| fits(2.0 * (room * room - row(index).powi(2)).sqrt() + cell.x, 0)).collect();
                let layer = Some(counts.iter().sum::<usize>())
                    .filter(|&layer| layer > 0 && room >= 0.0)
                    .ok_or_else(too_narrow)?;
                let (mut within, mut index) = (instance.index % layer, 0);
                while within >= counts[index] {
                    (within, index) = (within - counts[index], index + 1);
                }
                Vector3::new(
                    lattice(within, [counts[index], 1], &cell).x,
                    row(index),
                    (instance.index / layer) as f64 * cell.z,
                )
            }
            _ => return Err(Problem::new("a `fill` needs either `size` or `radius`")),
        };
        let jitter = Vector3::from_fn(|axis, _| (instance.scope.random() - 0.5) * 0.7 * LOOSENESS * extent[axis]);
        Ok(place + jitter + Vector3::z() * (0.5 * cell.z) - (lower + upper) * 0.5)
    }
}

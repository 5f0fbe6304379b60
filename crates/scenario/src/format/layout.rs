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
    funnel: Option<Funnel>,
}

/// The lower part of a round region, which widens from `radius` at the floor to the region's own at `height`.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct Funnel {
    radius: f64,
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
    (length / cell).clamp(0.0, 1e4) as usize
}

impl Fill {
    /// The cell with this index in a round region, layer by layer and row by row; none if the region is too narrow.
    fn round_cell(&self, radius: f64, mut index: usize, cell: &Vector3<f64>) -> Option<Vector3<f64>> {
        let capacity = |radius: f64| rows(radius, cell).map(|row| row.1).sum::<usize>();
        let place = |radius: f64, layer: usize, mut within: usize| {
            let (y, count) =
                rows(radius, cell).find(|row| within.checked_sub(row.1).map(|rest| within = rest).is_none())?;
            Some(Vector3::new(lattice(within, [count, 1], cell).x, y, layer as f64 * cell.z))
        };
        let Funnel { radius: least, height } = self.funnel.unwrap_or(Funnel { radius, height: 0.0 });
        let tapered = fitting(height, cell.z) + usize::from(height > 0.0);
        for layer in 0..tapered {
            // A layer is as wide as the funnel is at its underside.
            let own = least + (radius - least) * (layer as f64 * cell.z / height);
            match index.checked_sub(capacity(own)) {
                Some(rest) => index = rest,
                None => return place(own, layer, index),
            }
        }
        let full = capacity(radius);
        place(radius, tapered + index.checked_div(full)?, index % full)
    }

    /// For a body that spans from `lower` to `upper` about its origin.
    pub fn offset(&self, instance: &Instance<'_>, [lower, upper]: [Vector3<f64>; 2]) -> Result<Vector3<f64>, Problem> {
        instance.count.ok_or_else(|| Problem::new("a `fill` needs a `count`"))?;
        let (extent, cell) = (upper - lower, (upper - lower) * (1.0 + LOOSENESS));
        let fits = |length: f64, axis: usize| fitting(length, cell[axis]);
        let widens =
            |funnel: Funnel| funnel.height > 0.0 && (0.0..=self.radius.unwrap_or(-1.0)).contains(&funnel.radius);
        if let Some(Funnel { radius, height }) = self.funnel.filter(|&funnel| !widens(funnel)) {
            return Err(Problem::new(format!(
                "`fill.funnel` needs a positive `height`, and a `radius` from zero to `fill.radius`, not {height} and {radius}"
            )));
        }
        let too_narrow =
            || Problem::new(format!("the `fill` is too narrow for a body of {:.4} by {:.4} m", extent.x, extent.y));
        let place = match (self.size, self.radius) {
            (Some([x, y]), None) if fits(x, 0) * fits(y, 1) == 0 => return Err(too_narrow()),
            (Some([x, y]), None) => lattice(instance.index, [fits(x, 0), fits(y, 1)], &cell),
            (None, Some(radius)) => self.round_cell(radius, instance.index, &cell).ok_or_else(too_narrow)?,
            _ => return Err(Problem::new("a `fill` needs either `size` or `radius`")),
        };
        let jitter = Vector3::from_fn(|axis, _| (instance.scope.random() - 0.5) * 0.7 * LOOSENESS * extent[axis]);
        Ok(place + jitter + Vector3::z() * (0.5 * cell.z) - (lower + upper) * 0.5)
    }
}

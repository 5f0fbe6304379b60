//! The ground: a chessboard whose squares have a round size, so that it gives the scale.

use super::pen::Pen;
use super::shapes::rgba;
use super::{Sent, columns};
use re_sdk::SerializedComponentBatch;
use re_sdk_types::archetypes::Mesh3D;
use stiction::nalgebra::Vector3;

pub(super) const PATH: &str = "world/ground";
/// Squares along each side.
const SQUARES: i32 = 40;
/// Between black and white, so that robots of either colour show on them.
const SHADES: [[f64; 4]; 2] = [[0.47, 0.5, 0.55, 1.0], [0.43, 0.46, 0.51, 1.0]];

/// Draws it `width` wide about `middle`.
pub(super) fn log(pen: &Pen, middle: Vector3<f64>, width: f64) -> Sent {
    let wanted = width / f64::from(SQUARES);
    let decade = 10.0_f64.powf(wanted.log10().floor());
    let side = decade * [1.0, 2.0, 5.0].into_iter().find(|factor| decade * factor >= wanted).unwrap_or(10.0);
    let mut positions = Vec::new();
    let mut colors = Vec::new();
    let shades = SHADES.map(rgba);
    for (column, row) in
        (0..SQUARES * SQUARES).map(|square| (square % SQUARES - SQUARES / 2, square / SQUARES - SQUARES / 2))
    {
        for (right, up) in [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)] {
            let along = |centre: f64, squares: i32| (((centre / side).round() + f64::from(squares)) * side) as f32;
            positions.push([along(middle.x, column + right), along(middle.y, row + up), 0.0]);
            colors.push(shades[usize::from((column + row) % 2 != 0)]);
        }
    }
    let parts = [
        SerializedComponentBatch::new(columns::vectors(positions), Mesh3D::descriptor_vertex_positions()),
        SerializedComponentBatch::new(columns::colors(colors), Mesh3D::descriptor_vertex_colors()),
    ];
    pen.constant(PATH, &parts)
}

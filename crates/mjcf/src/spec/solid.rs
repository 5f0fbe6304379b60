//! The inertias of primitives at a density of 1: filled, or as shells.

use crate::Vector;
use std::f64::consts::PI;
use stiction::nalgebra::Matrix3;
use stiction_dynamics::Inertia;

/// Thomsen's exponent, with which an ellipsoid's area is right to 1%.
const THOMSEN: f64 = 1.6075;

/// The volume or the area, and ∫ x², ∫ y² and ∫ z² over it.
fn moments(kind: &str, half: [f64; 3], is_shell: bool) -> (f64, Vector) {
    let radius = half[0];
    let height = if kind == "sphere" { 0.0 } else { half[1] };
    let round = |amount: f64, across: f64, along: f64| (amount, Vector::new(across, across, along) * amount);
    let join = |first: (f64, Vector), second: (f64, Vector)| (first.0 + second.0, first.1 + second.1);
    let squares = Vector::from(half).map(|half| half * half);
    let product = half[0] * half[1] * half[2];
    let rod = match is_shell {
        true => round(4.0 * PI * radius * height, radius.powi(2) / 2.0, height.powi(2) / 3.0),
        false => round(2.0 * PI * radius.powi(2) * height, radius.powi(2) / 4.0, height.powi(2) / 3.0),
    };
    match (kind, is_shell) {
        ("box", false) => (8.0 * product, squares * (8.0 * product / 3.0)),
        ("box", true) => (0..3).fold((0.0, Vector::zeros()), |sum, axis| {
            let area = 8.0 * product / half[axis];
            join(sum, (area, Vector::from_fn(|own, _| area * squares[own] / if own == axis { 1.0 } else { 3.0 })))
        }),
        ("ellipsoid", false) => (4.0 / 3.0 * PI * product, squares * (4.0 / 15.0 * PI * product)),
        ("ellipsoid", true) => {
            let area = 4.0
                * PI
                * (half.iter().map(|own| (product / own).powf(THOMSEN)).sum::<f64>() / 3.0).powf(THOMSEN.recip());
            // The rate at which the filled one's moments grow with all its axes, over that of its volume.
            let inverses: f64 = half.iter().map(|own| own.recip()).sum();
            (area, Vector::from_fn(|own, _| area * (squares[own] + 2.0 * half[own] / inverses) / 5.0))
        }
        ("cylinder", false) => rod,
        ("cylinder", true) => join(rod, round(2.0 * PI * radius.powi(2), radius.powi(2) / 4.0, height.powi(2))),
        // Two half balls, each moved out by the height.
        (_, _) => {
            let (amount, spread, middle) = if is_shell {
                (4.0 * PI * radius.powi(2), 3.0, 0.5)
            } else {
                (4.0 / 3.0 * PI * radius.powi(3), 5.0, 0.375)
            };
            let own = radius.powi(2) / spread;
            join(rod, round(amount, own, own + height * (height + 2.0 * middle * radius)))
        }
    }
}

pub(super) fn unit_inertia(kind: &str, half: [f64; 3], is_shell: bool) -> Inertia {
    let (amount, second) = moments(kind, half, is_shell);
    Inertia::new(amount, Vector::zeros(), Matrix3::from_diagonal(&second.map(|own| second.sum() - own)))
}

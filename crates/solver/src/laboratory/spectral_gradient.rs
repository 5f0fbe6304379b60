//! P-SPG-FB (Tasora, 2013): projected gradient steps on ½ λᵀNλ + qᵀλ, with Barzilai and Borwein's step length, a diagonal
//! preconditioner and a line search that lets the objective rise for a while. The fallback is the judge's best iterate.

use super::dual::Dual;
use super::fill;
use super::judge::Judge;
use crate::Settings;
use crate::{add_scaled, dot};

/// The objective must fall below the largest of this many earlier values.
const MEMORY: usize = 10;
const SUFFICIENT_FALL: f64 = 1e-4;
const STEP_BOUNDS: [f64; 2] = [1e-9, 1e9];

pub(super) fn solve(dual: &Dual<'_>, _: &Settings, judge: &mut Judge<'_, '_>, impulses: &mut [f64]) {
    let scales = &dual.laws.scales;
    let [mut gradient, mut direction, mut response] = [(); 3].map(|()| dual.zeros());
    dual.gaps(impulses, &mut gradient);
    // Earlier values of the objective, less the present one: the objective itself would drown its changes in rounding.
    let mut excesses = [0.0; MEMORY];
    let mut step = 1.0;
    for iteration in 0.. {
        fill(&mut direction, |i| impulses[i] - step * gradient[i] / scales[i]);
        dual.laws.project(&mut direction);
        add_scaled(&mut direction, -1.0, impulses);
        dual.multiply(&direction, &mut response);
        let (slope, curvature) = (dot(&gradient, &direction), dot(&direction, &response));
        let change = |length: f64| length * (slope + 0.5 * length * curvature);
        let allowed = excesses.into_iter().fold(0.0, f64::max);
        let mut length = 1.0;
        while slope < 0.0 && change(length) > allowed + SUFFICIENT_FALL * length * slope {
            length = (-slope / curvature).clamp(0.1 * length, 0.9 * length);
        }
        add_scaled(impulses, length, &direction);
        add_scaled(&mut gradient, length, &response);
        excesses = excesses.map(|excess| excess - change(length));
        excesses[iteration % MEMORY] = 0.0;

        let weighted =
            |x: &[f64], power: i32| x.iter().zip(scales).map(|(x, scale)| x * x * scale.powi(power)).sum::<f64>();
        let spectral =
            if iteration % 2 == 0 { curvature / weighted(&response, -1) } else { weighted(&direction, 1) / curvature };
        step = if curvature > 0.0 { spectral.clamp(STEP_BOUNDS[0], STEP_BOUNDS[1]) } else { STEP_BOUNDS[1] };
        if judge.is_done(impulses, None) {
            return;
        }
    }
}

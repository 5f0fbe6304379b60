//! Projected SOR, symmetric SOR and Jacobi (Anitescu and Tasora, 2010): λᵢ ← Π(λᵢ − ω wᵢ/Dᵢ), without forming N.
//! Gauss-Seidel on the exact law takes the same sweep through a local problem.

use super::dual::{Dual, Form};
use super::judge::Judge;
use super::laws::nearest_in_cone;
use super::spectrum::extremes;
use crate::Settings;
use crate::pgs::{Pgs, coulomb_step};
use crate::residual::Evaluation;
use crate::variant::Variant;
use crate::{Method, Sparse};
use nalgebra::{Matrix3, Vector3};

/// SOR converges while a step times the largest eigenvalue of its block of N is below 2.
const MOST_GAIN: f64 = 1.9;

/// Reads each constraint's w while the impulses change one by one.
trait Blocks {
    /// The contact's diagonal block of N, less its compliance.
    fn diagonal(&self, contact: usize) -> Matrix3<f64>;
    /// w, less the bias and the compliance's share.
    fn contact_rate(&self, contact: usize, impulses: &[f64]) -> Vector3<f64>;
    fn push_contact(&mut self, contact: usize, change: &Vector3<f64>);
    fn row_rate(&self, row: usize) -> f64;
    fn push_row(&mut self, row: usize, change: f64);
}

/// Gauss-Seidel's operators, and the velocity that they read and write.
impl Blocks for (Pgs, Vec<f64>) {
    fn diagonal(&self, contact: usize) -> Matrix3<f64> {
        self.0.contacts.blocks[contact].delassus
    }

    #[inline(always)]
    fn contact_rate(&self, contact: usize, _: &[f64]) -> Vector3<f64> {
        self.0.contacts.read(&self.0.contacts.blocks[contact], &self.1)
    }

    #[inline(always)]
    fn push_contact(&mut self, contact: usize, change: &Vector3<f64>) {
        self.0.contacts.write(&self.0.contacts.blocks[contact], change, &mut self.1);
    }

    fn row_rate(&self, row: usize) -> f64 {
        self.0.rows.read(&self.0.rows.blocks[row], &self.1).x
    }

    fn push_row(&mut self, row: usize, change: f64) {
        self.0.rows.write(&self.0.rows.blocks[row], &[change].into(), &mut self.1);
    }
}

/// A local problem is read from the impulses themselves, and has no rows.
impl Blocks for &Sparse {
    fn diagonal(&self, contact: usize) -> Matrix3<f64> {
        Matrix3::from_fn(|row, column| self.at(3 * contact + row, 3 * contact + column))
    }

    #[inline(always)]
    fn contact_rate(&self, contact: usize, impulses: &[f64]) -> Vector3<f64> {
        Vector3::from_fn(|row, _| self.row_product(3 * contact + row, impulses))
    }

    fn push_contact(&mut self, _: usize, _: &Vector3<f64>) {}

    fn row_rate(&self, _: usize) -> f64 {
        0.0
    }

    fn push_row(&mut self, _: usize, _: f64) {}
}

pub(super) fn sweep(dual: &Dual<'_>, settings: &Settings, judge: &mut Judge<'_, '_>, impulses: &mut [f64]) {
    let Settings { method, ref variant, .. } = *settings;
    match dual.form {
        Form::Local(delassus) => sweep_blocks(delassus, dual, method, variant, judge, impulses),
        Form::Structured(problem) => {
            let (mut operators, mut evaluation) = (Pgs::default(), Evaluation::default());
            operators.prepare(problem);
            evaluation.of(problem, impulses);
            sweep_blocks((operators, evaluation.velocities), dual, method, variant, judge, impulses);
        }
    }
}

fn sweep_blocks(
    mut blocks: impl Blocks,
    dual: &Dual<'_>,
    method: Method,
    variant: &Variant,
    judge: &mut Judge<'_, '_>,
    impulses: &mut [f64],
) {
    let laws = &dual.laws;
    let contacts = dual.laws.frictions.len();
    let triple = |values: &[f64], contact: usize| Vector3::from_column_slice(&values[3 * contact..][..3]);
    let diagonals: Vec<_> = (0..contacts).map(|contact| blocks.diagonal(contact)).collect();
    // The published ω = 1 fails on a thin rod. The Frobenius norm bounds the block's largest eigenvalue.
    let step = |contact: usize| {
        let scale = laws.scales[3 * contact];
        let bound = diagonals[contact].norm() + triple(&laws.compliances, contact).max();
        variant.omega.map_or((1.0 / scale).min(MOST_GAIN / bound), |omega| omega / scale)
    };
    let steps: Vec<f64> = (0..contacts).map(step).collect();
    let mut relax = |constraint: usize, impulses: &mut [f64]| {
        if let Some(row) = constraint.checked_sub(contacts) {
            let index = laws.first_row() + row;
            let [lower, upper] = laws.bounds[row];
            let gap = blocks.row_rate(row) + dual.biases[index] + laws.compliances[index] * impulses[index];
            let new = (impulses[index] - variant.omega.unwrap_or(1.0) * gap / laws.scales[index]).clamp(lower, upper);
            return blocks.push_row(row, new - std::mem::replace(&mut impulses[index], new));
        }
        let old = triple(impulses, constraint);
        let friction = laws.frictions[constraint];
        let compliances = triple(&laws.compliances, constraint);
        let gap = blocks.contact_rate(constraint, impulses)
            + triple(&dual.biases, constraint)
            + compliances.component_mul(&old);
        let new = match method {
            Method::Pgs => coulomb_step(&diagonals[constraint], [compliances.x, compliances.y], friction, &old, &gap),
            _ => nearest_in_cone(&(old - gap * steps[constraint]), friction),
        };
        blocks.push_contact(constraint, &(new - old));
        impulses[3 * constraint..][..3].copy_from_slice(new.as_slice());
    };
    let order = 0..contacts + laws.bounds.len();
    loop {
        order.clone().for_each(|constraint| relax(constraint, impulses));
        if method == Method::SymmetricSor {
            order.clone().rev().for_each(|constraint| relax(constraint, impulses));
        }
        if judge.is_done(impulses, None) {
            return;
        }
    }
}

/// It needs ω < 2/λ_max(D⁻¹N), which the published ω = 1 misses for a box on four corners. The default is half that bound.
pub(super) fn jacobi(dual: &Dual<'_>, settings: &Settings, judge: &mut Judge<'_, '_>, impulses: &mut [f64]) {
    let variant = &settings.variant;
    let scales = &dual.laws.scales;
    let mut gaps = dual.zeros();
    let omega = variant.omega.unwrap_or_else(|| {
        let roots: Vec<f64> = scales.iter().map(|scale| scale.sqrt().recip()).collect();
        let scaled = |x: &[f64], product: &mut [f64]| {
            super::fill(&mut gaps, |i| x[i] * roots[i]);
            dual.multiply(&gaps, product);
            product.iter_mut().zip(&roots).for_each(|(product, root)| *product *= root);
        };
        1.0 / extremes(dual.len(), 10, scaled)[1]
    });
    let steps: Vec<f64> = scales.iter().map(|scale| omega / scale).collect();
    loop {
        dual.gaps(impulses, &mut gaps);
        impulses.iter_mut().zip(steps.iter().zip(&gaps)).for_each(|(impulse, (step, gap))| *impulse -= step * gap);
        dual.laws.project(impulses);
        if judge.is_done(impulses, None) {
            return;
        }
    }
}

//! Closing loops before the first step, by the least motion: Δq = −Jᵀ (J Jᵀ + ε)⁻¹ φ, until the errors φ are gone.

use super::transmission::Term;
use crate::Model;
use nalgebra::{DMatrix, DVector};
use std::collections::BTreeSet;
use stiction_dynamics::Kinematics;

/// In m and rad.
const CLOSED: f64 = 1e-10;
const LONGEST_MOVE: f64 = 0.2;
/// ε, for closures that are redundant.
const REGULARISATION: f64 = 1e-9;
const MAX_ITERATIONS: usize = 100;
/// More are left to the steps, which close them gently.
const MAX_ROWS: usize = 600;

impl Model {
    /// The error and the terms of each row of the rigid closures and tendons.
    fn loop_rows(&self, positions: &[f64], now: &[Kinematics]) -> Vec<(f64, Vec<Term>)> {
        let mut rows = Vec::new();
        for connection in self.connections.iter().filter(|own| !own.is_soft() && own.node.is_none()) {
            let strain = connection.strain(now);
            for row in 0..strain.rows {
                let mut terms = Vec::new();
                for (side, sign) in [(0, 1.0), (1, -1.0)].into_iter().filter(|own| connection.bodies[own.0].is_some()) {
                    let frame = &connection.frames[side];
                    let mechanism = &self.mechanisms[frame.mechanism];
                    let kinematics = &now[frame.mechanism];
                    let wrench = strain.wrench(row, &kinematics.origin()) * sign;
                    let chain = mechanism.tree.topology().chain(frame.link).iter().filter(|_| mechanism.yields);
                    terms.extend(chain.map(|&dof| (mechanism.dofs.start + dof, kinematics.axes()[dof].dot(&wrench))));
                }
                rows.push((strain.errors[row], terms));
            }
        }
        for tendon in self.tendons().iter().filter(|own| own.range[0] == own.range[1]) {
            let mut terms = Vec::new();
            rows.push((tendon.route.measure(self, positions, now, &mut terms) - tendon.range[0], terms));
        }
        rows
    }

    /// Moves `positions`, within the joints' ranges. Returns the largest error that there was, and the one that is left.
    pub(crate) fn close_loops(&self, positions: &mut [f64]) -> [f64; 2] {
        let mut now: Vec<_> = (0..self.mechanisms.len()).map(|index| self.kinematics_at(index, positions)).collect();
        let mut errors = [f64::NAN, f64::INFINITY];
        let mut held = BTreeSet::new();
        let mut best = positions.to_vec();
        for _ in 0..MAX_ITERATIONS {
            let rows = self.loop_rows(positions, &now);
            let error = rows.iter().fold(0.0, |most: f64, row| most.max(row.0.abs()));
            errors[0] = if errors[0].is_nan() { error } else { errors[0] };
            if error < errors[1] {
                errors[1] = error;
                best.copy_from_slice(positions);
            }
            if error < CLOSED || rows.len() > MAX_ROWS {
                break;
            }
            let used: BTreeSet<usize> = rows.iter().flat_map(|row| &row.1).map(|term| term.0).collect();
            let dofs = Vec::from_iter(used.difference(&held).copied());
            let mut jacobian = DMatrix::<f64>::zeros(rows.len(), dofs.len());
            for (index, row) in rows.iter().enumerate() {
                for (column, factor) in
                    row.1.iter().filter_map(|term| Some((dofs.binary_search(&term.0).ok()?, term.1)))
                {
                    jacobian[(index, column)] += factor;
                }
            }
            let square = &jacobian * jacobian.transpose() + DMatrix::identity(rows.len(), rows.len()) * REGULARISATION;
            let Some(factor) = square.cholesky() else { break };
            let change =
                jacobian.tr_mul(&factor.solve(&DVector::from_iterator(rows.len(), rows.iter().map(|row| -row.0))));
            let mut motion = vec![0.0; self.armatures.len()];
            dofs.iter().zip(&change).for_each(|(&dof, &amount)| motion[dof] = amount);
            let share = (LONGEST_MOVE / change.iter().fold(0.0, |most: f64, own: &f64| most.max(own.abs()))).min(1.0);
            for (index, mechanism) in self.mechanisms.iter().enumerate().filter(|(_, own)| own.is_moving_tree()) {
                let own = &motion[mechanism.dofs.clone()];
                if own.iter().any(|&amount| amount != 0.0) {
                    stiction_dynamics::integrate(
                        &mechanism.tree,
                        &mut positions[mechanism.positions.clone()],
                        own,
                        share,
                    );
                    for joint in &self.joints[mechanism.joints.clone()] {
                        let within = positions[joint.position].clamp(joint.range[0], joint.range[1]);
                        held.extend(
                            (std::mem::replace(&mut positions[joint.position], within) != within).then_some(joint.dof),
                        );
                    }
                    now[index] = self.kinematics_at(index, positions);
                }
            }
        }
        positions.copy_from_slice(&best);
        errors
    }
}

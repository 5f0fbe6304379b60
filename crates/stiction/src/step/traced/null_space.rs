//! A Cartesian controller's [singularities and its posture](crate::step::rows) on the tape.

use super::inertial::{Mass, add_scaled, dot};
use super::{Draft, View};
use crate::model::tasks::Crew;
use crate::step::rows::{DAMPING_SHARE, DEPENDENT, NEAR_LIMIT, SINGULAR_VALUES, rank};
use nalgebra::{Matrix6, Vector6};
use std::f64::consts::TAU;
use stiction_tape::Scalar;

/// By a crew's degrees of freedom: S, and τ (1 − S) c.
pub(super) struct NullSpace {
    regularities: Vec<Scalar>,
    added: Vec<Scalar>,
}

impl NullSpace {
    pub fn new(dofs: usize) -> Self {
        Self { regularities: vec![1.0.into(); dofs], added: vec![Scalar::default(); dofs] }
    }
}

/// Pairs of a row u and A⁻¹ u, made orthonormal.
type Basis = Vec<[Vec<Scalar>; 2]>;

/// Removes from `vector` its part along each row of `basis`; or with `side` 1, along each response.
fn reject(vector: Vec<Scalar>, basis: &Basis, side: usize) -> Vec<Scalar> {
    basis.iter().fold(vector, |vector, pair| add_scaled(&vector, -dot(&pair[1 - side], &vector), &pair[side]))
}

impl Draft {
    /// The least singular value is |Jᵀ w| for its singular vector w, whose own change does nothing.
    fn regularity(&self, view: View<'_>, index: usize) -> Scalar {
        let task = &view.model.tasks[index];
        let axes = &view.solve.tasks.axes[index];
        let column = |&joint: &usize| -> [Scalar; 6] {
            let own = &view.model.joints[joint];
            let position = self.joint_position(view, joint);
            let [low, high] = own.range;
            let freedom = ((position - low).min(-position + high)
                / (NEAR_LIMIT * (high - low).clamp(f64::EPSILON, TAU)))
            .clamp([0.0, 1.0]);
            std::array::from_fn(|row| match axes[row].is_active {
                true => {
                    self.on_joint(view, joint, self.tasks[index].wrenches[row]) * freedom
                        / if row < 3 && !own.slides { task.length } else { 1.0 }
                }
                false => Scalar::default(),
            })
        };
        let columns = Vec::from_iter(task.joints.iter().map(column));
        let gram: Matrix6<f64> = columns
            .iter()
            .map(|own| Vector6::from(own.map(|entry| entry.value)))
            .map(|own| own * own.transpose())
            .sum();
        let eigen = gram.symmetric_eigen();
        let mut order = [0, 1, 2, 3, 4, 5];
        order.sort_unstable_by(|&a, &b| eigen.eigenvalues[a].total_cmp(&eigen.eigenvalues[b]));
        let direction = <[f64; 6]>::from(eigen.eigenvectors.column(order[6 - rank(task, axes)])).map(Scalar::from);
        let least = columns.iter().map(|own| dot(own, &direction)).map(|along| along * along).sum::<Scalar>().sqrt();
        let [singular, regular] = SINGULAR_VALUES;
        let share = ((least - singular) / (regular - singular)).clamp([0.0, 1.0]);
        share * share * (share * -2.0 + 3.0)
    }

    /// Damps the joints of a task that is near a singularity.
    pub(super) fn fade(&mut self, view: View<'_>, index: usize, null_space: &mut NullSpace) {
        let View { model, state, interval, frames, free, solve, .. } = view;
        let task = &model.tasks[index];
        let own = self.tasks[index];
        if crate::step::rows::regularity(model, task, &solve.tasks.axes[index], &frames.now, &state.positions) == 1.0 {
            return;
        }
        let regularity = self.regularity(view, index);
        for &joint in &task.joints {
            let shares = own.wrenches.map(|wrench| self.on_joint(view, joint, wrench));
            let reflected = dot(&shares.map(|share| share * share), &own.damping);
            let bending = if model.joints[joint].slides {
                Scalar::default()
            } else {
                own.pull.angular.norm().add_scaled(own.pull.linear.norm(), task.length)
            };
            let added = (-regularity + 1.0)
                * (reflected * DAMPING_SHARE).add_scaled(bending, interval.length)
                * free.kicks[task.frame.mechanism];
            let dof = model.joints[joint].dof - model.mechanisms[task.frame.mechanism].dofs.start;
            null_space.regularities[dof] = null_space.regularities[dof].min(regularity);
            null_space.added[dof] += added;
            self.drives[joint].resistance += added;
        }
    }

    fn span(&self, view: View<'_>, crew: &Crew) -> Basis {
        let model = view.model;
        let mechanism = &view.model.mechanisms[crew.mechanism];
        let place = |joint: usize| model.joints[joint].dof - mechanism.dofs.start;
        let mut diagonal =
            Vec::from_iter(mechanism.dofs.clone().map(|dof| self.free.resistances[dof] + model.armatures[dof]));
        mechanism.joints.clone().for_each(|joint| diagonal[place(joint)] += self.drives[joint].resistance);
        let mass = Mass::new(&self.now[crew.mechanism], diagonal);
        let mut basis = Basis::new();

        for &task in &crew.tasks {
            for axis in (0..6).filter(|&axis| view.solve.tasks.axes[task][axis].is_active) {
                let mut row = vec![Scalar::default(); mechanism.dofs.len()];
                for &joint in &model.tasks[task].joints {
                    row[place(joint)] = self.on_joint(view, joint, self.tasks[task].wrenches[axis]);
                }
                let along =
                    |pair: &[Vec<Scalar>; 2]| pair[1].iter().zip(&row).map(|(a, b)| a.value * b.value).sum::<f64>();
                let shared: f64 = basis.iter().map(|pair| along(pair).powi(2)).sum();
                let row = reject(row, &basis, 0);
                let response = mass.solve(&row);
                let mobility = dot(&row, &response);
                if mobility.value > DEPENDENT * (shared + mobility.value) + f64::EPSILON {
                    let scale = mobility.sqrt().recip();
                    basis.push([row, response].map(|list| list.into_iter().map(|entry| entry * scale).collect()));
                }
            }
        }
        basis
    }

    pub(super) fn project_posture(&mut self, view: View<'_>, crew: &Crew, null_space: &NullSpace) {
        let View { model, state, free, .. } = view;
        let dofs = model.mechanisms[crew.mechanism].dofs.clone();
        let basis = self.span(view, crew);
        let motion = reject(self.free.velocities[dofs.clone()].to_vec(), &basis, 1);
        let mut posture = vec![Scalar::default(); dofs.len()];
        for &joint in crew.joints.iter().filter(|&&joint| state.drives[joint].is_active()) {
            let dof = model.joints[joint].dof;
            let law = &mut self.drives[joint];
            let own = dof - dofs.start;
            let spring = law.impulse.add_scaled(self.free.feedforward[dof], -free.kicks[crew.mechanism]);
            let damper = law.resistance - null_space.added[own];
            posture[own] = null_space.regularities[own] * (spring - damper * motion[own]);
            law.impulse += null_space.regularities[own] * damper * self.free.velocities[dof] - spring;
        }
        let posture = reject(posture, &basis, 0);
        crew.joints
            .iter()
            .for_each(|&joint| self.drives[joint].impulse += posture[model.joints[joint].dof - dofs.start]);
    }
}

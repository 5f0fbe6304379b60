//! The mass that a spring feels: μ = 1/(J M⁻¹ Jᵀ), with every joint free.

use crate::{Force, Model};
use nalgebra::SVector;
use stiction_dynamics::{self as dynamics, Kinematics, Workspace};

/// Holds the factor of one mechanism's M, which is made only when a spring asks.
#[derive(Default)]
pub(crate) struct ApparentMass {
    mechanism: Option<usize>,
    /// Empty if M is singular.
    factor: Vec<f64>,
    columns: Vec<SVector<f64, 1>>,
    workspace: Workspace,
}

impl ApparentMass {
    /// The poses have changed.
    pub fn forget(&mut self) {
        self.mechanism = None;
    }

    fn factorize(&mut self, model: &Model, now: &[Kinematics], index: usize) {
        if self.mechanism.replace(index) == Some(index) {
            return;
        }
        let mechanism = &model.mechanisms[index];
        let topology = mechanism.tree.topology();
        dynamics::mass_matrix(&mechanism.tree, &now[index], &mut self.workspace, &mut self.factor);
        for (dof, armature) in model.armatures[mechanism.dofs.clone()].iter().enumerate() {
            self.factor[topology.row(dof).end - 1] += armature;
        }
        if dynamics::factorize(topology, &mut self.factor).is_err() {
            self.factor.clear();
        }
    }

    /// J M⁻¹ Jᵀ, where `column` gives J for each degree of freedom that moves a link.
    fn mobility(
        &mut self,
        model: &Model,
        now: &[Kinematics],
        [mechanism, link]: [usize; 2],
        column: impl Fn(usize) -> f64,
    ) -> f64 {
        self.factorize(model, now, mechanism);
        let topology = model.mechanisms[mechanism].tree.topology();
        let chain = topology.chain(link);
        self.columns.clear();
        self.columns.extend(chain.iter().map(|&dof| SVector::from([column(dof)])));
        match self.factor.is_empty() {
            true => f64::INFINITY,
            false => dynamics::inverse_mass(topology, &self.factor, chain, &mut self.columns).x,
        }
    }

    pub fn of_joint(&mut self, model: &Model, now: &[Kinematics], joint: usize) -> f64 {
        let index = model.joints[joint].mechanism;
        let own = model.joints[joint].dof - model.mechanisms[index].dofs.start;
        let link = joint - model.mechanisms[index].joints.start + 1;
        1.0 / self.mobility(model, now, [index, link], |dof| f64::from(dof == own))
    }

    /// 1/μ for a unit wrench on a link, about its tree's origin.
    pub fn mobility_along(
        &mut self,
        model: &Model,
        now: &[Kinematics],
        [mechanism, link]: [usize; 2],
        wrench: &Force,
    ) -> f64 {
        self.mobility(model, now, [mechanism, link], |dof| now[mechanism].axes()[dof].dot(wrench))
    }
}

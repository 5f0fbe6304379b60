//! Gains that a file gives relative to the mass that they move, J M⁻¹ Jᵀ, as the bodies are written.

use crate::spec::{Spec, Target};
use crate::{Error, Vector, fill};
use std::collections::HashMap;
use stiction::nalgebra::{DMatrix, RowDVector};
use stiction::{BodyId, Dynamics, JointId, Simulation};

/// One tree's joints, the size of its base, and the inverse of its mass matrix.
struct Tree {
    joints: Vec<JointId>,
    base: usize,
    inverse: DMatrix<f64>,
}

struct Gauge<'a> {
    spec: &'a Spec,
    simulation: Simulation,
    trees: HashMap<BodyId, Tree>,
}

fn dynamics<'a>(simulation: &'a Simulation, joints: &[JointId], root: BodyId) -> Dynamics<'a> {
    simulation.dynamics(joints).with_base(root).unwrap_or_else(|_| simulation.dynamics(joints))
}

impl Gauge<'_> {
    fn body(&self, body: usize) -> Option<BodyId> {
        self.simulation.model().body(&self.spec.bodies[body].name).ok()
    }

    /// Makes that of a body known, and returns its root.
    fn prepare(&mut self, body: usize) -> Option<BodyId> {
        let model = self.simulation.model();
        let root = model.root_of(self.body(body)?);
        if !self.trees.contains_key(&root) {
            let joints = Vec::from_iter(
                model.joints().filter(|&joint| model.joint_owner_name(joint) == model.body_owner_name(root)),
            );
            let inverse = dynamics(&self.simulation, &joints, root).mass_matrix().cholesky()?.inverse();
            self.trees.insert(root, Tree { base: inverse.nrows() - joints.len(), joints, inverse });
        }
        Some(root)
    }

    /// For the length Σ c q, whose joints are given by their names in the model.
    fn of_sum(&mut self, body: usize, terms: &[(String, f64)]) -> Option<f64> {
        let root = self.prepare(body)?;
        let tree = &self.trees[&root];
        let mut row = RowDVector::zeros(tree.inverse.nrows());
        for (name, coefficient) in terms {
            row[tree.base
                + tree.joints.iter().position(|&joint| self.simulation.model().joint_name(joint) == name)?] +=
                coefficient;
        }
        Some((&row * &tree.inverse).dot(&row))
    }

    /// The 6 × 6 matrix at a point of a body, in the world's axes.
    fn at_point(&mut self, body: usize, point: &Vector) -> Option<DMatrix<f64>> {
        let root = self.prepare(body)?;
        let tree = &self.trees[&root];
        let jacobian = dynamics(&self.simulation, &tree.joints, root).jacobian(self.body(body)?, point);
        Some(DMatrix::from_column_slice(6, 6, (&jacobian * &tree.inverse * jacobian.transpose()).as_slice()))
    }

    /// The means along the axes and about them, at its centre of mass.
    fn of_body(&mut self, body: usize) -> Option<[f64; 2]> {
        let matrix = self.at_point(body, &self.spec.bodies[body].inertia.center())?;
        Some([0, 3].map(|first| matrix.view((first, first), (3, 3)).trace() / 3.0))
    }

    /// The mean of its axes'.
    fn of_joint(&mut self, joint: usize) -> Option<f64> {
        let own = &self.spec.joints[joint];
        let names = fill::axis_names(&self.spec.joints[joint]);
        let each = names.iter().map(|name| self.of_sum(own.body, &[(name.clone(), 1.0)]));
        each.sum::<Option<f64>>().map(|sum| sum / names.len() as f64)
    }

    fn of_target(&mut self, target: Target, gear: f64) -> Option<f64> {
        let spec = self.spec;
        let terms = match target {
            Target::Joint(joint) => vec![(joint, gear)],
            Target::Tendon(tendon) => spec.tendons[tendon].joints.iter().map(|term| (term.0, gear * term.1)).collect(),
            Target::Ball(joint, axis) => {
                let terms = Vec::from_iter(fill::axis_names(&spec.joints[joint]).into_iter().zip(axis));
                return self.of_sum(spec.joints[joint].body, &terms);
            }
            Target::Site(site, wrench, reference) => {
                let (body, pose) = spec.frame_of(site);
                let (carrier, frame) = spec.frame_of(reference.unwrap_or(site));
                let axes = (spec.bodies[carrier].world_pose * frame).rotation;
                let row = RowDVector::from_iterator(
                    6,
                    [wrench.linear, wrench.angular].into_iter().flat_map(|part| (axes * part).data.0[0]),
                );
                return Some((&row * self.at_point(body, &pose.translation.vector)?).dot(&row));
            }
            Target::Nothing => return None,
        };
        let named = Vec::from_iter(terms.iter().map(|term| (spec.joints[term.0].name.clone(), term.1)));
        self.of_sum(spec.joints[terms[0].0].body, &named)
    }
}

pub(super) fn resolve(spec: &mut Spec) -> Result<(), Error> {
    let is_needed = spec.joints.iter().any(|joint| joint.response.is_some())
        || spec.actuators.iter().any(|actuator| actuator.damping_ratio.is_some())
        || spec.closures.iter().any(|closure| closure.rates.is_some());
    if !is_needed {
        return Ok(());
    }
    let model = fill::skeleton(spec).build().map_err(|cause| spec.place.error(cause))?;
    let mut gauge = Gauge { spec, simulation: Simulation::new(model), trees: HashMap::new() };
    let mass = |mobility: Option<f64>| mobility.filter(|&mobility| mobility > 0.0).map_or(0.0, f64::recip);
    let joints = Vec::from_iter(
        (0..spec.joints.len()).map(|joint| mass(spec.joints[joint].response.and_then(|_| gauge.of_joint(joint)))),
    );
    let actuators = spec
        .actuators
        .iter()
        .map(|own| mass(own.damping_ratio.and_then(|_| gauge.of_target(own.target, own.law.gear))));
    let actuators = Vec::from_iter(actuators);
    let closures = Vec::from_iter(spec.closures.iter().map(|closure| {
        let moving =
            closure.ends.iter().map(|end| end.0).find(|&body| spec.weld(body) > 0).filter(|_| closure.rates.is_some());
        let mobilities = moving.and_then(|body| gauge.of_body(body));
        [0, 1].map(|kind| mass(mobilities.map(|both| both[kind])))
    }));

    for (joint, mass) in spec.joints.iter_mut().zip(joints) {
        if let Some([time, ratio]) = joint.response {
            (joint.passive.stiffness, joint.passive.damping) = (mass / (time * ratio).powi(2), 2.0 * mass / time);
        }
    }
    for (actuator, mass) in spec.actuators.iter_mut().zip(actuators) {
        if let Some(ratio) = actuator.damping_ratio {
            actuator.law.bias[2] = -2.0 * ratio * (actuator.law.gain[0].max(0.0) * mass).sqrt();
        }
    }
    for (closure, [along, about]) in spec.closures.iter_mut().zip(closures) {
        // MuJoCo's error in rotation is half the angle, times `torquescale`.
        let masses = [along, about * (0.5 * closure.torque_scale).powi(2)];
        closure.gains = closure.rates.map(|rates| masses.map(|mass| rates.map(|rate| rate * mass)));
    }
    Ok(())
}

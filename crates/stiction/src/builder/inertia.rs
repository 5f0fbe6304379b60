//! Repairs to inertias with which a robot could not be simulated. Each comes with a warning.

use super::limits::MAX_REPAIRED_ENTRIES;
use crate::{Error, ErrorKind, Model, Shape};
use stiction_dynamics as dynamics;
use stiction_dynamics::Workspace;

/// A joint moves no inertia if its pivot is below these shares of its diagonal entry and of the robot's
/// mass (times 1 m²): that much is rounding.
const PIVOT_SHARE: f64 = 1e-10;
const MASS_SHARE: f64 = 1e-14;
/// Such a joint gets the inertia of its link's shapes at this density (kg/m³), and at least these, in kg and kg·m².
const DENSITY: f64 = 1000.0;
const LEAST_MASS: f64 = 1e-3;
const LEAST_MOMENT: f64 = 1e-6;

/// A mechanism's mass matrix at time zero, with its armatures, as a tree matrix.
pub(super) fn start_matrix(model: &Model, index: usize) -> Vec<f64> {
    let mechanism = &model.mechanisms[index];
    let mut matrix = Vec::new();
    dynamics::mass_matrix(
        &mechanism.tree,
        &model.kinematics_at(index, &model.initial.positions),
        &mut Workspace::default(),
        &mut matrix,
    );
    for (dof, armature) in model.armatures[mechanism.dofs.clone()].iter().enumerate() {
        matrix[mechanism.tree.topology().row(dof).end - 1] += armature;
    }
    matrix
}

/// The mass of a link's shapes at `DENSITY`, and about their mean moment around its origin.
fn shapes_inertia(model: &Model, mechanism: usize, link: usize) -> [f64; 2] {
    let shapes = model.placed_shapes(mechanism).filter(|(collider, ..)| collider.mount.link == link);
    let parts = shapes.filter_map(|(collider, shape, _)| Some((collider.mount.offset, Shape::mass_properties(shape)?)));
    let [volume, moment] = parts.fold([0.0; 2], |[volume, moment], (pose, part)| {
        let arm = pose.translation.vector + pose.rotation * part.center;
        [volume + part.volume, moment + (part.inertia.trace() + 2.0 * part.volume * arm.norm_squared()) / 3.0]
    });
    [(DENSITY * volume).max(LEAST_MASS), (DENSITY * moment).max(LEAST_MOMENT)]
}

/// Gives an armature to each joint that moves no inertia. It has no weight, so no mass is invented.
pub(super) fn add_missing_armatures(model: &mut Model, index: usize) -> Result<(), Error> {
    let (tree, dofs, joints) = (
        model.mechanisms[index].tree.clone(),
        model.mechanisms[index].dofs.clone(),
        model.mechanisms[index].joints.clone(),
    );
    let topology = tree.topology();
    let mut repaired = Vec::new();
    let mass: f64 =
        (usize::from(topology.base_dofs() == 0)..topology.links()).map(|link| tree.inertia(link).mass()).sum();
    if topology.base_dofs() > 0 && mass == 0.0 {
        return Err(Error::new(
            "its base floats, but it has no mass; give a link an <inertial>, or the robot a `density`",
        ));
    }
    for _ in 0..=dofs.len() {
        let mut matrix = start_matrix(model, index);
        for place in (0..dofs.len()).map(|dof| topology.row(dof).end - 1) {
            matrix[place] -= PIVOT_SHARE * matrix[place] + MASS_SHARE * mass;
        }
        let Err(failure) = dynamics::factorize(topology, &mut matrix) else {
            if !repaired.is_empty() {
                model.warnings.push(format!("these move no inertia, so each is given an armature; an <inertial> or an `armature` of your own replaces it: {}", repaired.join(", ")));
            }
            return Ok(());
        };
        if repaired.len() * matrix.len() > MAX_REPAIRED_ENTRIES {
            return Err(Error::new(format!(
                "over {} of its joints move no inertia, too many to repair; give its links an <inertial>, or its joints an `armature`",
                repaired.len()
            )).of(ErrorKind::Limit));
        }
        if let Some(number) = failure.dof.checked_sub(topology.base_dofs()) {
            let joint = &model.joints[joints.start + number];
            let [mass, moment] = shapes_inertia(model, index, number + 1);
            let (amount, unit) = if joint.slides { (mass, "kg") } else { (moment, "kg·m²") };
            repaired.push(format!("joint \"{}\" ({amount:.1e} {unit})", joint.name));
            model.armatures[joint.dof] += amount;
        } else {
            let [mass, moment] = shapes_inertia(model, index, 0);
            let first = failure.dof / 3 * 3;
            let (amount, unit) = if first == 0 { (mass, "kg") } else { (moment, "kg·m²") };
            repaired.push(format!("the floating base of \"{}\" ({amount:.1e} {unit})", model.mechanisms[index].name));
            model.armatures[dofs.start + first..][..3].iter_mut().for_each(|armature| *armature += amount);
        }
    }
    Err(Error::new("its mass matrix is singular: its inertias differ by too many decades"))
}

//! What can be read of a simulation, by the names that Python's methods pass.

use crate::model::{Model, index_of};
use crate::settings::joint_parameter;
use pyo3::PyResult;
use stiction::{ContactMode, Simulation};

/// The shape of one item's numbers.
pub(crate) fn shape(model: &Model, quantity: &str) -> Vec<usize> {
    let state = model.scenario.model.initial_state();
    match quantity {
        "positions" => vec![state.positions().len()],
        "velocities" => vec![state.velocities().len()],
        "pose" | "cartesian_pose" => vec![7],
        "rotation" => vec![3, 3],
        "velocity" | "contact_wrench" | "momentum" => vec![6],
        "center_of_mass" | "local_center_of_mass" => vec![3],
        "gains" => vec![2],
        "connection_gains" => vec![2, 3],
        "mujoco_state" => vec![model.scenario.model.mujoco_sizes().iter().sum()],
        "mujoco_dynamics" => vec![model.scenario.model.mujoco_sizes()[1] + 3, model.scenario.model.mujoco_sizes()[1]],
        "control" | "actuator_forces" => vec![model.scenario.model.actuator_names().len()],
        "tendon_lengths" => vec![model.scenario.model.tendon_names().len()],
        _ => Vec::new(),
    }
}

/// Appends a quantity of each of `items`: bodies, joints or controllers. One of the whole world takes any one item.
pub(crate) fn read(
    model: &Model,
    simulation: &Simulation,
    quantity: &str,
    items: &[usize],
    numbers: &mut Vec<f64>,
) -> PyResult<()> {
    let bodies = items.iter().map(|&item| model.body_ids[item]);
    let joints = items.iter().map(|&item| model.joint_ids[item]);
    let drives = joints.clone().map(|joint| simulation.drive(joint));
    match quantity {
        "time" => numbers.push(simulation.time()),
        "positions" => numbers.extend(simulation.state().positions()),
        "velocities" => numbers.extend(simulation.state().velocities()),
        "mujoco_state" => numbers.extend(<[_; 2]>::from(simulation.mujoco_state()).concat()),
        "mujoco_dynamics" => {
            let terms = simulation.mujoco_dynamics();
            numbers
                .extend(terms.mass_matrix.iter().chain([terms.bias, terms.passive, terms.actuator].iter().flatten()));
        }
        "connection_gains" => {
            numbers.extend(items.iter().flat_map(|&item| simulation.connection_gains(model.connection_ids[item])))
        }
        "control" => numbers.extend(simulation.control()),
        "actuator_forces" => numbers.extend(simulation.actuator_forces()),
        "tendon_lengths" => numbers.extend(simulation.tendon_lengths()),
        "kinetic_energy" => numbers.push(simulation.kinetic_energy()),
        "potential_energy" => numbers.push(simulation.potential_energy()),
        "pose" => numbers.extend(bodies.flat_map(|body| stiction::pose_to_array(&simulation.pose(body)))),
        "rotation" => bodies.for_each(|body| numbers.extend(simulation.pose(body).rotation.transpose().matrix())),
        "velocity" => numbers.extend(bodies.flat_map(|body| simulation.velocity(body).to_array())),
        "contact_wrench" => numbers.extend(bodies.flat_map(|body| simulation.contact_wrench(body).to_array())),
        "mass" => numbers.extend(bodies.map(|body| simulation.mass(body))),
        "friction" => numbers.extend(bodies.map(|body| simulation.friction(body))),
        "enabled" => numbers.extend(bodies.map(|body| f64::from(simulation.is_enabled(body)))),
        "attachment" => {
            numbers.extend(bodies.map(|body| simulation.attachment(body).map_or(-1.0, |to| to.index() as f64)))
        }
        "center_of_mass" => bodies.for_each(|body| numbers.extend(&simulation.center_of_mass(body))),
        "local_center_of_mass" => bodies.for_each(|body| numbers.extend(&simulation.local_center_of_mass(body))),
        "momentum" => numbers.extend(bodies.flat_map(|body| simulation.momentum(body).to_array())),
        "joint_position" => numbers.extend(joints.map(|joint| simulation.joint_position(joint))),
        "joint_velocity" => numbers.extend(joints.map(|joint| simulation.joint_velocity(joint))),
        "joint_effort" => numbers.extend(joints.map(|joint| simulation.joint_effort(joint))),
        "target" => numbers.extend(drives.map(|drive| drive.target)),
        "gains" => numbers.extend(drives.flat_map(|drive| [drive.stiffness, drive.damping])),
        "cartesian_pose" => numbers.extend(
            items
                .iter()
                .flat_map(|&item| stiction::pose_to_array(&simulation.cartesian_pose(model.cartesian_ids[item]))),
        ),
        _ => {
            let (_, parameter) = joint_parameter(quantity)?;
            numbers.extend(joints.map(|joint| simulation.joint_parameter(joint, parameter)));
        }
    }
    Ok(())
}

/// Appends for each contact its two bodies, position, normal and force, and 0, 1 or 2 for open, stick or slip;
/// then its two shapes, gap, slip, torque and friction.
pub(crate) fn contacts(model: &Model, simulation: &Simulation, numbers: &mut Vec<f64>) {
    for contact in simulation.contacts() {
        numbers.extend(contact.bodies.map(|body| index_of(&model.body_ids, &body) as f64));
        numbers.extend([contact.position, contact.normal, contact.force].iter().flatten());
        numbers.push(match contact.mode {
            ContactMode::Open => 0.0,
            ContactMode::Stick => 1.0,
            _ => 2.0,
        });
        numbers.extend([contact.shapes[0] as f64, contact.shapes[1] as f64, contact.gap]);
        numbers.extend(contact.slip.iter().chain(&contact.torque).chain([&contact.friction]));
    }
}

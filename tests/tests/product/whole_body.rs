//! The terms of a floating base against each other, and against differences of poses. `reference.rs` has Pinocchio's.

use stiction::nalgebra::{DVector, Vector3, Vector6};
use stiction::{Body, Mass, Motion, Part, Shape, Simulation, pose};
use stiction_tests::*;

/// A quadruped, and a body whose centre of mass is far from its origin, both tumbling.
fn tumblers() -> [Simulation; 2] {
    let mut dog = Run::scene("step = 1e-6\nrobot = [{ name = 'it', urdf = 'laikago', base = 'floating' }]").simulation;
    for (index, joint) in (0..).zip(dog.model().joints()) {
        let [low, high] = dog.model().joint_range(joint);
        dog.set_joint(joint, 0.5 * (low + high), f64::from(index).sin() * 3.0).unwrap();
        dog.set_joint_parameter(joint, stiction::JointParameter::Damping, 0.0).unwrap();
        dog.set_joint_parameter(joint, stiction::JointParameter::Friction, 0.0).unwrap();
    }
    let part = Part::new(Shape::Box { size: [0.1, 0.2, 0.3].into() }, pose([0.3, 0.1, -0.2], [0.1, 0.2, 0.3]));
    let mut builder = stiction::Builder::default().with_body(Body::compound("it", [part], Mass::Total(2.0)));
    builder.step = 1e-6;
    [dog, Simulation::new(builder.build().unwrap())].map(|mut simulation| {
        let base = simulation.model().body("it").unwrap();
        let twist = Motion::from_slice(&[1.0, -2.0, 0.5, 2.0, 1.0, -3.0]);
        simulation.place(base, &pose([1.0, 2.0, 3.0], [0.4, -0.3, 1.0]), &twist).unwrap();
        simulation
    })
}

#[test]
fn the_whole_body_terms_foretell_a_step() {
    for mut simulation in tumblers() {
        let model = simulation.model().clone();
        let base = model.body("it").unwrap();
        let foot = model.bodies().last().unwrap();
        let joints = Vec::from_iter(model.joints());
        let offset = Vector3::new(0.1, 0.0, -0.2);
        let rates = |simulation: &Simulation| {
            DVector::from_vec(
                simulation
                    .velocity(base)
                    .to_array()
                    .into_iter()
                    .chain(joints.iter().map(|&joint| simulation.joint_velocity(joint)))
                    .collect(),
            )
        };
        let of_point = |simulation: &Simulation| {
            let twist = simulation.velocity(foot);
            Vector6::from(Motion::new(twist.at(&(simulation.pose(foot).rotation * offset)), twist.angular).to_array())
        };
        let terms = simulation.dynamics(&joints).with_base(base).unwrap();
        let velocity = rates(&simulation);
        assert_near!((terms.jacobian(foot, &offset) * &velocity - of_point(&simulation)).norm(), 0.0, 1e-12);
        assert_near!(0.5 * velocity.dot(&(terms.mass_matrix() * &velocity)), simulation.kinetic_energy(), 1e-10);
        let momentum = simulation.momentum(base);
        assert_near!((terms.momentum_matrix(base) * &velocity - Vector6::from(momentum.to_array())).norm(), 0.0, 1e-11);
        let acceleration = terms.forward(&vec![0.0; velocity.len()]).unwrap();
        assert_near!(terms.inverse(acceleration.as_slice()).unwrap().norm(), 0.0, 1e-9);
        let foretold = terms.jacobian(foot, &offset) * &acceleration
            + Vector6::from(simulation.bias_acceleration(foot, &offset).to_array());
        let drift = terms.center_of_mass_jacobian(base) * &velocity;
        let centre = simulation.center_of_mass(base);
        let point = of_point(&simulation);

        simulation.step().unwrap();
        assert_near!(((rates(&simulation) - velocity) / 1e-6 - &acceleration).norm(), 0.0, 1e-3 * acceleration.norm());
        assert_near!(((of_point(&simulation) - point) / 1e-6 - foretold).norm(), 0.0, 1e-3 * foretold.norm());
        assert_near!(((simulation.center_of_mass(base) - centre) / 1e-6 - drift).norm(), 0.0, 1e-4);
        // In free fall, only gravity changes the momentum.
        let change = (simulation.momentum(base) - momentum) * 1e6;
        let mass = model.bodies().map(|body| simulation.mass(body)).sum::<f64>();
        assert_near!((change.linear + Vector3::z() * mass * GRAVITY).norm() + change.angular.norm(), 0.0, 1e-2);
    }
}

#[test]
fn a_links_centre_of_mass_is_that_of_all_that_hangs_on_it() {
    let elements = link("a", 1.0, "1 0 0", 0.1, "")
        + &axle("base", "a", [0.0; 3], [0.0, 0.0, 1.0])
        + &link("b", 3.0, "0 1 0", 0.1, "")
        + &axle("a", "b", [2.0, 0.0, 0.0], [0.0, 0.0, 1.0]);
    let simulation = Run::with_urdf("robot = [{ name = 'r', URDF }]", &elements).simulation;
    for (name, expected) in [("r", [1.75, 0.75, 0.0]), ("r.a", [1.75, 0.75, 0.0]), ("r.b", [2.0, 1.0, 0.0])] {
        assert_near!(
            (simulation.center_of_mass(simulation.model().body(name).unwrap()) - Vector3::from(expected)).norm(),
            0.0,
            1e-12
        );
    }
    assert!(simulation.dynamics(&[]).with_base(simulation.model().body("r").unwrap()).is_err());
}

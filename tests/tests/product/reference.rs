//! Poses and dynamics of vendors' robots against values computed with Pinocchio.

use serde_json::Value;
use stiction::nalgebra::{DMatrix, DVector, Matrix3, Quaternion, UnitQuaternion, Vector3};
use stiction::urdf::Description;
use stiction::{Builder, Pose, Robot, RobotTree, Simulation};
use stiction_dynamics::{self as dynamics, Kinematics, Workspace};
use stiction_tests::*;

const BASE_DOFS: [&str; 6] = ["base:vx", "base:vy", "base:vz", "base:wx", "base:wy", "base:wz"];

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().map_or_else(|| vec![value.as_f64().unwrap()], |items| items.iter().flat_map(numbers).collect())
}

#[track_caller]
fn assert_close(what: &str, actual: &[f64], expected: &[f64], tolerance: f64) {
    let (actual, expected) = (DVector::from_column_slice(actual), DVector::from_column_slice(expected));
    let error = (actual - &expected).amax();
    assert!(error <= tolerance * expected.amax() + 1e-15, "{what} is off by {error:e} of {:e}", expected.amax());
}

fn check_case(name: &str, description: &Description, order: &[Value], case: &Value) {
    let floating = !case["base_position"].is_null();
    let RobotTree { tree, links, .. } =
        if floating { RobotTree::floating(description) } else { RobotTree::fixed(description, Pose::identity()) };
    let joints: Vec<&str> = description.moving_joints().map(|joint| joint.name.as_str()).collect();
    let dofs: Vec<&str> = BASE_DOFS.into_iter().filter(|_| floating).chain(joints.iter().copied()).collect();
    let vector =
        |key: &str| DVector::from_iterator(dofs.len(), dofs.iter().map(|dof| case[key][dof].as_f64().unwrap()));

    // The reference's base coordinates are in the root link's axes, and ours in the world's.
    let mut positions = Vec::new();
    let mut turn = DMatrix::identity(dofs.len(), dofs.len());
    let mut drift = DVector::zeros(dofs.len());
    if floating {
        positions.extend(numbers(&case["base_position"]).into_iter().chain(numbers(&case["base_quaternion_xyzw"])));
        let rotation =
            UnitQuaternion::from_quaternion(Quaternion::new(positions[6], positions[3], positions[4], positions[5]))
                .to_rotation_matrix();
        [0, 3].into_iter().for_each(|corner| turn.view_mut((corner, corner), (3, 3)).copy_from(rotation.matrix()));
        let local = vector("v");
        drift.rows_mut(0, 3).copy_from(&(rotation * local.fixed_rows::<3>(3).cross(&local.fixed_rows::<3>(0))));
    }
    positions.extend(joints.iter().map(|joint| case["q"][joint].as_f64().unwrap()));
    let mut kinematics = Kinematics::default();
    let workspace = &mut Workspace::default();
    let gravity = Vector3::z() * -GRAVITY;
    dynamics::forward_kinematics(&tree, &positions, &mut kinematics);

    for (link, (carrier, offset)) in description.links.iter().zip(links) {
        let pose = kinematics.poses()[carrier] * offset;
        let expected = &case["link_poses"][&link.name];
        let rotation = Matrix3::from_row_slice(&numbers(&expected["rotation"]));
        assert_close(
            &format!("{name}: the rotation of {}", link.name),
            pose.rotation.matrix().as_slice(),
            rotation.as_slice(),
            1e-9,
        );
        assert!(
            (pose.translation.vector - Vector3::from_vec(numbers(&expected["position"]))).norm() < 1e-10,
            "{name}: {}",
            link.name
        );
    }

    let mut packed = Vec::new();
    dynamics::mass_matrix(&tree, &kinematics, workspace, &mut packed);
    let matrix = turn.transpose() * dynamics::to_dense(tree.topology(), &packed) * &turn;
    let listed = numbers(&case["mass_matrix"]);
    let place = |dof: usize| order.iter().position(|known| known == dofs[dof]).unwrap();
    let expected =
        DMatrix::from_fn(dofs.len(), dofs.len(), |row, column| listed[place(row) * order.len() + place(column)]);
    assert_close(&format!("{name}: the mass matrix"), matrix.as_slice(), expected.as_slice(), 1e-9);

    let velocities = &turn * vector("v");
    let accelerations = &turn * vector("a") + &drift;
    let mut result = vector("v");
    dynamics::gravity_forces(&tree, &kinematics, &gravity, workspace, result.as_mut_slice());
    assert_close(&format!("{name}: gravity"), result.as_slice(), (&turn * vector("gravity_forces")).as_slice(), 1e-9);
    dynamics::inverse_dynamics(
        &tree,
        &kinematics,
        velocities.as_slice(),
        accelerations.as_slice(),
        &gravity,
        workspace,
        result.as_mut_slice(),
    );
    assert_close(&format!("{name}: RNEA"), result.as_slice(), (&turn * vector("inverse_dynamics")).as_slice(), 1e-9);

    if let Some(condition) = case["mass_matrix_condition"].as_f64() {
        let forces = &turn * vector("tau");
        dynamics::forward_dynamics(
            &tree,
            &kinematics,
            velocities.as_slice(),
            forces.as_slice(),
            &gravity,
            workspace,
            result.as_mut_slice(),
        )
        .unwrap();
        let expected = &turn * vector("forward_dynamics") + &drift;
        assert_close(&format!("{name}: ABA"), result.as_slice(), expected.as_slice(), 1e-9_f64.max(1e-15 * condition));
    }

    // The same through a simulation. That would give a singular robot's joints some inertia.
    if floating && !case["forward_dynamics"].is_null() {
        let mut robot = Robot::new("it", description.clone());
        (robot.floating, robot.convex) = (true, Some(true));
        let mut simulation = Simulation::new(Builder::default().with_robot(robot).build().unwrap());
        simulation.set_state(&positions, velocities.as_slice()).unwrap();
        let base = simulation.model().body("it").unwrap();
        let joints = Vec::from_iter(simulation.model().joints());
        let terms = simulation.dynamics(&joints).with_base(base).unwrap();
        let close = |what: &str, actual: &[f64], expected: &[f64]| {
            assert_close(&format!("{name}: {what}"), actual, expected, 1e-9)
        };
        close("M", (turn.transpose() * terms.mass_matrix() * &turn).as_slice(), expected.as_slice());
        close("g", terms.gravity_forces().as_slice(), (&turn * vector("gravity_forces")).as_slice());
        close(
            "c + g",
            (terms.bias_forces() + terms.mass_matrix() * &drift).as_slice(),
            (&turn * vector("bias_forces")).as_slice(),
        );
        close(
            "τ",
            terms.inverse(accelerations.as_slice()).unwrap().as_slice(),
            (&turn * vector("inverse_dynamics")).as_slice(),
        );
        let forward = terms.forward((&turn * vector("tau")).as_slice()).unwrap();
        close("a", forward.as_slice(), (&turn * vector("forward_dynamics") + &drift).as_slice());
        close("the centre of mass", simulation.center_of_mass(base).as_slice(), &numbers(&case["center_of_mass"]));
    }
}

fn check_robot(reference: &Value, description: &Description) {
    let name = reference["robot"].as_str().unwrap();
    assert_near!(description.mass(), reference["total_mass"].as_f64().unwrap(), 1e-9);
    for base in [&reference["fixed_base"], &reference["floating_base"]].into_iter().filter(|base| !base.is_null()) {
        base["cases"]
            .as_array()
            .unwrap()
            .iter()
            .for_each(|case| check_case(name, description, base["dof_order"].as_array().unwrap(), case));
    }
}

pub fn reference(name: &str) -> Value {
    serde_json::from_str(&std::fs::read_to_string(data_folder().join(format!("dynamics/{name}.json"))).unwrap())
        .unwrap()
}

#[test]
#[ignore = "needs STICTION_DATA"]
fn every_vendor_robot_matches_pinocchio() {
    let files: Vec<_> =
        std::fs::read_dir(data_folder().join("dynamics")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(files.len() >= 18);
    for reference in files.iter().map(|path| reference(&path.file_stem().unwrap().to_string_lossy())) {
        check_robot(
            &reference,
            &Description::from_file(data_folder().join(reference["urdf"].as_str().unwrap()), &Default::default())
                .unwrap(),
        );
    }
}

#[test]
#[ignore = "needs STICTION_DATA"]
fn our_own_robots_have_their_vendors_dynamics() {
    for name in ["panda", "laikago"] {
        check_robot(&reference(name), &stiction_scenario::load_robot(name, &Default::default()).unwrap());
    }
}

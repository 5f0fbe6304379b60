//! Every solver, and every route through it, against the contact law itself.

mod scenes;

use fastrand::Rng;
use nalgebra::{DMatrix, DVector, Matrix3, Unit, Vector3};
use scenes::*;
use stiction_dynamics::{self as dynamics, Force, Inertia, Joint, Kinematics, Pose, Tree};
use stiction_solver::*;

const METHODS: [Method; 3] = [Method::Canal, Method::SubAdmm, Method::Pgs];

fn thorough(method: Method) -> Settings {
    let mut settings = Settings::new(method);
    (settings.tolerance, settings.max_iterations) = (1e-9, Some(if method == Method::Canal { 100 } else { 50_000 }));
    settings
}

fn solve(problem: &Problem, settings: &Settings) -> (Report, Solution) {
    let mut solution = Solution::cold(problem);
    (Solver::default().solve(problem, settings, &mut solution), solution)
}

/// Checks one contact's impulse and velocity, each as (normal, tangent, tangent), against Signorini and Coulomb.
#[track_caller]
fn assert_contact_law(impulse: Vector3<f64>, velocity: Vector3<f64>, friction: f64, tolerance: f64) {
    let bound = friction * impulse.x;
    let drag = impulse.yz();
    let slip = velocity.yz();
    assert!(
        impulse.x >= -1e-15 && velocity.x > -tolerance && (velocity.x < tolerance || impulse.x < tolerance),
        "{impulse} {velocity}"
    );
    assert!(drag.norm() <= bound * (1.0 + 1e-9) + 1e-15, "{impulse}");
    assert!((drag.dot(&slip) + bound * slip.norm()).abs() <= tolerance * (bound + slip.norm()), "{impulse} {velocity}");
}

/// A problem together with its own dense matrices.
struct Dense {
    problem: Problem,
    mass: DMatrix<f64>,
    momentum: DVector<f64>,
    jacobian: DMatrix<f64>,
}

/// Two branching trees and a sparse chain, tied by every kind of contact and row.
fn mixture(rng: &mut Rng) -> Dense {
    let mut problem = Problem::default();
    let mut mass = DMatrix::zeros(26, 26);
    let mut momentum = DVector::zeros(26);
    momentum.iter_mut().for_each(|entry| *entry = 0.3 * signed(rng));
    // Each port, with its twist as a 6×26 matrix.
    let mut ports = vec![(Port::GROUND, DMatrix::zeros(6, 26))];
    let mut first = 0;
    for (floating, links) in [(true, 7), (false, 5)] {
        let inertia = |rng: &mut Rng| Inertia::new(0.5 + rng.f64(), vector(rng) * 0.1, Matrix3::identity() * 0.05);
        let mut tree =
            if floating { Tree::floating(inertia(rng)) } else { Tree::fixed(Pose::identity(), Inertia::ZERO) };
        for link in 0..links {
            let parent = if rng.f64() < 0.7 { link } else { rng.usize(0..=link) };
            tree.add_link(
                parent,
                Pose::new(vector(rng) * 0.3, vector(rng)),
                Joint::Revolute(Unit::new_normalize(vector(rng))),
                inertia(rng),
            );
        }
        let dofs = tree.dofs();
        let mut kinematics = Kinematics::default();
        let mut packed = Vec::new();
        dynamics::forward_kinematics(&tree, &vec![0.5; tree.positions()], &mut kinematics);
        dynamics::mass_matrix(&tree, &kinematics, &mut Default::default(), &mut packed);
        let (rest, extra) = (vec![0.0; dofs], vec![0.02; dofs]);
        let mut terms = TreeTerms::new(kinematics.inertias(), &rest, &momentum.as_slice()[first..first + dofs]);
        (terms.mass_scale, terms.diagonal) = (2.0, &extra);
        let handle = problem.add_tree(tree.topology(), kinematics.axes(), &terms).unwrap();
        let block = dynamics::to_dense(tree.topology(), &packed) * 2.0 + DMatrix::identity(dofs, dofs) * 0.02;
        mass.view_mut((first, first), (dofs, dofs)).copy_from(&block);
        for link in [links - 1, links] {
            let mut twist = DMatrix::zeros(6, 26);
            twist.columns_mut(first, dofs).copy_from(&dynamics::jacobian(
                &tree,
                &kinematics,
                link,
                &kinematics.origin(),
            ));
            ports.push((handle.port(link), twist));
        }
        first += dofs;
    }
    let lower: Vec<_> = (0..8).map(|dof| (dof, dof, 3.0)).chain((1..8).map(|dof| (dof, dof - 1, -1.0))).collect();
    let (columns, mut twist): (Vec<_>, _) = ([7, 2, 3, 5].map(|dof| (dof, vector(rng))).into(), DMatrix::zeros(6, 26));
    lower.iter().for_each(|&(row, column, value)| {
        (mass[(18 + row, 18 + column)], mass[(18 + column, 18 + row)]) = (value, value)
    });
    columns.iter().for_each(|(dof, column)| twist.view_mut((0, 18 + dof), (3, 1)).copy_from(column));
    ports.push((problem.add_sparse(&lower, &momentum.as_slice()[18..], &[columns]).unwrap().port(0), twist));

    let mut rows = Vec::new();
    let row_of = |port: usize, wrench: Force| DMatrix::from_row_slice(1, 6, &wrench.to_array()) * &ports[port].1;
    for (sides, count, friction) in
        [([2, 0], 3, 0.3), ([2, 4], 8, 0.2), ([1, 2], 1, 0.3), ([5, 3], 1, 0.4), ([0, 1], 1, 0.0)]
    {
        let middle = [vector(rng) * 0.5, vector(rng) * 0.5];
        let normal = vector(rng).normalize();
        for _ in 0..count {
            let offset = vector(rng) * 0.2;
            let mut contact =
                Contact::new(sides.map(|side| ports[side].0), middle.map(|arm| arm + offset), normal, friction);
            (contact.bias, contact.compliance) =
                (Vector3::new(0.02 * rng.f64(), 0.0, 0.0), [if sides[0] == 5 { 0.3 } else { 0.0 }, 0.0]);
            problem.add_contact(contact).unwrap();
            let along = |axis: usize, side: usize| {
                row_of(sides[side], Force::at(contact.frame.column(axis).into(), &contact.arms[side]))
            };
            rows.extend((0..3).map(|axis| along(axis, 0) - along(axis, 1)));
        }
    }
    let unit = |dof: usize| DMatrix::from_fn(1, 26, |_, column| f64::from(column == dof));
    let wrench = Force::new(vector(rng), vector(rng));
    for (row, dense) in [
        (Row::new([Side::Joint(7, 1.0), Side::Joint(9, -2.0)], 0.0), unit(7) - unit(9) * 2.0),
        (Row::new([Side::Joint(14, -1.0), Side::Ground], 0.0).between(0.0, f64::INFINITY), -unit(14)),
        (Row::new([Side::Joint(20, 1.0), Side::Ground], 0.0).between(-0.05, 0.05), unit(20)),
        (
            Row::new([Side::Wrench(ports[1].0, wrench), Side::Joint(15, 1.0)], 0.3).compliant(2.0).between(-0.1, 0.1),
            row_of(1, wrench) + unit(15),
        ),
    ] {
        problem.add_row(row).unwrap();
        rows.push(dense);
    }
    Dense { problem, mass, momentum, jacobian: DMatrix::from_fn(rows.len(), 26, |row, column| rows[row][column]) }
}

#[test]
fn every_solver_obeys_the_law_on_every_kind_of_subsystem_and_constraint() {
    for (seed, method) in (0..12).flat_map(|seed| METHODS.map(|method| (seed, method))) {
        let Dense { problem, mass, momentum, jacobian } = mixture(&mut Rng::with_seed(seed));
        let (report, solution) = solve(&problem, &thorough(method));
        assert!(report.converged(), "{method:?}, seed {seed}: {report:?}");
        assert_eq!(report.residual, problem.residual(&solution.impulses));
        let (velocities, impulses) = (DVector::from_vec(solution.velocities), DVector::from_vec(solution.impulses));
        assert!((mass * &velocities - momentum - jacobian.transpose() * &impulses).norm() < 1e-10, "{method:?}");
        let rates = jacobian * velocities;
        for (index, contact) in problem.contacts().iter().enumerate() {
            let impulse: Vector3<f64> = impulses.fixed_rows::<3>(3 * index).into();
            let velocity =
                rates.fixed_rows::<3>(3 * index) + contact.bias + Vector3::x() * (contact.compliance[0] * impulse.x);
            assert_contact_law(impulse, velocity, contact.friction, 1e-7);
        }
        for (row, index) in problem.rows().iter().zip(3 * problem.contacts().len()..) {
            let impulse = impulses[index];
            let gap = rates[index] + row.bias + row.compliance * impulses[index];
            assert!((impulse - (impulse - gap).clamp(row.lower, row.upper)).abs() < 1e-7, "{method:?}: row {index}");
        }
    }
}

#[test]
fn subadmm_takes_the_same_steps_by_the_factor_and_by_articulated_bodies() {
    let problem = mixture(&mut Rng::with_seed(1)).problem;
    let [factored, articulated] = [TreeSolve::Factor, TreeSolve::Articulated].map(|route| {
        let mut settings = Settings::new(Method::SubAdmm);
        (settings.tree_solve, settings.max_iterations) = (route, Some(25));
        DVector::from_vec(solve(&problem, &settings).1.velocities)
    });
    assert!(factored != articulated && (factored - articulated).norm() < 1e-10);
}

#[test]
fn canal_solves_an_island_that_is_large_enough_for_the_sparse_factorisation() {
    let mut scene = spheres(&mut Rng::with_seed(0), 140);
    scene.friction = 0.1;
    let (report, solution) = scene.solve(&thorough(Method::Canal));
    assert!(report.converged(), "{report:?}");
    for ((touch, contact), impulse) in
        scene.touches.iter().zip(scene.problem().contacts()).zip(solution.impulses.chunks(3))
    {
        let velocity = contact.frame.tr_mul(&scene.relative_velocity(touch, &solution.velocities)) + contact.bias;
        assert_contact_law(Vector3::from_column_slice(impulse), velocity, 0.1, 1e-7);
    }
}

#[test]
fn the_unit_of_mass_changes_no_velocity() {
    let rng = &mut Rng::with_seed(4);
    for scene in [nut(rng, 0.3), dishes(rng, 0.4, 0.3), stack(rng), spheres(rng, 45), sliding_box(rng, 0.5)] {
        for method in METHODS {
            let velocities = |scale: f64| {
                DVector::from_vec(scene.clone().with_masses_scaled(scale).solve(&Settings::new(method)).1.velocities)
            };
            assert!(
                [1e-4, 1e4].into_iter().all(|scale| (velocities(scale) - velocities(1.0)).amax() < 1e-6),
                "{method:?}"
            );
        }
    }
}

#[test]
fn the_outcome_tells_a_contradiction_from_a_lack_of_iterations_or_time() {
    let mut problem = Problem::default();
    let body = problem.add_body(1.0, Matrix3::identity(), [0.0; 6], [0.0; 6]).unwrap();
    for speed in [-0.1, 0.1] {
        problem.add_row(Row::new([Side::Joint(body.dof(0), 1.0), Side::Ground], speed));
    }
    for method in METHODS {
        let report = solve(&problem, &Settings::new(method)).0;
        assert!(report.outcome == Outcome::Stalled && report.residual > 0.099, "{method:?}: {report:?}");

        let scene = dishes(&mut Rng::with_seed(0), 0.4, 0.3);
        let mut settings = Settings::new(method);
        settings.max_iterations = Some(1);
        assert_eq!(scene.solve(&settings).0.outcome, Outcome::OutOfIterations);
        (settings.max_iterations, settings.budget) = (None, Some(std::time::Duration::ZERO));
        assert_eq!(scene.solve(&settings).0.outcome, Outcome::OutOfTime);
    }
}

#[test]
fn a_contact_that_nothing_can_move_along_is_dropped() {
    assert_eq!(
        Problem::default().add_contact(Contact::new([Port::GROUND; 2], [Vector3::zeros(); 2], Vector3::z(), 0.5)),
        None
    );
}

#[test]
fn repairing_noisy_gaps_frees_a_nut_that_has_no_clearance() {
    let rng = &mut Rng::with_seed(2);
    let mut scene = nut(rng, 0.3);
    scene.bodies[0].load = Default::default();
    scene.bodies[0].load.angular.z = -0.3;
    assert!(!Solver::default().repair_gaps(&mut scene.problem(), 5e-6 / STEP));
    scene.touches.iter_mut().for_each(|touch| touch.gap = 10e-6 * signed(rng));
    let mut problem = scene.problem();
    assert!(!solve(&problem, &Settings::default()).0.converged());

    assert!(Solver::default().repair_gaps(&mut problem, 5e-6 / STEP));
    let (report, solution) = solve(&problem, &Settings::default());
    let pressure: f64 = solution.impulses.iter().step_by(3).sum::<f64>() / STEP;
    // Its weight on a 30° flank is 11 N, whose friction leaves three quarters of the torque.
    assert!(
        report.converged() && pressure < 15.0 && solution.velocities[5] < -0.7 * 0.3 / 9e-4 * STEP,
        "{report:?}, {pressure} N"
    );
}

#[test]
fn a_heap_of_uneven_bodies_obeys_the_law_to_its_granular_tolerance() {
    // Enough for several slabs of sweeps. Each body touches the ground and three earlier ones.
    let rng = &mut Rng::with_seed(8);
    let mut problem = Problem::default();
    let mut bodies = Vec::new();
    for index in 0..500_usize {
        let mass = 1.0 + rng.f64();
        let turn = nalgebra::Rotation3::new(vector(rng) * 3.0);
        let inertia = turn * Matrix3::from_diagonal(&Vector3::new(0.004, 0.007, 0.01)) * turn.inverse();
        let velocity = vector(rng) * 0.02;
        let port = problem
            .add_body(mass, inertia, [velocity.x, velocity.y, velocity.z, 0.0, 0.0, 0.0], [0.0; 6])
            .unwrap()
            .port(0);
        bodies.push((port, mass, inertia, velocity));
        for other in [1, 7, 30, 1000].map(|back| index.checked_sub(back).map_or(Port::GROUND, |other| bodies[other].0))
        {
            let normal = vector(rng).normalize();
            let mut contact =
                Contact::new([port, other], [vector(rng) * 0.02 - normal * 0.1, normal * 0.1], normal, 0.3);
            contact.bias.x = 0.02 * rng.f64();
            problem.add_contact(contact);
        }
    }
    let mut settings = Settings::default();
    settings.max_iterations = Some(5000);
    let (report, solution) = solve(&problem, &settings);
    assert!(report.converged() && report.method == Method::Pgs && report.tolerance == 1e-4, "{report:?}");

    let twist = |body: usize| dynamics::Motion::from_slice(&solution.velocities[6 * body..]);
    let mut wrenches = vec![Force::ZERO; bodies.len()];
    for (contact, impulse) in problem.contacts().iter().zip(solution.impulses.chunks(3).map(Vector3::from_column_slice))
    {
        let mut velocity = contact.bias;
        for ((port, arm), sign) in contact.ports.iter().zip(&contact.arms).zip([1.0, -1.0]) {
            if let Some(body) = bodies.iter().position(|body| body.0 == *port) {
                wrenches[body] += Force::at(contact.frame * impulse * sign, arm);
                velocity += contact.frame.tr_mul(&twist(body).at(arm)) * sign;
            }
        }
        assert_contact_law(impulse, velocity, 0.3, 3e-4);
    }
    for (index, ((_, mass, inertia, before), wrench)) in bodies.iter().zip(wrenches).enumerate() {
        assert!(
            ((twist(index).linear - before) * *mass - wrench.linear).norm()
                + (inertia * twist(index).angular - wrench.angular).norm()
                < 1e-12
        );
    }
}

#[test]
fn a_few_rows_alone_share_an_impulse_by_inertia_up_to_their_bounds() {
    // A body at 3 m/s is geared to one of twice its mass at rest, and braked by at most 0.6 N·s.
    let mut problem = Problem::default();
    let [light, heavy] = [(1.0, 3.0), (2.0, 0.0)].map(|(mass, speed)| {
        problem.add_body(mass, Matrix3::identity(), [speed, 0.0, 0.0, 0.0, 0.0, 0.0], [0.0; 6]).unwrap()
    });
    let gear = Row::new([Side::Joint(light.dof(0), 1.0), Side::Joint(heavy.dof(0), -1.0)], 0.0);
    for row in [gear, gear, Row::new([Side::Joint(heavy.dof(0), 1.0), Side::Ground], 0.0).between(-0.6, 0.6)] {
        problem.add_row(row);
    }
    let (report, solution) = solve(&problem, &Settings::default());
    assert!(
        report.converged() && [0, 6].iter().all(|&dof| (solution.velocities[dof] - 0.8).abs() < 1e-6),
        "{solution:?}"
    );
}

//! The algorithms check each other, and the laws of motion, on seeded random trees.

use fastrand::Rng;
use nalgebra::{DMatrix, DVector, Matrix3, Unit, Vector3};
use stiction_dynamics::*;

const GRAVITY: Vector3<f64> = Vector3::new(0.3, -0.2, -9.81);

fn vector(rng: &mut Rng) -> Vector3<f64> {
    Vector3::from_fn(|_, _| 2.0 * rng.f64() - 1.0)
}

fn values(rng: &mut Rng, count: usize) -> DVector<f64> {
    DVector::from_fn(count, |_, _| 2.0 * rng.f64() - 1.0)
}

fn inertia(rng: &mut Rng) -> Inertia {
    let root = Matrix3::from_columns(&[vector(rng), vector(rng), vector(rng)]) * 0.2;
    Inertia::new(0.2 + 3.0 * rng.f64(), vector(rng) * 0.2, root * root.transpose() + Matrix3::identity() * 0.01)
}

struct Case {
    tree: Tree,
    q: DVector<f64>,
    v: DVector<f64>,
    a: DVector<f64>,
}

impl Case {
    fn kinematics(&self, q: &DVector<f64>) -> Kinematics {
        let mut kinematics = Kinematics::default();
        forward_kinematics(&self.tree, q.as_slice(), &mut kinematics);
        kinematics
    }

    fn moved(&self, time: f64) -> Kinematics {
        let mut q = self.q.clone();
        integrate(&self.tree, q.as_mut_slice(), self.v.as_slice(), time);
        self.kinematics(&q)
    }

    fn packed_mass(&self, kinematics: &Kinematics) -> Vec<f64> {
        let mut packed = Vec::new();
        mass_matrix(&self.tree, kinematics, &mut Workspace::default(), &mut packed);
        packed
    }

    fn mass(&self, kinematics: &Kinematics) -> DMatrix<f64> {
        to_dense(self.tree.topology(), &self.packed_mass(kinematics))
    }

    fn forces(&self, v: &DVector<f64>, a: &DVector<f64>) -> DVector<f64> {
        let mut forces = DVector::zeros(self.tree.dofs());
        let kinematics = self.moved(0.0);
        let mut workspace = Workspace::default();
        inverse_dynamics(
            &self.tree,
            &kinematics,
            v.as_slice(),
            a.as_slice(),
            &GRAVITY,
            &mut workspace,
            forces.as_mut_slice(),
        );
        forces
    }
}

fn cases() -> impl Iterator<Item = Case> {
    (0..60).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let mut tree = match seed % 2 {
            0 => Tree::floating(inertia(rng)),
            _ => Tree::fixed(Pose::new(vector(rng) * 1000.0, vector(rng)), inertia(rng)),
        };
        for link in 0..seed as usize % 17 {
            let axis = Unit::new_normalize(vector(rng));
            let joint = if rng.f64() < 0.7 { Joint::Revolute(axis) } else { Joint::Prismatic(axis) };
            let parent = if rng.bool() { link } else { rng.usize(0..=link) };
            tree.add_link(parent, Pose::new(vector(rng) * 0.3, vector(rng) * 2.0), joint, inertia(rng));
        }
        Case { q: values(rng, tree.positions()), v: values(rng, tree.dofs()), a: values(rng, tree.dofs()), tree }
    })
}

#[track_caller]
fn assert_close(actual: &DVector<f64>, expected: &DVector<f64>, tolerance: f64) {
    assert!((actual - expected).norm() <= tolerance * (1.0 + expected.norm()), "{actual} is not {expected}");
}

#[test]
fn inverse_dynamics_is_the_mass_matrix_times_acceleration_plus_the_bias() {
    for case in cases() {
        let kinematics = case.moved(0.0);
        let workspace = &mut Workspace::default();
        let zero = &case.v * 0.0;
        let (mut bias, mut weight) = (zero.clone(), zero.clone());
        bias_forces(&case.tree, &kinematics, case.v.as_slice(), &GRAVITY, workspace, bias.as_mut_slice());
        gravity_forces(&case.tree, &kinematics, &GRAVITY, workspace, weight.as_mut_slice());
        assert_close(&case.forces(&case.v, &case.a), &(case.mass(&kinematics) * &case.a + bias), 1e-12);
        assert_close(&weight, &case.forces(&zero, &zero), 1e-12);
    }
}

#[test]
fn forward_dynamics_undoes_inverse_dynamics() {
    for case in cases() {
        let forces = case.forces(&case.v, &case.a);
        let mut a = &case.a * 0.0;
        let kinematics = case.moved(0.0);
        let workspace = &mut Workspace::default();
        forward_dynamics(
            &case.tree,
            &kinematics,
            case.v.as_slice(),
            forces.as_slice(),
            &GRAVITY,
            workspace,
            a.as_mut_slice(),
        )
        .unwrap();
        assert_close(&a, &case.a, 1e-10);
    }
}

#[test]
fn the_sparse_factor_agrees_with_dense_algebra() {
    for case in cases() {
        let kinematics = case.moved(0.0);
        let topology = case.tree.topology();
        let (dense, mut packed) = (case.mass(&kinematics), case.packed_mass(&kinematics));
        let mut x = &case.a * 0.0;
        multiply(topology, &packed, case.a.as_slice(), x.as_mut_slice());
        assert_close(&x, &(&dense * &case.a), 1e-13);
        factorize(topology, &mut packed).unwrap();
        solve(topology, &packed, x.as_mut_slice());
        assert_close(&x, &case.a, 1e-10);

        let link = topology.links() - 1;
        let rows = jacobian(&case.tree, &kinematics, link, &kinematics.poses()[link].translation.vector);
        let mut columns: Vec<_> = topology.chain(link).iter().map(|&dof| rows.column(dof).into_owned()).collect();
        let expected = (&rows * dense.try_inverse().unwrap() * rows.transpose()).diagonal();
        let actual = inverse_mass(topology, &packed, topology.chain(link), &mut columns);
        assert!((actual - expected).norm() <= 1e-10 * expected.norm());
    }
}

#[test]
fn the_jacobian_is_the_derivative_of_the_poses() {
    let step = 1e-4;
    let local = nalgebra::Point3::new(0.1, -0.2, 0.3);
    for case in cases() {
        let before = case.moved(-step);
        let now = case.moved(0.0);
        let after = case.moved(step);
        for link in 0..case.tree.topology().links() {
            let (from, to) = (before.poses()[link], after.poses()[link]);
            let twist = jacobian(&case.tree, &now, link, &(now.poses()[link] * local).coords) * &case.v;
            assert!((twist.rows(0, 3) - (to * local - from * local) / (2.0 * step)).norm() < 1e-6);
            let turn = (to.rotation * from.rotation.inverse()).into_inner();
            let expected = Vector3::new(turn.m32 - turn.m23, turn.m13 - turn.m31, turn.m21 - turn.m12) / (4.0 * step);
            assert!((twist.rows(3, 3) - expected).norm() < 1e-6);
        }
    }
}

#[test]
fn the_power_of_the_joint_forces_is_the_rate_of_change_of_energy() {
    let step = 1e-4;
    for case in cases() {
        let energy = |time: f64| {
            let kinematics = case.moved(time);
            let v = &case.v + &case.a * time;
            let shift = kinematics.origin() - case.moved(0.0).origin();
            let potential: f64 =
                kinematics.inertias().iter().map(|link| -link.mass() * GRAVITY.dot(&(link.center() + shift))).sum();
            0.5 * v.dot(&(case.mass(&kinematics) * &v)) + potential
        };
        let power = case.forces(&case.v, &case.a).dot(&case.v);
        let rate = (energy(step) - energy(-step)) / (2.0 * step);
        assert!((power - rate).abs() < 1e-5 * (1.0 + power.abs()), "{power} against {rate}");
    }
}

#[test]
fn a_massless_leaf_is_named_by_both_factorisations() {
    let mut tree = Tree::floating(inertia(&mut Rng::with_seed(1)));
    tree.add_link(0, Pose::identity(), Joint::Revolute(Vector3::z_axis()), Inertia::ZERO);
    let (mut kinematics, mut workspace, mut packed) = (Kinematics::default(), Workspace::default(), Vec::new());
    forward_kinematics(&tree, &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0], &mut kinematics);
    mass_matrix(&tree, &kinematics, &mut workspace, &mut packed);
    assert_eq!(factorize(tree.topology(), &mut packed).unwrap_err().dof, 6);
    let failure = forward_dynamics(&tree, &kinematics, &[0.0; 7], &[0.0; 7], &GRAVITY, &mut workspace, &mut [0.0; 7]);
    assert_eq!(failure.unwrap_err().dof, 6);
}

#[test]
fn torque_free_spin_keeps_energy_and_momentum_at_any_speed() {
    let inertia = Matrix3::from_diagonal(&Vector3::new(1.0, 2.0, 2.6));
    for speed in [10.0, 100.0, 1000.0] {
        let start = Vector3::new(0.1, 1.0, 0.2) * speed;
        let end = (0..2400).fold(start, |spin, _| torque_free_spin(&inertia, spin, 1.0 / 240.0));
        assert!((end.dot(&(inertia * end)) / start.dot(&(inertia * start)) - 1.0).abs() < 1e-6);
        assert!(((inertia * end).norm() / (inertia * start).norm() - 1.0).abs() < 1e-6);
    }
}

#[test]
fn the_derivatives_of_inverse_dynamics_are_its_central_differences() {
    for (seed, mut case) in (0..).zip(cases()) {
        // Ball joints too, with a hinge after each.
        let rng = &mut Rng::with_seed(seed);
        let links = case.tree.topology().links();
        for _ in 0..seed % 3 {
            let mut link = rng.usize(..links);
            for axis in 0..3 {
                let pose = if axis == 0 { Pose::new(vector(rng) * 0.3, vector(rng)) } else { Pose::identity() };
                link = case.tree.add_link(
                    link,
                    pose,
                    Joint::Spherical(axis),
                    if axis == 2 { inertia(rng) } else { Inertia::ZERO },
                );
            }
            case.tree.add_link(
                link,
                Pose::new(vector(rng) * 0.3, vector(rng)),
                Joint::Revolute(Vector3::x_axis()),
                inertia(rng),
            );
        }
        let tree = &case.tree;
        let dofs = case.tree.dofs();
        let workspace = &mut Workspace::default();
        let q = values(rng, tree.positions());
        let v = values(rng, dofs) * 3.0;
        let a = values(rng, dofs);
        let weights = values(rng, dofs);
        let kinematics = &case.kinematics(&q);
        let moving =
            Moving { tree, kinematics, velocities: v.as_slice(), accelerations: a.as_slice(), gravity: &GRAVITY };
        let jacobians = moving.jacobians(workspace);
        for dof in 0..dofs {
            let unit = DVector::from_fn(dofs, |row, _| f64::from(row == dof));
            let forces = |shift: f64, boost: f64| {
                let mut changed = Case { tree: tree.clone(), q: q.clone(), v: &v + &unit * boost, a: a.clone() };
                integrate(tree, changed.q.as_mut_slice(), unit.as_slice(), shift);
                changed.forces(&changed.v, &a)
            };
            assert_close(&jacobians[0].column(dof).into(), &((forces(1e-4, 0.0) - forces(-1e-4, 0.0)) / 2e-4), 1e-6);
            // They are quadratic in the velocities, so any difference is exact.
            assert_close(&jacobians[1].column(dof).into(), &((forces(0.0, 1.0) - forces(0.0, -1.0)) / 2.0), 1e-10);
        }
        for (gradient, jacobian) in moving.gradients(weights.as_slice(), workspace).into_iter().zip(jacobians) {
            assert_close(&gradient.into(), &jacobian.tr_mul(&weights), 1e-12);
        }
    }
}

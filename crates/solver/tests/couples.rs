//! Rolling and torsional friction in random problems, against the law itself.

mod scenes;

use fastrand::Rng;
use nalgebra::Vector3;
use scenes::*;
use stiction_dynamics::Motion;
use stiction_solver::*;

fn with_couples(scene: &Scene, lengths: [f64; 2]) -> Problem {
    let mut problem = scene.problem();
    (0..scene.touches.len()).for_each(|contact| _ = problem.add_couple(contact, lengths, &Vector3::zeros()).unwrap());
    problem
}

/// Each part is within its bound, and does the least work that the bound allows.
fn assert_couple_law(scene: &Scene, problem: &Problem, solution: &Solution, lengths: [f64; 2], tolerance: f64) {
    let spin = |body: usize| Motion::from_slice(&solution.velocities[6 * body..]).angular;
    for (couple, &impulse) in problem.couples().iter().zip(problem.of_couples(&solution.impulses)) {
        let Touch { first, second, normal, .. } = &scene.touches[couple.contacts.start];
        let turning = spin(*first) - second.map_or(Vector3::zeros(), spin);
        let torque = couple.torque(impulse);
        let load: f64 = couple.contacts.clone().map(|contact| solution.impulses[3 * contact]).sum();
        let parts = |vector: Vector3<f64>| [normal * normal.dot(&vector), vector - normal * normal.dot(&vector)];
        for ((torque, turning), length) in parts(torque).into_iter().zip(parts(turning)).zip(lengths) {
            let bound = length * load;
            let scale = scene.bodies[*first].mass * scene.bodies[*first].gyration.x;
            assert!(torque.norm() <= bound * (1.0 + 1e-9) + 1e-18);
            let excess = torque.dot(&turning) + bound * turning.norm();
            assert!(excess <= tolerance * (bound + scale * turning.norm()), "{torque} {turning} {bound}");
        }
    }
}

fn cases(rng: &mut Rng) -> [(Scene, f64); 3] {
    [(spheres(rng, 14), 0.005), (sliding_box(rng, 0.4), 0.1), (spheres(rng, 3), 0.005)]
}

#[test]
fn every_solver_obeys_the_law_of_couples() {
    let mut rng = Rng::with_seed(1);
    for shares in [[0.02, 0.02], [0.3, 0.3], [0.1, 0.0], [0.0, 0.1]].repeat(5) {
        for (scene, size) in cases(&mut rng) {
            let lengths = shares.map(|share| share * size);
            let problem = with_couples(&scene, lengths);
            for &method in Method::PRODUCTION {
                let mut settings = Settings::new(method);
                let mut solution = scene.cold_start(&problem);
                settings.tolerance = 1e-8;
                settings.max_iterations = Some(if method.is_second_order() { 100 } else { 100_000 });
                let report = Solver::default().solve(&problem, &settings, &mut solution);
                assert!(report.converged(), "{shares:?} {} {report:?}", scene.bodies.len());
                assert_couple_law(&scene, &problem, &solution, lengths, 1e-4);
            }
        }
    }
}

#[test]
fn the_points_of_a_face_share_one_couple() {
    let problem = with_couples(&sliding_box(&mut Rng::with_seed(2), 0.4), [0.01; 2]);
    assert_eq!(Vec::from_iter(problem.couples().iter().map(|couple| couple.contacts.clone())), vec![0..4; 1]);
}

#[test]
fn a_heaps_sweeps_obey_it_too() {
    let scene = spheres(&mut Rng::with_seed(3), 700);
    let lengths = [5e-4, 1e-3];
    let problem = with_couples(&scene, lengths);
    let mut settings = Settings::default();
    let mut solution = scene.cold_start(&problem);
    (settings.granular_tolerance, settings.max_iterations) = (Some(1e-5), Some(20_000));
    let report = Solver::default().solve(&problem, &settings, &mut solution);
    assert!(report.converged() && report.method == Method::Pgs, "{report:?}");
    assert_couple_law(&scene, &problem, &solution, lengths, 0.02);
}

#[test]
fn a_warm_start_needs_few_factorisations() {
    let mut rng = Rng::with_seed(4);
    let mut counts = Vec::new();
    for _ in 0..20 {
        let mut scene = spheres(&mut rng, 14);
        let settings = Settings::new(Method::Canal);
        let lengths = [1e-3; 2];
        let mut solution = scene.cold_start(&with_couples(&scene, lengths));
        assert!(Solver::default().solve(&with_couples(&scene, lengths), &settings, &mut solution).converged());
        // Newton's method squares an error, so one of 0.1% is gone after a step or two.
        scene.bodies.iter_mut().for_each(|body| body.twist = body.twist * 1.001);
        let report = Solver::default().solve(&with_couples(&scene, lengths), &settings, &mut solution);
        assert!(report.converged());
        counts.push(report.factorizations);
    }
    counts.sort_unstable();
    assert!(counts[10] <= 2, "{counts:?}");
}

#[test]
fn a_saved_step_holds_its_couples_as_constants() {
    let scene = sliding_box(&mut Rng::with_seed(5), 0.4);
    let problem = with_couples(&scene, [0.01; 2]);
    let mut solution = scene.cold_start(&problem);
    assert!(Solver::default().solve(&problem, &Settings::default(), &mut solution).converged());
    let saved = GlobalProblem::from_step(&problem, &solution, &[0, 1, 2, 3, 4, 5]).unwrap();
    assert!(saved.summary.to_string().contains("1 couple of rolling and torsional friction"));
    assert!(saved.problem.reduced().error(&saved.solution.reactions) < 1e-5);
    let velocities = saved.problem.velocities(&saved.solution.reactions);
    assert!(velocities.iter().zip(&solution.velocities).all(|(own, other)| (own - other).abs() < 1e-9));
}

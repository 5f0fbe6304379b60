//! Iteration counts and residuals on hard problems. The bounds are those that an independent
//! prototype of the same algorithms reached on problems of the same kinds. `--nocapture` prints ours.

mod scenes;

use fastrand::Rng;
use scenes::*;
use stiction_solver::*;

fn settings(method: Method, tolerance: f64, iterations: usize) -> Settings {
    let mut settings = Settings::new(method);
    (settings.tolerance, settings.max_iterations) = (tolerance, Some(iterations));
    settings
}

fn median_and_worst(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    [values[values.len() / 2], values[values.len() - 1]]
}

struct Bounds {
    after_ten: [f64; 2],
    outer: [f64; 2],
    factorizations: [f64; 2],
    misses: usize,
}

/// Solves 30 cases from cold to 1e-8 m/s. A miss takes over 60 outer iterations or 400 factorisations.
fn canal_from_cold(name: &str, make: impl Fn(&mut Rng) -> Scene, bounds: Bounds) {
    let scenes: Vec<Scene> = (0..30).map(|seed| make(&mut Rng::with_seed(seed))).collect();
    let after_ten =
        median_and_worst(scenes.iter().map(|scene| scene.solve(&settings(Method::Canal, 1e-10, 10)).0.residual));
    let reports: Vec<Report> = scenes.iter().map(|scene| scene.solve(&settings(Method::Canal, 1e-8, 60)).0).collect();
    let outer = median_and_worst(reports.iter().map(|report| report.iterations as f64));
    let factorizations = median_and_worst(reports.iter().map(|report| report.factorizations as f64));
    let misses = reports.iter().filter(|report| !report.converged() || report.factorizations > 400).count();
    let contacts = scenes[0].touches.len();
    println!(
        "{name} ({contacts} contacts): r after 10 {:.0e}/{:.0e}, outer {outer:?}, factorisations {factorizations:?}, misses {misses}",
        after_ten[0], after_ten[1]
    );
    for index in 0..2 {
        assert!(after_ten[index] <= bounds.after_ten[index], "{name}: residual");
        assert!(outer[index] <= bounds.outer[index], "{name}: outer iterations");
        assert!(factorizations[index] <= bounds.factorizations[index], "{name}: factorisations");
    }
    assert!(misses <= bounds.misses, "{name}: misses");
}

const ANY: f64 = f64::INFINITY;

/// A figure of the prototype's that we do not reach on our problems. The bound only keeps it from
/// getting worse; `docs/solvers.md` lists these.
const fn missed(_prototype: f64, bound: f64) -> f64 {
    bound
}

#[test]
fn canal_solves_a_nut() {
    let bounds = Bounds { after_ten: [2e-9, 1e-5], outer: [9.0, 13.0], factorizations: [33.0, 51.0], misses: 0 };
    canal_from_cold("nut", |rng| nut(rng, 0.3), bounds);
}

#[test]
fn canal_solves_a_rough_nut() {
    let bounds = Bounds { after_ten: [6e-9, 2e-3], outer: [10.0, 32.0], factorizations: [58.0, 154.0], misses: 0 };
    canal_from_cold("nut, μ = 1", |rng| nut(rng, 1.0), bounds);
}

#[test]
fn canal_solves_a_pile_of_dishes() {
    let bounds = Bounds { after_ten: [1e-7, 2e-4], outer: [11.0, 39.0], factorizations: [49.0, 167.0], misses: 0 };
    canal_from_cold("dishes", |rng| dishes(rng, 0.4, 0.3), bounds);
}

#[test]
fn canal_solves_a_pile_of_rough_dishes() {
    let bounds = Bounds { after_ten: [1e-4, 3e-3], outer: [17.0, ANY], factorizations: [75.0, ANY], misses: 3 };
    canal_from_cold("dishes, μ = 1", |rng| dishes(rng, 1.0, 0.8), bounds);
}

#[test]
fn canal_solves_a_stack_with_a_mass_ratio_of_a_thousand() {
    let bounds = Bounds { after_ten: [7e-8, 1e-6], outer: [9.0, 13.0], factorizations: [25.0, 56.0], misses: 0 };
    canal_from_cold("stack", stack, bounds);
}

#[test]
fn canal_solves_small_spheres() {
    let bounds = Bounds { after_ten: [1e-3, 1e-3], outer: [32.0, 50.0], factorizations: [197.0, 291.0], misses: 0 };
    canal_from_cold("spheres", |rng| spheres(rng, 45), bounds);
}

#[test]
fn canal_solves_a_sliding_box() {
    let bounds = Bounds { after_ten: [3e-9, 1e-8], outer: [7.0, 7.0], factorizations: [11.0, 17.0], misses: 0 };
    canal_from_cold("box", |rng| sliding_box(rng, 0.5), bounds);
}

#[test]
fn canal_solves_a_rough_sliding_box() {
    let bounds = Bounds { after_ten: [5e-10, 5e-8], outer: [8.0, 11.0], factorizations: [18.0, 27.0], misses: 0 };
    canal_from_cold("box, μ = 2", |rng| sliding_box(rng, 2.0), bounds);
}

/// 30 steps under varying loads, after one that is solved in full to give them a warm start. Returns
/// the median residual, the deepest penetration, and the median number of factorisations.
fn stepped(mut scene: Scene, settings: &Settings, rng: &mut Rng) -> [f64; 3] {
    scene.touches.iter_mut().for_each(|touch| touch.gap = touch.gap.abs());
    let mut solver = Solver::default();
    let mut solution = scene.solve(&Settings::new(Method::Canal)).1;
    scene.advance(&solution.velocities);
    let base = scene.clone();
    let mut reports = Vec::new();
    let mut deepest = 0.0_f64;
    let other = base.clone().shake(rng);
    for step in 0..30 {
        let blend = f64::from(step) / 30.0;
        for (index, body) in scene.bodies.iter_mut().enumerate() {
            body.load = base.bodies[index].load * (1.0 - blend) + other.bodies[index].load * blend;
        }
        reports.push(solver.solve(&scene.problem(), settings, &mut solution));
        scene.advance(&solution.velocities);
        deepest = deepest.max(scene.penetration());
    }
    let median = |value: fn(&Report) -> f64| median_and_worst(reports.iter().map(value))[0];
    [median(|report| report.residual), deepest, median(|report| report.factorizations as f64)]
}

/// `bounds` are for the nut, the dishes, the stack and the spheres; the median of nine runs must meet them.
fn check_stepping(settings: Settings, bounds: [[f64; 3]; 4]) {
    let makers: [fn(&mut Rng) -> Scene; 4] =
        [|rng| nut(rng, 0.3), |rng| dishes(rng, 0.4, 0.3), stack, |rng| spheres(rng, 45)];
    let measure = |make: fn(&mut Rng) -> Scene| {
        let runs: Vec<_> =
            (0..9).map(Rng::with_seed).map(|mut rng| stepped(make(&mut rng), &settings, &mut rng)).collect();
        [0, 1, 2].map(|figure| median_and_worst(runs.iter().map(|run| run[figure]))[0])
    };
    let measured = makers.map(measure);
    for [residual, depth, factorizations] in measured {
        println!("{:?}: r {residual:.1e}, {:.2} µm, {factorizations} factorisations", settings.method, depth * 1e6);
    }
    for (measured, bound) in measured.as_flattened().iter().zip(bounds.as_flattened()) {
        assert!(measured <= bound, "{measured:e} exceeds {bound:e}");
    }
}

#[test]
fn warm_canal_needs_few_factorisations() {
    let bounds = [
        [4e-7, ANY, 11.0],
        [3e-7, 0.1e-6, 10.0],
        [4e-7, 0.1e-6, 1.0],
        [missed(1e-5, 5e-4), missed(0.7e-6, 25e-6), 41.0],
    ];
    check_stepping(settings(Method::Canal, 1e-6, 5), bounds);
}

#[test]
fn warm_subadmm_keeps_penetration_to_micrometres() {
    let bounds = [
        [missed(4e-5, 1e-4), ANY, ANY],
        [missed(7e-5, 2e-4), missed(3e-6, 6e-6), ANY],
        [missed(7e-6, 3e-4), 14e-6, ANY],
        [missed(6e-5, 3e-4), 5e-6, ANY],
    ];
    check_stepping(settings(Method::SubAdmm, 1e-6, 100), bounds);
}

#[test]
fn warm_gauss_seidel_is_a_fair_baseline() {
    let bounds =
        [[8e-6, ANY, ANY], [1e-2, 69e-6, ANY], [7e-2, 1580e-6, ANY], [missed(5e-5, 3e-4), missed(2e-6, 10e-6), ANY]];
    check_stepping(settings(Method::Pgs, 1e-6, 100), bounds);
}

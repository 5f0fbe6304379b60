//! The tolerance and the worst constraint.

use crate::{Recording, built_in, step, written};
use stiction::Simulation;

#[test]
fn an_unconverged_step_is_an_event_and_its_worst_contact_is_marked() {
    let mut residuals = Vec::new();
    let (recording, simulation) =
        Recording::with(&built_in("heavy-stack", &["solver.name=pgs"]), |recorder, simulation| {
            residuals.extend((0..4).map(|_| step(recorder, simulation, 1).residual));
        });
    assert_eq!(recording.last("plots/tolerance"), [simulation.model().solver().tolerance.log10()]);
    let events = recording.events(&format!("not converged: the residual is {:.1e} m/s against 1e-6", residuals[0]));
    assert!(recording.events("").len() == 1 && events[0].1.contains("at the contact of \"cube"), "{events:?}");

    let label = &recording.texts("world/worst", "Points3D:labels")[1][0];
    assert!(label.ends_with(&format!("{:.1e} m/s", residuals.into_iter().fold(0.0, f64::max))), "{label}");
    let mark = recording.vectors("world/worst", "Points3D:positions")[1][0];
    let is_marked = |contact: stiction::Contact| {
        let is_named = |&body: &stiction::BodyId| label.contains(simulation.model().body_name(body));
        contact.bodies.iter().all(is_named)
            && (contact.position.cast() - stiction::nalgebra::Vector3::from(mark)).norm() < 5e-3
    };
    assert!(simulation.contacts().any(is_marked));
}

#[test]
fn a_run_that_converges_has_no_such_event() {
    assert_eq!(Recording::run(&built_in("heavy-stack", &[]), 24).0.events(""), []);
}

/// One sweep over a light ball under a heavy one leaves the contact that it came to last satisfied. So the other has the
/// whole residual, and the ball that rests apart has none.
#[test]
fn the_worst_constraint_is_the_one_that_is_violated() {
    let ball = |name: &str, mass: f64, [x, z]: [f64; 2]| {
        format!(
            "[[body]]\nname = '{name}'\nshape = {{ type = 'sphere', radius = 0.1 }}\nmass = {mass}\nposition = [{x}, 0, {z}]\n"
        )
    };
    let balls =
        [ball("apart", 1.0, [1.0, 0.1]), ball("light", 1.0, [0.0, 0.1]), ball("heavy", 1e3, [0.0, 0.3])].concat();
    let scenario =
        written(&format!("duration = 1\nground = {{}}\nsolver = {{ name = 'pgs', max_iterations = 1 }}\n{balls}"));
    let mut simulation = Simulation::new(scenario.model.clone());
    let (report, worst) = (simulation.step().unwrap(), simulation.worst_constraint().unwrap());
    let speed = |name: &str| simulation.velocity(scenario.model.body(name).unwrap()).linear.z;
    let [lower, upper] = [speed("light").abs(), (speed("heavy") - speed("light")).abs()];
    let (other, height) = if lower > upper { ("ground", 0.0) } else { ("heavy", 0.2) };
    assert!(!report.converged() && worst.residual == report.residual && lower.max(upper) > 10.0 * lower.min(upper));
    assert!(worst.name.contains("light") && worst.name.contains(other), "{worst:?}");
    assert!((worst.position - stiction::nalgebra::Vector3::z() * height).norm() < 1e-3, "{worst:?}");
}

#[test]
fn a_closure_can_be_the_worst_constraint() {
    let scenario = written(
        "duration = 1\nsolver = { name = 'pgs', max_iterations = 1 }
        body = [
            { name = 'light', shape = { type = 'sphere', radius = 0.1 }, mass = 1, position = [0, 0, 1] },
            { name = 'heavy', shape = { type = 'sphere', radius = 0.1 }, mass = 1000, position = [0, 0, 0.5] }]
        closure = [
            { name = 'upper', type = 'point', body = 'light', position = [0, 0, 0.2] },
            { name = 'lower', type = 'point', body = 'heavy', to = 'light', position = [0, 0, 0.3] }]",
    );
    let mut simulation = Simulation::new(scenario.model.clone());
    assert!(!simulation.step().unwrap().converged());
    let worst = simulation.worst_constraint().unwrap();
    let gap = |name| simulation.connection_gap(scenario.model.connection(name).unwrap());
    let (name, height) = if gap("upper") > gap("lower") { ("upper", 1.2) } else { ("lower", 0.8) };
    assert!(worst.name == format!("the closure \"{name}\"") && (worst.position.z - height).abs() < 1e-3, "{worst:?}");
}

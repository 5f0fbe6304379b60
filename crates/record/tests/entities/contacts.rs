//! Points, cones, pairs and grasps.

use crate::{Recording, assert_near, built_in, from_manual, written};
use stiction::ContactMode;
use stiction::nalgebra::Vector3;

const GRAVITY: f64 = 9.81;

/// Two cubes of this size and of 2 kg, on a friction of 0.5: one is pushed with 4 N, and the other slides.
fn cubes(size: f64) -> String {
    let cube = format!("shape = {{ type = 'box', size = [{size}, {size}, {size}] }}, mass = 2, friction = 0.5");
    format!(
        "duration = 1\nground = {{ friction = 0.5 }}\nbody = [
        {{ name = 'held', {cube}, position = [0, 0, {0}], force = [4, 0, 0] }},
        {{ name = 'sliding', {cube}, position = [0, {1}, {0}], velocity = [3, 0, 0] }}]",
        0.5 * size,
        3.0 * size
    )
}

fn vector(point: [f32; 3]) -> Vector3<f64> {
    Vector3::from(point).cast()
}

#[test]
fn a_point_tells_its_bodies_gap_forces_slip_and_share() {
    let (recording, simulation) = Recording::run(&written(&cubes(0.1)), 24);
    for (mode, path) in [(ContactMode::Stick, "world/contacts/stick"), (ContactMode::Slip, "world/contacts/slip")] {
        let contacts: Vec<_> = simulation.contacts().filter(|contact| contact.mode == mode).collect();
        let check = |component, value: fn(&stiction::Contact) -> f64| {
            let expected: Vec<_> = contacts.iter().map(value).collect();
            assert_near(recording.numbers(path, component).pop().unwrap(), &expected);
        };
        assert!(contacts.len() >= 3);
        check("Contact:gap", |contact| contact.gap);
        check("Contact:normal_force", |contact| contact.force.z.abs());
        check("Contact:tangential_force", |contact| contact.force.xy().norm());
        check("Contact:slip_speed", |contact| contact.slip.norm());
        check("Contact:friction_share", |contact| contact.force.xy().norm() / (0.5 * contact.force.z.abs()));
        let names =
            |contact: &stiction::Contact| contact.bodies.map(|body| simulation.model().body_name(body)).join(" – ");
        assert_eq!(
            recording.texts(path, "Contact:bodies").pop().unwrap(),
            contacts.iter().map(names).collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_pair_has_its_weight_as_force_and_uses_all_its_friction_when_it_slides() {
    let (recording, _) = Recording::run(&written(&cubes(0.1)), 24);
    for body in ["held", "sliding"] {
        assert!((recording.last(&format!("pairs/force/{body}/ground"))[0] - 2.0 * GRAVITY).abs() < 1e-3);
    }
    assert!((recording.last("pairs/friction_share/sliding/ground")[0] - 1.0).abs() < 1e-6);
    // Its corners may also pull against each other.
    assert!((4.0 / GRAVITY - 1e-6..0.9).contains(&recording.last("pairs/friction_share/held/ground")[0]));
    let labels = recording.texts("world/contacts/labels", "Points3D:labels").pop().unwrap();
    assert!(labels.contains(&"held – ground: 19.6 N".into()), "{labels:?}");
}

#[test]
fn cones_open_by_the_friction_and_fit_parts_of_any_size() {
    for size in [0.004, 0.1, 20.0] {
        let (recording, simulation) = Recording::run(&written(&cubes(size)), 2);
        let lines = |path: &str| {
            let rows =
                recording.chunks(path).flat_map(|chunk| chunk.iter_slices::<&[[f32; 3]]>("LineStrips3D:strips".into()));
            rows.last()
                .unwrap()
                .into_iter()
                .map(|line| line.iter().copied().map(vector).collect())
                .collect::<Vec<Vec<_>>>()
        };
        let (cones, normals) = (lines("world/contacts/cones"), lines("world/contacts/normals"));
        let arrows = recording.vectors("world/contacts/forces", "Arrows3D:vectors").pop().unwrap();
        let loaded: Vec<_> = simulation.contacts().filter(|contact| contact.mode != ContactMode::Open).collect();
        assert!(loaded.len() >= 6 && [cones.len(), normals.len(), arrows.len()] == [loaded.len(); 3]);
        for (((contact, cone), normal), arrow) in loaded.iter().zip(cones).zip(normals).zip(arrows) {
            let axis = normal[1] - normal[0];
            let arrow = vector(arrow);
            assert!((normal[0] - contact.position).norm() < 1e-5 * size && axis.normalize().z > 0.999_999);
            assert!((arrow.normalize() - contact.force.normalize() * contact.force.z.signum()).norm() < 1e-5);
            assert!((0.05 * size..size).contains(&arrow.norm()), "{size}: {arrow}");
            for edge in cone.iter().map(|point| point - normal[0]).filter(|edge| edge.norm() > 0.0) {
                assert!((edge.xy().norm() / edge.z - 0.5).abs() < 1e-3 && (edge.z / arrow.z - 1.0).abs() < 1e-3);
            }
        }
    }
}

#[test]
fn the_heaviest_pairs_are_plotted_and_so_are_those_that_are_named() {
    let text = "duration = 1\nground = {}\nrecording = { pairs = [['ground', 'ball0']] }
        [[body]]\nname = 'ball'\ncount = 30\nshape = { type = 'sphere', radius = 0.1 }\nmass = '1 + i'\nposition = ['i', 0, 0.1]";
    let (recording, _) = Recording::run(&written(text), 200);
    let plotted: Vec<_> =
        (0..30).filter(|ball| !recording.scalars(&format!("pairs/force/ball{ball}/ground")).is_empty()).collect();
    assert_eq!(plotted, [22, 23, 24, 25, 26, 27, 28, 29]);
    assert!((recording.last("pairs/force/ground/ball0")[0] - GRAVITY).abs() < 1e-3);
    // A pair's plot goes back to before it was chosen.
    assert_eq!(recording.times("pairs/force/ball29/ground")[0], 0.0);
}

#[test]
fn a_pair_with_a_robot_sums_its_links_and_a_grasp_that_holds_is_no_event() {
    let (recording, simulation) = Recording::run(&built_in("panda-pick", &["recording.pairs=[['cube','arm']]"]), 840);
    let squeeze: f64 = (simulation.contacts().filter(|contact| contact.position.z > 0.1))
        .map(|contact| contact.force.dot(&contact.normal))
        .sum();
    assert!(squeeze > 29.0);
    assert_near(recording.last("pairs/force/cube/arm"), &[squeeze]);
    assert_eq!(recording.events(""), []);
    let cube = simulation.pose(simulation.model().body("cube").unwrap()).translation.vector;
    assert_near(recording.vectors("focus", "Transform3D:translation").concat().pop().unwrap(), cube.as_slice());
}

#[test]
fn a_grasp_that_slips_is_an_event_when_the_arm_lifts() {
    let (recording, _) = Recording::run(&from_manual("slip.toml", "friction=0.2"), 216);
    let (time, text) = recording.events("\"bar\" starts to slip").pop().unwrap();
    assert!((0.6..0.7).contains(&time) && text.contains("press with 30.0 N, so friction holds only 6.00 N"), "{text}");
    assert!((recording.last("pairs/force/bar/ground")[0] - (0.8 * GRAVITY - 6.0)).abs() < 0.1);
}

#[test]
fn a_wedged_peg_sticks_on_both_sides() {
    let scenario = from_manual("wedge.toml", "friction=1");
    let (recording, _) = Recording::run(&scenario, scenario.steps);
    let points = recording.vectors("world/contacts/stick", "Points3D:positions").pop().unwrap();
    assert!(points.iter().any(|point| point[0] < -0.009) && points.iter().any(|point| point[0] > 0.009));
    assert!(recording.vectors("world/contacts/slip", "Points3D:positions").pop().unwrap().is_empty());
}

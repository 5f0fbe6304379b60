//! Height fields.

use crate::concave::{bolt, bowl, cuboid, meshed, torus};
use std::sync::Arc;
use stiction::nalgebra::Vector3;
use stiction::*;
use stiction_scenario::{LoadOptions, Scenario};
use stiction_tests::solids::hull_wheel;
use stiction_tests::*;

/// A fixed square field of `cells` a side, with heights from x and y.
fn field(size: f64, cells: usize, mut height: impl FnMut(f64, f64) -> f64) -> Body {
    let place = |node: usize| size * (node as f64 / cells as f64 - 0.5);
    let nodes = (0..=cells).flat_map(|row| (0..=cells).map(move |column| (column, row)));
    let heights = nodes.map(|(column, row)| height(place(column), place(row))).collect();
    let shape = Shape::Heightfield(Arc::new(Heightfield::new([size; 2], cells + 1, heights).unwrap()));
    Body::new("terrain", shape, Mass::Fixed)
}

fn rough(seed: u64) -> Body {
    let mut dice = fastrand::Rng::with_seed(seed);
    field(3.0, 50, |_, _| 0.02 * dice.f64())
}

pub fn shapes() -> [(&'static str, Shape); 10] {
    [
        ("sphere", Shape::Sphere { radius: 0.03 }),
        ("box", cuboid([0.16, 0.1, 0.05])),
        ("capsule", Shape::Capsule { radius: 0.02, length: 0.15 }),
        ("cylinder", Shape::Cylinder { radius: 0.05, length: 0.12 }),
        ("ellipsoid", Shape::Ellipsoid { size: [0.14, 0.1, 0.06].into() }),
        ("hull", hull_wheel(0.06, 0.04, 12)),
        ("dish", bowl(0.002)),
        ("bolt", bolt(0.03, 0.0035)),
        ("mesh", meshed(&bowl(0.002), 24)),
        ("field", torus()),
    ]
}

fn on(terrain: Body, mover: Body) -> Run {
    Run::new(&Builder::default().with_body(terrain).with_body(mover), Method::Auto)
}

#[test]
fn nothing_catches_on_the_seams_of_a_flat_field() {
    let velocity = Vector3::new(0.8, 0.6, 0.0);
    let lying = pose([0.0, 0.0, 0.05], [std::f64::consts::FRAC_PI_2, 0.0, 0.6_f64.atan2(0.8)]);
    let upright = pose([0.0, 0.0, 0.05], [0.0; 3]);
    for (shape, start, rolls) in [
        (cuboid([0.1; 3]), upright, false),
        (hull_wheel(0.06, 0.1, 12), upright, false),
        (Shape::Cylinder { radius: 0.06, length: 0.1 }, upright, false),
        (Shape::Sphere { radius: 0.05 }, upright, true),
        (Shape::Cylinder { radius: 0.05, length: 0.2 }, lying, true),
        (Shape::Capsule { radius: 0.05, length: 0.2 }, lying, true),
    ] {
        let spin = if rolls { Vector3::z().cross(&velocity) / 0.05 } else { Vector3::zeros() };
        let mut mover = Body::new("mover", shape.clone(), Mass::Total(1.0)).moving(velocity.into(), spin.into());
        (mover.pose, mover.friction) = (start, if rolls { 0.8 } else { 0.0 });
        let mut run = on(field(4.0, 100, |_, _| 0.0), mover);
        for _ in 0..240 {
            let error = (run.advance(STEP).velocity("mover").linear - velocity).norm();
            assert!(error < 1e-4, "{shape:?} is off by {error} m/s");
        }
    }
}

#[test]
fn a_box_on_a_sloping_field_obeys_coulomb() {
    for (slope, friction) in [(0.4_f64, 0.5), (0.7, 0.5)] {
        let mut mover = block("mover", [0.1, 0.1, 0.04], 1.0).with_friction(friction);
        let normal = Vector3::new(slope, 0.0, 1.0).normalize();
        mover.pose = pose((normal * 0.02).into(), [0.0, slope.atan(), 0.0]);
        let mut run = on(field(4.0, 57, |x, _| -slope * x).with_friction(friction), mover);
        let expected = (GRAVITY * (normal.x - friction * normal.z)).max(0.0);
        assert_near!(run.advance(1.0).velocity("mover").linear.norm(), expected, 1e-4);
        assert_near!(run.force("mover").dot(&normal), GRAVITY * normal.z, 1e-3);
    }
}

#[test]
fn every_shape_lands_on_rough_ground_and_is_borne_by_it() {
    for ((name, shape), seed) in shapes().into_iter().flat_map(|own| (0..4).map(move |seed| (own.clone(), seed))) {
        let mut mover = Body::new("mover", shape, Mass::Total(0.3));
        mover.pose = pose([0.01, 0.02, 0.2], [0.5 + seed as f64, 0.2, 0.3]);
        let mut run = on(rough(seed), mover);
        let energy = |run: &Run| run.simulation.kinetic_energy() + run.simulation.potential_energy();
        let start = energy(&run);
        let mut borne = 0.0;
        for step in 0..720 {
            assert!(energy(run.advance(STEP)) <= start, "{name} gains energy");
            borne += if step >= 480 { run.force("mover").z / 240.0 } else { 0.0 };
        }
        assert!(run.penetration < 3e-4 && run.position("mover").z > 0.0, "{name}, {seed}: {} m deep", run.penetration);
        assert!((borne / (0.3 * GRAVITY) - 1.0).abs() < 0.03, "{name}, {seed}: {borne} N");
    }
}

#[test]
fn a_plank_rests_on_peaks_and_on_ridges() {
    let is_line = |place: f64| (place.abs() - 0.1).abs() < 1e-9;
    let peaks = field(1.0, 10, |x, y| if is_line(x) && is_line(y) { 0.1 } else { 0.0 });
    let ridges = field(1.0, 10, |x, _| if is_line(x) { 0.1 } else { 0.0 });
    let mut rod = Body::new("plank", Shape::Cylinder { radius: 0.01, length: 0.5 }, Mass::Total(1.0));
    rod.pose = pose([0.0, 0.03, 0.12], [0.0, std::f64::consts::FRAC_PI_2, 0.0]);
    let plank = block("plank", [0.5, 0.33, 0.02], 1.0).at([0.01, 0.02, 0.12]);
    for (terrain, mover) in [(peaks, plank.clone()), (ridges.clone(), plank), (ridges, rod)] {
        let mut run = on(terrain, mover);
        assert_near!(run.advance(1.0).position("plank").z, 0.11, 1e-6);
        assert_near!(run.force("plank").z, GRAVITY, 1e-4);
    }
}

#[test]
fn a_ball_rests_in_a_groove_on_both_its_sides() {
    let ball = Body::new("ball", Shape::Sphere { radius: 0.05 }, Mass::Total(1.0)).with_friction(0.0);
    let mut run = on(field(1.0, 10, |x, _| x.abs()), ball.at([0.0, 0.013, 0.1]));
    assert_near!(run.advance(1.0).position("ball").z, 0.05 * 2.0_f64.sqrt(), 1e-6);
}

#[test]
fn what_starts_below_the_surface_comes_out_on_top() {
    for ((name, shape), depth) in shapes().into_iter().flat_map(|own| [0.02, 0.15].map(|depth| (own.clone(), depth))) {
        let [lower, _] = shape.corners(&Pose::identity());
        let mut run = on(rough(1), Body::new("mover", shape, Mass::Total(0.3)).at([0.01, 0.02, -lower.z - depth]));
        let report = run.advance(5.0).step();
        assert!(report.penetration < 1e-4 && run.position("mover").z > 0.0, "{name} from {depth} m: {report:?}");
    }
}

#[test]
fn its_sides_are_walls() {
    for (name, shape) in shapes() {
        let mover = Body::new("mover", shape, Mass::Total(0.3)).at([-0.8, 0.1, -2.0]).moving([1.0, 0.0, 0.0], [0.0; 3]);
        let mut run = Run::new(&weightless().with_body(field(1.0, 10, |_, _| 0.0)).with_body(mover), Method::Auto);
        let place = run.advance(0.6).position("mover");
        assert!(place.x < -0.5 + 1e-4 && place.z < -1.5 && run.penetration < 3e-4, "{name} is at {place}");
    }
}

#[test]
fn a_field_that_is_lifted_carries_its_load() {
    let mut run = Run::scene(
        "[[body]]\nname = 'lift'\nshape = { type = 'heightfield', size = [1, 1], heights = [[0, 0], [0, 0]] }\n\
         motion = { velocity = [0.05, 0, 0.1] }\n\
         [[body]]\nname = 'cube'\nshape = { type = 'box', size = [0.1, 0.1, 0.1] }\nmass = 1\nposition = [0, 0, 0.05]",
    );
    assert_near!((run.advance(1.0).velocity("cube").linear - Vector3::new(0.05, 0.0, 0.1)).norm(), 0.0, 1e-6);
}

#[test]
fn rows_run_along_x_and_go_up_y_in_a_table_and_in_a_picture() {
    let picture = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/format-2/hill.png");
    let table = "heights = [[0, 0, 0], [0, 0.3, '0.3 * 32768 / 65535'], [0, '0.3 * 1000 / 65535', 0]]".into();
    for source in [table, format!("file = '{picture}', height = 0.3")] {
        for (x, y, level) in [(0.0, 0.0, 65535.0), (1.0, 0.0, 32768.0), (0.0, 0.5, 1000.0), (-0.5, 0.0, 32767.5)] {
            let mut run = Run::scene(&format!(
                "[[body]]\nname = 'hill'\nshape = {{ type = 'heightfield', size = [2, 1], {source} }}\nfixed = true\n\
                 [[body]]\nname = 'mast'\nshape = {{ type = 'sphere', radius = 0.01 }}\nfixed = true\nposition = [{x}, {y}, 1]\n\
                 [[sensor]]\nname = 'ray'\ntype = 'ray'\nbody = 'mast'\ndirection = [0, 0, -1]"
            ));
            assert_near!(run.advance(STEP).reading("ray")[0], 1.0 - 0.3 * level / 65535.0, 1e-12);
        }
    }
}

#[test]
fn a_bad_field_is_explained() {
    let text_file = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    for (keys, body, words) in [
        ("size = [1, 1]".into(), "fixed = true", "either `heights` or a `file`"),
        ("size = [1, 1], heights = [[0, 0], [0]]".into(), "fixed = true", "row 2 of `heights` has 1 values"),
        ("size = [1, 1], heights = [[0, 0]]".into(), "fixed = true", "at least 2 rows"),
        ("size = [1, 0], heights = [[0, 0], [0, 0]]".into(), "fixed = true", "`size` must be positive"),
        ("size = [1, 1], heights = [[0, 0], [0, 1e9]]".into(), "fixed = true", "height 2 of row 2"),
        ("size = [1, 1], heights = [[0, 0], [0, 0]], height = 1".into(), "fixed = true", "goes with a `file`"),
        ("size = [1, 1], heights = [[0, 0], [0, 0]]".into(), "mass = 1", "must be fixed"),
        ("size = [1, 1], file = 'absent.png', height = 1".into(), "fixed = true", "absent.png"),
        (format!("size = [1, 1], file = '{text_file}'"), "fixed = true", "needs a `height`"),
        (format!("size = [1, 1], file = '{text_file}', height = 1"), "fixed = true", "not a readable PNG"),
    ] {
        let text = format!("duration = 1\n[[body]]\nname = 'hill'\nshape = {{ type = 'heightfield', {keys} }}\n{body}");
        let message = Scenario::from_text(&text, "bad.toml", &LoadOptions::default()).err().unwrap().to_string();
        assert!(["bad.toml", "hill", words].iter().all(|word| message.contains(word)), "{message}");
    }
}

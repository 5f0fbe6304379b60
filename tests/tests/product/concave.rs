//! Threads, dishes, meshes and fields.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;
use stiction::nalgebra::Vector3;
use stiction::*;
use stiction_tests::*;

pub fn bolt(diameter: f64, pitch: f64) -> Shape {
    Shape::Thread(Arc::new(Thread::bolt(diameter, pitch, 16.0 * pitch).unwrap()))
}

fn nut(diameter: f64, pitch: f64) -> Shape {
    Shape::Thread(Arc::new(Thread::nut(diameter, pitch, 0.8 * diameter, 0.02 * pitch).unwrap()))
}

pub fn bowl(padding: f64) -> Shape {
    Shape::Dish(Dish::new([0.04, 0.0], [0.08, 0.045], padding).unwrap())
}

/// The shape as it would come back from an STL file: unwelded, and in single precision.
pub fn meshed(shape: &Shape, facets: usize) -> Shape {
    let surface = shape.surface(facets).unwrap();
    let vertices: Vec<_> = surface
        .triangles
        .as_flattened()
        .iter()
        .map(|&index| surface.vertices[index as usize].cast::<f32>().cast())
        .collect();
    let triangles: Vec<_> =
        (0..surface.triangles.len() as u32).map(|index| [3 * index, 3 * index + 1, 3 * index + 2]).collect();
    let mesh = TriangleMesh::new(&vertices, &triangles).unwrap();
    assert_eq!(mesh.repairs(), Default::default(), "{facets}");
    Shape::Mesh(Arc::new(mesh))
}

pub fn cuboid(size: [f64; 3]) -> Shape {
    Shape::Box { size: size.into() }
}

/// A steel nut, eight pitches up its bolt.
fn screw(shapes: [Shape; 2], pitch: f64, friction: f64) -> Builder {
    let [bolt, nut] = shapes;
    let nut = Body::new("nut", nut, Mass::Density(7850.0)).at([0.0, 0.0, 8.0 * pitch]).with_friction(friction);
    Builder::default().with_body(Body::new("bolt", bolt, Mass::Fixed).with_friction(friction)).with_body(nut)
}

/// The nut's turns and drop over some seconds, and the share of the lost height that became motion.
fn run_down(run: &mut Run, seconds: f64) -> [f64; 3] {
    run.advance(0.05);
    let height = run.position("nut").z;
    let kinetic = run.simulation.kinetic_energy();
    let potential = run.simulation.potential_energy();
    let step = run.simulation.model().step();
    let turns: f64 =
        (0..(seconds / step) as usize).map(|_| -run.advance(step).velocity("nut").angular.z * step / TAU).sum();
    [
        turns,
        height - run.position("nut").z,
        (run.simulation.kinetic_energy() - kinetic) / (potential - run.simulation.potential_energy()),
    ]
}

#[test]
fn a_nut_runs_down_a_smooth_bolt_and_holds_on_a_rough_one() {
    // An M20×2.5 thread locks near tan(2.48°) cos 30° = 0.0375.
    for (step, friction) in
        [STEP, STEP / 4.0].into_iter().flat_map(|step| [0.0, 0.02, 0.06].map(|friction| (step, friction)))
    {
        let mut builder = screw([bolt(0.02, 0.0025), nut(0.02, 0.0025)], 0.0025, friction);
        builder.step = step;
        let mut run = Run::new(&builder, Method::Auto);
        let [turns, drop, kept] = run_down(&mut run, 0.8);
        assert!(if friction < 0.03 { turns > 0.4 } else { turns.abs() < 1e-6 }, "μ = {friction}: {turns} turns");
        assert_near!(drop, 0.0025 * turns, 1e-6);
        assert!(friction > 0.0 || (kept - 1.0).abs() < 0.01, "{kept}");
        assert_near!(run.penetration, 0.0, 5e-6);
    }
}

#[test]
fn a_nut_made_of_plain_triangles_does_the_same() {
    let shapes = [meshed(&bolt(0.02, 0.0025), 128), meshed(&nut(0.02, 0.0025), 128)];
    for friction in [0.0, 0.02, 0.06] {
        let mut run = Run::new(&screw(shapes.clone(), 0.0025, friction), Method::Auto);
        let [turns, drop, kept] = run_down(&mut run, 0.7);
        println!(
            "μ = {friction}: {turns} turns, {drop} m, {kept} kept, {:e} deep, {} unconverged",
            run.penetration, run.unconverged
        );
        assert!(if friction < 0.03 { turns > 0.2 } else { turns.abs() < 1e-3 }, "μ = {friction}: {turns} turns");
        assert_near!(drop, 0.0025 * turns, 2e-5);
        assert!(friction > 0.0 || (kept - 1.0).abs() < 0.1, "{kept}");
        assert_near!(run.penetration, 0.0, 2e-5);
    }
}

#[test]
fn threads_have_their_real_sizes_and_advance_a_pitch_a_turn() {
    for (diameter, pitch) in [(0.004, 0.0007), (0.01, 0.0015), (0.02, 0.0025)] {
        let shank = bolt(diameter, pitch).surface(48).unwrap().vertices.into_iter().filter(|vertex| vertex.z > 0.0);
        assert_near!(shank.map(|vertex| 2.0 * vertex.xy().norm()).fold(0.0, f64::max), diameter, 1e-12);

        let mut builder = screw([bolt(diameter, pitch), nut(diameter, pitch)], pitch, 0.15);
        builder.bodies[1].mass = Mass::Total(0.01);
        builder.bodies[1].torque.z = -0.01 * diameter * (0.15 * GRAVITY + 10.0 * diameter);
        let mut run = Run::new(&builder, Method::Auto);
        let mut turns = 0.0;
        let height = run.advance(0.05).position("nut").z;
        while turns < 3.0 && run.simulation.time() < 10.0 {
            turns -= run.advance(STEP).velocity("nut").angular.z * STEP / TAU;
        }
        assert!(
            turns >= 3.0 && run.penetration < 0.01 * pitch,
            "M{}: {turns} turns, {} deep",
            diameter * 1e3,
            run.penetration
        );
        assert_near!(height - run.position("nut").z, turns * pitch, 0.03 * pitch);
    }
}

#[test]
fn a_nut_that_is_run_down_stops_on_the_bolts_head() {
    let mut run = Run::new(&screw([bolt(0.02, 0.0025), nut(0.02, 0.0025)], 0.0025, 0.01), Method::Auto);
    assert_near!(run.advance(4.0).position("nut").z, 0.0, 1e-4);
    assert_near!(run.penetration, 0.0, 5e-5);
}

#[test]
fn a_ball_rests_on_the_floor_of_a_free_bowl_and_bowls_nest() {
    for shape in [bowl(0.0015), meshed(&bowl(0.0015), 48)] {
        let dish = |index: i32| {
            Body::new(format!("bowl{index}"), shape.clone(), Mass::Total(0.1)).with_friction(0.2).at([
                0.001 * f64::from(index % 2),
                0.0,
                0.005 + 0.02 * f64::from(index),
            ])
        };
        let ball = Body::new("ball", Shape::Sphere { radius: 0.01 }, Mass::Total(0.02)).at([0.005, 0.0, 0.15]);
        let mut run = Run::new(
            &Builder::default().with_ground(Ground::default()).with_body(dish(0)).with_body(ball),
            Method::Auto,
        );
        assert_near!(run.advance(1.0).position("ball").z, 0.003 + 0.01, 1e-5);

        let mut run = Run::new(
            &(0..5).map(dish).fold(Builder::default().with_ground(Ground::default()), Builder::with_body),
            Method::Auto,
        );
        // Walls 3 mm thick at this slope are 4.5 mm apart vertically.
        assert_near!(run.advance(1.5).position("bowl4").z, 0.0015 + 4.0 * 0.003 * 0.04_f64.hypot(0.045) / 0.04, 4e-4);
        assert_near!(run.force("ground").z, -0.5 * GRAVITY, 0.02);
        assert_near!(run.penetration, 0.0, 1e-4);
    }
}

#[test]
fn meshes_rest_without_jitter_for_a_minute() {
    let cube = Body::new("cube", meshed(&cuboid([0.05; 3]), 4), Mass::Total(0.5)).at([0.0, 0.0, 0.025]);
    let twin = Body::new("top", meshed(&cuboid([0.05; 3]), 4), Mass::Total(0.2)).at([0.0, 0.0, 0.075]);
    let mut bar = Body::new("top", meshed(&cuboid([0.096, 0.02, 0.02]), 4), Mass::Total(0.2));
    bar.pose = pose([0.003, 0.002, 0.06], [0.0, 0.0, 0.3]);
    for top in [twin, bar] {
        let mut run = Run::new(
            &Builder::default().with_ground(Ground::default()).with_body(cube.clone()).with_body(top),
            Method::Auto,
        );
        let contacts = run.advance(0.5).step().contacts;
        for _ in 0..60 * 240 {
            assert_eq!(run.step().contacts, contacts);
            assert_near!(run.velocity("top").linear.norm() + run.velocity("cube").linear.norm(), 0.0, 1e-6);
        }
        assert_near!(run.force("top").z, 0.2 * GRAVITY, 1e-4);
        assert_near!(run.force("ground").z, -0.7 * GRAVITY, 1e-4);
    }
}

#[test]
fn nothing_leaves_a_thin_cup_that_is_shaken_with_its_lid_on() {
    let cup = Shape::Dish(Dish::new([0.03, 0.0], [0.03, 0.06], 0.0005).unwrap());
    for (cup, lid) in
        [(cup.clone(), cuboid([0.07, 0.07, 0.001])), (meshed(&cup, 32), meshed(&cuboid([0.07, 0.07, 0.001]), 4))]
    {
        let mut builder = Builder::default().with_body(Body::compound(
            "cup",
            vec![(cup, Pose::identity()), (lid, Pose::translation(0.0, 0.0, 0.0605))],
            Mass::Total(1e3),
        ));
        for (index, shape) in [Shape::Sphere { radius: 0.005 }, Shape::Sphere { radius: 0.005 }, cuboid([0.01; 3])]
            .into_iter()
            .enumerate()
        {
            builder.bodies.push(Body::new(format!("inside{index}"), shape, Mass::Total(0.004)).at([
                0.001,
                0.002 * index as f64,
                0.01 + 0.015 * index as f64,
            ]));
        }
        let mut run = Run::new(&builder, Method::Auto);
        let cup = run.simulation.model().body("cup").unwrap();
        for step in 0..480 {
            // 2 m/s, in a direction that changes abruptly ten times a second.
            let angle = 2.4 * f64::from(step / 24);
            let velocity = Motion::new(
                Vector3::new(angle.cos(), (3.0 * angle).sin(), angle.sin()).normalize() * 2.0,
                Vector3::zeros(),
            );
            run.simulation.place(cup, &run.pose("cup"), &velocity).unwrap();
            run.step();
            for place in
                (0..3).map(|index| run.pose("cup").inv_mul(&run.pose(&format!("inside{index}"))).translation.vector)
            {
                assert!(place.xy().norm() < 0.025 && (0.005..0.056).contains(&place.z), "step {step}: {place}");
            }
        }
        // Nothing gets as far as the middle of a wall.
        assert_near!(run.penetration, 0.0, 5e-4);
    }
}

#[test]
fn a_corner_that_slides_round_a_faceted_wall_stays_inside_it() {
    let cup = meshed(&Shape::Dish(Dish::new([0.03, 0.0], [0.03, 0.06], 0.0005).unwrap()), 32);
    for trial in 0..200 {
        let mut cube = Body::new("cube", cuboid([0.01; 3]), Mass::Total(0.004)).at([0.0, -0.0215, 0.0055]);
        cube.pose.rotation = stiction::nalgebra::Rotation3::new(Vector3::z() * (0.1 * f64::from(trial)));
        cube.velocity.linear.x = 0.5 + 0.004 * f64::from(trial);
        cube.friction = 0.0;
        let builder = Builder::default().with_body(Body::new("cup", cup.clone(), Mass::Fixed)).with_body(cube);
        let mut run = Run::new(&builder, Method::Auto);
        for step in 0..24 {
            run.step();
            for corner in 0..8 {
                let own = Vector3::from_fn(|axis, _| if corner >> axis & 1 == 0 { -0.005 } else { 0.005 });
                let place = run.pose("cube") * stiction::nalgebra::Point3::from(own);
                assert!(place.coords.xy().norm() < 0.0296, "trial {trial}, step {step}: {place}");
            }
        }
    }
}

#[test]
fn a_fast_mesh_hits_a_thin_wall_by_a_tenth_of_a_millimetre_or_clears_it_by_that() {
    for (phase, clearance) in (0..6).flat_map(|phase| [(phase, 1e-4), (phase, -1e-4), (phase, -0.03)]) {
        let cube = Body::new("cube", meshed(&cuboid([0.02; 3]), 4), Mass::Total(0.1)).at([
            -0.1 - 0.007 * f64::from(phase),
            0.0,
            0.01 + clearance,
        ]);
        let wall = Body::new("wall", meshed(&cuboid([0.001, 0.2, 0.2]), 4), Mass::Fixed).at([0.0, 0.0, -0.1]);
        let speed =
            Run::new(&weightless().with_body(wall).with_body(cube.moving([10.0, 0.0, 0.0], [0.0; 3])), Method::Auto)
                .advance(0.05)
                .velocity("cube")
                .linear
                .x;
        assert!(
            if clearance > 0.0 {
                speed == 10.0
            } else if clearance > -1e-3 {
                speed < 9.99
            } else {
                speed.abs() < 1e-3
            },
            "{phase}, {clearance}: {speed}"
        );
    }
}

#[test]
fn a_frictionless_box_and_a_rolling_ball_do_not_feel_a_floors_triangles() {
    let node = |index: u32| Vector3::new(0.05 * f64::from(index % 51) - 0.2, 0.05 * f64::from(index / 51) - 0.2, 0.0);
    let quads = (0..51 * 8)
        .filter(|index| index % 51 < 50)
        .flat_map(|index| [[index, index + 1, index + 52], [index, index + 52, index + 51]]);
    let sheet = TriangleMesh::new(&(0..51 * 9).map(node).collect::<Vec<_>>(), &quads.collect::<Vec<_>>()).unwrap();
    assert_eq!(sheet.repairs().open_edges, 116);
    let floor = Builder::default().with_body(Body::new("floor", Shape::Mesh(Arc::new(sheet)), Mass::Fixed));
    let tile = |index: i32| {
        Body::new(format!("tile{index}"), meshed(&cuboid([0.25, 0.5, 0.125]), 4), Mass::Fixed).at([
            0.25 * f64::from(index),
            0.0,
            -0.0625,
        ])
    };
    for floor in [floor, (0..10).map(tile).fold(Builder::default(), Builder::with_body)] {
        let slider = block("mover", [0.1; 3], 1.0).with_friction(0.0).moving([1.0, 0.0, 0.0], [0.0; 3]);
        let roller = Body::new("mover", Shape::Sphere { radius: 0.05 }, Mass::Total(1.0))
            .moving([1.0, 0.0, 0.0], [0.0, 20.0, 0.0]);
        for mover in [slider, roller] {
            let mut run = Run::new(&floor.clone().with_body(mover.at([0.0123, 0.003, 0.05])), Method::Auto);
            (0..480).for_each(|_| {
                assert_near!((run.advance(STEP).velocity("mover").linear - Vector3::x()).norm(), 0.0, 1e-6)
            });
        }
    }
}

#[test]
fn a_mesh_that_starts_deep_in_another_comes_out_gently() {
    let slab = Body::new("slab", meshed(&cuboid([1.0, 1.0, 0.5]), 4), Mass::Fixed).at([0.0, 0.0, -0.25]);
    let mut run = Run::new(
        &weightless()
            .with_body(slab)
            .with_body(Body::new("cube", meshed(&cuboid([0.1; 3]), 4), Mass::Total(1.0)).at([0.1, 0.2, -0.01])),
        Method::Auto,
    );
    assert_near!(run.step().penetration, 0.06, 5e-4);
    assert!(run.advance(3.0).position("cube").z >= 0.05 - 2e-7 && run.velocity("cube").linear.norm() < 0.1);
}

/// A ring that lies in its x-y plane.
struct Torus;

impl Field for Torus {
    fn distance(&self, point: &Vector3<f64>) -> f64 {
        (point.xy().norm() - 0.03).hypot(point.z) - 0.01
    }

    fn bounds(&self) -> [Vector3<f64>; 2] {
        [Vector3::new(-0.04, -0.04, -0.01), Vector3::new(0.04, 0.04, 0.01)]
    }
}

pub fn torus() -> Shape {
    Shape::Field(Arc::new(FieldShape::new(Torus).unwrap()))
}

#[test]
fn a_users_ring_lies_on_a_table_holds_a_ball_and_falls_over_a_post() {
    assert_near!(torus().mass_properties().unwrap().volume / (2.0 * PI * PI * 0.03 * 1e-4), 1.0, 0.02);
    let ring = Body::new("ring", torus(), Mass::Total(0.1)).at([0.0, 0.0, 0.03]);
    let ball = Body::new("ball", Shape::Sphere { radius: 0.04 }, Mass::Total(0.1));
    let mut run = Run::new(
        &Builder::default()
            .with_body(slab("table", [0.3, 0.3, 0.1]).at([0.0, 0.0, -0.05]))
            .with_body(ring.clone())
            .with_body(ball.at([0.0, 0.0, 0.09])),
        Method::Auto,
    );
    assert_near!(run.advance(1.5).position("ring").z, 0.01, 1e-5);
    assert_near!(run.position("ball").z, 0.01 + 0.04, 2e-4);

    let post = Body::new("post", Shape::Cylinder { radius: 0.015, length: 0.1 }, Mass::Fixed).at([0.002, 0.0, 0.05]);
    let mut run = Run::new(
        &Builder::default().with_ground(Ground::default()).with_body(post).with_body(ring.at([0.0, 0.0, 0.15])),
        Method::Auto,
    );
    assert_near!(run.advance(1.0).position("ring").z, 0.01, 1e-5);
}

#[test]
fn every_kind_of_shape_stops_on_every_other() {
    let corners: Vec<_> = (0..12)
        .map(|index| {
            Vector3::new(0.03 * f64::from(index).cos(), 0.03 * f64::from(index).sin(), 0.02 * f64::from(index % 3 - 1))
        })
        .collect();
    let shapes = [
        ("sphere", Shape::Sphere { radius: 0.03 }),
        ("box", cuboid([0.06, 0.07, 0.03])),
        ("capsule", Shape::Capsule { radius: 0.025, length: 0.03 }),
        ("cylinder", Shape::Cylinder { radius: 0.035, length: 0.03 }),
        ("hull", Shape::Hull(Arc::new(Hull::new(&corners).unwrap()))),
        ("dish", bowl(0.002)),
        ("bolt", bolt(0.03, 0.0035)),
        ("nut", nut(0.042, 0.0045)),
        ("mesh", meshed(&bowl(0.002), 24)),
        ("field", torus()),
    ];
    let mut failures = Vec::new();
    for ((upper_name, upper), (lower_name, lower)) in
        shapes.iter().flat_map(|upper| shapes.iter().map(move |lower| (upper, lower)))
    {
        let mut falling = Body::new("upper", upper.clone(), Mass::Total(0.2));
        let mut fixed = Body::new("lower", lower.clone(), Mass::Fixed);
        (falling.pose, fixed.pose) =
            (pose([0.012, 0.007, 0.23], [0.5, 0.2, 0.0]), pose([0.0, 0.0, 0.06], [0.1, 0.3, 1.0]));
        let mut run = Run::new(
            &Builder::default().with_ground(Ground::default()).with_body(fixed).with_body(falling),
            Method::Auto,
        );
        let energy = |run: &Run| run.simulation.kinetic_energy() + run.simulation.potential_energy();
        let start = energy(&run);
        let mut touched = false;
        let mut gained = false;
        for _ in 0..200 {
            touched |= run.advance(STEP).force("lower").norm() > 0.0;
            gained |= energy(&run) > start;
        }
        // A nut's origin is on its base, and gaps within 0.1 µm count as zero.
        if !touched || gained || run.penetration > 5e-4 || run.position("upper").z < -1e-7 {
            failures.push(format!(
                "{upper_name} on {lower_name}: touched {touched}, gained {gained}, {:.0} µm",
                run.penetration * 1e6
            ));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn mass_comes_from_the_shape_however_its_triangles_face() {
    let plate = Shape::Dish(Dish::new([0.05, 0.0], [0.1, 0.0], 0.002).unwrap()).mass_properties().unwrap();
    // A disc, and half a torus round it by Pappus's rule.
    assert_near!(plate.volume / (PI * 0.01 * 0.004 + 0.5 * PI * 4e-6 * TAU * (0.1 + 0.008 / (3.0 * PI))), 1.0, 1e-3);
    let hexagon = 0.5 * 3.0_f64.sqrt() * 0.075_f64.powi(2);
    let bore = 0.25 * PI * (0.048_f64 - 0.6495 * 0.005).powi(2);
    assert_near!(nut(0.048, 0.005).mass_properties().unwrap().volume / ((hexagon - bore) * 0.0384), 1.0, 0.02);

    let exact = cuboid([1.0, 2.0, 3.0]).mass_properties().unwrap();
    let surface = cuboid([1.0, 2.0, 3.0]).surface(4).unwrap();
    for turned in [0, 1, 5, 12] {
        let mut triangles = surface.triangles.clone();
        triangles[..turned].iter_mut().for_each(|triangle| triangle.swap(0, 1));
        let mesh = TriangleMesh::new(&surface.vertices, &triangles).unwrap();
        assert_eq!(mesh.repairs().turned_triangles, turned);
        assert_near!(
            (Shape::Mesh(Arc::new(mesh)).mass_properties().unwrap().inertia - exact.inertia).norm(),
            0.0,
            1e-12
        );
    }
    let open = Shape::Mesh(Arc::new(TriangleMesh::new(&surface.vertices, &surface.triangles[2..]).unwrap()));
    assert!(
        Builder::default()
            .with_body(Body::new("open", open, Mass::Density(1.0)))
            .build()
            .unwrap_err()
            .to_string()
            .contains("open, so")
    );
    assert!(
        TriangleMesh::new(&surface.vertices, &[[0, 0, 1]]).is_err()
            && TriangleMesh::new(&surface.vertices, &[[0, 1, 9]]).is_err()
    );
}

#[test]
fn the_cap_on_contacts_can_be_set() {
    for cap in [8, 24, 120] {
        let mut builder = screw([bolt(0.048, 0.005), nut(0.048, 0.005)], 0.005, 0.3);
        builder.contact_cap = cap;
        assert_eq!(Run::new(&builder, Method::Auto).advance(0.5).step().contacts, cap);
    }
}

#[test]
fn a_snapshot_of_tumbling_meshes_and_dishes_repeats_bit_for_bit() {
    let mut builder = Builder::default().with_ground(Ground::default());
    for (index, shape) in
        [meshed(&bowl(0.002), 24), meshed(&bowl(0.002), 24), bowl(0.002), cuboid([0.03; 3])].into_iter().enumerate()
    {
        builder.bodies.push(Body::new(format!("body{index}"), shape, Mass::Total(0.1)));
        builder.bodies[index].pose =
            pose([0.003 * index as f64, 0.0, 0.02 + 0.05 * index as f64], [0.1 * index as f64, 0.0, 0.0]);
    }
    let mut used = Run::new(&builder, Method::Auto);
    for seconds in [0.1, 0.5] {
        let snapshot = used.advance(seconds).simulation.state().clone();
        let mut fresh = Run::new(&builder, Method::Auto);
        fresh.simulation.restore(&snapshot).unwrap();
        assert!(fresh.advance(0.5).simulation.state() == used.advance(0.5).simulation.state());
    }
}

#[test]
fn a_peg_and_a_hole_from_urdf_files_fit_or_jam_by_a_tenth_of_a_millimetre() {
    let part = |name: &str, scale: f64| {
        let mesh = format!(
            "<mesh filename='{}/../scenarios/meshes/{name}.obj' scale='{scale} {scale} 1'/>",
            env!("CARGO_MANIFEST_DIR")
        );
        let link = link(name, 0.15, "0 0 0.03", 5e-5, &format!("<collision><geometry>{mesh}</geometry></collision>"));
        Robot::new(name, urdf(&(link + &joint("fixed", "base", name, "0 0 1", ""))))
    };
    for (scale, convex, height) in [(1.0, false, 0.01), (1.01, false, 0.04), (1.0, true, 0.04)] {
        let (mut socket, mut peg) = (part("socket", 1.0), part("peg", scale));
        (socket.convex, peg.floating, peg.pose) = (convex.then_some(true), true, Pose::translation(2e-5, 0.0, 0.041));
        let mut run = Run::new(&Builder::default().with_robot(socket).with_robot(peg), Method::Auto);
        let peg = run.simulation.model().body("peg").unwrap();
        run.simulation.set_load(peg, stiction::Force::new(Vector3::z() * -20.0, Vector3::zeros())).unwrap();
        assert_near!(run.advance(0.5).position("peg").z, height, 1e-5);
        assert_near!(run.penetration, 0.0, 1e-5);
    }
}

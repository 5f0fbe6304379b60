//! Links whose collision meshes are dense, open or self-intersecting, as exporters write them.

use std::f64::consts::TAU;
use std::sync::Arc;
use stiction::nalgebra::Vector3;
use stiction::urdf::{Geometry, Mesh};
use stiction::*;
use stiction_tests::*;

const MASS: f64 = 2.0;

type Triangles = Vec<[Vector3<f64>; 3]>;

fn triangles(shape: Shape, facets: usize, center: [f64; 3]) -> Triangles {
    let surface = shape.surface(facets).unwrap();
    let (vertices, triangles) = (surface.vertices, surface.triangles);
    triangles.iter().map(|triangle| triangle.map(|index| vertices[index as usize] + Vector3::from(center))).collect()
}

fn cuboid(size: [f64; 3], center: [f64; 3]) -> Triangles {
    triangles(Shape::Box { size: size.into() }, 3, center)
}

fn inverted(triangles: Triangles) -> Triangles {
    triangles.into_iter().map(|[a, b, c]| [a, c, b]).collect()
}

/// Its underside is at z = 0, its floor at 4 mm and its rim at 49 mm.
fn bowl(facets: usize) -> Triangles {
    triangles(Shape::Dish(Dish::new([0.04, 0.0], [0.08, 0.045], 0.002).unwrap()), facets, [0.0, 0.0, 0.002])
}

/// The same bowl as a single surface.
fn inner_skin() -> Triangles {
    bowl(32).into_iter().filter(|[a, b, c]| (b - a).cross(&(c - a)).z > 1e-12).collect()
}

/// A disc of radius 0.1 m in 24,000 triangles, whose underside bulges by `sag` down to z = 0.
fn sole(sag: f64) -> Triangles {
    let point = |ring: u32, spoke: u32, is_top: bool| {
        let share = f64::from(ring) / 50.0;
        let (sin, cos) = (TAU * f64::from(spoke % 120) / 120.0).sin_cos();
        let height = if is_top { sag + 0.02 * (1.0 - share * share) } else { sag * share * share };
        Vector3::new(0.1 * share * cos, 0.1 * share * sin, height)
    };
    let side = |is_top: bool| -> Triangles {
        let quad = |cell: u32| {
            let [a, b, c, d] =
                [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(out, on)| point(cell / 120 + out, cell % 120 + on, is_top));
            [[a, b, c], [a, c, d]]
        };
        (0..50 * 120).flat_map(quad).collect()
    };
    [side(true), inverted(side(false))].concat()
}

/// Solids that stand on z = 0, are balanced over the origin, and are 40 mm wide along y.
fn untidy_solids() -> Vec<(&'static str, Triangles)> {
    let beam = cuboid([0.12, 0.02, 0.02], [0.0, 0.0, 0.02]);
    let post = cuboid([0.04, 0.04, 0.06], [0.0, 0.0, 0.03]);
    let cube = |x: f64, z: f64| cuboid([0.04; 3], [x, 0.0, z]);
    let tidy = [beam.clone(), post.clone()].concat();
    vec![
        ("overlapping", tidy.clone()),
        ("flush", [cuboid([0.12, 0.04, 0.02], [0.0, 0.0, 0.01]), post.clone()].concat()),
        ("sharing a face", [cuboid([0.04, 0.04, 0.02], [0.0, 0.0, 0.01]), post.clone(), beam.clone()].concat()),
        ("repeated faces", [&tidy[..], &post[..3]].concat()),
        ("two-sided", [tidy.clone(), inverted(tidy)].concat()),
        ("large shell inside out", [beam.clone(), inverted(post.clone())].concat()),
        (
            "small shell inside out",
            [inverted(cuboid([0.02, 0.04, 0.02], [0.0, 0.0, 0.01])), cuboid([0.1, 0.03, 0.04], [0.0, 0.0, 0.03])]
                .concat(),
        ),
        ("sharing edges", [cube(0.0, 0.02), cube(0.04, 0.06), inverted(cube(-0.04, 0.06))].concat()),
        ("inner walls", [cube(0.0, 0.02), cube(0.0, 0.06), cube(0.04, 0.06), cube(-0.04, 0.06)].concat()),
    ]
}

/// A robot whose link `part` has these triangles, unwelded and in single precision as in an STL file.
fn robot(triangles: &Triangles) -> Robot {
    let part =
        link("part", MASS, "0 0 0.01", 0.002, "<collision><geometry><sphere radius='1'/></geometry></collision>");
    let mut description = urdf(&(part + &joint("fixed", "base", "part", "0 0 1", "")));
    let vertices = triangles.as_flattened().iter().map(|vertex| vertex.cast::<f32>().cast()).collect();
    let indices = (0..triangles.len() as u32).map(|index| [3 * index, 3 * index + 1, 3 * index + 2]).collect();
    description.links[1].collisions[0].geometry = Geometry::Mesh(Arc::new(Mesh::new(vertices, indices)));
    Robot::new("robot", description)
}

fn warnings(triangles: &Triangles) -> Vec<String> {
    Builder::default().with_robot(robot(triangles)).build().unwrap().warnings().to_vec()
}

/// Drops the link, a little askew, on the ground and on a box. It must come to rest at z = 0, and stay.
fn check_rest(name: &str, triangles: &Triangles) {
    let table = slab("table", [0.5, 0.5, 0.1]).at([0.0, 0.0, -0.05]);
    for (support, builder) in
        [("ground", Builder::default().with_ground(Ground::default())), ("table", Builder::default().with_body(table))]
    {
        let mut robot = robot(triangles);
        (robot.floating, robot.pose) = (true, pose([0.0, 0.0, 0.01], [0.03, 0.02, 0.4]));
        let mut run = Run::new(&builder.with_robot(robot), Method::Auto);
        let start = run.advance(3.0).position("robot");
        println!("{name} on the {support}: {:e} deep, {} unconverged", run.penetration, run.unconverged);
        assert_near!(start.z, 0.0, 1e-5);
        for _ in 0..480 {
            run.step();
            assert_near!(run.force("robot.part").z, MASS * GRAVITY, 1e-3);
            assert_near!(run.velocity("robot").angular.norm(), 0.0, 1e-4);
        }
        assert_near!((run.position("robot") - start).norm(), 0.0, 1e-6);
        assert!(run.penetration < 1e-4 && run.unconverged < 12);
    }
}

/// The height at which a ball's underside comes to rest over the middle of a fixed link.
fn ball_height(triangles: &Triangles) -> f64 {
    let ball = Body::new("ball", Shape::Sphere { radius: 0.01 }, Mass::Total(0.1)).at([0.0, 0.0, 0.1]);
    let mut run = Run::new(&Builder::default().with_robot(robot(triangles)).with_body(ball), Method::Auto);
    run.advance(0.5).position("ball").z - 0.01
}

#[test]
fn a_dense_link_rests_without_creep() {
    check_rest("bowl", &bowl(300));
}

#[test]
fn a_nearly_flat_finely_triangulated_sole_rests_without_chatter() {
    for sag in [0.0, 2e-6, 2e-5, 2e-4] {
        check_rest(&format!("sag {sag}"), &sole(sag));
    }
}

#[test]
fn an_open_link_rests_without_creep() {
    check_rest("bowl", &bowl(32)[5..].to_vec());
    check_rest("dense bowl", &bowl(300)[1..].to_vec());
}

#[test]
fn self_intersecting_links_rest_without_creep() {
    untidy_solids().iter().for_each(|(name, triangles)| check_rest(name, triangles));
}

#[test]
fn self_intersecting_links_stay_as_drawn() {
    for (name, triangles) in untidy_solids() {
        assert!(!warnings(&triangles).iter().any(|text| text.contains("hull")), "{name}: {:?}", warnings(&triangles));
    }
}

#[test]
fn friction_holds_a_squeezed_link_whatever_its_mesh() {
    // Each pad slides along y and presses with 50 N, so the two can carry 2 · 0.8 · 50 N.
    let upright = |at: Vector3<f64>| Vector3::new(at.x, 4.0 * at.z.min(0.01) - 0.02, 0.01 - at.y);
    let lens = sole(2e-5).iter().map(|corners| corners.map(upright)).collect();
    for (name, triangles) in untidy_solids().into_iter().chain([("dense", lens)]) {
        let pad = |name: &str, side: f64| {
            let shape = "<collision><geometry><box size='0.03 0.01 0.016'/></geometry></collision>";
            let place = format!(
                "<origin xyz='0 {} 0.01'/><limit lower='-1' upper='1' effort='100' velocity='1'/>",
                0.025 * side
            );
            link(name, 0.1, "0 0 0", 1e-4, shape) + &joint("prismatic", "base", name, "0 1 0", &place)
        };
        let hand = Robot::new("hand", urdf(&(pad("left", 1.0) + &pad("right", -1.0))));
        let mut held = robot(&triangles);
        held.floating = true;
        let mut run = Run::new(&Builder::default().with_robot(hand).with_robot(held), Method::Auto);
        for (joint, force) in [("hand.left", -50.0), ("hand.right", 50.0)] {
            let joint = run.simulation.model().joint(joint).unwrap();
            let mut drive = Drive::default();
            (drive.feedforward, drive.damping) = (force, 10.0);
            run.simulation.set_drive(joint, drive).unwrap();
        }
        let start = run.advance(0.2).position("robot");
        println!("{name}: {start:?}, {:e} deep", run.penetration);
        assert_near!((run.advance(2.0).position("robot").z - start.z).abs(), 0.0, 1e-6);
        assert_near!(start.z, 0.0, 1e-3);
        assert_near!(run.force("robot.part").z, MASS * GRAVITY, 1e-3);
        assert!(run.penetration < 1e-4 && run.unconverged < 12);
    }
}

#[test]
fn a_bowl_is_hollow_even_if_it_is_dense_or_open() {
    for triangles in [bowl(32), bowl(300), bowl(32)[5..].to_vec(), bowl(300)[1..].to_vec(), inner_skin()] {
        assert_near!(ball_height(&triangles), 0.004, 1e-6);
    }
    let mut solid = robot(&bowl(32));
    solid.convex = Some(true);
    let ball = Body::new("ball", Shape::Sphere { radius: 0.01 }, Mass::Total(0.1)).at([0.0, 0.0, 0.1]);
    let mut run = Run::new(&Builder::default().with_robot(solid).with_body(ball), Method::Auto);
    assert_near!(run.advance(0.5).position("ball").z, 0.059, 2e-5);
}

#[test]
fn a_shallow_dent_in_a_large_block_is_not_taken_for_convex() {
    let puck = Shape::Dish(Dish::new([0.2, 0.0], [0.2, 0.0], 0.05).unwrap());
    let dent = |at: Vector3<f64>| if at.xy().norm() < 1e-9 && at.z > 0.0 { at - Vector3::z() * 0.0005 } else { at };
    let dented = triangles(puck, 32, [0.0; 3]).iter().map(|corners| corners.map(dent)).collect();
    assert_near!(ball_height(&dented), 0.0495, 1e-6);
}

#[test]
fn a_repair_that_was_unsure_is_reported_with_its_remedy() {
    for (triangles, words) in
        [(inner_skin(), ["sheet", "`convex = true`"]), (bowl(300)[1..].to_vec(), ["filled", "`convex = false`"])]
    {
        let [text] = &warnings(&triangles)[..] else { panic!("{:?}", warnings(&triangles)) };
        assert!(text.contains("robot.part") && words.iter().all(|word| text.contains(word)), "{text}");
    }
}

#[test]
fn a_convex_mesh_needs_no_warning_even_if_it_is_dense_or_open() {
    let ball = |facets| triangles(Shape::Sphere { radius: 0.05 }, facets, [0.0; 3]);
    for triangles in [ball(24), ball(200), ball(80)[1..].to_vec(), sole(2e-5), bowl(32), bowl(300)] {
        assert_eq!(warnings(&triangles), [""; 0]);
    }
}

#[test]
fn a_link_that_starts_within_an_open_mesh_is_not_trapped_by_it() {
    let cube = |center| collision_box("0.01 0.01 0.01", center);
    let elements = link("cup", 1.0, "0 0 0", 0.01, &cube("0 0 0"))
        + &joint("fixed", "base", "cup", "0 0 1", "")
        + &link("arm", 1.0, "0 0 0", 0.01, &cube("1 0 0"))
        + &joint("prismatic", "cup", "arm", "1 0 0", "")
        + &link("spoon", 1.0, "0 0 0", 0.01, &cube("0 0 0.03"))
        + &joint("prismatic", "arm", "spoon", "0 0 1", "");
    let mut description = urdf(&elements);
    let open = inner_skin();
    let corners = (0..open.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
    description.links[1].collisions[0].geometry = Geometry::Mesh(Arc::new(Mesh::new(open.concat(), corners)));
    let mut robot = Robot::new("r", description);
    robot.self_collision = true;
    let mut run = Run::new(&weightless().with_robot(robot), Method::Auto);
    assert!(run.warns(&["start in each other", "\"r.cup\" and \"r.spoon\""]));
    assert_eq!(run.advance(0.5).joint("r.spoon"), (0.0, 0.0));
}

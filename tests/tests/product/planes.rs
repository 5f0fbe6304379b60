//! Planes at any pose.

use crate::terrain::shapes;
use stiction::nalgebra::Vector3;
use stiction::*;
use stiction_scenario::{LoadOptions, Scenario};
use stiction_tests::*;

fn plane(name: &str, pose: Pose) -> Body {
    let mut body = Body::new(name, Shape::Plane, Mass::Fixed);
    body.pose = pose;
    body
}

fn askew() -> Pose {
    pose([0.3, -2.0, 1.1], [2.1, -0.7, 0.4])
}

#[test]
fn every_shape_slides_down_a_frictionless_plane_at_g_sine_and_presses_on_it_with_g_cosine() {
    let slope = pose([0.3, -2.0, 1.1], [0.4, -0.3, 0.4]);
    let normal = slope.rotation * Vector3::z();
    let gravity = Vector3::z() * -GRAVITY;
    for ((name, shape), plane_is_first) in shapes().into_iter().flat_map(|own| [(own.clone(), true), (own, false)]) {
        let mut mover = Body::new("mover", shape.clone(), Mass::Total(1.0)).with_friction(0.0);
        mover.pose = slope * pose([0.0, 0.0, 0.002 - shape.corners(&Pose::identity())[0].z], [0.0; 3]);
        let mut builder = Builder::default().with_body(plane("ramp", slope)).with_body(mover);
        if !plane_is_first {
            builder.bodies.reverse();
        }
        let mut run = Run::new(&builder, Method::Auto);
        // A user's field chatters, on the ground too, once a step carries it further than it is thick.
        let seconds = if name == "field" { 0.25 } else { 1.0 };
        run.advance(seconds);
        let error = run.velocity("mover").linear - (gravity - normal * normal.dot(&gravity)) * seconds;
        assert!(error.norm() < 1e-4, "{name}: {error}");
        assert!((run.force("mover") + normal * normal.dot(&gravity)).norm() < 1e-2, "{name}");
    }
}

#[test]
fn a_ball_in_a_groove_of_two_planes_rests_where_geometry_says() {
    let radius = 0.1;
    let tilt = 0.6_f64;
    let [left, right] =
        [("left", tilt), ("right", -tilt)].map(|(name, turn)| plane(name, pose([0.0, 0.0, -3.0], [0.0, turn, 0.0])));
    let ball = Body::new("ball", Shape::Sphere { radius }, Mass::Total(1.0)).at([0.0, 0.0, -2.5]);
    on_every_solver(&Builder::default().with_body(left).with_body(ball).with_body(right), |run| {
        assert_near!(run.advance(1.0).position("ball").z, radius / tilt.cos() - 3.0, 1e-5);
    });
}

#[test]
fn a_flexible_body_and_a_robot_stand_on_a_raised_plane() {
    let mut run = Run::scene(
        "[[body]]\nname = 'floor'\nshape = { type = 'plane', position = [0, 0, 0.5] }\nfixed = true\nposition = [9, 9, 1.5]\n\
         [[flexible]]\nname = 'jelly'\nsize = [0.1, 0.1, 0.1]\ncells = [2, 2, 2]\ndensity = 1000\nmodulus = 1e6\nposition = [3, 0, 2.06]\n\
         [[robot]]\nname = 'dog'\nurdf = 'laikago'\nbase = 'floating'\nposition = [0, 0, 2.7]",
    );
    let links = run.simulation.model().bodies_matching("dog");
    let weight = GRAVITY * links.iter().map(|&link| run.simulation.mass(link)).sum::<f64>();
    run.advance(4.0);
    assert_near!(run.force("floor").z, -weight - GRAVITY, 0.01 * weight);
    assert_near!(run.position("jelly").z, 2.05, 1e-3);
}

#[test]
fn queries_see_a_plane_where_it_is_placed() {
    let ball = Body::new("ball", Shape::Sphere { radius: 0.1 }, Mass::Total(1.0)).at([5.0, 4.0, 3.0]);
    let builder =
        weightless().with_body(plane("wall", Pose::identity())).with_body(ball).with_ground(Ground::default());
    let model = builder.build().unwrap();
    let [wall, ball, ground] = ["wall", "ball", "ground"].map(|name| model.body(name).unwrap());
    let mut simulation = Simulation::new(model);
    simulation.place(wall, &askew(), &Motion::ZERO).unwrap();

    let centre = Vector3::new(5.0, 4.0, 3.0);
    let normal = askew().rotation * Vector3::z();
    let height = normal.dot(&(centre - askew().translation.vector));
    assert_near!(simulation.distance(&[wall], &[ball]).unwrap().distance, height - 0.1, 1e-12);
    let hit = simulation.raycast(&[centre + normal * (2.0 - height)], &[-normal], &[ball, ground]).unwrap()[0].unwrap();
    assert_near!(hit.distance, 2.0, 1e-12);
    assert_eq!(simulation.distance(&[wall], &[ground]), None);
    assert!(simulation.bounds().unwrap().iter().flatten().all(|value| value.is_finite()));

    let snapshot = simulation.state().to_bytes();
    simulation.restore(&State::from_bytes(&snapshot).unwrap()).unwrap();
}

#[test]
fn a_plane_that_could_move_or_has_company_is_refused() {
    for keys in [
        "shape = { type = 'plane' }\nmass = 1",
        "shape = { type = 'plane' }\nmotion.velocity = [1, 0, 0]",
        "shapes = [{ type = 'plane' }, { type = 'sphere', radius = 1 }]\nfixed = true",
    ] {
        let text = format!("duration = 1\n[[body]]\nname = 'wall'\n{keys}");
        let message = Scenario::from_text(&text, "bad.toml", &LoadOptions::default()).unwrap_err().to_string();
        assert!(message.starts_with("bad.toml:4:") && message.contains("only shape of a fixed body"), "{message}");
    }
}

//! Wheels, coins and balls on floors, walls and turntables.

use crate::scenes::ball;
use crate::trial::{Trial, each, extremes, for_all, near, swept, within};
use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;
use stiction::nalgebra::Vector3;
use stiction::{Body, Builder, Dish, Ground, Hull, Mass, PrescribedMotion, Shape, TriangleMesh, pose};
use stiction_tests::solids::{Floor, hull_wheel, mesh_wheel};
use stiction_tests::{GRAVITY, STEP, block};

/// Those with facets have so many.
#[derive(Clone, Copy, Debug)]
enum Wheel {
    Ball,
    Cylinder,
    Hull(usize),
    Can(usize),
    /// A mesh with a bore of a third of its radius.
    Tube(usize),
}

impl Wheel {
    /// Rolling along x.
    fn body(self, radius: f64, speed: f64) -> Body {
        let length = 2.5 * radius;
        let shape = match self {
            Self::Ball => Shape::Sphere { radius },
            Self::Cylinder => Shape::Cylinder { radius, length },
            Self::Hull(facets) => hull_wheel(radius, length, facets),
            Self::Can(facets) => mesh_wheel(radius, 0.0, length, facets),
            Self::Tube(facets) => mesh_wheel(radius, radius / 3.0, radius / 1.5, facets),
        };
        let mut body = Body::new("wheel", shape, Mass::Total(0.1));
        body.pose = pose([0.0, 0.0, radius], [FRAC_PI_2, 0.0, 0.0]);
        body.moving([speed, 0.0, 0.0], [0.0, speed / radius, 0.0])
    }

    /// Its moment about the line on which it rolls, over m r².
    fn inertia(self) -> f64 {
        match self {
            Self::Ball => 1.4,
            Self::Tube(_) => 1.5 + 1.0 / 18.0,
            _ => 1.5,
        }
    }

    /// The d of its deceleration d v². An edge keeps the angular momentum about itself, and so takes the share
    /// θ² / (2 inertia) of the speed, once in every r θ of the way.
    fn drag(self, radius: f64) -> f64 {
        match self {
            Self::Ball | Self::Cylinder => 0.0,
            Self::Hull(facets) | Self::Can(facets) | Self::Tube(facets) => {
                TAU / facets as f64 / (2.0 * self.inertia() * radius)
            }
        }
    }
}

/// A wheel with facets ends between a round one and one that pays for every edge.
fn rolls_down_a_slope(floor: Floor) {
    let wheels = [Wheel::Ball, Wheel::Cylinder, Wheel::Hull(256), Wheel::Can(256), Wheel::Tube(512)];
    let slopes = [(0.02, 2.0_f64, STEP), (0.02, 2.0, 0.002), (0.1, 4.0, STEP), (0.1, 2.0, 0.01)];
    for_all(each(wheels, slopes), |(wheel, (radius, degrees, step))| {
        let slope = degrees.to_radians();
        let seconds = 2.0;
        let mut builder = floor.add_to(Builder::default(), 2.0, 0.8).with_body(wheel.body(radius, 0.0));
        builder.gravity = Vector3::new(slope.sin(), 0.0, -slope.cos()) * GRAVITY;
        let mut trial = Trial::new(builder, step);
        trial.advance(seconds)?;

        let round = GRAVITY * slope.sin() / wheel.inertia() * seconds;
        let braking = (round * seconds * wheel.drag(radius)).sqrt();
        let least = if braking > 0.0 { 0.91 * round * braking.tanh() / braking } else { 0.99 * round };
        within("the speed", trial.velocity("wheel").linear.x, least..=1.008 * round)
    });
}

#[test]
fn wheels_roll_down_a_sloping_plane() {
    rolls_down_a_slope(Floor::Plane);
}

#[test]
fn wheels_roll_down_a_sloping_box() {
    rolls_down_a_slope(Floor::Box);
}

#[test]
fn wheels_roll_down_a_sloping_mesh() {
    rolls_down_a_slope(Floor::Mesh);
}

/// Falling from an edge onto a facet is worth 2.7 mm/s at most.
fn coasts_on_the_level(floor: Floor) {
    let wheels = [Wheel::Cylinder, Wheel::Hull(512), Wheel::Tube(512)];
    for_all(each(wheels, [(0.02, 0.001), (0.02, STEP), (0.1, STEP), (0.4, STEP)]), |(wheel, (speed, step))| {
        let (radius, seconds) = (0.03, 3.0);
        let builder = floor.add_to(Builder::default(), 2.0, 0.8).with_body(wheel.body(radius, speed));
        let [least, most] = Trial::new(builder, step).extremes(seconds, |run| run.velocity("wheel").linear.x)?;
        within("the highest speed", most, ..=(speed + 0.002).max(1.01 * speed))?;
        within("the lowest speed", least, 0.9 * speed / (1.0 + wheel.drag(radius) * speed * seconds)..)
    });
}

#[test]
fn wheels_coast_on_a_plane() {
    coasts_on_the_level(Floor::Plane);
}

#[test]
fn wheels_coast_on_a_box() {
    coasts_on_the_level(Floor::Box);
}

#[test]
fn wheels_coast_on_a_mesh() {
    coasts_on_the_level(Floor::Mesh);
}

/// A coin of 12 mm falls only below 0.2 m/s, and nothing resists its rolling.
#[test]
fn a_leaning_coin_rolls_on() {
    let coins = [(0.012, 1.0, 0.1_f64), (0.012, 0.6, 0.1), (0.012, 2.0, 0.1), (0.012, 1.0, 0.2), (0.3, 5.0, 0.1)];
    for_all(each(coins, [STEP, 0.001]), |((radius, speed, lean), step)| {
        let length = radius / 6.0;
        let mut coin = Body::new("coin", Shape::Cylinder { radius, length }, Mass::Density(8000.0));
        coin.pose = pose([0.0, 0.0, radius * lean.cos() + 0.5 * length * lean.sin()], [FRAC_PI_2 - lean, 0.0, 0.0]);
        let coin = coin.moving([speed, 0.0, 0.0], [0.0, lean.cos() * speed / radius, -lean.sin() * speed / radius]);
        let mut trial = Trial::new(Builder::default().with_ground(Ground::default()).with_body(coin), step);
        let [lowest, _] = trial.extremes(3.0, |run| run.position("coin").z)?;
        within("its least height over its radius", lowest / radius, 11.5 / 12.0..)?;
        near("its speed", trial.velocity("coin").linear.norm(), speed, 0.03)
    });
}

#[test]
fn a_frictionless_ball_keeps_its_speed_round_a_pot() {
    let runs = [(0.1, 1.0), (0.1, 0.3), (0.1, 3.0), (0.03, 1.0), (1.0, 5.0)];
    for_all(each(runs, [STEP, 0.01]), |((radius, speed), step)| {
        let dish = Dish::new([radius, 0.0], [radius, radius], 0.02 * radius).unwrap();
        let pot = Body::new("pot", Shape::Dish(dish), Mass::Fixed).with_friction(0.0);
        let ball = ball("ball", 0.1 * radius, 0.01).at([0.88 * radius, 0.0, 0.12 * radius]).with_friction(0.0);
        let builder = Builder::default().with_body(pot).with_body(ball.moving([0.0, speed, 0.0], [0.0; 3]));
        let mut trial = Trial::new(builder, step);
        trial.advance(2.0)?;
        within("its distance from the axis", trial.position("ball").xy().norm(), ..=0.89 * radius)?;
        within("its speed", trial.velocity("ball").linear.norm(), 0.95 * speed..=1.02 * speed)
    });
}

fn turntable(rate: f64) -> Builder {
    let mut table = Body::new("table", Shape::Cylinder { radius: 0.5, length: 0.02 }, Mass::Fixed);
    let mut motion = PrescribedMotion::default();
    motion.velocity.angular.z = rate;
    table.motion = Some(motion);
    Builder::default().with_body(table.at([0.0, 0.0, -0.01]))
}

/// It needs 6.25 m/s², and friction gives 7.85.
#[test]
fn a_block_does_not_creep_on_a_turntable() {
    for_all([(25.0, STEP), (5.0, STEP), (12.0, STEP), (50.0, STEP), (12.0, 0.01), (25.0, 0.002)], |(rate, step)| {
        let distance = 6.25 / (rate * rate);
        let block = block("block", [0.02, 0.02, 0.005], 0.1).at([distance, 0.0, 0.0025]);
        let builder = turntable(rate).with_body(block.moving([0.0, rate * distance, 0.0], [0.0, 0.0, rate]));
        let [least, most] = Trial::new(builder, step).extremes(20.0, |run| run.position("block").xy().norm())?;
        within("its greatest distance", most, ..=distance + (0.02 * distance).max(2e-4))?;
        within("its least distance", least, distance - (0.02 * distance).max(2e-4)..)
    });
}

/// A rolling ball has the acceleration 2/7 Ω × v, wherever it is.
#[test]
fn a_ball_orbits_at_two_sevenths_of_its_turntables_rate() {
    for_all(each([(3.0, 0.02), (10.0, 0.02), (20.0, 0.02), (10.0, 0.005)], [STEP, 0.001]), |((rate, radius), step)| {
        let distance = 0.05;
        let orbit = 2.0 / 7.0 * rate;
        let ball = ball("ball", radius, 0.05).at([distance, 0.0, radius]);
        let ball = ball.moving([0.0, orbit * distance, 0.0], [(rate - orbit) * distance / radius, 0.0, 0.0]);
        let seconds = 2.0 * TAU / orbit;
        let path = Trial::new(turntable(rate).with_body(ball), step).record(seconds, |run| run.position("ball"))?;
        near("the angle of two orbits", swept(&path), 2.0 * TAU, 0.02)?;
        let [least, most] = extremes(path.iter().map(|position| position.xy().norm()));
        near("its least distance", least, distance, 0.05).and(near("its greatest distance", most, distance, 0.05))
    });
}

/// A block of 60 by 40 by 30 mm, drawn `offset` along x from its origin, as CAD exports a part of an assembly.
fn drawn_apart(offset: f64, is_mesh: bool) -> Shape {
    let corner = |index: usize| Vector3::from_fn(|axis, _| [0.03, 0.02, 0.015][axis] * [-1.0, 1.0][index >> axis & 1]);
    let corners: Vec<_> = (0..8).map(|index| corner(index) + Vector3::x() * offset).collect();
    let hull = Hull::new(&corners).unwrap();
    match is_mesh {
        true => Shape::Mesh(Arc::new(TriangleMesh::new(hull.vertices(), hull.triangles()).unwrap())),
        false => Shape::Hull(Arc::new(hull)),
    }
}

#[test]
fn a_part_drawn_far_from_its_origin_lands_as_a_centred_one() {
    let parts = each([0.0, 0.2, 1.0, 10.0], [false, true]);
    for_all(each(parts, [[1.4, 1.4, 0.3], [0.5, -0.3, 2.0]]), |((offset, is_mesh), angles)| {
        let mut part = Body::new("part", drawn_apart(offset, is_mesh), Mass::Total(0.1));
        part.pose = pose([0.0, 0.0, 0.3], angles) * pose([-offset, 0.0, 0.0], [0.0; 3]);
        let mut trial = Trial::new(Builder::default().with_ground(Ground::default()).with_body(part), STEP);
        trial.advance(1.5)?;
        within("the deepest overlap", trial.penetration, ..=5e-4)?;
        let height = (trial.pose("part") * pose([offset, 0.0, 0.0], [0.0; 3])).translation.z;
        let [off_a_face, _] = extremes([0.03, 0.02, 0.015].map(|half| (height - half).abs()));
        within("its height, less that of lying on a face", off_a_face, ..=1e-5)
    });
}

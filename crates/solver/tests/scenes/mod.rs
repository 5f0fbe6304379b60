//! Synthetic contact scenes of free bodies, whose geometry stays frozen while they are stepped.

#![allow(dead_code)]

use fastrand::Rng;
use nalgebra::{Matrix3, Rotation3, Vector3};
use std::f64::consts::TAU;
use stiction_dynamics::Motion;
use stiction_solver::*;

pub const STEP: f64 = 1.0 / 240.0;
pub const GRAVITY: f64 = 9.81;

#[derive(Clone)]
pub struct Body {
    pub mass: f64,
    /// Squared radii of gyration.
    pub gyration: Vector3<f64>,
    pub center: Vector3<f64>,
    pub twist: Motion,
    /// Besides gravity, per unit of mass.
    pub load: Motion,
}

#[derive(Clone)]
pub struct Touch {
    pub first: usize,
    pub second: Option<usize>,
    pub point: Vector3<f64>,
    pub normal: Vector3<f64>,
    pub gap: f64,
}

#[derive(Clone, Default)]
pub struct Scene {
    pub bodies: Vec<Body>,
    pub touches: Vec<Touch>,
    pub friction: f64,
    /// The size of the random loads, as a share of each body's weight.
    pub shaking: f64,
}

pub fn signed(rng: &mut Rng) -> f64 {
    2.0 * rng.f64() - 1.0
}

pub fn vector(rng: &mut Rng) -> Vector3<f64> {
    Vector3::from_fn(|_, _| signed(rng))
}

impl Scene {
    fn new(friction: f64, shaking: f64) -> Self {
        Self { friction, shaking, ..Self::default() }
    }

    fn body(&mut self, mass: f64, gyration: [f64; 3], center: Vector3<f64>) -> usize {
        self.bodies.push(Body { mass, gyration: gyration.into(), center, twist: Motion::ZERO, load: Motion::ZERO });
        self.bodies.len() - 1
    }

    pub fn shake(mut self, rng: &mut Rng) -> Self {
        for body in &mut self.bodies {
            body.load = Motion::new(vector(rng), vector(rng) * body.gyration.z.sqrt()) * (self.shaking * GRAVITY);
        }
        self
    }

    pub fn with_masses_scaled(mut self, factor: f64) -> Self {
        self.bodies.iter_mut().for_each(|body| body.mass *= factor);
        self
    }

    pub fn problem(&self) -> Problem {
        let mut problem = Problem::default();
        let add = |body: &Body| {
            let impulse = (body.load + Motion::new(Vector3::z() * -GRAVITY, Vector3::zeros())) * (body.mass * STEP);
            let inertia = Matrix3::from_diagonal(&(body.gyration * body.mass));
            problem.add_body(body.mass, inertia, body.twist.to_array(), impulse.to_array()).unwrap().port(0)
        };
        let ports: Vec<Port> = self.bodies.iter().map(add).collect();
        for touch in &self.touches {
            let sides = [Some(touch.first), touch.second];
            let arms = sides.map(|side| side.map_or(Vector3::zeros(), |body| touch.point - self.bodies[body].center));
            let mut contact = Contact::new(
                sides.map(|side| side.map_or(Port::GROUND, |body| ports[body])),
                arms,
                touch.normal,
                self.friction,
            );
            contact.bias.x = if touch.gap > 0.0 { touch.gap } else { 0.2 * touch.gap } / STEP;
            problem.add_contact(contact).unwrap();
        }
        problem
    }

    /// No impulses, and the velocities before the step.
    pub fn cold_start(&self, problem: &Problem) -> Solution {
        let mut solution = Solution::cold(problem);
        solution.velocities = self.bodies.iter().flat_map(|body| body.twist.to_array()).collect();
        solution
    }

    pub fn solve(&self, settings: &Settings) -> (Report, Solution) {
        let problem = self.problem();
        let mut solution = self.cold_start(&problem);
        (Solver::default().solve(&problem, settings, &mut solution), solution)
    }

    pub fn relative_velocity(&self, touch: &Touch, velocities: &[f64]) -> Vector3<f64> {
        let at =
            |body: usize| Motion::from_slice(&velocities[6 * body..]).at(&(touch.point - self.bodies[body].center));
        at(touch.first) - touch.second.map_or(Vector3::zeros(), at)
    }

    pub fn advance(&mut self, velocities: &[f64]) {
        for index in 0..self.touches.len() {
            let touch = &self.touches[index];
            self.touches[index].gap += STEP * touch.normal.dot(&self.relative_velocity(touch, velocities));
        }
        self.bodies
            .iter_mut()
            .zip(velocities.chunks(6))
            .for_each(|(body, twist)| body.twist = Motion::from_slice(twist));
    }

    pub fn penetration(&self) -> f64 {
        self.touches.iter().fold(0.0, |deepest, touch| deepest.max(-touch.gap))
    }
}

/// A 1 kg M48×5 nut resting on its bolt: 120 contacts on both flanks, 100 µm clearance, 10 µm noise.
pub fn nut(rng: &mut Rng, friction: f64) -> Scene {
    let mut scene = Scene::new(friction, 1.0);
    let first = scene.body(1.0, [6e-4, 6e-4, 9e-4], Vector3::zeros());
    let lead = 0.005 / TAU;
    for index in 0..120 {
        let angle = 3.0 * TAU * signed(rng);
        let radius = 0.0225 + 0.001 * signed(rng);
        let side = [1.0, -1.0][index % 2];
        let turn = Rotation3::new(Vector3::z() * angle);
        let normal = turn * Vector3::new(0.5, -0.866 * side * lead / radius, 0.866 * side).normalize();
        let gap = if side > 0.0 { 0.0 } else { 100e-6 } + 10e-6 * signed(rng);
        scene.touches.push(Touch {
            first,
            second: None,
            point: turn * Vector3::new(radius, 0.0, lead * angle),
            normal,
            gap,
        });
    }
    scene.shake(rng)
}

/// 5 kg on three dishes of 0.1 kg, with a ring of 20 contacts under each and gaps of up to 20 µm.
pub fn dishes(rng: &mut Rng, friction: f64, shaking: f64) -> Scene {
    let mut scene = Scene::new(friction, shaking);
    for (level, (mass, radius, slope)) in
        [(0.1, 0.05, 0.0), (0.1, 0.06, 0.7), (0.1, 0.08, 0.0), (5.0, 0.07, 0.0_f64)].into_iter().enumerate()
    {
        let height = 0.03 * level as f64;
        let first = scene.body(mass, [2e-3, 2e-3, 3.5e-3], Vector3::z() * (height + 0.015));
        for index in 0..20 {
            let turn = Rotation3::new(Vector3::z() * (TAU * (f64::from(index) + rng.f64()) / 20.0));
            let point = turn * Vector3::new(radius, 0.0, height);
            let normal = turn * Vector3::new(-slope.sin(), 0.0, slope.cos());
            scene.touches.push(Touch { first, second: level.checked_sub(1), point, normal, gap: 20e-6 * rng.f64() });
        }
    }
    scene.shake(rng)
}

/// A column of 20 spheres of 10 kg, one of which weighs 10,000 kg.
pub fn stack(rng: &mut Rng) -> Scene {
    let mut scene = Scene::new(0.5, 0.02);
    let heavy = rng.usize(5..20);
    for level in 0..20 {
        let first = scene.body(if level == heavy { 1e4 } else { 10.0 }, [0.1; 3], Vector3::z() * (level as f64 + 0.5));
        let point = Vector3::z() * level as f64;
        scene.touches.push(Touch { first, second: level.checked_sub(1), point, normal: Vector3::z(), gap: 0.0 });
    }
    scene.shake(rng)
}

/// Spheres of radius 5 mm in a box, in a body-centred packing with uneven gaps, at random velocities.
pub fn spheres(rng: &mut Rng, count: usize) -> Scene {
    let mut scene = Scene::new(0.4, 0.1);
    let radius = 0.005;
    let cell = 4.0 * radius / 3.0_f64.sqrt();
    let side = (count as f64 / 2.0).cbrt().ceil() as usize;
    for index in 0..count {
        let layer = index / (side * side);
        let place = index % (side * side);
        let shift = 0.5 * (layer % 2) as f64;
        let grid = Vector3::new((place % side) as f64 + shift, (place / side) as f64 + shift, 0.5 * layer as f64);
        let center = grid * cell + vector(rng) * (0.1 * radius);
        let first = scene.body(0.00524, [0.4 * radius * radius; 3], center);
        scene.bodies[first].twist = Motion::new(vector(rng) * 0.05, vector(rng) * 5.0);
        let mut touch = |second, normal: Vector3<f64>, touches: &mut Vec<Touch>| {
            touches.push(Touch { first, second, point: center - normal * radius, normal, gap: 50e-6 * rng.f64() });
        };
        for other in 0..first {
            let offset = center - scene.bodies[other].center;
            if offset.norm() < 2.1 * radius {
                touch(Some(other), offset.normalize(), &mut scene.touches);
            }
        }
        for axis in 0..3 {
            if grid[axis] == 0.0 {
                touch(None, Vector3::ith(axis, 1.0), &mut scene.touches);
            } else if axis < 2 && grid[axis] == side as f64 - 0.5 {
                touch(None, Vector3::ith(axis, -1.0), &mut scene.touches);
            }
        }
    }
    scene.shake(rng)
}

/// A flat box that slides and spins on an incline.
pub fn sliding_box(rng: &mut Rng, friction: f64) -> Scene {
    let mut scene = Scene::new(friction, 0.1);
    let tilt = Rotation3::new(Vector3::y() * (0.2 + 0.3 * rng.f64()));
    let first = scene.body(1.0, [4e-3, 4e-3, 6e-3], tilt * Vector3::z() * 0.025);
    scene.bodies[first].twist =
        Motion::new(tilt * Vector3::new(signed(rng), signed(rng), 0.0), tilt * Vector3::z() * 5.0 * signed(rng));
    for (x, y) in [(0.1, 0.1), (-0.1, 0.1), (-0.1, -0.1), (0.1, -0.1)] {
        scene.touches.push(Touch {
            first,
            second: None,
            point: tilt * Vector3::new(x, y, 0.0),
            normal: tilt * Vector3::z(),
            gap: 0.0,
        });
    }
    scene.shake(rng)
}

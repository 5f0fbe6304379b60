//! A solid of every kind, at any size.

use super::dice::Dice;
use std::sync::Arc;
use stiction::nalgebra::Vector3;
use stiction::{Dish, Field, FieldShape, Hull, Pose, Shape, Thread, TriangleMesh};

pub(super) struct Solid {
    pub kind: &'static str,
    pub parts: Vec<(Shape, Pose)>,
    /// The radius of a ball about its origin that is all inside it.
    pub core: f64,
}

struct Torus {
    ring: f64,
    tube: f64,
}

impl Field for Torus {
    fn distance(&self, point: &Vector3<f64>) -> f64 {
        (point.xy().norm() - self.ring).hypot(point.z) - self.tube
    }

    fn bounds(&self) -> [Vector3<f64>; 2] {
        let corner = Vector3::new(self.ring + self.tube, self.ring + self.tube, self.tube);
        [-corner, corner]
    }
}

fn dish(dice: &mut Dice, radius: f64) -> Shape {
    let base = dice.between(0.2, 0.6);
    let rim = [dice.between(0.65, 0.8), dice.between(0.15, 0.5)];
    let padding = radius * dice.between(0.02, 0.06);
    Shape::Dish(Dish::new([radius * base, 0.0], rim.map(|share| radius * share), padding).unwrap())
}

fn primitive(dice: &mut Dice, kind: usize, radius: f64) -> (&'static str, Shape, f64) {
    let (across, along) = (radius * dice.between(0.15, 0.55), radius * dice.between(0.2, 0.9));
    match kind {
        0 => ("sphere", Shape::Sphere { radius: along }, along),
        1 => ("capsule", Shape::Capsule { radius: across, length: along }, across),
        2 => ("cylinder", Shape::Cylinder { radius: across, length: 1.8 * along }, across.min(0.9 * along)),
        _ => {
            let size = Vector3::from_fn(|_, _| radius * dice.between(0.15, 1.15));
            ("box", Shape::Box { size }, 0.5 * size.min())
        }
    }
}

/// A solid that fits in a ball of `radius` about its origin.
pub(super) fn solid(dice: &mut Dice, radius: f64) -> Solid {
    let (kind, shape, core) = match dice.0.usize(..13) {
        kind @ 0..5 => primitive(dice, kind, radius),
        5 => {
            let tips = (0..6).map(|tip| Vector3::ith(tip % 3, if tip < 3 { 0.4 } else { -0.4 }));
            let points: Vec<_> =
                tips.chain((0..dice.0.usize(4..30)).map(|_| dice.ball())).map(|p| p * radius).collect();
            ("hull", Shape::Hull(Arc::new(Hull::new(&points).unwrap())), 0.2 * radius)
        }
        6 | 7 => ("dish", dish(dice, radius), 0.0),
        8 => ("bolt", Shape::Thread(Arc::new(Thread::bolt(0.6 * radius, 0.09 * radius, 0.9 * radius).unwrap())), 0.0),
        9 => {
            let nut = Thread::nut(0.8 * radius, 0.12 * radius, 0.6 * radius, 0.004 * radius);
            ("nut", Shape::Thread(Arc::new(nut.unwrap())), 0.0)
        }
        10 => {
            let surface = dish(dice, radius).surface(dice.0.usize(8..20)).unwrap();
            ("mesh", Shape::Mesh(Arc::new(TriangleMesh::new(&surface.vertices, &surface.triangles).unwrap())), 0.0)
        }
        11 if dice.chance(0.3) => {
            let torus = Torus { ring: 0.65 * radius, tube: radius * dice.between(0.15, 0.3) };
            ("field", Shape::Field(Arc::new(FieldShape::new(torus).unwrap())), 0.0)
        }
        _ => {
            let parts = (0..dice.0.usize(2..4)).map(|_| {
                let kind = dice.0.usize(..4);
                let pose = Pose::from_parts((dice.ball() * (0.4 * radius)).into(), dice.rotation());
                (primitive(dice, kind, 0.6 * radius).1, pose)
            });
            return Solid { kind: "compound", parts: parts.collect(), core: 0.0 };
        }
    };
    Solid { kind, parts: vec![(shape, Pose::identity())], core }
}

impl Solid {
    /// Its centre of mass, in its own frame.
    pub fn center(&self) -> Vector3<f64> {
        let parts = self.parts.iter().map(|(shape, pose)| (shape.mass_properties().unwrap(), pose));
        let (volume, moment) = parts.fold((0.0, Vector3::zeros()), |(volume, moment), (own, pose)| {
            (volume + own.volume, moment + (pose.translation.vector + pose.rotation * own.center) * own.volume)
        });
        moment / volume
    }
}

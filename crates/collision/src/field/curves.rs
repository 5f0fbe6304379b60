//! The corners and edges of each shape: where it first meets a surface that is flatter than itself.

use super::Part;
use super::circle::{ANGLES, FINE_ANGLES, directions};
use super::engaged::corner_key;
use super::probe::Probe;
use crate::convex::Core;
use crate::shape::custom::FieldShape;
use crate::shape::dish::Dish;
use crate::shape::mesh::Node;
use crate::shape::surface::{box_corner, box_triangles};
use crate::shape::thread::{Thread, nearest_whole};
use crate::{Bounds, Heightfield, Polyhedron, Shape, Vector};
use std::f64::consts::TAU;

/// An ellipsoid's search ends after so many tries, or when its normal turns by less than this angle (rad). Two that end
/// within the last angle have found one place.
const MAX_CLIMBS: usize = 40;
const CLIMB_ANGLE: f64 = 1e-6;
const SAME_PLACE: f64 = 0.01;

impl Probe<'_> {
    /// Tests all of a shape's curves.
    pub fn shape(&mut self, shape: &Shape) {
        if let Part::Custom(field) = self.part {
            self.faces(shape, field);
        }
        match *shape {
            Shape::Plane | Shape::Heightfield(_) => {}
            Shape::Sphere { .. } => self.point(&Vector::zeros(), 0),
            Shape::Capsule { length, .. } => {
                self.outline(&[-0.5, 0.5].map(|end| Vector::z() * (end * length)), [[0, 1]].into_iter(), 0)
            }
            Shape::Box { size } => {
                let edges =
                    (0..24).map(|index| [index / 3, (index / 3) | (1 << (index % 3))]).filter(|[from, to]| from != to);
                self.outline(&std::array::from_fn::<_, 8, _>(|corner| box_corner(&size, corner)), edges, 0);
            }
            Shape::Cylinder { radius, length } => {
                self.circle(radius, -0.5 * length, 0);
                self.circle(radius, 0.5 * length, 1);
                // Between its ends, its side is its axis with a padding.
                self.paddings[0] = radius;
                self.segment(&(Vector::z() * (-0.5 * length)), &(Vector::z() * (0.5 * length)), 2);
            }
            Shape::Ellipsoid { size } => self.ellipsoid(size * 0.5),
            Shape::Hull(ref hull) => self.outline(hull.vertices(), hull.edges.iter().copied(), 1 << 32),
            Shape::Dish(ref dish) => self.dish(dish),
            Shape::Thread(ref thread) => self.thread(thread),
            Shape::Mesh(ref mesh) => self.mesh(mesh.polyhedron()),
            Shape::Field(ref field) => self.outline(&field.surface.vertices, std::iter::empty(), 0),
        }
    }

    /// A user's field has no known curves that could test the other's faces, so the faces test it.
    fn faces(&mut self, shape: &Shape, field: &FieldShape) {
        match *shape {
            Shape::Box { size } => {
                for (triangle, key) in box_triangles().zip(0..) {
                    self.triangle(triangle.map(|corner| self.place(&box_corner(&size, corner as usize))), key);
                }
            }
            Shape::Hull(ref hull) => {
                for (triangle, key) in hull.triangles().iter().zip(0..) {
                    self.triangle(triangle.map(|vertex| self.place(&hull.vertices()[vertex as usize])), key);
                }
            }
            Shape::Plane => {
                // A grid of triangles under the field's box.
                let middle = self.relative.inverse_transform_point(&field.bounds.center().into());
                let side = 0.5 * field.bounds.half().norm();
                for key in 0..32_u32 {
                    let column = f64::from(key % 4) - 2.0;
                    let row = f64::from(key / 4 % 4) - 2.0;
                    let half = f64::from(key / 16);
                    let node = |[x, y]: [f64; 2]| {
                        self.place(&Vector::new(middle.x + (column + x) * side, middle.y + (row + y) * side, 0.0))
                    };
                    self.triangle([[1.0, 0.0], [0.0, 1.0], [half, half]].map(node), key.into());
                }
            }
            _ => {}
        }
    }

    /// Tests the peaks and the ridges of a height field that are near the `other` shape.
    pub fn terrain(&mut self, field: &Heightfield, other: &Shape) {
        let bounds = other.bounds(&self.relative.inverse()).swept(&Vector::zeros(), self.range());
        let outward = self.relative.rotation.inverse() * self.field_pose.rotation.inverse();
        let sign = if self.is_second { 1.0 } else { -1.0 };
        field.for_each_feature(&bounds, |places, key, faces| {
            let known = self.points.len();
            match places {
                [from, to] => self.segment(from, to, key),
                _ => self.point(&places[0], key),
            }
            // One that has gone through a thin wall must not hold that down.
            self.points.extract_if(known.., |point| !faces(&(outward * point.normal * sign))).for_each(drop);
        });
    }

    pub fn mesh(&mut self, mesh: &Polyhedron) {
        let part = self.part;
        let relative = self.relative;
        let range = self.range();
        let near = |node: &Node| {
            if let Part::Mesh(other) = part {
                return !other.is_clear_of(node, &relative, range);
            }
            let center = relative.rotation * node.center + relative.translation.vector;
            if let Part::Terrain(field) = part {
                let half = (relative.rotation * node.axes).abs() * node.half;
                return field.may_reach(&Bounds::around(center, half.add_scalar(range)));
            }
            let sample = part.sample(&center);
            // A convex part lies wholly behind its tangent plane.
            let along =
                || node.axes.tr_mul(&relative.rotation.inverse_transform_vector(&sample.normal)).abs().dot(&node.half);
            sample.distance - if matches!(part, Part::Plane | Part::Convex(_)) { along() } else { node.radius } <= range
        };
        mesh.for_each_triangle(0, &near, &mut |triangle| {
            let facet = &mesh.facets[triangle];
            let key = 8 * triangle as u64;
            for (corner, slot) in facet.corners.iter().zip(0..) {
                self.point(&mesh.vertex(corner.vertex), key + slot);
            }
            for (edge, slot) in facet.edges.iter().zip(3..).filter(|_| !matches!(part, Part::Plane | Part::Terrain(_)))
            {
                self.segment(&mesh.vertex(edge.ends[0]), &mesh.vertex(edge.ends[1]), key + slot);
            }
            if let Part::Custom(_) = part {
                self.triangle(mesh.corners(triangle).map(|corner| self.place(&corner)), key);
            }
        });
    }

    fn outline(&mut self, vertices: &[Vector], edges: impl Iterator<Item = [u32; 2]>, first_key: u64) {
        for (index, vertex) in vertices.iter().enumerate() {
            self.point(vertex, first_key + 2 * index as u64);
        }
        // No edge comes nearer to a plane than its ends.
        for (index, [from, to]) in edges.enumerate().take(if matches!(self.part, Part::Plane) { 0 } else { usize::MAX })
        {
            self.segment(&vertices[from as usize], &vertices[to as usize], first_key + 2 * index as u64 + 1);
        }
    }

    /// It has no curves. From each of its six poles, a point climbs to where its normal is against the field's.
    fn ellipsoid(&mut self, half: Vector) {
        let core = Core::Ellipsoid(half);
        let mut found = [Vector::repeat(f64::INFINITY); 6];
        for pole in 0..6 {
            let mut normal = Vector::ith(pole / 2, [-1.0, 1.0][pole % 2]);
            let mut sample = self.part.sample(&self.place(&core.support(&normal)));
            let mut stride = 1.0;
            for _ in 0..MAX_CLIMBS {
                let wanted = self.relative.rotation.inverse_transform_vector(&-sample.normal);
                let next = normal.lerp(&wanted, stride).try_normalize(0.0).unwrap_or(wanted);
                if (next - normal).norm() < CLIMB_ANGLE {
                    break;
                }
                match self.part.sample(&self.place(&core.support(&next))) {
                    nearer if nearer.distance < sample.distance => (normal, sample) = (next, nearer),
                    _ => stride *= 0.5,
                }
            }
            if found.iter().all(|other| (other - normal).norm() > SAME_PLACE) {
                found[pole] = normal;
                self.point(&core.support(&normal), pole as u64);
            }
        }
    }

    fn dish(&mut self, dish: &Dish) {
        for (index, corner) in dish.corners.iter().enumerate() {
            self.circle(corner.x, corner.y, index as u64);
        }
        if dish.corners[0].y != 0.0 {
            self.point(&Vector::zeros(), 2);
        }
        // Two walls that cross touch between their rims, on the line of each that faces the other.
        let wall = dish.bands()[1];
        if matches!(self.part, Part::Band(_)) && self.relative.rotation.matrix().m33.abs() < 0.999 {
            let line = |towards: &Vector| {
                let outward = towards.xy().try_normalize(1e-12).unwrap_or(nalgebra::Vector2::x());
                [wall.from, wall.from + wall.along].map(|end| Vector::new(outward.x * end.x, outward.y * end.x, end.y))
            };
            let middle = self.place(&(Vector::z() * (wall.from.y + 0.5 * wall.along.y)));
            let mut ends = line(&self.relative.rotation.inverse_transform_vector(&-self.part.sample(&middle).normal));
            let kept = self.points.len();
            let reach = self.reach;
            for round in 0..4 {
                self.points.truncate(kept);
                self.reach = if round < 3 { f64::INFINITY } else { reach };
                self.segment(&ends[0], &ends[1], 3);
                let Some(nearest) = self.points[kept..].iter().min_by(|a, b| a.gap.total_cmp(&b.gap)) else { break };
                let towards = if self.is_second { nearest.normal } else { -nearest.normal };
                ends = line(&(self.field_pose.rotation * self.relative.rotation).inverse_transform_vector(&towards));
            }
            self.reach = reach;
        }
    }

    fn thread(&mut self, thread: &Thread) {
        if let Part::Thread(other) = self.part {
            let axis = self.relative.rotation.matrix().column(2);
            let origin = self.relative.translation.vector;
            let nut_middle = if thread.is_nut() {
                origin + axis * (0.5 * thread.length)
            } else {
                self.relative.inverse_transform_point(&(Vector::z() * (0.5 * other.length)).into()).coords
            };
            if thread.is_nut() != other.is_nut()
                && axis.z.abs() > 0.99
                && nut_middle.xy().norm() < 0.25 * thread.major()
            {
                return self.engaged_thread(thread, other);
            }
        }
        if let (Shape::Hull(prism), true) = (&thread.prism, thread.is_nut() || !matches!(self.part, Part::Convex(_))) {
            self.outline(prism.vertices(), prism.edges.iter().copied(), 1 << 32);
        }
        for index in 0..2 * ANGLES {
            let angle = TAU * index as f64 / (2 * ANGLES) as f64;
            let (sin, cos) = directions()[index * FINE_ANGLES / (2 * ANGLES)];
            let phase = thread.phase(angle);
            let test = |probe: &mut Self, radius: f64, height: f64, middle: f64, side: f64| {
                let key = corner_key(index, middle / thread.pitch - angle / TAU, side);
                probe.point(&Vector::new(radius * cos, radius * sin, height), key);
            };
            let [mut tooth, highest] = [0.0, thread.length].map(|end| nearest_whole(end / thread.pitch - phase));
            while tooth <= highest {
                // A tooth's corners lie within a pitch of its middle, so its distance clears some that follow.
                let middle = (tooth + phase) * thread.pitch;
                let center = self.place(&Vector::new(thread.major() * cos, thread.major() * sin, middle));
                let clear = (self.part.sample(&center).distance - self.range()) / thread.pitch - 1.0;
                for side in [-1.0, 1.0].into_iter().filter(|_| clear <= 0.0) {
                    if let (radius, height, true) = thread.corner(middle, side) {
                        test(self, radius, height, middle, side);
                    }
                }
                tooth += clear.ceil().max(1.0);
            }
            thread.rims().for_each(|(radius, height)| test(self, radius, height, height, 0.0));
        }
    }
}

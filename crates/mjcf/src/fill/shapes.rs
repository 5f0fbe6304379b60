//! Geoms as shapes to collide with and to draw, and the rules for their pairs.
//!
//! Margins add, and hold surfaces apart. So each shape collides larger by its own.

use super::Filler;
use crate::Vector;
use crate::spec::{Form, Geom};
use std::collections::HashMap;
use std::sync::Arc;
use stiction::urdf::{self, Geometry, Link, Mesh, Surface};
use stiction::{Body, Builder, Hull, Mass, PairRule, Part, Pose, Shape};

/// Half the side (m) at which a plane without end is drawn.
const DRAWN_PLANE: f64 = 10.0;
/// A sharp corner moves out by at most this many margins.
const SHARPEST: f64 = 2.0;

/// The meshes that have been grown, by the original and the margin's bits.
pub(super) type Margins = HashMap<(*const Mesh, u64), Arc<Mesh>>;

/// Moves each vertex along its mean normal, until all its faces have moved by the margin.
fn grown_mesh(mesh: &Mesh, margin: f64) -> Mesh {
    let mut around = vec![Vec::new(); mesh.vertices.len()];
    for triangle in &mesh.triangles {
        for turn in 0..3 {
            let [own, next, last] = [0, 1, 2].map(|corner| mesh.vertices[triangle[(turn + corner) % 3] as usize]);
            let normal = (next - own).cross(&(last - own)).try_normalize(0.0);
            around[triangle[turn] as usize].extend(normal.map(|normal| (normal, (next - own).angle(&(last - own)))));
        }
    }
    let moved = mesh.vertices.iter().zip(around).map(|(vertex, faces)| {
        let mean =
            faces.iter().map(|(normal, angle)| normal * *angle).sum::<Vector>().try_normalize(0.0).unwrap_or_default();
        vertex
            + mean
                * (margin
                    / faces.iter().fold(1.0, |least: f64, face| least.min(face.0.dot(&mean))).max(SHARPEST.recip()))
    });
    Mesh::new(moved.collect(), mesh.triangles.clone())
}

fn square(half: [f64; 2]) -> Geometry {
    let [x, y] = half.map(|half| if half > 0.0 { half } else { DRAWN_PLANE });
    let corners = [[-x, -y, 0.0], [x, -y, 0.0], [x, y, 0.0], [-x, y, 0.0]].map(Vector::from);
    Geometry::Mesh(Arc::new(Mesh::new(corners.into(), vec![[0, 1, 2], [0, 2, 3]])))
}

fn painted(geom: &Geom, geometry: Geometry, pose: Pose) -> urdf::Part {
    let mut part = urdf::Part::new(geometry, pose);
    (part.color, part.wrap) = (geom.color.or(Some([0.0; 4])), geom.wrap.clone());
    part.is_endless = matches!(geom.form, Form::Plane([x, y]) if x <= 0.0 && y <= 0.0);
    part
}

fn surface(geom: &Geom) -> Surface {
    let mut surface = Surface::default();
    [surface.friction, surface.torsional_friction, surface.rolling_friction] = geom.friction.map(Some);
    surface.rules = Some(geom.rules);
    surface
}

impl Filler<'_> {
    fn grown(&mut self, geometry: &Geometry, margin: f64) -> Geometry {
        match *geometry {
            Geometry::Sphere { radius } => Geometry::Sphere { radius: radius + margin },
            Geometry::Capsule { radius, length } => Geometry::Capsule { radius: radius + margin, length },
            Geometry::Cylinder { radius, length } => {
                Geometry::Cylinder { radius: radius + margin, length: length + 2.0 * margin }
            }
            Geometry::Box { size } => Geometry::Box { size: size.add_scalar(2.0 * margin) },
            Geometry::Ellipsoid { size } => Geometry::Ellipsoid { size: size.add_scalar(2.0 * margin) },
            Geometry::Mesh(ref mesh) if margin > 0.0 => {
                let grow = || {
                    let hull = (!self.options.as_drawn).then(|| Hull::new(&mesh.vertices).ok()).flatten();
                    let hull = hull.map(|hull| Mesh::new(hull.vertices().into(), hull.triangles().into()));
                    Arc::new(grown_mesh(hull.as_ref().unwrap_or(mesh), margin))
                };
                Geometry::Mesh(self.margins.entry((Arc::as_ptr(mesh), margin.to_bits())).or_insert_with(grow).clone())
            }
            _ => geometry.clone(),
        }
    }

    /// A plane or a height field is a fixed body of its own.
    fn add_fixture(&mut self, index: usize, shape: Shape, look: Geometry, builder: &mut Builder) {
        let geom = &self.spec.geoms[index];
        let mut part = Part::new(shape, Pose::from(Vector::z() * geom.margin));
        (part.name, part.material) = (Some(geom.name.clone()), surface(geom).into());
        part.material.rules.iter_mut().filter(|_| !geom.collides).for_each(|rules| rules.masks = [0; 2]);
        let name = self.taken.take(&geom.name, "_geom");
        let mut body = Body::compound(self.full(&name), [part], Mass::Fixed);
        body.pose = self.options.pose * self.spec.bodies[geom.body].world_pose * geom.pose;
        body.painted_visuals.push(painted(geom, look, Pose::identity()));
        self.shapes[index] = Some((body.name.clone(), 0));
        builder.bodies.push(body);
    }

    pub(super) fn add_geom(&mut self, index: usize, link: &mut Link, builder: &mut Builder) {
        let geom = &self.spec.geoms[index];
        let geometry = match &geom.form {
            _ if !self.has_shapes => return,
            Form::Nothing => return,
            Form::Terrain(field) => {
                let shape = Shape::Heightfield(field.clone());
                let drawn = shape.surface(0).map(|own| Mesh::new(own.vertices, own.triangles)).unwrap_or_default();
                return self.add_fixture(index, shape, Geometry::Mesh(drawn.into()), builder);
            }
            Form::Plane(half) if geom.collides => {
                return self.add_fixture(index, Shape::Plane, square(*half), builder);
            }
            Form::Plane(half) => square(*half),
            Form::Solid(geometry) => geometry.clone(),
        };
        if geom.collides {
            let mut part = urdf::Part::new(self.grown(&geometry, geom.margin), geom.pose);
            (part.name, part.surface) = (Some(geom.name.clone()), surface(geom));
            self.shapes[index] = Some((self.body_name(geom.body), link.collisions.len()));
            link.collisions.push(part);
        }
        if geom.color.is_some() {
            link.visuals.push(painted(geom, geometry, geom.pose));
        }
    }

    /// Pairs come last, since they override an exclusion.
    pub(super) fn add_pairs(&self, builder: &mut Builder) {
        let shape = |geom: usize| self.shapes[geom].as_ref().map(|(body, place)| format!("{body}:{place}"));
        let is_solid = |geom: usize| matches!(self.spec.geoms[geom].form, Form::Solid(_));
        for bodies in &self.spec.excludes {
            let [own, other] = bodies.map(|body| {
                let fixtures = self.spec.bodies[body]
                    .geoms
                    .iter()
                    .filter(|&&geom| !is_solid(geom))
                    .filter_map(|&geom| shape(geom));
                Vec::from_iter(fixtures.chain([self.body_name(body)]))
            });
            for (first, second) in own.iter().flat_map(|first| other.iter().map(move |second| (first, second))) {
                let mut rule = PairRule::new(first, second);
                rule.collide = Some(false);
                builder.pairs.push(rule);
            }
        }
        for pair in &self.spec.pairs {
            let [Some(first), Some(second)] = pair.geoms.map(shape) else { continue };
            let mut rule = PairRule::new(first, second);
            rule.collide = Some(true);
            [rule.friction, rule.torsional_friction, rule.rolling_friction] = pair.friction.map(Some);
            builder.pairs.push(rule);
        }
    }
}

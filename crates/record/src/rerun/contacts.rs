//! Contact points by mode, with their forces, normals and friction cones, under `world/contacts/`.

use super::columns::{Frames, colors, joined, strips, vectors};
use super::loads::{Loads, share, split};
use super::pen::Pen;
use super::stage::{Stage, is_object};
use super::{Sent, single};
use re_sdk::ComponentDescriptor;
use re_sdk::external::arrow::array::Float32Array;
use re_sdk_types::archetypes::{Arrows3D, LineStrips3D, Points3D};
use re_sdk_types::components::Radius;
use re_sdk_types::datatypes::Rgba32;
use std::f64::consts::FRAC_1_SQRT_2;
use std::sync::Arc;
use stiction::nalgebra::Vector3;
use stiction::{BodyId, Contact, ContactMode, Model};

pub(super) const OPEN: &str = "world/contacts/open";
pub(super) const NORMALS: &str = "world/contacts/normals";
pub(super) const CONES: &str = "world/contacts/cones";
pub(super) const FORCES: &str = "world/contacts/forces";
const STICK: Rgba32 = Rgba32::from_rgb(40, 240, 90);
const SLIP: Rgba32 = Rgba32::from_rgb(255, 45, 40);
const MODES: [(ContactMode, &str, Rgba32, f32); 3] = [
    (ContactMode::Open, OPEN, Rgba32::from_rgb(70, 140, 255), 2.5),
    (ContactMode::Stick, "world/contacts/stick", STICK, 4.5),
    (ContactMode::Slip, "world/contacts/slip", SLIP, 4.5),
];
/// What a point tells when it is selected, beside its bodies.
const NUMBERS: [&str; 5] =
    ["Contact:gap", "Contact:normal_force", "Contact:tangential_force", "Contact:slip_speed", "Contact:friction_share"];
/// A frame keeps this many, those with the largest forces. All of a heap's would hide it, and fill most of the file.
const MOST_CONTACTS: usize = 500;
/// So many of those get a normal and a cone, first those that the close view has in sight.
const MOST_CONES: usize = 24;
/// A cone is one line, through these corners of its rim and through its tip.
const CORNERS: usize = 8;
const TIP: usize = CORNERS;
const OUTLINE: [usize; 11] = [4, TIP, 0, 1, 2, 3, 4, 5, 6, 7, 0];
/// The cosine of each corner's angle. Its sine is that of the corner two before.
const COSINES: [f64; CORNERS] = [1.0, FRAC_1_SQRT_2, 0.0, -FRAC_1_SQRT_2, -1.0, -FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];
const CONE_POINTS: usize = OUTLINE.len();

struct Point {
    position: [f32; 3],
    bodies: [BodyId; 2],
    numbers: [f32; NUMBERS.len()],
}

#[derive(Default)]
pub(super) struct Contacts {
    points: [Frames<Point>; 3],
    origins: Frames<[f32; 3]>,
    arrows: Frames<[f32; 3]>,
    normals: Frames<[[f32; 3]; 2]>,
    cones: Frames<[[f32; 3]; CONE_POINTS]>,
    cone_colors: Frames<Rgba32>,
}

impl Point {
    fn of(contact: &Contact) -> Self {
        let [normal, tangential] = split(contact);
        let numbers =
            [contact.gap, normal, tangential, contact.slip.norm(), share(tangential, contact.friction * normal)];
        Self { position: single(&contact.position), bodies: contact.bodies, numbers: numbers.map(|own| own as f32) }
    }
}

/// The outline of a friction cone, whose two sides are its silhouette from the direction `view`. It is as high as `arrow`
/// rises along the normal, so that the arrow of a slipping contact ends on the rim.
fn cone(contact: &Contact, arrow: &Vector3<f64>, view: &Vector3<f64>) -> [[f32; 3]; CONE_POINTS] {
    let tip = contact.position;
    let normal = contact.normal;
    let height = contact.normal.dot(arrow);
    let any = || normal.cross(&Vector3::ith(normal.iamin(), 1.0)).normalize();
    let across = normal.cross(view).try_normalize(1e-3).unwrap_or_else(any);
    // Of a very rough pair, only a smaller cone fits the scene.
    let height = height * (2.0 * arrow.norm() / (contact.friction * height.abs())).min(1.0);
    let [first, second] = [across, normal.cross(&across)].map(|own| own * contact.friction * height);
    let rim = |corner: usize| {
        tip + normal * height + first * COSINES[corner] + second * COSINES[(corner + CORNERS - 2) % CORNERS]
    };
    OUTLINE.map(|corner| single(&if corner == TIP { tip } else { rim(corner) }))
}

/// Each loaded contact, with the arrow of its force.
fn arrows<'a>(
    model: &Model,
    stage: &Stage,
    contacts: &'a [Contact],
    loads: &Loads,
) -> Vec<(&'a Contact, Vector3<f64>)> {
    let strongest = contacts.iter().map(|contact| contact.force.norm_squared()).fold(0.0, f64::max).sqrt();
    let mut arrows = Vec::with_capacity(contacts.len());
    for own in contacts.chunk_by(|a, b| a.bodies == b.bodies) {
        let bodies = own[0].bodies;
        let Some(load) = loads.of(bodies) else { continue };
        // Many contacts in one place get shorter marks.
        let longest = stage.mark_size(bodies) / (load.contacts as f64 / 4.0).max(1.0).cbrt();
        let [first, second] = bodies.map(|body| (model.body_moves(body), is_object(model, body)));
        for (contact, size) in own.iter().map(|contact| (contact, contact.force.norm())).filter(|own| own.1 > 0.0) {
            // Of the two opposite forces, show the one on the freer side, or else the upward one.
            let sign = if first > second || (first == second && contact.force.z >= -0.1 * size) { 1.0 } else { -1.0 };
            // The forces in one scene span too many decades for lengths in proportion.
            let length = longest / (1.0 + 0.5 * (strongest / size).log10());
            arrows.push((contact, contact.force * (sign * length / size)));
        }
    }
    arrows
}

impl Contacts {
    pub fn describe(pen: &Pen) -> Sent {
        for (_, path, color, radius) in MODES {
            pen.constant(
                path,
                &Points3D::update_fields().with_colors([color]).with_radii([Radius::new_ui_points(radius)]),
            )?;
        }
        let arrows = Arrows3D::update_fields().with_colors([Rgba32::from_rgb(255, 225, 40)]);
        pen.constant(FORCES, &arrows.with_radii([Radius::new_ui_points(1.6)]))?;
        let lines = LineStrips3D::update_fields().with_radii([Radius::new_ui_points(0.7)]);
        pen.constant(CONES, &lines)?;
        pen.constant(NORMALS, &lines.with_colors([Rgba32::from_rgb(255, 255, 255)]))
    }

    /// The close view looks at `middle`. It leaves `contacts` shortened, and in another order.
    pub fn add(
        &mut self,
        model: &Model,
        stage: &Stage,
        middle: &Vector3<f64>,
        contacts: &mut Vec<Contact>,
        loads: &Loads,
    ) {
        let stronger = |a: &Contact, b: &Contact| b.force.norm_squared().total_cmp(&a.force.norm_squared());
        if contacts.len() > MOST_CONTACTS {
            contacts.select_nth_unstable_by(MOST_CONTACTS, stronger);
            contacts.truncate(MOST_CONTACTS);
        }
        for (frames, (mode, ..)) in self.points.iter_mut().zip(MODES) {
            frames.add(contacts.iter().filter(|contact| contact.mode == mode).map(Point::of));
        }
        let mut arrows = arrows(model, stage, contacts, loads);
        let [.., view] = stage.axes();
        self.origins.add(arrows.iter().map(|(contact, _)| single(&contact.position)));
        self.arrows.add(arrows.iter().map(|(_, arrow)| single(arrow)));
        if arrows.len() > MOST_CONES {
            let is_hidden = |contact: &Contact| !stage.is_in_sight(middle, &contact.position);
            arrows.select_nth_unstable_by(MOST_CONES, |(a, _), (b, _)| {
                is_hidden(a).cmp(&is_hidden(b)).then(stronger(a, b))
            });
            arrows.truncate(MOST_CONES);
        }
        self.normals.add(arrows.iter().map(|(contact, arrow)| {
            [contact.position, contact.position + contact.normal * contact.normal.dot(arrow)].map(|end| single(&end))
        }));
        self.cones.add(arrows.iter().map(|(contact, arrow)| cone(contact, arrow, &view)));
        self.cone_colors.add(arrows.iter().map(|own| if own.0.mode == ContactMode::Slip { SLIP } else { STICK }));
    }

    pub fn send(&mut self, pen: &Pen, model: &Model, frames: &[i64]) -> Sent {
        let own = |component: &'static str| ComponentDescriptor::partial(component).with_archetype("Contact".into());
        for (points, (_, path, ..)) in self.points.iter_mut().map(Frames::take).zip(MODES) {
            let names = joined(points.each(|point| point.bodies.map(|body| model.body_name(body))), " – ");
            let numbers = NUMBERS.into_iter().enumerate().map(|(place, name)| {
                points.column(own(name), Arc::new(Float32Array::from(points.each(|point| point.numbers[place]))))
            });
            let positions =
                points.column(Points3D::descriptor_positions(), vectors(points.each(|point| point.position)));
            pen.rows(path, frames, numbers.chain([positions, points.column(own("Contact:bodies"), names)]))?;
        }
        let origins = self.origins.take().into_column(Arrows3D::descriptor_origins(), vectors);
        pen.rows(FORCES, frames, [origins, self.arrows.take().into_column(Arrows3D::descriptor_vectors(), vectors)])?;
        pen.rows(NORMALS, frames, [self.normals.take().into_column(LineStrips3D::descriptor_strips(), strips)])?;
        let tints = self.cone_colors.take().into_column(LineStrips3D::descriptor_colors(), colors);
        pen.rows(CONES, frames, [self.cones.take().into_column(LineStrips3D::descriptor_strips(), strips), tints])
    }
}

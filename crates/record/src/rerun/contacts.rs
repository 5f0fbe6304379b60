//! Contact points by mode, and their forces, under `world/contacts/`.

use super::{Sent, single, times};
use re_sdk::RecordingStream;
use re_sdk_types::archetypes::{Arrows3D, Points3D};
use re_sdk_types::components::Radius;
use re_sdk_types::datatypes::Rgba32;
use stiction::{ContactMode, Simulation};

const MODES: [(ContactMode, &str, [u8; 3]); 3] = [
    (ContactMode::Open, "world/contacts/open", [110, 170, 255]),
    (ContactMode::Stick, "world/contacts/stick", [40, 230, 90]),
    (ContactMode::Slip, "world/contacts/slip", [255, 60, 50]),
];
const FORCES: &str = "world/contacts/forces";
/// An arrow for 1 N has this share of the camera's distance, and as much more for each tenfold force:
/// the forces in one scene span too many decades for lengths in proportion.
const ARROW_LENGTH: f64 = 0.025;
/// A frame keeps this many, those with the largest forces. All of a heap's would hide it, and fill most of the file.
const MOST_CONTACTS: usize = 500;

/// The vectors of several frames, end to end.
#[derive(Default)]
struct Frames {
    vectors: Vec<[f32; 3]>,
    lengths: Vec<usize>,
}

impl Frames {
    fn add(&mut self, vectors: impl Iterator<Item = [f32; 3]>) {
        let before = self.vectors.len();
        self.vectors.extend(vectors);
        self.lengths.push(self.vectors.len() - before);
    }
}

pub(super) struct Contacts {
    camera_distance: f64,
    points: [Frames; 3],
    origins: Frames,
    arrows: Vec<[f32; 3]>,
}

impl Contacts {
    pub fn new(camera_distance: f64) -> Self {
        Self { camera_distance, points: Default::default(), origins: Frames::default(), arrows: Vec::new() }
    }

    pub fn describe(&self, stream: &RecordingStream) -> Sent {
        for (_, path, [red, green, blue]) in MODES {
            let look = Points3D::update_fields().with_colors([Rgba32::from_rgb(red, green, blue)]);
            stream.log_static(path, &look.with_radii([Radius::new_ui_points(4.0)]))?;
        }
        let look = Arrows3D::update_fields().with_colors([Rgba32::from_rgb(255, 220, 60)]);
        Ok(stream.log_static(FORCES, &look.with_radii([(0.0011 * self.camera_distance) as f32]))?)
    }

    pub fn add(&mut self, simulation: &Simulation) {
        let mut contacts: Vec<_> = simulation.contacts().collect();
        if contacts.len() > MOST_CONTACTS {
            contacts.select_nth_unstable_by(MOST_CONTACTS, |a, b| {
                b.force.norm_squared().total_cmp(&a.force.norm_squared())
            });
            contacts.truncate(MOST_CONTACTS);
        }
        for (frames, (mode, ..)) in self.points.iter_mut().zip(MODES) {
            frames.add(contacts.iter().filter(|contact| contact.mode == mode).map(|contact| single(&contact.position)));
        }
        let loaded = || contacts.iter().filter(|contact| contact.force.norm() > 0.0);
        self.origins.add(loaded().map(|contact| single(&contact.position)));
        self.arrows.extend(loaded().map(|contact| {
            // Of the two opposite forces, show the one on the side that can move, or else the upward one.
            let [first, second] = contact.bodies.map(|body| simulation.model().body_moves(body));
            let sign = if !second || (first && contact.force.z >= 0.0) { 1.0 } else { -1.0 };
            let length = ARROW_LENGTH * self.camera_distance * (1.0 + 9.0 * contact.force.norm()).log10();
            single(&(contact.force.normalize() * (sign * length)))
        }));
    }

    pub fn send(&mut self, stream: &RecordingStream, frames: &[f64]) -> Sent {
        for (points, (_, path, _)) in self.points.iter_mut().zip(MODES) {
            let Frames { vectors, lengths } = std::mem::take(points);
            stream.send_columns(path, times(frames), Points3D::new(vectors).columns(lengths)?)?;
        }
        let Frames { vectors, lengths } = std::mem::take(&mut self.origins);
        let arrows = Arrows3D::from_vectors(self.arrows.drain(..)).with_origins(vectors);
        Ok(stream.send_columns(FORCES, times(frames), arrows.columns(lengths)?)?)
    }
}

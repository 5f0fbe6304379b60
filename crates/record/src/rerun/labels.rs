//! The close view: the point that it follows, and the names of the most loaded pairs, with lines to where they touch.

use super::columns::{Frames, colors, strips, texts, vectors};
use super::events::rounded;
use super::loads::Loads;
use super::pairs::{COLOR_STRIDE, Pairs};
use super::pen::Pen;
use super::series::color;
use super::stage::Stage;
use super::track::Track;
use super::{Sent, single};
use re_sdk_types::archetypes::{LineStrips3D, Points3D};
use re_sdk_types::components::Radius;
use re_sdk_types::datatypes::Rgba32;
use stiction::nalgebra::Vector3;
use stiction::{BodyId, Pose, Simulation};

pub(super) const LABELS: &str = "world/contacts/labels";
pub(super) const FOCUS: &str = "focus";
/// A frame names this many pairs, the most loaded in sight.
const MOST_LABELS: usize = 6;
/// As shares of the camera's distance: how far above or below the middle the first label is;
/// the height of a line; and how far a label may lie to the side.
const CLEARANCE: f64 = 0.29;
const LINE: f64 = 0.062;
const REACH: f64 = 0.14;

struct Label {
    /// Where the bodies touch, and where the text hangs.
    ends: [[f32; 3]; 2],
    text: String,
    /// That of the pair's plots, if it has any.
    color: Option<usize>,
}

pub(super) struct Labels {
    focus: Track,
    /// The body that the close view is on.
    followed: Option<BodyId>,
    labels: Frames<Label>,
}

/// A plot's colours are too dark to read on a label's grey.
fn pale(color: Rgba32) -> Rgba32 {
    let [red, green, blue, _] = color.to_array().map(|channel| channel + (u8::MAX - channel) / 3);
    Rgba32::from_rgb(red, green, blue)
}

impl Labels {
    pub fn new() -> Self {
        Self { focus: Track::new(FOCUS.into()), followed: None, labels: Frames::default() }
    }

    pub fn describe(pen: &Pen) -> Sent {
        pen.constant(
            LABELS,
            &Points3D::update_fields().with_radii([Radius::new_ui_points(1.0)]).with_show_labels(true),
        )?;
        pen.constant(LABELS, &LineStrips3D::update_fields().with_radii([Radius::new_ui_points(0.6)]))
    }

    /// Returns the point that the close view looks at.
    pub fn add(
        &mut self,
        time: i64,
        simulation: &Simulation,
        stage: &Stage,
        pairs: &Pairs,
        loads: &Loads,
    ) -> Vector3<f64> {
        self.followed = stage.follow(simulation.model(), self.followed, loads);
        let middle = stage.close_target(simulation, self.followed);
        let distance = stage.close_distance;
        let [right, up, _] = stage.axes();
        self.focus.add(time, &Pose::translation(middle.x, middle.y, middle.z));

        let mut shown: Vec<_> = loads.0.iter().filter(|load| stage.is_in_sight(&middle, &load.center())).collect();
        if shown.len() > MOST_LABELS {
            shown.select_nth_unstable_by(MOST_LABELS, |a, b| b.normal.total_cmp(&a.normal));
            shown.truncate(MOST_LABELS);
        }
        // The upper half is named above the middle and the rest below, so that few lines cross.
        shown.sort_by(|a, b| {
            let [first, second] = [a, b].map(|load| ((load.center() - middle).dot(&up) / (LINE * distance)).round());
            first.total_cmp(&second).then(a.bodies.cmp(&b.bodies))
        });
        let below = shown.len() / 2;
        self.labels.add(shown.iter().enumerate().map(|(place, load)| {
            let height = match place.checked_sub(below) {
                Some(line) => CLEARANCE + LINE * (line + 1) as f64,
                None => -CLEARANCE - LINE * (below - 1 - place) as f64,
            };
            let side = (2.0 * (load.center() - middle).dot(&right) / distance).clamp(-REACH, REACH);
            let (name, color) = pairs.look(simulation.model(), load.bodies);
            let ends = [load.center(), middle + (right * side + up * height) * distance].map(|end| single(&end));
            Label { ends, text: format!("{name}: {} N", rounded(load.normal)), color }
        }));
        middle
    }

    pub fn send(&mut self, pen: &Pen, frames: &[i64]) -> Sent {
        let labels = self.labels.take();
        let tints = colors(labels.each(|label| match label.color {
            None => Rgba32::WHITE,
            Some(number) => pale(color(number + pen.place * COLOR_STRIDE, 1.0)),
        }));
        let columns = [
            (Points3D::descriptor_positions(), vectors(labels.each(|label| label.ends[1]))),
            (Points3D::descriptor_labels(), texts(labels.each(|label| label.text.clone()))),
            (Points3D::descriptor_colors(), tints.clone()),
            (LineStrips3D::descriptor_strips(), strips(labels.each(|label| label.ends))),
            (LineStrips3D::descriptor_colors(), tints),
        ];
        pen.rows(LABELS, frames, columns.map(|(descriptor, values)| labels.column(descriptor, values)))?;
        self.focus.send(pen)
    }
}

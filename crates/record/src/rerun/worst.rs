//! The constraint that has the residual: a named mark in the scene, and an event when steps begin to miss their tolerance.

use super::columns::{Frames, colors, texts, vectors};
use super::events::{Events, Kind, Onset};
use super::pen::Pen;
use super::{Sent, single};
use re_sdk_types::archetypes::Points3D;
use re_sdk_types::components::Radius;
use re_sdk_types::datatypes::Rgba32;
use stiction::{Simulation, StepReport, WorstConstraint};

pub(super) const PATH: &str = "world/worst";
/// Below this share of the tolerance, which constraint is worst is a matter of rounding.
const NOTABLE: f64 = 0.01;
const MISSED: Rgba32 = Rgba32::from_rgb(255, 90, 220);
const MET: Rgba32 = Rgba32::from_rgb(235, 235, 240);

#[derive(Default)]
pub(super) struct Worst {
    onset: Onset,
    /// The worst of the unconverged steps since the last frame.
    missed: Option<WorstConstraint>,
    /// Whether the latest step has a residual worth marking.
    is_notable: bool,
    marks: Frames<(WorstConstraint, Rgba32)>,
}

impl Worst {
    pub fn describe(pen: &Pen) -> Sent {
        pen.constant(PATH, &Points3D::update_fields().with_radii([Radius::new_ui_points(8.0)]).with_show_labels(true))
    }

    pub fn add_step(&mut self, time: i64, simulation: &Simulation, report: &StepReport, events: &mut Events) {
        self.is_notable = report.residual > NOTABLE * report.tolerance;
        if report.converged() {
            return;
        }
        let is_new = self.onset.is_new(time);
        if !is_new && self.missed.as_ref().is_some_and(|earlier| earlier.residual >= report.residual) {
            return;
        }
        let worst = simulation.worst_constraint();
        if is_new {
            events.add(Kind::Unconverged, time, || {
                let place = worst.as_ref().map_or(String::new(), |worst| format!(", at {}", worst.name));
                format!(
                    "not converged: the residual is {:.1e} m/s against {:.0e}{place}",
                    report.residual, report.tolerance
                )
            });
        }
        self.missed = worst.or(self.missed.take());
    }

    pub fn add_frame(&mut self, simulation: &Simulation) {
        let met = || Some((self.is_notable.then(|| simulation.worst_constraint())??, MET));
        self.marks.add(self.missed.take().map(|worst| (worst, MISSED)).or_else(met));
    }

    pub fn send(&mut self, pen: &Pen, frames: &[i64]) -> Sent {
        let marks = self.marks.take();
        let labels = marks.each(|(worst, _)| format!("{}: {:.1e} m/s", worst.name, worst.residual));
        let columns = [
            marks.column(Points3D::descriptor_positions(), vectors(marks.each(|mark| single(&mark.0.position)))),
            marks.column(Points3D::descriptor_colors(), colors(marks.each(|mark| mark.1))),
            marks.column(Points3D::descriptor_labels(), texts(labels)),
        ];
        pen.rows(PATH, frames, columns)
    }
}

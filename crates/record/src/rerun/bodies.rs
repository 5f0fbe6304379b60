//! The bodies, under `world/`.

use super::instances::Instances;
use super::pen::Pen;
use super::shapes::{self, rgba};
use super::track::Track;
use super::{Sent, path_of};
use re_sdk::EntityPath;
use re_sdk_types::datatypes::Rgba32;
use stiction::{BodyId, BodyKind, Model, Pose, Simulation, Visual};

/// For bodies with no colour of their own.
pub(super) const PALETTE: [[f64; 4]; 6] = [
    [0.9, 0.45, 0.15, 1.0],
    [0.2, 0.55, 0.85, 1.0],
    [0.3, 0.7, 0.35, 1.0],
    [0.85, 0.3, 0.35, 1.0],
    [0.6, 0.45, 0.8, 1.0],
    [0.9, 0.75, 0.2, 1.0],
];
const FIXED_COLOR: [f64; 4] = [0.78, 0.76, 0.7, 1.0];

struct Body {
    id: BodyId,
    track: Track,
    /// Where a fixed body was last recorded, and whether it was enabled. It is recorded again only if that changes.
    resting: Option<(Pose, bool)>,
}

pub(super) struct Bodies {
    bodies: Vec<Body>,
    instances: Instances,
}

/// `world/bodies/NAME` or `world/robots/ROBOT/LINK`, whatever characters the names hold.
pub(super) fn path(model: &Model, body: BodyId) -> EntityPath {
    let (owner, name) = (model.body_owner_name(body), model.body_name(body));
    let parts = if name == owner {
        vec!["world", "bodies", name]
    } else {
        vec!["world", "robots", owner, super::short_name(name, owner)]
    };
    path_of(&parts)
}

fn color(model: &Model, index: usize, visual: &Visual) -> Rgba32 {
    let free = model.body_kind(visual.body) == BodyKind::Free;
    rgba(visual.color.unwrap_or(if free { PALETTE[index % PALETTE.len()] } else { FIXED_COLOR }))
}

/// Each body's visuals, with the index of the first.
fn by_body(model: &Model) -> impl Iterator<Item = (usize, &[Visual])> {
    model
        .visuals()
        .chunk_by(|a, b| a.body == b.body)
        .scan(0, |next, visuals| Some((std::mem::replace(next, *next + visuals.len()), visuals)))
}

impl Bodies {
    pub fn new(model: &Model) -> Self {
        let instances = Instances::new(model, by_body(model));
        let ids = by_body(model).filter(|(index, _)| !instances.holds(*index)).map(|(_, visuals)| visuals[0].body);
        Self {
            bodies: ids.map(|id| Body { id, track: Track::new(path(model, id)), resting: None }).collect(),
            instances,
        }
    }

    /// Logs all that never changes.
    pub fn describe(&self, pen: &Pen, model: &Model) -> Sent {
        for (index, visuals) in by_body(model).filter(|(index, _)| !self.instances.holds(*index)) {
            let path = path(model, visuals[0].body);
            for (number, visual) in visuals.iter().enumerate() {
                shapes::log(
                    pen,
                    path.join(&path_of(&[&format!("shape{number}")])),
                    visual,
                    color(model, index, visual),
                )?;
            }
        }
        self.instances.describe(pen, |index| color(model, index, &model.visuals()[index]))
    }

    pub fn add(&mut self, time: i64, simulation: &Simulation) {
        for Body { id, track, resting } in &mut self.bodies {
            let now @ (pose, is_enabled) = (simulation.pose(*id), simulation.is_enabled(*id));
            if simulation.model().body_moves(*id) || resting.replace(now) != Some(now) {
                track.add(time, &pose);
                if !is_enabled {
                    track.hide();
                }
            }
        }
        self.instances.add(simulation);
    }

    pub fn send(&mut self, pen: &Pen, frames: &[i64]) -> Sent {
        self.bodies.iter_mut().try_for_each(|body| body.track.send(pen))?;
        self.instances.send(pen, frames)
    }
}

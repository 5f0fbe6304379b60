//! The bodies, under `world/`.

use super::instances::Instances;
use super::pen::Pen;
use super::shapes::{self, rgba};
use super::track::Track;
use super::{Sent, path_of};
use re_sdk::EntityPath;
use std::collections::HashMap;
use std::sync::Arc;
use stiction::{BodyId, Model, Pose, Simulation, Visual};

/// A texture is halved until it has at most so many pixels, since each shape that has it carries a copy.
const TEXTURE_PIXELS: usize = 1 << 20;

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

    /// Logs all that never changes. A damaged texture is left out, and adds to `warnings`.
    pub fn describe(&self, pen: &Pen, model: &Model, warnings: &mut Vec<String>) -> Sent {
        let colors = model.visual_colors();
        let mut textures = HashMap::new();
        for (index, visuals) in by_body(model).filter(|(index, _)| !self.instances.holds(*index)) {
            let path = path(model, visuals[0].body);
            for (number, visual) in visuals.iter().enumerate() {
                let texture = visual.wrap.as_ref().and_then(|wrap| {
                    let decode = || {
                        let whole = wrap.texture.pixels().map_err(|cause| warnings.push(cause)).ok();
                        std::iter::successors(whole, |last| (last.colors.len() > TEXTURE_PIXELS).then(|| last.halved()))
                            .last()
                    };
                    textures.entry(Arc::as_ptr(&wrap.texture)).or_insert_with(decode).as_ref()
                });
                let path = path.join(&path_of(&[&format!("shape{number}")]));
                shapes::log(pen, path, visual, rgba(colors[index + number]), texture)?;
            }
        }
        self.instances.describe(pen, |index| rgba(colors[index]))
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

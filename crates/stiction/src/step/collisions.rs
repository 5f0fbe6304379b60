//! The step's view of collision: rigid shapes and skins together.

use super::frames::Frames;
use super::leeway;
use super::skins::Skins;
use super::solve::Solve;
use crate::{Model, State, StepReport};
use stiction_collision::{Contact, Detector, SkinContact};

/// Does nothing in a model where nothing can meet.
#[derive(Default)]
pub(super) struct Collisions {
    rigid: Detector,
    skins: Skins,
}

impl Collisions {
    /// Finds the contacts that are needed if everything keeps its velocity.
    pub fn begin(&mut self, model: &Model, state: &State, frames: &mut Frames, threads: usize) {
        if model.scene.has_pairs() {
            frames.guess(model, state, threads);
            self.rigid.begin(&model.scene, &frames.movements, &state.memory, threads);
            self.skins.begin(model, state, frames);
        }
    }

    /// The solve writes its impulses into them.
    pub fn contacts_mut(&mut self) -> (&mut [Contact], &mut [SkinContact]) {
        (self.rigid.contacts_mut(), self.skins.contacts_mut())
    }

    /// Returns whether the solved motion needs other contacts.
    pub fn check(&mut self, model: &Model, state: &State, frames: &mut Frames, solve: &mut Solve) -> bool {
        leeway::update(model, &solve.islands, &solve.reports, self.rigid.contacts_mut(), &mut frames.movements);
        let is_revised = model.scene.has_pairs() && self.rigid.check(&model.scene, &frames.movements, &state.memory);
        self.rigid.released().for_each(|collider| solve.reopen(model, collider));
        self.skins.check(model, state, frames, &solve.velocities) || is_revised
    }

    /// Hands the contacts on to the next step, and reports the deepest overlap.
    pub fn commit(&mut self, model: &Model, state: &mut State, frames: &Frames, report: &mut StepReport) {
        if model.scene.has_pairs() {
            self.rigid.finish(&model.scene, &frames.movements, &mut state.memory);
            self.skins.finish(model, frames, &mut state.memory);
        }
        let rigid = self.rigid.deepest().map(|(depth, sides)| (depth, sides.map(|side| model.colliders[side].body)));
        let deepest = rigid.into_iter().chain(self.skins.deepest(model)).max_by(|a, b| a.0.total_cmp(&b.0));
        (report.penetration, report.deepest) = deepest.map_or((0.0, None), |(depth, bodies)| (depth, Some(bodies)));
    }
}

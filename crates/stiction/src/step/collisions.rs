//! The step's view of collision: rigid shapes and skins together.

use super::frames::Frames;
use super::interval::Interval;
use super::leeway;
use super::rows::skins::motions;
use super::solve::Solve;
use crate::model::Collider;
use crate::{Model, State, StepReport};
use stiction_collision::{Bounds, Contact, Detector, Journal, SkinContact, SkinDetector, Trouble};

/// Does nothing in a model where nothing can meet.
#[derive(Default)]
pub(super) struct Collisions {
    rigid: Detector,
    skins: SkinDetector,
}

impl Collisions {
    /// Finds the contacts that are needed if everything keeps its velocity.
    pub fn begin(
        &mut self,
        model: &Model,
        state: &State,
        interval: &Interval<'_>,
        frames: &mut Frames,
        threads: usize,
    ) {
        if model.scene.has_pairs() {
            frames.guess(model, state, interval, threads);
            self.rigid.begin(&model.scene, &frames.movements, &state.memory, interval.share(), threads);
        }
        if !model.flexibles.is_empty() {
            let motions = motions(model, state, interval, &state.velocities);
            self.skins.begin(
                &model.scene,
                &frames.movements,
                &motions,
                interval.length,
                interval.share(),
                &state.memory,
            );
        }
    }

    pub fn begin_journal(&mut self, state: &mut State) {
        self.rigid.journal.get_or_insert_default().begin(&mut state.memory);
    }

    pub fn journal(&self) -> &Journal {
        self.rigid.journal.as_ref().expect("a step that is traced has a journal")
    }

    pub fn contacts(&self) -> &[Contact] {
        self.rigid.contacts()
    }

    /// The solve writes its impulses into them.
    pub fn contacts_mut(&mut self) -> (&mut [Contact], &mut [SkinContact]) {
        (self.rigid.contacts_mut(), self.skins.contacts_mut())
    }

    /// Asks for another pass if the solved motion needs other contacts.
    pub fn check(
        &mut self,
        model: &Model,
        state: &State,
        interval: &Interval<'_>,
        frames: &mut Frames,
        solve: &mut Solve,
    ) {
        leeway::update(
            model,
            interval,
            &solve.islands,
            &solve.findings,
            self.rigid.contacts(),
            &mut frames.movements,
            &mut solve.rework,
        );
        solve.rework.ask_if(self.rigid.check(&model.scene, &frames.movements, &state.memory));
        let released =
            self.rigid.released().map(|collider| &model.colliders[collider]).filter(|collider| collider.yields);
        released.for_each(|collider| solve.rework.ask(collider.mount.mechanism));
        if !model.flexibles.is_empty() {
            let motions = motions(model, state, interval, &solve.velocities);
            solve.rework.ask_if(self.skins.check(
                &model.scene,
                &frames.movements,
                &motions,
                interval.length,
                &state.memory,
            ));
            // One that no pass is left for fails the trial.
            for contact in self.skins.contacts_mut().iter().filter(|contact| contact.revised) {
                solve.rework.ask(model.skin_sides(contact)[0].mount.mechanism);
            }
        }
    }

    /// After the last pass.
    pub fn finish(&mut self, model: &Model, state: &State, frames: &Frames) {
        if model.scene.has_pairs() {
            self.rigid.finish(&model.scene, &frames.movements, &state.memory);
        }
    }

    /// Hands the contacts on to the next step.
    pub fn accept(&mut self, model: &Model, state: &mut State, frames: &Frames) {
        if model.scene.has_pairs() {
            self.rigid.store(&mut state.memory);
        }
        if !model.flexibles.is_empty() {
            self.skins.finish(&frames.movements, &mut state.memory);
        }
    }

    pub fn troubles(&self) -> impl Iterator<Item = &Trouble> {
        self.rigid.troubles()
    }

    pub fn swept_skin(&self, skin: usize) -> &Bounds {
        self.skins.swept(skin)
    }

    fn skin_depth<'a>(&self, model: &'a Model) -> Option<(f64, [&'a Collider; 2])> {
        self.skins.deepest().map(|(depth, contact)| (depth, model.skin_sides(&contact)))
    }

    /// The overlap of each rigid pair that has any, and the deepest of any skin.
    pub fn depths<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = (f64, [&'a Collider; 2])> {
        self.rigid
            .depths()
            .map(|(depth, sides)| (depth, sides.map(|side| &model.colliders[side])))
            .chain(self.skin_depth(model))
    }

    pub fn report_deepest(&self, model: &Model, report: &mut StepReport) {
        let rigid = self.rigid.deepest().map(|(depth, sides)| (depth, sides.map(|side| &model.colliders[side])));
        let deepest = rigid.into_iter().chain(self.skin_depth(model)).max_by(|a, b| a.0.total_cmp(&b.0));
        (report.penetration, report.deepest) =
            deepest.map_or((0.0, None), |(depth, sides)| (depth, Some(sides.map(|side| side.body))));
    }
}

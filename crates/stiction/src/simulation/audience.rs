//! What a recorder needs of a simulation beyond its state.

use crate::model::Collider;
use crate::{BodyId, Error, Simulation, StepReport, Vector};

/// Is told of each step that a batch takes with a member, on the thread that took it.
pub type Watcher = Box<dyn Fn(&Simulation, &StepReport) + Send + Sync>;

#[derive(Default)]
pub(crate) struct Audience {
    pub restarts: u64,
    pub watcher: Option<Watcher>,
}

impl Simulation {
    /// A count that grows whenever it is reset or restored.
    #[doc(hidden)]
    pub fn restarts(&self) -> u64 {
        self.audience.restarts
    }

    /// Who is told of the steps of [`Batch::step`](crate::Batch::step) and [`rollout`](crate::Batch::rollout). A copy has none.
    #[doc(hidden)]
    pub fn watcher_mut(&mut self) -> &mut Option<Watcher> {
        &mut self.audience.watcher
    }

    #[inline]
    pub(crate) fn tell_watcher(&self, report: &StepReport) {
        if let Some(watcher) = &self.audience.watcher {
            watcher(self, report);
        }
    }

    /// Gives `visit` the bodies, the normal, the force and the friction of each of the [contacts](Self::contacts) that has a
    /// force. It is much faster, since it needs no poses or velocities.
    #[doc(hidden)]
    pub fn visit_contact_forces(&self, mut visit: impl FnMut([BodyId; 2], Vector, Vector, f64)) {
        let model = &self.model;
        let memory = self.state.mean_contacts();
        let mut tell = |sides: [&Collider; 2], normal: Vector, impulse: Vector| {
            if impulse != Vector::zeros() {
                let friction = model.contact_law(&self.state, sides).friction;
                visit(sides.map(|side| side.body), normal, impulse / model.step, friction);
            }
        };
        for contact in memory.contacts() {
            tell(contact.colliders().map(|collider| &model.colliders[collider]), contact.normal, contact.impulse);
        }
        memory.skin_contacts().iter().for_each(|own| tell(model.skin_sides(own), own.normal, own.impulse));
    }

    /// Takes these [positions](crate::State::positions) and this count of steps, to be drawn. It is then not fit to step.
    #[doc(hidden)]
    pub fn pose_as(&mut self, positions: &[f64], steps: u64) -> Result<(), Error> {
        let expected = self.state.positions.len();
        let found = positions.len();
        if found != expected {
            return Err(Error::new(format!("expected {expected} positions, not {found}")));
        }
        crate::error::finite("positions", positions)?;
        self.state.positions.copy_from_slice(positions);
        self.state.steps = steps;
        (0..self.model.mechanisms.len()).for_each(|mechanism| self.refresh(mechanism));
        Ok(())
    }
}

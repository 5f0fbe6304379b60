//! Whether a state, which may come from a file, can be one of a model.

use crate::model::Mechanism;
use crate::state::amendments::Override;
use crate::state::pace::Pace;
use crate::state::{MAX_POSITION, State, TransmissionState};
use crate::{CartesianDrive, Drive, Error, Model};

const MAX_IMPULSE: f64 = 1e100;
const MAX_STEPS: u64 = 1 << 62;

impl State {
    pub(crate) fn check_identity(&self, model: &Model) -> Result<(), Error> {
        let difference = self.identity.difference(&model.initial.identity);
        difference
            .map_or(Ok(()), |difference| Err(Error::new(format!("the state belongs to another model: {difference}"))))
    }

    /// Fails unless it is a state of `model`, which has its amendments. One that was read from bytes could hold anything.
    pub(crate) fn check(&self, model: &Model) -> Result<(), Error> {
        self.check_identity(model)?;
        let sizes = |state: &Self| {
            [
                state.positions.len(),
                state.velocities.len(),
                state.leads.len(),
                state.paces.len(),
                state.loads.len(),
                state.drives.len(),
                state.cartesian_drives.len(),
                state.joint_impulses.len(),
                state.cartesian_impulses.len(),
                state.settled.len(),
                state.connections.len(),
                state.transmissions.len(),
                state.on_trajectory.len(),
                state.readings.len(),
            ]
        };
        let names_bodies = |list: &[Override]| {
            list.is_sorted_by(|first, second| first.body < second.body)
                && list.iter().all(|own| own.body.0 < model.bodies.len() && own.value >= 0.0)
        };
        let require = |holds: bool, what: &str| {
            if holds {
                Ok(())
            } else {
                Err(Error::new(format!("the state is damaged: no run of this model has such {what}")))
            }
        };
        require(sizes(self) == sizes(&model.initial), "numbers of things")?;
        require(self.steps <= MAX_STEPS, "a number of steps")?;
        require(self.positions.iter().all(|position| position.abs() <= MAX_POSITION), "positions")?;
        let mut floating = model.mechanisms.iter().filter(|mechanism| mechanism.tree.topology().base_dofs() > 0);
        let squared_norm = |mechanism: &Mechanism| {
            self.positions[mechanism.positions.clone()][3..7].iter().map(|x| x * x).sum::<f64>()
        };
        require(floating.all(|mechanism| (squared_norm(mechanism) - 1.0).abs() < 1e-3), "rotations")?;
        let connections =
            self.connections.iter().flat_map(|connection| connection.impulses.iter().chain(&connection.bends));
        let mut impulses =
            self.joint_impulses.iter().flatten().chain(self.cartesian_impulses.iter().flatten()).chain(connections);
        require(impulses.all(|impulse| impulse.abs() <= MAX_IMPULSE), "impulses")?;
        require(self.transmissions.iter().all(TransmissionState::is_sound), "tendons or actuators")?;
        require(self.memory.fits(&model.scene) && self.means.fit(model), "contacts")?;
        require(
            self.paces.iter().all(Pace::is_sound) && self.leads.iter().all(|lead| lead.abs() <= MAX_POSITION),
            "sub-steps",
        )?;
        require(self.looks.fit(model), "colours, lights or cameras")?;
        require(names_bodies(&self.masses) && names_bodies(&self.frictions), "masses or friction")?;
        let is_exact = |&joint: &usize| {
            self.queues.drives.get(joint).into_iter().flatten().chain([&self.drives[joint]]).any(Drive::is_exact)
        };
        require(!model.tasks.iter().flat_map(|task| &task.joints).any(is_exact), "drives")?;
        require(
            self.pushes.iter().all(|push| push.body.0 < model.bodies.len() && model.check_load(push.body).is_ok()),
            "loads",
        )?;
        self.masses.iter().try_for_each(|&mass| model.check_mass(mass))?;
        self.drives.iter().chain(self.queues.drives.iter().flatten()).try_for_each(Drive::validate)?;
        self.cartesian_drives
            .iter()
            .chain(self.queues.cartesian_drives.iter().flatten())
            .try_for_each(CartesianDrive::validate)
    }
}

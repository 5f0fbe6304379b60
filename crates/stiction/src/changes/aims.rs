//! Where closures hold their bodies, and how hard.

use super::put;
use crate::error::{finite_pose, require};
use crate::state::amendments::Aim;
use crate::{ConnectionId, Error, Model, Pose, Simulation};
use std::sync::Arc;

/// The least and the greatest gain.
const GAINS: [f64; 2] = [1e-30, 1e30];

/// The offsets of a connection's two bodies on their links.
fn offsets(model: &Model, connection: usize) -> [Pose; 2] {
    let bodies = model.connections[connection].bodies;
    bodies.map(|body| body.map_or(Pose::identity(), |body| model.bodies[body.0].mount.offset))
}

impl Aim {
    fn of(model: &Model, connection: usize) -> Self {
        let data = &model.connections[connection];
        let [own, other] = offsets(model, connection);
        let pose = other.inv_mul(&data.frames[1].offset) * data.frames[0].offset.inv_mul(&own);
        Self {
            connection,
            pose,
            gains: std::array::from_fn(|place| [data.stiffness, data.damping, data.inertia][place % 3][place / 3]),
        }
    }

    fn check(&self, model: &Model) -> Result<(), Error> {
        if self.gains == Self::of(model, self.connection).gains {
            return finite_pose(&self.pose);
        } else if !model.connections[self.connection].is_soft() {
            return Err(Error::new("it is rigid; only a spring or a closure with `damping` has gains to set"));
        }
        let is_sound =
            |place: usize, gain: f64| (GAINS[0]..=GAINS[1]).contains(&gain) || (place % 3 == 2 && gain == 0.0);
        (0..).zip(self.gains).try_for_each(|(place, gain)| require("gains", gain, is_sound(place, gain), "positive"))
    }

    pub fn apply(&self, model: &mut Model) -> Result<(), Error> {
        self.check(model).map_err(|error| error.within_named("closure", &model.connections[self.connection].name))?;
        let [own, other] = offsets(model, self.connection);
        let data = &mut model.connections[self.connection];
        data.frames[1].offset = other * self.pose * own.inv_mul(&data.frames[0].offset);
        [data.stiffness, data.damping, data.inertia] =
            [0, 1, 2].map(|place| [self.gains[place], self.gains[place + 3]]);
        Ok(())
    }
}

impl Simulation {
    fn aim(&mut self, aim: Aim) -> Result<(), Error> {
        aim.apply(Arc::make_mut(&mut self.model))?;
        put(&mut self.state.amendments.aims, aim, |own| own.connection);
        self.state.disturb(&self.model, self.model.connections[aim.connection].owner);
        Ok(())
    }

    /// Has a closure hold its first body at `pose` in the frame of its second, or in the world. A damped one pulls it there
    /// with its spring, and a rigid one gently.
    pub fn set_connection_pose(&mut self, connection: ConnectionId, pose: &Pose) -> Result<(), Error> {
        self.aim(Aim { pose: *pose, ..Aim::of(&self.model, connection.0) })
    }

    /// Its stiffness, damping and inertia along the axes, and then those about them. The inertia resists the acceleration
    /// between its two ends, as that of an MJCF file's weld to a mocap body does.
    pub fn connection_gains(&self, connection: ConnectionId) -> [f64; 6] {
        Aim::of(&self.model, connection.0).gains
    }

    /// Changes those, for a spring or a damped closure. All must be positive, but an inertia may be zero.
    pub fn set_connection_gains(&mut self, connection: ConnectionId, gains: [f64; 6]) -> Result<(), Error> {
        self.aim(Aim { gains, ..Aim::of(&self.model, connection.0) })
    }
}

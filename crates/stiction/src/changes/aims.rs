//! Where closures hold their bodies.

use super::put;
use crate::error::finite_pose;
use crate::{ConnectionId, Error, Model, Pose, Simulation};
use std::sync::Arc;

/// A connection's first body, in the frame of its second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aim {
    pub connection: usize,
    pub pose: Pose,
}

impl Aim {
    pub fn apply(&self, model: &mut Model) {
        let connection = &mut model.connections[self.connection];
        let [own, other] =
            connection.bodies.map(|body| body.map_or(Pose::identity(), |body| model.bodies[body.0].mount.offset));
        connection.frames[1].offset = other * self.pose * own.inv_mul(&connection.frames[0].offset);
    }
}

impl Simulation {
    /// Has a closure hold its first body at `pose` in the frame of its second, or in the world. A damped one pulls it there
    /// with its spring, and a rigid one gently.
    pub fn set_connection_pose(&mut self, connection: ConnectionId, pose: &Pose) -> Result<(), Error> {
        finite_pose(pose)?;
        let aim = Aim { connection: connection.0, pose: *pose };
        aim.apply(Arc::make_mut(&mut self.model));
        put(&mut self.state.amendments.aims, aim, |own| own.connection);
        self.state.disturb(&self.model, self.model.connections[connection.0].owner);
        Ok(())
    }
}

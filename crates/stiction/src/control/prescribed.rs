//! Bodies that move as they are told, whatever pushes on them.

use super::{PosePath, Wave};
use crate::error::finite;
use crate::{BodyId, Error, Motion, Pose, Simulation};
use nalgebra::Rotation3;

/// A [`PrescribedMotion`](crate::PrescribedMotion) and the body that follows it.
#[derive(Clone, Debug)]
pub(crate) struct Prescribed {
    pub mechanism: usize,
    pub path: PosePath,
    pub velocity: Motion,
    pub amplitude: Motion,
    pub wave: Wave,
    /// When the wave stops, in seconds.
    pub wave_end: f64,
}

impl Prescribed {
    pub fn pose(&self, time: f64) -> Pose {
        let (pose, more) =
            (self.path.pose(time), self.velocity * time + self.amplitude * self.wave.value(time.min(self.wave_end)));
        Pose::from_parts((pose.translation.vector + more.linear).into(), Rotation3::new(more.angular) * pose.rotation)
    }
}

impl Simulation {
    /// Takes a prescribed body off its trajectory, and has it keep this velocity, in world axes.
    pub fn steer(&mut self, body: BodyId, velocity: &Motion) -> Result<(), Error> {
        finite("velocity", &velocity.to_array())?;
        let mechanism = self.model.bodies[body.0].mount.mechanism;
        let index = self.model.prescribed.iter().position(|known| known.mechanism == mechanism);
        let index =
            index.ok_or_else(|| Error::new(format!("\"{}\" has no prescribed motion", self.model.body_name(body))))?;
        self.state.on_trajectory[index] = false;
        self.state.velocities[self.model.mechanisms[mechanism].dofs.clone()].copy_from_slice(&velocity.to_array());
        Ok(())
    }
}

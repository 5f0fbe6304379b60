//! Bodies that move as they are told, whatever pushes on them.

use super::plan::Wave;
use super::pose_path::PosePath;
use crate::{Motion, Pose};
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
        let pose = self.path.pose(time);
        let more = self.velocity * time + self.amplitude * self.wave.value(time.min(self.wave_end));
        Pose::from_parts((pose.translation.vector + more.linear).into(), Rotation3::new(more.angular) * pose.rotation)
    }
}

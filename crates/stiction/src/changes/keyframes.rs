//! Starting anew from a named state.

use crate::{Error, Simulation};

impl Simulation {
    /// [Resets](Self::reset), and takes on a keyframe. A drive that has no waypoints holds its joint's new position.
    pub fn reset_to_keyframe(&mut self, name: &str) -> Result<(), Error> {
        let model = self.base.clone();
        let found = model.keyframes.iter().find(|own| own.name == name);
        let keyframe = found.ok_or_else(|| Error::unknown("keyframe", name, model.keyframe_names()))?;
        self.reset();
        for &(joint, position, velocity) in &keyframe.joints {
            self.state.put_joint(&model, joint, position, velocity);
            if !self.state.drives[joint].follows_waypoints {
                self.state.drives[joint].target = position;
            }
        }
        (0..model.mechanisms.len()).for_each(|mechanism| self.refresh(mechanism));
        keyframe.bodies.iter().try_for_each(|(body, pose, velocity)| self.place(*body, pose, velocity))?;
        keyframe.control.iter().for_each(|&(actuator, value)| self.state.transmissions[actuator].control = value);
        if model.starts_closed {
            self.model.close_loops(&mut self.state.positions);
            (0..model.mechanisms.len()).for_each(|mechanism| self.refresh(mechanism));
        }
        for task in self.model.cartesians() {
            if !self.cartesian_drive(task).follows_waypoints {
                self.set_cartesian_target(task, &self.cartesian_pose(task))?;
            }
        }
        Ok(())
    }
}

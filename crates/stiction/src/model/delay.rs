//! Commands that take effect some steps after they are given.
//!
//! A state's drives are the latest commands. For the length of a step they change places with the oldest that wait.

use crate::error::require;
use crate::state::drives::Queues;
use crate::{Error, Model, State};

/// The longest delay, in steps.
const MAX_DELAY: f64 = 1000.0;

impl Model {
    /// The nearest whole number of steps.
    pub(crate) fn delay_steps(&self, seconds: f64) -> Result<usize, Error> {
        let steps = (seconds / self.step).round();
        require("delay", seconds, seconds >= 0.0 && steps <= MAX_DELAY, &format!("from 0 to {MAX_DELAY} steps long"))?;
        Ok(steps as usize)
    }

    /// A Cartesian controller's delay is that of its first joint.
    pub(crate) fn task_delay(&self, task: usize) -> usize {
        self.joints[self.tasks[task].joints[0]].delay
    }
}

/// Fills each ring that has another length than its delay with the present command.
fn fit<T: Copy>(rings: &mut Vec<Vec<T>>, commands: &[T], delay: impl Fn(usize) -> usize) {
    rings.resize(commands.len(), Vec::new());
    for (index, ring) in rings.iter_mut().enumerate().filter(|(index, ring)| ring.len() != delay(*index)) {
        *ring = vec![commands[index]; delay(index)];
    }
}

/// Each command with the place in its ring whose turn it is.
fn turns<'a, T>(
    commands: &'a mut [T],
    rings: &'a mut [Vec<T>],
    step: u64,
) -> impl Iterator<Item = (&'a mut T, &'a mut T)> {
    commands.iter_mut().zip(rings).filter(|(_, ring)| !ring.is_empty()).map(move |(command, ring)| {
        let place = (step % ring.len() as u64) as usize;
        (command, &mut ring[place])
    })
}

impl State {
    pub(crate) fn fit_queues(&mut self, model: &Model) {
        if model.joints.iter().all(|joint| joint.delay == 0) {
            return self.queues = Queues::default();
        }
        fit(&mut self.queues.drives, &self.drives, |joint| model.joints[joint].delay);
        fit(&mut self.queues.cartesian_drives, &self.cartesian_drives, |task| model.task_delay(task));
    }

    /// Swaps each command with the one that is due in the step after `step` others. A second call undoes that.
    #[inline]
    pub(crate) fn exchange_commands(&mut self, step: u64) {
        turns(&mut self.drives, &mut self.queues.drives, step).for_each(|(own, due)| std::mem::swap(own, due));
        turns(&mut self.cartesian_drives, &mut self.queues.cartesian_drives, step)
            .for_each(|(own, due)| std::mem::swap(own, due));
    }

    /// After that step: the latest commands are the drives again, and wait in their rings too. One that follows
    /// waypoints shows the target that has just acted.
    #[inline]
    pub(crate) fn recall_commands(&mut self, step: u64) {
        for (acted, latest) in turns(&mut self.drives, &mut self.queues.drives, step) {
            if acted.follows_waypoints && latest.follows_waypoints {
                (*latest.command_mut(), latest.target_velocity) = (*acted.command_mut(), acted.target_velocity);
            }
            *acted = *latest;
        }
        for (acted, latest) in turns(&mut self.cartesian_drives, &mut self.queues.cartesian_drives, step) {
            if acted.follows_waypoints && latest.follows_waypoints {
                (latest.target, latest.target_velocity) = (acted.target, acted.target_velocity);
            }
            *acted = *latest;
        }
    }
}

//! A finished rollout as a recording.

use super::{Destination, Recorder, RecorderOptions};
use crate::Error;
use stiction::{Batch, Simulation, Trajectories};

/// With more, the count of a long rollout's steps could overflow.
pub const MAX_STEPS_PER_TICK: usize = 1 << 30;

/// Records some members of a rollout that `batch` has made, side by side, and waits until all is written.
///
/// A rollout keeps no forces, so this shows only the bodies and the joints. The timeline starts with the rollout.
pub fn record_rollout(
    destination: &Destination,
    batch: &Batch,
    trajectories: &Trajectories,
    steps_per_tick: usize,
    members: &[usize],
    options: &RecorderOptions,
) -> Result<(), Error> {
    let size = batch.members().len();
    let positions = &trajectories.positions;
    if trajectories.substeps.len() != size {
        return Err(Error(format!("the rollout has {} members, but the batch {size}", trajectories.substeps.len())));
    }
    let length = positions.len() / size;
    let track = |&index: &usize| match batch.members().get(index) {
        Some(member) => Ok((index.to_string(), member.clone(), &positions[index * length..][..length])),
        None => Err(Error(format!("there is no member {index} in a batch of {size}"))),
    };
    replay(destination, members.iter().map(track).collect::<Result<_, _>>()?, steps_per_tick, options)
}

/// The same from each member's name, a copy of it, and its positions after each tick. Its first NaN ends them.
#[doc(hidden)]
pub fn replay(
    destination: &Destination,
    mut members: Vec<(String, Simulation, &[f64])>,
    steps_per_tick: usize,
    options: &RecorderOptions,
) -> Result<(), Error> {
    if !(1..=MAX_STEPS_PER_TICK).contains(&steps_per_tick) {
        return Err(Error(format!("`steps_per_tick` must be from 1 to 2^30, not {steps_per_tick}")));
    }
    let refuse = |cause: stiction::Error| Error(cause.to_string());
    for (name, simulation, positions) in &mut members {
        let start = simulation.model().initial_state().positions().to_vec();
        if !positions.len().is_multiple_of(start.len()) {
            return Err(Error(format!("the positions of member {name} are not those of this model")));
        }
        // The camera goes by the first tick.
        let first = positions.get(..start.len()).filter(|first| first.iter().all(|own| own.is_finite()));
        simulation.pose_as(first.unwrap_or(&start), 0).map_err(refuse)?;
    }
    let named: Vec<_> = members.iter().map(|(name, simulation, _)| (name.as_str(), simulation)).collect();
    let mut recorder = Recorder::open(destination, &named, options, true)?;
    for (place, (_, simulation, positions)) in members.iter_mut().enumerate() {
        let ticks = positions.chunks_exact(simulation.state().positions().len().max(1));
        for (tick, positions) in (1..).zip(ticks.take_while(|tick| tick.iter().all(|own| own.is_finite()))) {
            simulation.pose_as(positions, tick * steps_per_tick as u64).map_err(refuse)?;
            recorder.record_replayed(place, simulation)?;
        }
        recorder.finish_member(place, simulation)?;
    }
    recorder.close()
}

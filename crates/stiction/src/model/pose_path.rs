//! A link's pose over time: straight lines and steady turns, smoothly timed.

use crate::{Motion, Pose, Vector};
use nalgebra::{Rotation3, UnitQuaternion, Vector6};

/// Two segments whose directions differ by less than this (rad) are one line.
const SAME_DIRECTION: f64 = 1e-4;

/// The shortest turn from one orientation to another, as axis times angle in world axes.
pub(crate) fn turn_between(from: &Rotation3<f64>, to: &Rotation3<f64>) -> Vector {
    UnitQuaternion::from_rotation_matrix(&(to * from.inverse())).scaled_axis()
}

/// The shift and the turn from one pose to another, in world axes.
pub(crate) fn displacement(from: &Pose, to: &Pose) -> Motion {
    Motion::new(to.translation.vector - from.translation.vector, turn_between(&from.rotation, &to.rotation))
}

#[derive(Clone, Debug)]
struct Segment {
    times: [f64; 2],
    /// The point of the link that moves in a straight line.
    offset: Pose,
    /// That point's pose at the start, and its whole motion.
    from: Pose,
    motion: Motion,
    /// The speed at each end, as a multiple of the mean.
    slopes: [f64; 2],
}

/// It comes to rest at each corner, and passes through waypoints that lie on one line.
#[derive(Clone, Debug)]
pub(crate) struct PosePath {
    segments: Vec<Segment>,
    /// The time and the link's pose after the last segment.
    end: (f64, Pose),
}

impl PosePath {
    /// Stands at `start` from time zero on.
    pub fn new(start: Pose) -> Self {
        Self { segments: Vec::new(), end: (0.0, start) }
    }

    /// The link's last pose.
    pub fn end(&self) -> Pose {
        self.end.1
    }

    /// Stays put until `time`.
    pub fn hold(&mut self, time: f64) {
        self.end.0 = time;
    }

    /// Goes on so that the link's point at `offset` has the pose `to` at `time`.
    pub fn push(&mut self, time: f64, offset: Pose, to: Pose) {
        let from = self.end.1 * offset;
        let mut next =
            Segment { times: [self.end.0, time], offset, from, motion: displacement(&from, &to), slopes: [0.0; 2] };
        let velocity =
            |segment: &Segment| Vector6::from(segment.motion.to_array()) / (segment.times[1] - segment.times[0]);
        if let Some(last) = self.segments.last_mut().filter(|last| last.times[1] == self.end.0 && last.offset == offset)
        {
            let incoming = velocity(last);
            let outgoing = velocity(&next);
            if (incoming.normalize() - outgoing.normalize()).norm() < SAME_DIRECTION {
                // The harmonic mean of the two speeds, with which neither cubic overshoots.
                let sum = incoming.norm() + outgoing.norm();
                (last.slopes[1], next.slopes[0]) = (2.0 * outgoing.norm() / sum, 2.0 * incoming.norm() / sum);
            }
        }
        self.segments.push(next);
        self.end = (time, to * offset.inverse());
    }

    /// The link's pose.
    pub fn pose(&self, time: f64) -> Pose {
        let Some(segment) = self.segments.get(self.segments.partition_point(|segment| segment.times[1] <= time)) else {
            return self.end.1;
        };
        let Segment { times: [start, end], offset, from, motion, slopes } = segment;
        let share = ((time - start) / (end - start)).max(0.0);
        let bend = (1.0 - share) * (slopes[0] - 1.0) - share * (slopes[1] - 1.0);
        let motion = *motion * (share * (1.0 + (1.0 - share) * bend));
        let position = from.translation.vector + motion.linear;
        Pose::from_parts(position.into(), Rotation3::new(motion.angular) * from.rotation) * offset.inverse()
    }
}

//! Loop closures and springs: what ties two bodies together, apart from a robot's joints.

use super::Mount;
use crate::{BodyId, Error, Force, Model, Pose, Vector};
use nalgebra::{UnitQuaternion, Vector3};
use stiction_dynamics::Kinematics;

/// A closure is as stiff as a steel pin, in N/m. Were it rigid, a redundant one whose axes were a
/// microradian out of line would lock its mechanism.
pub(crate) const CLOSURE_STIFFNESS: f64 = 1e9;
/// Its stiffness in turning is that of two such pins this far (m) from its point.
pub(crate) const CLOSURE_LEVER: f64 = 0.1;
/// Along the axes, and about them.
pub(crate) const CLOSURE_STIFFNESSES: [f64; 2] = [CLOSURE_STIFFNESS, CLOSURE_STIFFNESS * CLOSURE_LEVER * CLOSURE_LEVER];

/// A loop closure or a spring, in one [`Model`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub(crate) usize);

/// What a [`Connection`](crate::Connection) holds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ConnectionKind {
    /// Its two points together, as a ball joint would.
    Point,
    /// Those, and an axis in line.
    Hinge {
        /// In the first body's frame.
        axis: Vector3<f64>,
    },
    /// Those, and the bodies' relative orientation.
    Weld,
    /// Its two points at a distance, by a spring and a damper.
    Spring {
        /// At rest, in metres; by default the distance at which the points start.
        length: Option<f64>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct ConnectionData {
    pub name: String,
    pub kind: ConnectionKind,
    /// `None` is the world.
    pub bodies: [Option<BodyId>; 2],
    /// Two frames that coincide when a closure holds; a hinge's axis is their z. The world's is only an offset.
    pub frames: [Mount; 2],
    /// Along the axes, and about them.
    pub stiffness: [f64; 2],
    pub damping: [f64; 2],
    pub inertia: [f64; 2],
    /// Whether its two bodies still collide.
    pub collides: bool,
    /// The mechanism that its rows are added with.
    pub owner: usize,
    /// A pin's first point. Its first body is then `None`, and its first frame has the flexible body's mechanism.
    pub node: Option<PinnedNode>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PinnedNode {
    /// Among the flexible bodies, among that one's nodes, and among its ports.
    pub skin: usize,
    pub node: usize,
    pub port: usize,
}

/// A connection at one pair of poses.
#[derive(Clone, Copy, Default)]
pub(crate) struct Strain {
    pub rows: usize,
    /// In m for the first three rows, and in rad for the others.
    pub errors: [f64; 6],
    /// In world axes.
    directions: [Vector; 3],
    /// Both bodies are pulled here, so that their two wrenches make no couple.
    pub point: Vector,
}

impl Strain {
    /// A row's unit wrench on the first body, about `origin`.
    pub fn wrench(&self, row: usize, origin: &Vector) -> Force {
        let direction = self.directions[row % 3];
        if row < 3 { Force::at(direction, &(self.point - origin)) } else { Force::new(Vector::zeros(), direction) }
    }

    /// The sum of the rows' wrenches on the first body, about `origin`.
    pub fn total(&self, amounts: &[f64; 6], origin: &Vector) -> Force {
        (0..self.rows).fold(Force::ZERO, |sum, row| sum + self.wrench(row, origin) * amounts[row])
    }

    /// The length of the error in position, and of that in angle.
    pub fn sizes(&self) -> [f64; 2] {
        [0, 3].map(|first| Vector::from_column_slice(&self.errors[first..first + 3]).norm())
    }
}

impl ConnectionData {
    pub fn is_spring(&self) -> bool {
        matches!(self.kind, ConnectionKind::Spring { .. })
    }

    /// Whether it acts by its spring and damper, and is not held shut.
    pub fn is_soft(&self) -> bool {
        self.is_spring() || self.damping != [0.0; 2]
    }

    /// How much of the rotation vector `turn`, of a side whose frame is at `pose`, turns the directions that it holds.
    pub fn turning(&self, pose: &Pose, turn: &Vector) -> f64 {
        match self.kind {
            ConnectionKind::Hinge { .. } => turn.cross(&(pose.rotation * Vector::z())).norm(),
            ConnectionKind::Weld => turn.norm(),
            _ => 0.0,
        }
    }

    pub fn strain(&self, kinematics: &[Kinematics]) -> Strain {
        self.strain_at([0, 1].map(|side| {
            let frame = &self.frames[side];
            self.bodies[side].map_or(frame.offset, |_| kinematics[frame.mechanism].poses()[frame.link] * frame.offset)
        }))
    }

    pub fn strain_at(&self, [first, second]: [Pose; 2]) -> Strain {
        if self.node.is_some() {
            // Its errors are its node's, which no pose gives.
            return Strain {
                rows: 3,
                errors: [0.0; 6],
                directions: [Vector::x(), Vector::y(), Vector::z()],
                point: second.translation.vector,
            };
        }
        let relative = second.inv_mul(&first);
        let point = first.translation.vector;
        let shift = relative.translation.vector;
        let mut directions = [0, 1, 2].map(|axis| second.rotation * Vector::ith(axis, 1.0));
        let (rows, shift, turn) = match self.kind {
            ConnectionKind::Spring { length: Some(length) } if length > 0.0 => {
                directions[0] = second.rotation * shift.try_normalize(0.0).unwrap_or(Vector::z());
                (1, Vector::x() * (shift.norm() - length), Vector::zeros())
            }
            // A spring of no length pulls alike in every direction.
            ConnectionKind::Spring { .. } | ConnectionKind::Point => (3, shift, Vector::zeros()),
            ConnectionKind::Hinge { .. } => (5, shift, Vector::z().cross(&(relative.rotation * Vector::z()))),
            ConnectionKind::Weld => (6, shift, UnitQuaternion::from_rotation_matrix(&relative.rotation).scaled_axis()),
        };
        Strain { rows, errors: Force::new(shift, turn).to_array(), directions, point }
    }
}

impl Model {
    /// Finds a loop closure or a spring.
    pub fn connection(&self, name: &str) -> Result<ConnectionId, Error> {
        let found = self.connections().find(|&own| self.connection_name(own) == name);
        found.ok_or_else(|| {
            Error::unknown("closure or spring", name, self.connections().map(|own| self.connection_name(own)))
        })
    }

    /// All loop closures and springs.
    pub fn connections(&self) -> impl ExactSizeIterator<Item = ConnectionId> + Clone + use<> {
        // The pins of flexible bodies come first, and are not listed.
        (self.connections.partition_point(|own| own.node.is_some())..self.connections.len()).map(ConnectionId)
    }

    /// A loop closure's or a spring's name.
    pub fn connection_name(&self, connection: ConnectionId) -> &str {
        &self.connections[connection.0].name
    }
}

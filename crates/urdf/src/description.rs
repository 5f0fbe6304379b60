//! A robot as its file describes it.

use crate::Wrap;
use nalgebra::{IsometryMatrix3, Matrix3, Unit, Vector3};
use std::path::PathBuf;
use std::sync::Arc;

/// A rigid placement that maps local coordinates to the parent's.
pub(crate) type Pose = IsometryMatrix3<f64>;

/// A robot's links and joints, depth first from the root. Joint `i` carries link `i + 1`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Description {
    /// The robot's name; may be empty.
    pub name: String,
    /// The links.
    pub links: Vec<Link>,
    /// The joints.
    pub joints: Vec<Joint>,
    /// What was ignored or interpreted, each with its file and line.
    pub warnings: Vec<String>,
    /// Every file that was read: the robot's own, what it includes, and its meshes with their materials.
    pub files: Vec<PathBuf>,
}

/// A rigid part of a robot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Link {
    /// Its name.
    pub name: String,
    /// Exactly as written; zero if absent.
    pub inertial: Inertial,
    /// Whether the file gives it a `<mass>`, even one of zero.
    pub has_inertial: bool,
    /// In kg/m³, if the file gives this instead of a mass, as Isaac Gym's files may. `inertial` is then zero.
    pub density: Option<f64>,
    /// What it touches with.
    pub collisions: Vec<Part>,
    /// What it looks like.
    pub visuals: Vec<Part>,
    /// Whether it is not in the file, but stands between two axes of a planar, spherical or floating joint.
    pub implied: bool,
}

/// Mass properties in a link's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inertial {
    /// In kg.
    pub mass: f64,
    /// The centre of mass.
    pub center: Vector3<f64>,
    /// About the centre of mass, in the link's axes.
    pub inertia: Matrix3<f64>,
}

/// A placed shape.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// A collision shape's name, if its file gives one.
    pub name: Option<String>,
    /// In the link's frame.
    pub pose: Pose,
    /// Its form.
    pub geometry: Geometry,
    /// Red, green, blue and opacity, from 0 to 1.
    pub color: Option<[f64; 4]>,
    /// How it rubs and bounces. A visual's is the default.
    pub surface: Surface,
    /// A visual's texture.
    pub wrap: Option<Wrap>,
    /// Whether it stands for the whole plane z = 0 of its frame.
    #[doc(hidden)]
    pub is_endless: bool,
}

/// What the file says of a collision shape's contacts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// Coulomb's coefficient.
    pub friction: Option<f64>,
    /// From 0 to 1.
    pub restitution: Option<f64>,
    /// The largest torque against rolling over the normal force, in m.
    pub rolling_friction: Option<f64>,
    /// The largest torque about the normal over the normal force, in m.
    pub torsional_friction: Option<f64>,
    /// For a shape of an MJCF file.
    #[doc(hidden)]
    pub rules: Option<GeomRules>,
}

/// What decides in MuJoCo whether two shapes meet, and with what friction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GeomRules {
    /// `contype` and `conaffinity`. Two shapes meet if the first of either shares a bit with the second of the other.
    pub masks: [u32; 2],
    /// The shape with the higher one gives the pair its friction. Equals give the larger of each value.
    pub priority: i32,
    /// `condim`: 1 has no friction, 3 that of sliding, 4 that of torsion too, and 6 all.
    pub dimensions: u8,
}

/// A form. All but meshes are centred, and round ones lie along z.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Geometry {
    /// A ball.
    Sphere {
        /// Its radius.
        radius: f64,
    },
    /// A cuboid.
    Box {
        /// Its full extents.
        size: Vector3<f64>,
    },
    /// A cylinder with round ends.
    Capsule {
        /// Its radius.
        radius: f64,
        /// The length of its straight part.
        length: f64,
    },
    /// With flat ends.
    Cylinder {
        /// Its radius.
        radius: f64,
        /// Its length.
        length: f64,
    },
    /// Triangles, already scaled.
    Mesh(Arc<Mesh>),
    /// A stretched ball.
    Ellipsoid {
        /// Its full extents.
        size: Vector3<f64>,
    },
}

impl Geometry {
    /// The lowest and the highest corner of the box around it.
    pub fn bounds(&self) -> [Vector3<f64>; 2] {
        let half = match self {
            Self::Sphere { radius } => Vector3::repeat(*radius),
            Self::Box { size } | Self::Ellipsoid { size } => size * 0.5,
            Self::Capsule { radius, length } => Vector3::new(*radius, *radius, 0.5 * length + radius),
            Self::Cylinder { radius, length } => Vector3::new(*radius, *radius, 0.5 * length),
            Self::Mesh(mesh) => {
                let first = [mesh.vertices.first().copied().unwrap_or_default(); 2];
                return mesh.vertices.iter().fold(first, |[lower, upper], own| [lower.inf(own), upper.sup(own)]);
            }
        };
        [-half, half]
    }

    /// How far it reaches from its origin, along each axis.
    pub fn reach(&self) -> Vector3<f64> {
        let [lower, upper] = self.bounds();
        upper.sup(&-lower)
    }

    /// Whether it is a mesh with texture coordinates.
    pub fn has_coordinates(&self) -> bool {
        matches!(self, Self::Mesh(mesh) if !mesh.coordinates.is_empty())
    }
}

/// How a joint moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JointKind {
    /// Not at all.
    Fixed,
    /// It turns; a continuous joint is one with no range.
    Revolute,
    /// It slides.
    Prismatic,
    /// One of three consecutive joints, about x, y and z, that make a ball joint. Their positions are
    /// the child's rotation vector, and their velocities its angular velocity in its own axes.
    Spherical,
}

/// A joint's position is `multiplier` times its leader's, plus `offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mimic {
    /// The index of a moving joint that itself follows none.
    pub leader: usize,
    /// The gear ratio.
    pub multiplier: f64,
    /// The position when the leader is at zero.
    pub offset: f64,
}

/// What joins a link to its parent. A joint with several axes is listed as one for each: a planar joint
/// as `NAME.x`, `NAME.y` and `NAME.rz`; a spherical one as `NAME.rx`, `NAME.ry` and `NAME.rz`; and a
/// floating one as `NAME.x`, `NAME.y`, `NAME.z` and those three.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Joint {
    /// Its name.
    pub name: String,
    /// How it moves.
    pub kind: JointKind,
    /// The index of the parent link.
    pub parent: usize,
    /// The child's frame in the parent's, at position zero.
    pub origin: Pose,
    /// In the child's frame.
    pub axis: Unit<Vector3<f64>>,
    /// The least and the greatest position, if it has limits.
    pub range: Option<[f64; 2]>,
    /// The most force or torque that its drive has, if that is limited.
    pub effort_limit: Option<f64>,
    /// Its greatest speed, in rad/s or m/s, if that is limited.
    pub velocity_limit: Option<f64>,
    /// Viscous, in N·m·s/rad or N·s/m.
    pub damping: f64,
    /// Dry, in N·m or N.
    pub friction: f64,
    /// The joint that it follows.
    pub mimic: Option<Mimic>,
    /// Whether it is an axis of a floating joint, and so has no motor.
    pub floating: bool,
}

impl Mimic {
    /// From its three values.
    pub fn new(leader: usize, multiplier: f64, offset: f64) -> Self {
        Self { leader, multiplier, offset }
    }
}

impl Link {
    /// With no mass and no shapes.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            inertial: Inertial { mass: 0.0, center: Vector3::zeros(), inertia: Matrix3::zeros() },
            has_inertial: false,
            density: None,
            collisions: Vec::new(),
            visuals: Vec::new(),
            implied: false,
        }
    }
}

impl Part {
    /// With no name, no colour, and its robot's surface.
    pub fn new(geometry: Geometry, pose: Pose) -> Self {
        Self { name: None, pose, geometry, color: None, surface: Surface::default(), wrap: None, is_endless: false }
    }
}

impl Joint {
    /// At its parent's origin, along z, and with no limits.
    pub fn new(name: impl Into<String>, kind: JointKind, parent: usize) -> Self {
        Self {
            name: name.into(),
            kind,
            parent,
            origin: Pose::identity(),
            axis: Vector3::z_axis(),
            range: None,
            effort_limit: None,
            velocity_limit: None,
            damping: 0.0,
            friction: 0.0,
            mimic: None,
            floating: false,
        }
    }
}

impl Description {
    /// Of a root link alone.
    pub fn new(name: impl Into<String>, root: Link) -> Self {
        Self { name: name.into(), links: vec![root], joints: Vec::new(), warnings: Vec::new(), files: Vec::new() }
    }

    /// The mass of all links, in kg.
    pub fn mass(&self) -> f64 {
        self.links.iter().map(|link| link.inertial.mass).sum()
    }

    /// The joints that move, in the order of their degrees of freedom.
    pub fn moving_joints(&self) -> impl Iterator<Item = &Joint> {
        self.joints.iter().filter(|joint| joint.kind != JointKind::Fixed)
    }
}

/// A surface of triangles, anticlockwise from outside.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// In metres.
    pub vertices: Vec<Vector3<f64>>,
    /// Indices of vertices.
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, its corners' places in a texture, from 0 to 1 to the right and downwards. It is empty if there are none.
    pub coordinates: Vec<[[f32; 2]; 3]>,
    /// What its file has that bears on its form and was not read. A robot's meshes leave that to its own warnings.
    pub warnings: Vec<String>,
}

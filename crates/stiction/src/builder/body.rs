//! Single rigid bodies, and the ground.

use super::limits::{finite, finite_pose, near, positive};
use super::material::{DEFAULT_FRICTION, Surfaces};
use super::parts::Piece;
use super::shapes::Solids;
use crate::model::Mount;
use crate::robot_tree::centred_tree;
use crate::{BodyKind, Error, Force, Material, Model, Motion, Place, Pose, PrescribedMotion, Shape, Vector, Visual};
use nalgebra::{Matrix3, Vector3};
use stiction_dynamics::{Inertia, Tree};
use stiction_urdf::Geometry;

/// Moments are given to a few digits, so a thin plate's may break the triangle inequality by this share.
const ROUNDING: f64 = 1e-3;

/// The plane z = 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// 0.8 by default. A pair uses the geometric mean of its two values.
    pub friction: f64,
    /// 0 by default. A pair uses the larger of its two values.
    pub restitution: f64,
    /// The largest torque against rolling, over the normal force, in metres; 0 by default. A pair uses the larger of its two values.
    pub rolling_friction: f64,
    /// The same against twisting about the normal.
    pub torsional_friction: f64,
}

impl Default for Ground {
    fn default() -> Self {
        Self::new(DEFAULT_FRICTION)
    }
}

impl Ground {
    /// With this friction and no restitution.
    pub fn new(friction: f64) -> Self {
        Self { friction, restitution: 0.0, rolling_friction: 0.0, torsional_friction: 0.0 }
    }

    pub(super) fn add_to(&self, model: &mut Model, surfaces: &mut Surfaces) -> Result<(), Error> {
        let mechanism = model.push_mechanism("ground", Tree::fixed(Pose::identity(), Inertia::ZERO));
        let body =
            model.push_body("ground", BodyKind::Ground, Mount { mechanism, link: 0, offset: Pose::identity() })?;
        let material = Material::of(self.friction, self.restitution, self.rolling_friction, self.torsional_friction)
            .validate("shape")?;
        let plane = Piece { body, place: 0, name: None, shape: Shape::Plane, pose: Pose::identity(), material };
        model.push_colliders(vec![plane], &mut Default::default(), surfaces);
        Ok(())
    }
}

/// How much a body weighs. The density is uniform, and where parts overlap each counts in full.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Mass {
    /// In kg.
    Total(f64),
    /// In kg/m³.
    Density(f64),
    /// No force moves it.
    Fixed,
}

/// One of a body's shapes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// The solid.
    pub shape: Shape,
    /// In the body's frame.
    pub pose: Pose,
    /// Pairs and groups call it `BODY:NAME`. Its place among its body's shapes serves too, as in `BODY:0`.
    pub name: Option<String>,
    /// What it has in place of its body's values.
    pub material: Material,
    /// What is drawn for it, in its frame, unless its body has a colour.
    #[doc(hidden)]
    pub look: Vec<stiction_urdf::Part>,
}

impl Part {
    /// A shape at a pose in its body's frame.
    pub fn new(shape: Shape, pose: Pose) -> Self {
        Self { shape, pose, name: None, material: Material::default(), look: Vec::new() }
    }
}

impl From<(Shape, Pose)> for Part {
    fn from((shape, pose): (Shape, Pose)) -> Self {
        Self::new(shape, pose)
    }
}

/// A rigid body, with its state at time zero. Vectors are in world axes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Body {
    /// Unique among bodies and robots.
    pub name: String,
    /// Its shapes.
    pub parts: Vec<Part>,
    /// Its mass, or that it is fixed.
    pub mass: Mass,
    /// In its own frame, in place of its shapes'.
    pub center_of_mass: Option<Vector3<f64>>,
    /// About its centre of mass, in its own axes, in kg·m², in place of its shapes'.
    pub inertia: Option<Matrix3<f64>>,
    /// What it looks like, each with its pose in the body's frame. By default it looks like its shapes.
    pub visuals: Vec<(Geometry, Pose)>,
    /// More of those, each of which may have its own colour and texture.
    pub painted_visuals: Vec<stiction_urdf::Part>,
    /// 0.8 by default. A pair uses the geometric mean of its two values.
    pub friction: f64,
    /// 0 by default. A pair uses the larger of its two values.
    pub restitution: f64,
    /// The largest torque against rolling, over the normal force, in metres; 0 by default. A pair uses the larger of its two values.
    pub rolling_friction: f64,
    /// The same against twisting about the normal.
    pub torsional_friction: f64,
    /// Its frame in the world.
    pub pose: Pose,
    /// The velocity of its origin, and its angular velocity.
    pub velocity: Motion,
    /// A constant force at its centre of mass.
    pub force: Vector3<f64>,
    /// A constant torque.
    pub torque: Vector3<f64>,
    /// For a body of [`Mass::Fixed`]: how it moves from its pose, whatever pushes on it.
    pub motion: Option<PrescribedMotion>,
    /// Red, green, blue and opacity, from 0 to 1.
    pub color: Option<[f64; 4]>,
}

impl Body {
    /// Of one shape, at rest at the origin.
    pub fn new(name: impl Into<String>, shape: Shape, mass: Mass) -> Self {
        Self::compound(name, vec![(shape, Pose::identity())], mass)
    }

    /// Of several shapes, at rest at the origin.
    pub fn compound(name: impl Into<String>, parts: impl IntoIterator<Item = impl Into<Part>>, mass: Mass) -> Self {
        Self {
            name: name.into(),
            parts: parts.into_iter().map(Into::into).collect(),
            mass,
            center_of_mass: None,
            inertia: None,
            visuals: Vec::new(),
            painted_visuals: Vec::new(),
            friction: DEFAULT_FRICTION,
            restitution: 0.0,
            rolling_friction: 0.0,
            torsional_friction: 0.0,
            pose: Pose::identity(),
            velocity: Motion::ZERO,
            force: Vector::zeros(),
            torque: Vector::zeros(),
            motion: None,
            color: None,
        }
    }

    /// Sets the position.
    pub fn at(mut self, position: [f64; 3]) -> Self {
        self.pose.translation = position.into();
        self
    }

    /// Sets the linear and the angular velocity.
    pub fn moving(self, linear: [f64; 3], angular: [f64; 3]) -> Self {
        Self { velocity: Motion::new(linear.into(), angular.into()), ..self }
    }

    /// Sets the friction.
    pub fn with_friction(self, friction: f64) -> Self {
        Self { friction, ..self }
    }

    fn place_of_part(&self, index: usize) -> Place {
        if self.parts.len() == 1 { Place::key("shape") } else { Place::Item("shapes", index) }
    }

    /// The inertia at unit density, in the body's frame.
    fn unit_inertia(&self, solids: &mut Solids) -> Result<Inertia, Error> {
        let mut sum = Inertia::ZERO;
        for (place, Part { shape, pose, .. }) in self.parts.iter().enumerate() {
            shape
                .validate()
                .map_err(Error::new)
                .and(finite_pose(pose))
                .map_err(|error| error.within_as("shape", self.place_of_part(place)))?;
            match solids.get(shape) {
                Some((Some(part), _)) => sum += Inertia::new(part.volume, part.center, part.inertia).transformed(pose),
                _ if self.parts.len() == 1 && self.mass == Mass::Fixed && self.motion.is_none() => {}
                _ => {
                    let cause = "a plane must be the only shape of a fixed body with no `motion`; use a box otherwise";
                    return Err(Error::new(cause).at([self.place_of_part(place)]));
                }
            }
        }
        if self.parts.is_empty() { Err(Error::new("it has no shape")) } else { Ok(sum) }
    }

    /// Its shapes' inertia, with what it has of its own.
    fn amended(&self, shapes: Inertia, warnings: &mut Vec<String>) -> Result<Inertia, Error> {
        if self.center_of_mass.is_none() && self.inertia.is_none() {
            return Ok(shapes);
        }
        near("center_of_mass", self.center_of_mass.iter().flatten())?;
        if let Some(inertia) = self.inertia {
            finite("inertia", &inertia)?;
            let moments = inertia.symmetric_eigenvalues();
            if (inertia - inertia.transpose()).amax() > 1e-9 * inertia.amax() {
                return Err(Error::new("`inertia` must be symmetric").about("inertia"));
            } else if moments.min() <= 1e-12 * moments.max() {
                let least = moments.min();
                return Err(Error::new(format!("`inertia` must have positive principal moments, not {least:e}"))
                    .about("inertia"));
            } else if (2.0 - ROUNDING) * moments.max() > moments.sum() {
                warnings.push(format!(
                    "body \"{}\": its principal moments break the triangle inequality, as no real body's do; they are used as given",
                    self.name
                ));
            }
        }
        let center = self.center_of_mass.unwrap_or(shapes.center());
        Ok(Inertia::new(shapes.mass(), center, self.inertia.unwrap_or(shapes.about_center())))
    }

    fn pieces(&self, body: crate::BodyId) -> Result<Vec<Piece<'_>>, Error> {
        let own = Material::of(self.friction, self.restitution, self.rolling_friction, self.torsional_friction)
            .validate("shape")?;
        let pieces = self.parts.iter().enumerate().map(|(place, Part { shape, pose, name, material, .. })| {
            let words = || if self.parts.len() == 1 { "shape".into() } else { format!("shapes: {place}") };
            let material = material
                .validate("shape")
                .map_err(|error| error.within_as(words(), self.place_of_part(place)))?
                .or(own);
            Ok(Piece { body, place, name: name.as_deref(), shape: shape.clone(), pose: *pose, material })
        });
        pieces.collect()
    }

    /// `terrain` is what it collides as, if not its one shape, with a warning.
    pub(super) fn add_to(
        &self,
        terrain: Option<(Shape, String)>,
        model: &mut Model,
        solids: &mut Solids,
        surfaces: &mut Surfaces,
    ) -> Result<(), Error> {
        finite_pose(&self.pose)?;
        finite("velocity", &self.velocity.linear).and(finite("angular_velocity", &self.velocity.angular))?;
        finite("force", &self.force).and(finite("torque", &self.torque))?;
        let unit = self.unit_inertia(solids)?;
        let inertia = match self.mass {
            Mass::Total(_) | Mass::Density(_) if self.motion.is_some() => {
                return Err(Error::new("a body with a prescribed `motion` must be fixed").about("motion"));
            }
            Mass::Total(_) | Mass::Density(_)
                if self.parts.iter().any(|part| matches!(part.shape, Shape::Heightfield(_))) =>
            {
                return Err(Error::new("a body with a height field must be fixed"));
            }
            Mass::Total(mass) => positive("mass", mass).map(|()| Some(unit * (mass / unit.mass())))?,
            Mass::Density(_)
                if self
                    .parts
                    .iter()
                    .any(|part| matches!(&part.shape, Shape::Mesh(mesh) if mesh.repairs().is_sheet())) =>
            {
                return Err(Error::new("its mesh is open, so it has no volume for a `density`; give its `mass`")
                    .about("density"));
            }
            Mass::Density(density) => positive("density", density).map(|()| Some(unit * density))?,
            Mass::Fixed if self.velocity != Motion::ZERO => {
                let cause = "a fixed or prescribed body has a `velocity` or an `angular_velocity` only in its `motion`";
                return Err(Error::new(cause).about("velocity"));
            }
            Mass::Fixed => None,
        };
        let inertia = inertia.map(|shapes| self.amended(shapes, &mut model.warnings)).transpose()?;
        let (kind, (tree, offset)) = match (inertia, &self.motion) {
            (Some(inertia), _) => (BodyKind::Free, centred_tree(&inertia)),
            (None, Some(_)) => (BodyKind::Prescribed, (Tree::floating(Inertia::ZERO), Pose::identity())),
            (None, None) => (BodyKind::Fixed, (Tree::fixed(self.pose, Inertia::ZERO), Pose::identity())),
        };
        let mechanism = model.push_mechanism(&self.name, tree);
        if inertia.is_some() {
            model.initial.place(&model.mechanisms[mechanism], &offset, &self.pose, &self.velocity);
            model.initial.loads[mechanism] = Force::new(self.force, self.torque);
        } else if self.force != Vector::zeros() || self.torque != Vector::zeros() {
            model.warnings.push(format!("body \"{}\" is not free, so its `force` and `torque` do nothing", self.name));
        }
        if let Some(motion) = &self.motion {
            motion.add_to(model, mechanism, &self.pose).map_err(|error| error.within("motion"))?;
        }
        let body = model.push_body(&self.name, kind, Mount { mechanism, link: 0, offset })?;
        for part in self.drawn(solids) {
            finite_pose(&part.pose).map_err(|error| error.within("visual"))?;
            model.visuals.push(Visual { color: part.color.or(self.color), ..Visual::new(body, part) });
        }
        let mut pieces = self.pieces(body)?;
        if let Some((shape, warning)) = terrain {
            pieces[0].shape = shape;
            model.warnings.push(warning);
        }
        model.push_colliders(pieces, &mut solids.centred, surfaces);
        Ok(())
    }
}

impl Body {
    /// Its visuals, or else its shapes.
    fn drawn(&self, solids: &mut Solids) -> Vec<stiction_urdf::Part> {
        let plain = |(geometry, pose)| stiction_urdf::Part::new(geometry, pose);
        let mut drawn =
            Vec::from_iter(self.visuals.iter().cloned().map(plain).chain(self.painted_visuals.iter().cloned()));
        for part in self.parts.iter().take(if drawn.is_empty() { usize::MAX } else { 0 }) {
            let start = drawn.len();
            if part.look.is_empty() || self.color.is_some() {
                drawn.extend(solids.get(&part.shape).map(|solid| plain((solid.1, Pose::identity()))));
            } else {
                drawn.extend_from_slice(&part.look);
            }
            for own in &mut drawn[start..] {
                (own.pose, own.is_endless) = (part.pose * own.pose, matches!(part.shape, Shape::Plane));
            }
        }
        drawn
    }
}

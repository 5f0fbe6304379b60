//! Describing tendons and actuators.

use super::limits::{MAX_TERMS, Tally, finite, near, not_negative};
use crate::error::require;
use crate::model::transmission::{Response, Route, Transmission};
use crate::simulation::transmissions::check_control;
use crate::state::{MAX_CONTROL, TransmissionState};
use crate::{Error, ErrorKind, Force, Model, Place};
use std::collections::{HashMap, HashSet};

const UNLIMITED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
/// The least and the greatest size of a coefficient or a gear.
const RATIOS: [f64; 2] = [1e-9, 1e9];

/// A length l = Σ c q over joints of one robot and of those mounted on it. It pulls and pushes alike.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tendon {
    /// Unique among tendons.
    pub name: String,
    /// Each joint, as `ROBOT.JOINT`, with its coefficient c.
    pub joints: Vec<(String, f64)>,
    /// The least and the greatest length. Equal ends couple the joints rigidly.
    pub range: Option<[f64; 2]>,
    /// Of a spring along it, in force per length.
    pub stiffness: f64,
    /// Where that spring is relaxed; by default, the length at the start.
    pub length: Option<f64>,
    /// In force per rate of the length.
    pub damping: f64,
    /// The force of its dry friction.
    pub friction: f64,
    /// The spring stays relaxed from `length` to this much more.
    pub slack: f64,
    /// Whether `joints` is the first axis of a ball joint, whose angle is the length.
    #[doc(hidden)]
    pub is_angle: bool,
}

impl Tendon {
    /// One that does nothing yet.
    pub fn new(name: impl Into<String>, joints: impl IntoIterator<Item = (impl Into<String>, f64)>) -> Self {
        let joints = joints.into_iter().map(|(joint, coefficient)| (joint.into(), coefficient)).collect();
        Self {
            name: name.into(),
            joints,
            range: None,
            stiffness: 0.0,
            length: None,
            damping: 0.0,
            friction: 0.0,
            slack: 0.0,
            is_angle: false,
        }
    }
}

/// What an actuator acts on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Actuated {
    /// As `ROBOT.JOINT`.
    Joint(String),
    /// By its name.
    Tendon(String),
    /// A site or any other body, as a propeller or a jet does.
    Site {
        /// By its name.
        site: String,
        /// The force and the torque for an actuator's force of 1, in the axes of the reference, or else in the site's.
        wrench: Force,
        /// A body of the same robot, or a fixed one. The length is then `wrench` times the site's position and rotation
        /// vector in that one's frame; otherwise it is zero.
        reference: Option<String>,
    },
    /// A ball joint, whose length is `axis` times its rotation vector.
    Ball {
        /// Its first axis, as `ROBOT.JOINT.rx`.
        joint: String,
        /// In the child's axes.
        axis: [f64; 3],
    },
    /// It only keeps a place in the control.
    #[doc(hidden)]
    Nothing,
}

/// Turns one number of the [control](crate::Simulation::set_control) into a force on a joint or a tendon.
///
/// With the length l, which is `gear` times the joint's position or the tendon's length, and x = (1, l, l̇), the force is
/// (`gain` · x) a + `bias` · x. So a servo has the gain (k, 0, 0) and the bias (0, −k, −c).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Actuator {
    /// Unique among actuators.
    pub name: String,
    /// Its joint or its tendon, which gets `gear` times the force.
    pub on: Actuated,
    /// 1 by default.
    pub gear: f64,
    /// (1, 0, 0) by default.
    pub gain: [f64; 3],
    /// Zero by default.
    pub bias: [f64; 3],
    /// The control at the start.
    pub control: f64,
    /// The control is clamped to this.
    pub control_range: Option<[f64; 2]>,
    /// The force is clamped to this, before the gear.
    pub force_range: Option<[f64; 2]>,
    /// In seconds: a follows the control with this lag, from zero. At 0, the default, a is the control.
    pub time_constant: f64,
    /// Instead, a is the integral of the control, from zero. It stays within this range, whose ends may be infinite.
    pub integral_range: Option<[f64; 2]>,
}

impl Actuator {
    /// A motor, whose force is its control.
    pub fn new(name: impl Into<String>, on: Actuated) -> Self {
        Self {
            name: name.into(),
            on,
            gear: 1.0,
            gain: [1.0, 0.0, 0.0],
            bias: [0.0; 3],
            control: 0.0,
            control_range: None,
            force_range: None,
            time_constant: 0.0,
            integral_range: None,
        }
    }
}

fn range(key: &str, given: Option<[f64; 2]>) -> Result<[f64; 2], Error> {
    finite(key, given.iter().flatten())?;
    match given.unwrap_or(UNLIMITED) {
        [lower, upper] if lower > upper => {
            Err(Error::new(format!("`{key}` must go from the least to the greatest, not from {lower} to {upper}"))
                .about(key))
        }
        range => Ok(range),
    }
}

fn ratio(key: &str, value: f64) -> Result<(), Error> {
    require(key, value, (RATIOS[0]..=RATIOS[1]).contains(&value.abs()), "from 1e-9 to 1e9 in size")
}

/// The model's joints by name.
struct Joints<'a> {
    model: &'a Model,
    places: HashMap<&'a str, usize>,
}

impl Joints<'_> {
    /// `is_ball` says whether the first axis of a ball joint is wanted, or a joint of one axis.
    fn find(&self, name: &str, is_ball: bool) -> Result<usize, Error> {
        let joint =
            self.places.get(name).map_or_else(|| self.model.joint(name).map(|joint| joint.0), |&own| Ok(own))?;
        match (self.model.joints[joint].ball_axis, is_ball) {
            (None, false) | (Some(0), true) => Ok(joint),
            (_, true) => Err(Error::new(format!("\"{name}\" is not the first axis of a ball joint"))),
            (_, false) => Err(Error::new(format!(
                "\"{name}\" is an axis of a ball joint, whose angles do not add up to a length"
            ))),
        }
    }

    fn mechanism(&self, route: &Route) -> Result<usize, Error> {
        let model = self.model;
        match *route {
            Route::Angle(joint) => Ok(model.joints[joint].mechanism),
            Route::Joints(ref terms) => {
                let mut mechanisms = terms.iter().map(|term| model.joints[term.0].mechanism);
                let first = mechanisms.next().unwrap_or(0);
                let apart = || Error::new("its `joints` must be of one robot, or of robots that are mounted on it");
                mechanisms.all(|other| other == first).then_some(first).ok_or_else(|| apart().about("joints"))
            }
            Route::Site { site, .. } if !model.body_yields(site) => {
                Err(Error::new("no force can move its `site`").about("site"))
            }
            Route::Site { site, reference, .. } => {
                let is_apart = |other| model.body_moves(other) && model.root_of(other) != model.root_of(site);
                if reference.is_some_and(is_apart) {
                    return Err(Error::new("its `reference` must be fixed, or of the same robot as its `site`")
                        .about("reference"));
                }
                Ok(model.bodies[site.0].mount.mechanism)
            }
        }
    }

    /// One with no force and no limit.
    fn idle(&self, name: &str, route: Route) -> Result<Transmission, Error> {
        Ok(Transmission {
            name: name.into(),
            mechanism: self.mechanism(&route)?,
            route,
            gain: [0.0; 3],
            bias: [0.0; 3],
            response: Response::Direct,
            control_range: UNLIMITED,
            force_range: UNLIMITED,
            range: UNLIMITED,
            friction: 0.0,
            slack: 0.0,
        })
    }

    fn tendon(&self, tendon: &Tendon) -> Result<Transmission, Error> {
        let &Tendon { stiffness, damping, friction, slack, .. } = tendon;
        not_negative("stiffness", stiffness).and(not_negative("damping", damping))?;
        not_negative("friction", friction).and(not_negative("slack", slack)).and(near("length", &tendon.length))?;
        let (mut terms, mut seen) = (Vec::new(), HashSet::new());
        for (name, coefficient) in &tendon.joints {
            let blame = |error: Error| error.at([Place::key(name)]).within("joints");
            let joint = ratio(name, *coefficient).and(self.find(name, tendon.is_angle)).map_err(blame)?;
            if !seen.insert(joint) {
                return Err(blame(Error::new(format!("\"{name}\" is given twice")).of(ErrorKind::Duplicate)));
            }
            terms.push((joint, *coefficient));
        }
        if terms.is_empty() {
            return Err(Error::new("`joints` is empty").about("joints"));
        }
        let (route, range) = match (&terms[..], range("range", tendon.range)?) {
            (&[(joint, _)], [_, most]) if tendon.is_angle => (Route::Angle(joint), [f64::NEG_INFINITY, most]),
            (_, range) => (Route::Joints(terms), range),
        };
        let rest = tendon
            .length
            .unwrap_or_else(|| route.measure(self.model, &self.model.initial.positions, &[], &mut Vec::new()));
        let bias = [stiffness * rest, -stiffness, -damping];
        Ok(Transmission { bias, range, friction, slack, ..self.idle(&tendon.name, route)? })
    }

    fn route(&self, on: &Actuated, gear: f64, tendons: &[Transmission]) -> Result<Route, Error> {
        let joint = |name: &str, is_ball: bool| self.find(name, is_ball).map_err(|error| error.about("joint"));
        Ok(match on {
            Actuated::Nothing => Route::Joints(Vec::new()),
            Actuated::Joint(name) => Route::Joints(vec![(joint(name, false)?, gear)]),
            Actuated::Ball { joint: name, axis } => {
                finite("axis", axis)?;
                Route::Joints(
                    (joint(name, true)?..).zip(axis.map(|part| gear * part)).filter(|term| term.1 != 0.0).collect(),
                )
            }
            Actuated::Tendon(name) => match tendons.iter().find(|own| own.name == *name).map(|own| &own.route) {
                Some(Route::Joints(terms)) => Route::Joints(terms.iter().map(|term| (term.0, gear * term.1)).collect()),
                _ => {
                    return Err(
                        Error::unknown("tendon", name, tendons.iter().map(|own| own.name.as_str())).about("tendon")
                    );
                }
            },
            Actuated::Site { site, wrench, reference } => {
                finite("wrench", &wrench.to_array())?;
                let reference = reference.as_ref().map(|name| self.model.rigid_body(name)).transpose();
                Route::Site {
                    site: self.model.rigid_body(site).map_err(|error| error.about("site"))?,
                    reference: reference.map_err(|error| error.about("reference"))?,
                    gear: *wrench * gear,
                }
            }
        })
    }

    fn actuator(&self, actuator: &Actuator, tendons: &[Transmission]) -> Result<Transmission, Error> {
        let &Actuator { gear, gain, bias, time_constant, .. } = actuator;
        ratio("gear", gear).and(finite("gain", &gain)).and(finite("bias", &bias))?;
        check_control(actuator.control).and(not_negative("time_constant", time_constant))?;
        let response = match actuator.integral_range {
            Some(_) if time_constant > 0.0 => {
                return Err(Error::new("it has both a `time_constant` and an `integral_range`").about("integral_range"));
            }
            Some(ends) => Response::Integrator(range(
                "integral_range",
                Some(ends.map(|end| end.clamp(-MAX_CONTROL, MAX_CONTROL))),
            )?),
            None if time_constant > 0.0 => Response::Filter(time_constant),
            None => Response::Direct,
        };
        Ok(Transmission {
            gain,
            bias,
            response,
            control_range: range("control_range", actuator.control_range)?,
            force_range: range("force_range", actuator.force_range)?,
            ..self.idle(&actuator.name, self.route(&actuator.on, gear, tendons)?)?
        })
    }
}

/// Checks the names and the size of a list of one `kind`, as each of it is made.
fn collect<'a>(
    kind: &'static str,
    made: impl Iterator<Item = (&'a String, Result<Transmission, Error>)>,
    terms: &mut Tally,
) -> Result<Vec<Transmission>, Error> {
    let mut names = HashSet::new();
    let check = |(name, own): (&'a String, Result<Transmission, Error>)| {
        let named = match name.is_empty() {
            true => Err(Error::new("`name` is empty").about("name")),
            false if !names.insert(name) => {
                Err(Error::new("the name is used twice").of(ErrorKind::Duplicate).about("name"))
            }
            false => own,
        };
        let count = |own: &Transmission| if let Route::Joints(joints) = &own.route { joints.len() } else { 6 };
        named.and_then(|own| terms.add(count(&own)).map(|()| own)).map_err(|error| error.within_named(kind, name))
    };
    made.map(check).collect()
}

pub(super) fn add(tendons: &[Tendon], actuators: &[Actuator], model: &mut Model) -> Result<(), Error> {
    if tendons.is_empty() && actuators.is_empty() {
        return Ok(());
    }
    let joints = Joints { model, places: model.joints.iter().map(|joint| joint.name.as_str()).zip(0..).collect() };
    let mut terms = Tally::new(MAX_TERMS, "joints of tendons and actuators");
    let passive = collect("tendon", tendons.iter().map(|own| (&own.name, joints.tendon(own))), &mut terms)?;
    let made = actuators.iter().map(|own| (&own.name, joints.actuator(own, &passive)));
    model.transmissions = [collect("actuator", made, &mut terms)?, passive].concat();
    model.actuators = actuators.len();
    for (index, own) in model.transmissions.iter().enumerate() {
        if !matches!(&own.route, Route::Joints(terms) if terms.is_empty()) {
            model.mechanisms[own.mechanism].transmissions.push(index);
        }
        let control = actuators.get(index).map_or(0.0, |actuator| actuator.control);
        model.initial.transmissions.push(TransmissionState { control, ..TransmissionState::default() });
        if let (Route::Joints(terms), true) = (&own.route, index < actuators.len()) {
            for &(joint, coefficient) in terms {
                model.joints[joint].actuators.push((index, coefficient));
                model
                    .shared_joints
                    .extend((terms.len() > 1 || model.joints[joint].actuators.len() > 1).then_some(joint));
            }
        }
    }
    model.shared_joints.sort_unstable();
    model.shared_joints.dedup();
    Ok(())
}

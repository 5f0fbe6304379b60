//! Describing tendons and actuators.

use super::limits::{MAX_TERMS, Tally, finite, near, not_negative};
use crate::error::require;
use crate::transmission::{Transmission, TransmissionState, check_control};
use crate::{Error, ErrorKind, Model, Place};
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
}

impl Tendon {
    /// One that does nothing yet.
    pub fn new(name: impl Into<String>, joints: impl IntoIterator<Item = (impl Into<String>, f64)>) -> Self {
        let joints = joints.into_iter().map(|(joint, coefficient)| (joint.into(), coefficient)).collect();
        Self { name: name.into(), joints, range: None, stiffness: 0.0, length: None, damping: 0.0, friction: 0.0 }
    }
}

/// What an actuator acts on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Actuated {
    /// As `ROBOT.JOINT`.
    Joint(String),
    /// By its name.
    Tendon(String),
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
    fn find(&self, name: &str) -> Result<usize, Error> {
        let joint =
            self.places.get(name).map_or_else(|| self.model.joint(name).map(|joint| joint.0), |&own| Ok(own))?;
        match self.model.joints[joint].ball_axis {
            Some(_) => Err(Error::new(format!(
                "\"{name}\" is an axis of a ball joint, whose angles do not add up to a length"
            ))),
            None => Ok(joint),
        }
    }

    /// One with no force and no limit.
    fn idle(&self, name: &str, terms: Vec<(usize, f64)>) -> Result<Transmission, Error> {
        let mut mechanisms = terms.iter().map(|term| self.model.joints[term.0].mechanism);
        let mechanism = mechanisms.next().ok_or_else(|| Error::new("`joints` is empty").about("joints"))?;
        if mechanisms.any(|other| other != mechanism) {
            return Err(
                Error::new("its `joints` must be of one robot, or of robots that are mounted on it").about("joints")
            );
        }
        Ok(Transmission {
            name: name.into(),
            mechanism,
            terms,
            gain: [0.0; 3],
            bias: [0.0; 3],
            time_constant: 0.0,
            control_range: UNLIMITED,
            force_range: UNLIMITED,
            range: UNLIMITED,
            friction: 0.0,
        })
    }

    fn tendon(&self, tendon: &Tendon) -> Result<Transmission, Error> {
        let Tendon { name, stiffness, damping, friction, .. } = tendon;
        not_negative("stiffness", *stiffness)
            .and(not_negative("damping", *damping))
            .and(not_negative("friction", *friction))?;
        near("length", &tendon.length)?;
        let (mut terms, mut seen) = (Vec::new(), HashSet::new());
        for (name, coefficient) in &tendon.joints {
            let blame = |error: Error| error.at([Place::key(name)]).within("joints");
            let joint = ratio(name, *coefficient).and(self.find(name)).map_err(blame)?;
            if !seen.insert(joint) {
                return Err(blame(Error::new(format!("\"{name}\" is given twice")).of(ErrorKind::Duplicate)));
            }
            terms.push((joint, *coefficient));
        }
        let idle = self.idle(name, terms)?;
        let rest = tendon.length.unwrap_or_else(|| idle.length(self.model, &self.model.initial.positions));
        let bias = [stiffness * rest, -stiffness, -damping];
        Ok(Transmission { bias, range: range("range", tendon.range)?, friction: *friction, ..idle })
    }

    fn actuator(&self, actuator: &Actuator, tendons: &[Transmission]) -> Result<Transmission, Error> {
        let &Actuator { gear, gain, bias, time_constant, .. } = actuator;
        ratio("gear", gear).and(finite("gain", &gain)).and(finite("bias", &bias))?;
        check_control(actuator.control).and(not_negative("time_constant", time_constant))?;
        let terms = match &actuator.on {
            Actuated::Joint(name) => vec![(self.find(name).map_err(|error| error.about("joint"))?, gear)],
            Actuated::Tendon(name) => {
                let unknown =
                    || Error::unknown("tendon", name, tendons.iter().map(|own| own.name.as_str())).about("tendon");
                let tendon = tendons.iter().find(|own| own.name == *name).ok_or_else(unknown)?;
                tendon.terms.iter().map(|&(joint, coefficient)| (joint, gear * coefficient)).collect()
            }
        };
        Ok(Transmission {
            gain,
            bias,
            time_constant,
            control_range: range("control_range", actuator.control_range)?,
            force_range: range("force_range", actuator.force_range)?,
            ..self.idle(&actuator.name, terms)?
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
        named.and_then(|own| terms.add(own.terms.len()).map(|()| own)).map_err(|error| error.within_named(kind, name))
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
        model.mechanisms[own.mechanism].transmissions.push(index);
        let control = actuators.get(index).map_or(0.0, |actuator| actuator.control);
        model.initial.transmissions.push(TransmissionState { control, ..TransmissionState::default() });
    }
    Ok(())
}

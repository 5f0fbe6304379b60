//! An element's values, over those of its defaults. A list that is short keeps the rest of the default's.

use super::{Compiler, Element};
use crate::place::Place;
use crate::{Error, Vector};
use std::f64::consts::PI;
use std::rc::Rc;
use stiction::Pose;
use stiction::nalgebra::{Quaternion, Rotation3, UnitQuaternion};
use stiction_input::limits::LARGEST_NUMBER;

/// The builder's limit on a coordinate, here so that its error has a line.
const FARTHEST: f64 = 1e9;

const ORIENTATIONS: [&str; 5] = ["quat", "axisangle", "euler", "xyaxes", "zaxis"];
/// A shorter vector has no direction.
const LEAST_LENGTH: f64 = 1e-14;

#[derive(Clone, Copy)]
pub(crate) struct Attributes<'a> {
    pub element: &'a Element,
    defaults: &'a [Rc<Element>],
}

/// The least rotation that takes z to a unit direction.
fn turning_z_to(direction: &Vector) -> Rotation3<f64> {
    let axis = Vector::z().cross(direction);
    Rotation3::new(axis.try_normalize(1e-10).unwrap_or(Vector::x()) * axis.norm().atan2(direction.z).min(PI))
}

impl Element {
    pub fn own(&self) -> Attributes<'_> {
        Attributes::new(self, &[])
    }

    /// An attribute's numbers; none if it is absent.
    pub fn list(&self, key: &str) -> Result<Vec<f64>, Error> {
        let number = |word: &str| match word.parse::<f64>() {
            Ok(number) if !number.is_nan() => Ok(number.clamp(-LARGEST_NUMBER, LARGEST_NUMBER)),
            _ => Err(self.place.error(format!("`{key}`: \"{word}\" is not a number"))),
        };
        self.get(key).unwrap_or_default().split_whitespace().map(number).collect()
    }

    fn direction(&self, key: &str, parts: &[f64]) -> Result<Vector, Error> {
        Vector::from_column_slice(parts)
            .try_normalize(LEAST_LENGTH)
            .ok_or_else(|| self.place.error(format!("`{key}` has no direction")))
    }

    /// From `w x y z`.
    pub fn rotation(&self, key: &str, parts: &[f64]) -> Result<Rotation3<f64>, Error> {
        let turn = UnitQuaternion::try_new(Quaternion::new(parts[0], parts[1], parts[2], parts[3]), LEAST_LENGTH);
        turn.map(Into::into).ok_or_else(|| self.place.error(format!("`{key}` has a quaternion of zero")))
    }

    fn orientation(&self, compiler: &Compiler) -> Result<Option<Rotation3<f64>>, Error> {
        let mut given = ORIENTATIONS.into_iter().filter(|key| self.get(key).is_some());
        let Some(key) = given.next() else { return Ok(None) };
        if let Some(other) = given.next() {
            return Err(self.place.error(format!("it has both `{key}` and `{other}`; give one")));
        }
        let own = self.own();
        Ok(Some(match key {
            "quat" => self.rotation(key, &own.exactly(key, [1.0, 0.0, 0.0, 0.0])?)?,
            "axisangle" => {
                let parts = own.exactly(key, [0.0; 4])?;
                Rotation3::new(self.direction(key, &parts[..3])? * parts[3] * compiler.angle)
            }
            "euler" => compiler.euler(own.exactly(key, [0.0; 3])?),
            "zaxis" => turning_z_to(&self.direction(key, &own.exactly(key, [0.0; 3])?)?),
            _ => {
                let parts = own.exactly(key, [0.0; 6])?;
                let x = self.direction(key, &parts[..3])?;
                let y = Vector::from_column_slice(&parts[3..]);
                let y = self.direction(key, (y - x * x.dot(&y)).as_slice())?;
                Rotation3::from_basis_unchecked(&[x, y, x.cross(&y)])
            }
        }))
    }
}

impl<'a> Attributes<'a> {
    pub fn new(element: &'a Element, defaults: &'a [Rc<Element>]) -> Self {
        Self { element, defaults }
    }

    pub fn place(&self) -> &'a Place {
        &self.element.place
    }

    /// The outermost default comes first, and the element last.
    pub fn layers(&self) -> impl DoubleEndedIterator<Item = &'a Element> + use<'a> {
        self.defaults.iter().map(|layer| &**layer).chain([self.element])
    }

    /// The innermost layer that has `key`.
    pub fn giver(&self, key: &str) -> Option<&'a Element> {
        self.layers().rfind(|layer| layer.get(key).is_some())
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.giver(key)?.get(key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.giver(key).is_some()
    }

    /// An error in the layer that gives `key`.
    pub fn error(&self, key: &str, cause: &str) -> Error {
        self.giver(key).unwrap_or(self.element).place.error(format!("`{key}` {cause}"))
    }

    /// One of `words`, of which the first is the default.
    pub fn word(&self, key: &str, words: &[&'static str]) -> Result<&'static str, Error> {
        let Some(given) = self.text(key) else { return Ok(words[0]) };
        let unknown = || self.error(key, &format!("must be one of {}, not \"{given}\"", words.join(", ")));
        words.iter().copied().find(|&word| word == given.trim()).ok_or_else(unknown)
    }

    pub fn flag(&self, key: &str, default: bool) -> Result<bool, Error> {
        Ok(self.word(key, &if default { ["true", "false"] } else { ["false", "true"] })? == "true")
    }

    fn merged<const N: usize>(&self, key: &str, mut values: [f64; N], least: usize) -> Result<[f64; N], Error> {
        for layer in self.layers() {
            let given = layer.list(key)?;
            if !given.is_empty() && !(least..=N).contains(&given.len()) {
                let most = if least < N { "at most " } else { "" };
                return Err(layer.place.error(format!("`{key}` must have {most}{N} numbers, not {}", given.len())));
            }
            values[..given.len()].copy_from_slice(&given);
        }
        Ok(values)
    }

    pub fn up_to<const N: usize>(&self, key: &str, default: [f64; N]) -> Result<[f64; N], Error> {
        self.merged(key, default, 1)
    }

    pub fn exactly<const N: usize>(&self, key: &str, default: [f64; N]) -> Result<[f64; N], Error> {
        self.merged(key, default, N)
    }

    pub fn number(&self, key: &str, default: f64) -> Result<f64, Error> {
        Ok(self.exactly(key, [default])?[0])
    }

    pub fn not_negative(&self, key: &str, default: f64) -> Result<f64, Error> {
        let value = self.number(key, default)?;
        if value < 0.0 { Err(self.error(key, &format!("must be zero or more, not {value}"))) } else { Ok(value) }
    }

    pub fn integer(&self, key: &str, default: i64) -> Result<i64, Error> {
        let value = self.number(key, default as f64)?;
        if value.fract() != 0.0 || value.abs() > f64::from(u32::MAX) {
            return Err(self.error(key, &format!("must be a whole number of 32 bits, not {value}")));
        }
        Ok(value as i64)
    }

    pub fn vector(&self, key: &str, default: Vector) -> Result<Vector, Error> {
        self.exactly(key, default.into()).map(Into::into)
    }

    pub fn axis(&self) -> Result<Vector, Error> {
        self.giver("axis").unwrap_or(self.element).direction("axis", self.vector("axis", Vector::z())?.as_slice())
    }

    /// The range `key`, if it holds: by its `switch`, or else by being given.
    pub fn range(&self, key: &str, switch: &str) -> Result<Option<[f64; 2]>, Error> {
        let range @ [lower, upper] = self.exactly(key, [0.0; 2])?;
        match self.word(switch, &["auto", "true", "false"])? {
            "true" if lower >= upper => {
                Err(self.error(key, &format!("must go from the least to the greatest, since `{switch}` is true")))
            }
            "false" => Ok(None),
            _ => Ok((lower < upper).then_some(range)),
        }
    }

    /// In its parent's frame.
    pub fn pose(&self, compiler: &Compiler) -> Result<Pose, Error> {
        let mut rotation = Rotation3::identity();
        for layer in self.layers() {
            rotation = layer.orientation(compiler)?.unwrap_or(rotation);
        }
        Ok(Pose::from_parts(self.coordinates("pos")?.into(), rotation))
    }

    /// Zero by default, and within the range of a model's coordinates.
    pub fn coordinates<const N: usize>(&self, key: &str) -> Result<[f64; N], Error> {
        let values = self.exactly(key, [0.0; N])?;
        let is_near = values.iter().all(|value| value.abs() <= FARTHEST);
        is_near
            .then_some(values)
            .ok_or_else(|| self.error(key, &format!("must be within ±{FARTHEST:e}, not {values:?}")))
    }

    /// The pose of a geom or a site of this `kind`, and its half sizes. `fromto` gives both.
    pub fn extent(&self, kind: &str, default: [f64; 3], compiler: &Compiler) -> Result<(Pose, [f64; 3]), Error> {
        let size = self.up_to("size", default)?;
        let Some(giver) = self.giver("fromto") else { return Ok((self.pose(compiler)?, size)) };
        let ends = self.exactly("fromto", [0.0; 6])?;
        let [from, to] = [0, 3].map(|first| Vector::from_column_slice(&ends[first..first + 3]));
        let rotation = turning_z_to(&giver.direction("fromto", (from - to).as_slice())?);
        let half = 0.5 * (from - to).norm();
        let size = match kind {
            "capsule" | "cylinder" => [size[0], half, 0.0],
            "box" | "ellipsoid" => [size[0], size[0], half],
            _ => return Err(self.error("fromto", &format!("is not for a {kind}"))),
        };
        Ok((Pose::from_parts(((from + to) * 0.5).into(), rotation), size))
    }
}

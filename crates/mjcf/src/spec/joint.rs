//! `<joint>` and `<freejoint>`, and what tendons have in common with them.

use super::{Context, Reader};
use crate::file::{Attributes, Element};
use crate::place::Place;
use crate::{Error, Vector};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum JointKind {
    Free,
    Ball,
    Slide,
    Hinge,
}

impl JointKind {
    /// Its numbers in `qpos` and in `qvel`.
    pub fn sizes(self) -> [usize; 2] {
        match self {
            Self::Free => [7, 6],
            Self::Ball => [4, 3],
            _ => [1, 1],
        }
    }
}

/// Of a joint or a tendon.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Passive {
    pub range: Option<[f64; 2]>,
    pub stiffness: f64,
    pub damping: f64,
    pub armature: f64,
    pub friction: f64,
    /// Of the sum of its actuators' forces.
    pub effort: Option<[f64; 2]>,
}

#[derive(Debug)]
pub(crate) struct Joint {
    pub place: Place,
    pub name: String,
    pub kind: JointKind,
    pub body: usize,
    /// In its body's frame.
    pub anchor: Vector,
    pub axis: Vector,
    /// Its position as the body is written, and where its spring is relaxed.
    pub reference: f64,
    pub rest: f64,
    pub passive: Passive,
    /// The time constant and the damping ratio that are to give it its spring and its damper.
    pub response: Option<[f64; 2]>,
}

impl Reader<'_> {
    /// The first of a polynomial's coefficients.
    pub fn linear(&mut self, given: Attributes<'_>, key: &str) -> Result<f64, Error> {
        let [first, rest @ ..] = given.up_to(key, [0.0; 3])?;
        if first < 0.0 {
            return Err(given.error(key, &format!("must be zero or more, not {first}")));
        } else if rest != [0.0; 2] {
            self.report.refuse(given.place(), &format!("the nonlinear part of `{key}`"))?;
        }
        Ok(first)
    }

    /// Refuses an attribute unless it is absent or zero.
    pub fn refuse_any(&mut self, given: Attributes<'_>, keys: &[&str]) -> Result<(), Error> {
        for key in keys {
            if given.giver(key).map_or(Ok(Vec::new()), |giver| giver.list(key))?.iter().any(|&value| value != 0.0) {
                self.report.refuse(given.place(), &format!("`{key}`"))?;
            }
        }
        Ok(())
    }

    /// `unit` is that of the range.
    pub fn passive(&mut self, given: Attributes<'_>, unit: f64) -> Result<Passive, Error> {
        self.refuse_any(given, &["springyield"])?;
        let range = given.range("range", "limited")?.map(|range| range.map(|end| end * unit));
        if let Some(giver) =
            ["solreflimit", "solimplimit", "margin"].iter().find_map(|key| given.giver(key)).filter(|_| range.is_some())
        {
            let place = Place { name: None, ..giver.place.clone() };
            self.report
                .warn(&place, "limits are rigid, so their `solreflimit`, `solimplimit` and `margin` are ignored");
        }
        Ok(Passive {
            range,
            stiffness: self.linear(given, "stiffness")?,
            damping: self.linear(given, "damping")?,
            armature: given.not_negative("armature", 0.0)?,
            friction: given.not_negative("frictionloss", 0.0)?,
            effort: given.range("actuatorfrcrange", "actuatorfrclimited")?,
        })
    }

    pub fn read_joint(&mut self, element: &Element, context: Context<'_>) -> Result<(), Error> {
        let is_bare = element.tag() == "freejoint";
        let compiler = &context.document.compiler;
        let given =
            if is_bare { element.own() } else { context.document.attributes(element, "joint", context.class)? };
        let kind = match if is_bare { "free" } else { given.word("type", &["hinge", "slide", "ball", "free"])? } {
            "free" => JointKind::Free,
            "ball" => JointKind::Ball,
            "slide" => JointKind::Slide,
            _ => JointKind::Hinge,
        };
        let unit = if kind == JointKind::Slide { 1.0 } else { compiler.angle };
        let passive = if kind == JointKind::Free {
            if given.text("align").map_or(compiler.aligns_free_bodies, |word| word == "true") {
                self.report
                    .warn(&element.place, "free bodies keep their frames, so `align` and `alignfree` are ignored");
            }
            Passive {
                stiffness: self.linear(given, "stiffness")?,
                damping: self.linear(given, "damping")?,
                armature: given.not_negative("armature", 0.0)?,
                friction: given.not_negative("frictionloss", 0.0)?,
                ..Passive::default()
            }
        } else {
            self.passive(given, unit)?
        };
        if given.flag("actuatorgravcomp", false)? && passive.effort.is_some() {
            self.report.warn(
                &element.place,
                "`gravcomp` does not count towards `actuatorfrcrange`, despite `actuatorgravcomp`",
            );
        }
        let has_axis = matches!(kind, JointKind::Hinge | JointKind::Slide);
        let anchor =
            context.frame.translation.vector + context.frame.rotation * given.vector("pos", Vector::zeros())?;
        let joint = Joint {
            place: element.place.clone(),
            name: self.names.add("joint", &element.place, context.scope, Some(self.spec.joints.len()))?,
            kind,
            body: context.body,
            anchor: if matches!(kind, JointKind::Hinge | JointKind::Ball) { anchor } else { Vector::zeros() },
            axis: if has_axis { context.frame.rotation * given.axis()? } else { Vector::z() },
            reference: if has_axis { unit * given.coordinates::<1>("ref")?[0] } else { 0.0 },
            rest: if has_axis { unit * given.number("springref", 0.0)? } else { 0.0 },
            passive,
            response: Some(given.exactly("springdamper", [0.0; 2])?)
                .filter(|both| both.iter().all(|&value| value > 0.0)),
        };
        self.spec.bodies[context.body].joints.push(self.spec.joints.len());
        self.spec.joints.push(joint);
        Ok(())
    }
}

//! `<equality>`. All are rigid, but for a weld or a connection to a mocap body, which is the controller of what it holds.

use super::tendon::collected;
use super::{Passive, Reader, Tendon};
use crate::file::{Attributes, Document, Element};
use crate::place::Place;
use crate::{Error, Vector};
use stiction::Pose;

#[derive(Debug)]
pub(crate) struct Closure {
    pub place: Place,
    pub name: String,
    /// The file's second body and its first, each with a frame. The two frames coincide when it holds.
    pub ends: [(usize, Pose); 2],
    /// Zero for a connection, which holds no rotation.
    pub torque_scale: f64,
    /// For a soft one: its stiffness, damping and inertia for each unit of the mass that it moves.
    pub(crate) rates: Option<[f64; 3]>,
    /// Those times that mass: along the axes, and about them.
    pub gains: Option<[[f64; 3]; 2]>,
}

/// MuJoCo's soft constraint pulls with (k r + b ṙ + r̈) d/(1 − d) times the mass, beyond the width of its `solimp`.
fn rates(given: Attributes<'_>, step: f64) -> Result<[f64; 3], Error> {
    let impedance = given.up_to("solimp", [0.9, 0.95, 0.001, 0.5, 2.0])?[1].clamp(0.0001, 0.9999);
    let rates = match given.up_to("solref", [0.02, 1.0])? {
        [time, ratio] if time > 0.0 && ratio > 0.0 => {
            [(time.max(2.0 * step) * ratio).powi(-2), 2.0 / time.max(2.0 * step)]
        }
        [stiffness, damping] if stiffness < 0.0 && damping < 0.0 => [-stiffness, -damping],
        _ => return Err(given.error("solref", "must be two positive numbers, or two negative ones")),
    };
    Ok([rates[0], rates[1], impedance].map(|rate| rate / (1.0 - impedance)))
}

impl Reader<'_> {
    fn ends(&self, element: &Element, scope: usize) -> Result<[(usize, Pose); 2], Error> {
        if element.get("site1").is_some() {
            let site = |key| self.names.need("site", element, key, scope).map(|site| self.spec.frame_of(site));
            return Ok([site("site2")?, site("site1")?]);
        }
        let first = self.names.need("body", element, "body1", scope)?;
        let second = self.names.find("body", element, "body2", scope).unwrap_or(0);
        let second_in_first = self.spec.bodies[first].world_pose.inv_mul(&self.spec.bodies[second].world_pose);
        let anchor = Pose::from(element.own().vector("anchor", Vector::zeros())?);
        if element.tag() == "connect" {
            return element.need("anchor").map(|_| [(second, second_in_first.inv_mul(&anchor)), (first, anchor)]);
        }
        let held = match element.own().exactly("relpose", [0.0; 7])? {
            [_, _, _, 0.0, 0.0, 0.0, 0.0] => second_in_first * anchor,
            [x, y, z, turn @ ..] => Pose::from_parts([x, y, z].into(), element.rotation("relpose", &turn)?),
        };
        Ok([(second, anchor), (first, held)])
    }

    fn read_closure(&mut self, given: Attributes<'_>, name: String, scope: usize) -> Result<(), Error> {
        let ends = self.ends(given.element, scope)?;
        let spec = &mut self.spec;
        let is_soft = ends.iter().any(|end| spec.bodies[spec.bodies[end.0].top].is_mocap);
        // One whose ends cannot move against each other does nothing.
        if spec.weld(ends[0].0) != spec.weld(ends[1].0) {
            spec.closures.push(Closure {
                place: given.place().clone(),
                name,
                ends,
                torque_scale: if given.element.tag() == "weld" { given.not_negative("torquescale", 1.0)? } else { 0.0 },
                rates: is_soft.then(|| rates(given, spec.options.step)).transpose()?,
                gains: None,
            });
        }
        Ok(())
    }

    /// y − y₀ = a₀ + a₁ (x − x₀), as a tendon that keeps its length.
    fn read_coupling(&mut self, element: &Element, name: String, scope: usize) -> Result<(), Error> {
        let [offset, slope, rest @ ..] = element.own().up_to("polycoef", [0.0, 1.0, 0.0, 0.0, 0.0])?;
        let kind = element.tag();
        let mut terms = Vec::new();
        for (number, factor) in [(1, 1.0), (2, -slope)] {
            let key = format!("{kind}{number}");
            if number == 2 && element.get(&key).is_none() {
                break;
            } else if number == 2 && rest != [0.0; 3] {
                return self.report.refuse(&element.place, "an equality that is not linear");
            } else if kind == "joint" {
                terms.push((self.scalar_joint(element, &key, scope)?, factor));
            } else if let Some(tendon) = element.need(&key).map(|_| self.names.find("tendon", element, &key, scope))? {
                terms.extend(self.spec.tendons[tendon].joints.iter().map(|term| (term.0, factor * term.1)));
            } else {
                return self.report.refuse(&element.place, "an equality of a spatial tendon");
            }
        }
        let joints = collected(terms);
        let length = offset + self.spec.written_length(&joints);
        let name = if self.spec.tendons.iter().any(|tendon| tendon.name == name) { String::new() } else { name };
        self.report.spend(&element.place, self.spec.tendons.len() / 100)?;
        self.spec.tendons.extend((!joints.is_empty()).then(|| Tendon {
            place: element.place.clone(),
            name,
            is_coupling: kind == "joint" && joints.len() == 2,
            joints,
            passive: Passive { range: Some([length; 2]), ..Passive::default() },
            rest: [0.0; 2],
        }));
        Ok(())
    }

    pub fn read_equality(&mut self, document: &Document, element: &Element, scope: usize) -> Result<(), Error> {
        let given = document.attributes(element, "equality", "main")?;
        let name = self.names.add("equality", &element.place, scope, None)?;
        if !given.flag("active", true)? {
            self.report.warn(
                &element.place,
                "equalities that are not `active` are left out; `attach` welds bodies during a run",
            );
            return Ok(());
        }
        match element.tag() {
            _ if !self.spec.options.has("equality") => Ok(()),
            "connect" | "weld" => self.read_closure(given, name, scope),
            "joint" | "tendon" => self.read_coupling(element, name, scope),
            other => self.report.refuse(&element.place, &format!("an equality of the kind <{other}>")),
        }
    }
}

//! Actuators. Each shortcut, in a default or in the element, stands for one general actuator.

use super::{JointKind, Reader};
use crate::Error;
use crate::file::{Attributes, Document, Element};
use crate::place::Place;
use std::f64::consts::PI;
use stiction::{Actuated, Force};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Target {
    Joint(usize),
    Ball(usize, [f64; 3]),
    Tendon(usize),
    /// A site, the gear, and the reference site.
    Site(usize, Force, Option<usize>),
    /// What was left out keeps its place in the control.
    Nothing,
}

#[derive(Debug)]
pub(crate) struct Actuator {
    pub place: Place,
    pub name: String,
    pub target: Target,
    /// All but its name and what it acts on.
    pub law: stiction::Actuator,
    /// What is to give it its damper.
    pub(crate) damping_ratio: Option<f64>,
    pub(super) scope: usize,
}

#[derive(Clone, Copy)]
struct General {
    dynamics: &'static str,
    gain_type: &'static str,
    bias_type: &'static str,
    time: [f64; 10],
    gain: [f64; 10],
    bias: [f64; 10],
    inherited: f64,
}

fn first(value: f64) -> [f64; 10] {
    std::array::from_fn(|index| if index == 0 { value } else { 0.0 })
}

impl General {
    /// A shortcut goes on from the nearest default of its own kind or a general one. A general one goes on from any.
    fn read(given: Attributes<'_>) -> Result<Self, Error> {
        let (time, gain, bias) = (first(1.0), first(1.0), first(0.0));
        let plain = Self { dynamics: "none", gain_type: "fixed", bias_type: "none", time, gain, bias, inherited: 0.0 };
        let mut layers: Vec<(&str, Self)> = Vec::new();
        for layer in given.layers() {
            let earlier =
                layers.iter().rfind(|(tag, _)| [*tag, layer.tag()].contains(&"general") || *tag == layer.tag());
            let mut general = earlier.map_or(plain, |(_, general)| *general);
            general.amend(layer)?;
            layers.push((layer.tag(), general));
        }
        Ok(layers.last().map_or(plain, |(_, general)| *general))
    }

    fn set_types(&mut self, types: [&'static str; 3]) {
        [self.dynamics, self.gain_type, self.bias_type] = types;
    }

    fn amend_servo(&mut self, own: Attributes<'_>) -> Result<(), Error> {
        self.gain[0] = own.not_negative("kp", self.gain[0])?;
        self.bias[0] = 0.0;
        self.bias[1] = -self.gain[0];
        // A positive value there is a damping ratio.
        self.bias[2] =
            if own.has("kv") { -own.not_negative("kv", 0.0)? } else { own.number("dampratio", self.bias[2])? };
        if own.has("timeconst") {
            self.time[0] = own.not_negative("timeconst", 0.0)?;
            self.dynamics = if self.time[0] > 0.0 { "filterexact" } else { "none" };
        }
        self.set_types([
            if own.element.tag() == "intvelocity" { "integrator" } else { self.dynamics },
            "fixed",
            "affine",
        ]);
        Ok(())
    }

    fn amend(&mut self, layer: &Element) -> Result<(), Error> {
        let own = layer.own();
        self.inherited = own.not_negative("inheritrange", self.inherited)?;
        match layer.tag() {
            "general" => {
                let word =
                    |key, kept, words: &[&'static str]| if own.has(key) { own.word(key, words) } else { Ok(kept) };
                let dynamics = ["none", "integrator", "filter", "filterexact", "muscle", "pid", "dcmotor", "user"];
                self.dynamics = word("dyntype", self.dynamics, &dynamics)?;
                self.gain_type =
                    word("gaintype", self.gain_type, &["fixed", "affine", "muscle", "pid", "dcmotor", "so3", "user"])?;
                self.bias_type =
                    word("biastype", self.bias_type, &["none", "affine", "muscle", "dcmotor", "so3", "user"])?;
                self.time = own.up_to("dynprm", self.time)?;
                self.gain = own.up_to("gainprm", self.gain)?;
                self.bias = own.up_to("biasprm", self.bias)?;
            }
            "motor" => {
                (self.gain, self.bias) = (first(1.0), first(0.0));
                self.set_types(["none", "fixed", "none"]);
            }
            "position" | "intvelocity" => self.amend_servo(own)?,
            "velocity" => {
                self.gain[0] = own.not_negative("kv", self.gain[0])?;
                self.bias = [0.0; 10];
                self.bias[2] = -self.gain[0];
                self.set_types(["none", "fixed", "affine"]);
            }
            "damper" => {
                let damping = own.not_negative("kv", -self.gain[2].min(0.0))?;
                self.gain = [0.0; 10];
                self.gain[2] = -damping;
                self.set_types(["none", "affine", "none"]);
            }
            "cylinder" => {
                self.time[0] = own.not_negative("timeconst", self.time[0])?;
                self.bias = own.up_to("bias", self.bias)?;
                let area = own.number("area", self.gain[0])?;
                self.gain[0] =
                    if own.has("diameter") { 0.25 * PI * own.number("diameter", 0.0)?.powi(2) } else { area };
                self.set_types(["filter", "fixed", "affine"]);
            }
            "adhesion" => self.set_types(["none", "fixed", "none"]),
            other => {
                self.set_types([crate::file::ACTUATORS.into_iter().find(|&tag| tag == other).unwrap_or("user"); 3])
            }
        }
        Ok(())
    }

    /// The word that keeps it from being affine.
    fn obstacle(&self) -> Option<&'static str> {
        let affine = ["none", "fixed", "affine", "integrator", "filter", "filterexact"];
        [self.dynamics, self.gain_type, self.bias_type].into_iter().find(|word| !affine.contains(word))
    }
}

/// The part of `range` that lies within `bounds` over `gear`.
fn narrowed(range: Option<[f64; 2]>, bounds: [f64; 2], gear: f64) -> [f64; 2] {
    let [first, second] = bounds.map(|bound| bound / gear);
    range.unwrap_or([f64::MIN, f64::MAX]).map(|end| end.clamp(first.min(second), first.max(second)))
}

impl Reader<'_> {
    /// `Err` inside is what cannot be simulated.
    fn target(&self, element: &Element, gear: [f64; 6], scope: usize) -> Result<Result<Target, &'static str>, Error> {
        let find = |kind, key| self.names.find(kind, element, key, scope);
        Ok(if let Some(joint) = find("joint", "joint").or(find("joint", "jointinparent")) {
            match self.spec.joints[joint].kind {
                JointKind::Ball if element.get("joint").is_some() => {
                    Ok(Target::Ball(joint, [gear[0], gear[1], gear[2]]))
                }
                JointKind::Ball | JointKind::Free => {
                    Err("an actuator on a free joint, or in the parent's axes of a ball joint")
                }
                _ => Ok(Target::Joint(joint)),
            }
        } else if element.get("tendon").is_some() {
            find("tendon", "tendon").map(Target::Tendon).ok_or("an actuator on a spatial tendon")
        } else if let Some(site) = find("site", "site") {
            let reference = find("site", "refsite");
            let body = |site: usize| &self.spec.bodies[self.spec.weld(self.spec.sites[site].body)];
            match reference {
                _ if body(site).top == 0 => Ok(Target::Nothing),
                Some(other) if ![0, body(site).top].contains(&body(other).top) => {
                    Err("an actuator between the sites of two moving trees")
                }
                _ => Ok(Target::Site(site, Force::from_slice(&gear), reference)),
            }
        } else if element.get("body").is_some() {
            Err("adhesion")
        } else if element.get("cranksite").is_some() {
            Err("a slider-crank")
        } else {
            return Err(element.place.error("it needs a `joint`, a `tendon` or a `site`"));
        })
    }

    /// What it takes from its joint or its tendon, and gives to that.
    fn fit_to_target(
        &mut self,
        given: Attributes<'_>,
        general: &General,
        target: Target,
        law: &mut stiction::Actuator,
    ) -> Result<(), Error> {
        let [damping, armature] =
            [self.linear(given, "damping")?, given.not_negative("armature", 0.0)?].map(|own| own * law.gear.powi(2));
        let passive = match target {
            Target::Joint(joint) | Target::Ball(joint, _) => &mut self.spec.joints[joint].passive,
            Target::Tendon(_) if armature > 0.0 => {
                return self.report.refuse(given.place(), "an `armature` on a tendon");
            }
            Target::Tendon(tendon) => &mut self.spec.tendons[tendon].passive,
            _ => return Ok(()),
        };
        passive.damping += damping;
        passive.armature += armature;
        if general.inherited > 0.0 && general.bias_type == "affine" && law.gain[0] == -law.bias[1] {
            let [lower, upper] = passive
                .range
                .ok_or_else(|| given.error("inheritrange", "needs a joint or a tendon that has a `range`"))?;
            let range = [-0.5, 0.5].map(|side| 0.5 * (lower + upper) + side * general.inherited * (upper - lower));
            *(if law.integral_range.is_some() { &mut law.integral_range } else { &mut law.control_range }) =
                Some(range);
        }
        // A joint's own effort limit is the same both ways, and a tendon has none.
        if let Some(bounds) =
            passive.effort.filter(|[lower, upper]| *lower != -upper || matches!(target, Target::Tendon(_)))
        {
            law.force_range = Some(narrowed(law.force_range, bounds, law.gear));
        }
        Ok(())
    }

    pub fn read_actuator(&mut self, document: &Document, element: &Element, scope: usize) -> Result<(), Error> {
        let given = document.attributes(element, "general", "main")?;
        let general = General::read(given)?;
        let gear = given.up_to("gear", [1.0, 0.0, 0.0, 0.0, 0.0, 0.0])?;
        let obstacle = general.obstacle().map(|word| format!("an actuator of the kind \"{word}\""));
        let mut target = match (self.target(element, gear, scope)?, obstacle) {
            (_, Some(what)) => self.report.refuse(&element.place, &what).map(|()| Target::Nothing)?,
            (Err(what), _) => self.report.refuse(&element.place, what).map(|()| Target::Nothing)?,
            (Ok(target), None) => target,
        };
        self.refuse_any(given, &["delay"])?;
        let mut law = stiction::Actuator::new("", Actuated::Nothing);
        match target {
            Target::Joint(_) | Target::Tendon(_) if gear[0] != 0.0 => law.gear = gear[0],
            Target::Joint(_) | Target::Tendon(_) | Target::Ball(_, [0.0, 0.0, 0.0]) => target = Target::Nothing,
            _ => {}
        }
        law.gain =
            std::array::from_fn(
                |term| if term == 0 || general.gain_type == "affine" { general.gain[term] } else { 0.0 },
            );
        law.bias = std::array::from_fn(|term| if general.bias_type == "affine" { general.bias[term] } else { 0.0 });
        law.control_range = given.range("ctrlrange", "ctrllimited")?;
        law.force_range = given.range("forcerange", "forcelimited")?;
        match general.dynamics {
            "integrator" => {
                law.integral_range =
                    Some(given.range("actrange", "actlimited")?.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]))
            }
            "filter" | "filterexact" => law.time_constant = general.time[0].max(0.0),
            _ => {}
        }
        self.fit_to_target(given, &general, target, &mut law)?;
        let options = &self.spec.options;
        law.control_range = law.control_range.filter(|_| options.has("clampctrl"));
        if target == Target::Nothing
            || !options.has("actuation")
            || options.idle_groups.contains(&given.number("group", 0.0)?)
        {
            (law.gain, law.bias, law.force_range) = ([0.0; 3], [0.0; 3], None);
        }
        let damping_ratio = (law.bias[2] > 0.0 && law.gain[0] == -law.bias[1]).then_some(law.bias[2]);
        let name = self.names.add("actuator", &element.place, scope, Some(self.spec.actuators.len()))?;
        self.spec.actuators.push(Actuator { place: element.place.clone(), name, target, law, damping_ratio, scope });
        Ok(())
    }
}

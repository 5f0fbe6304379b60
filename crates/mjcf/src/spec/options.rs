//! `<option>`. What only tunes MuJoCo's solver is passed over in silence.

use crate::file::{Attributes, Element};
use crate::report::Report;
use crate::{Error, Vector};

#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub step: f64,
    pub gravity: Vector,
    pub magnetic: Vector,
    pub idle_groups: Vec<f64>,
    /// The flags that are set to `disable`.
    disabled: Vec<&'static str>,
}

const FLAGS: [&str; 12] = [
    "constraint",
    "contact",
    "equality",
    "frictionloss",
    "limit",
    "passive",
    "spring",
    "damper",
    "gravity",
    "clampctrl",
    "filterparent",
    "actuation",
];

impl Options {
    pub fn read(root: &Element, report: &mut Report) -> Result<Self, Error> {
        let sections = Vec::from_iter(root.all("option").cloned());
        let flags = Vec::from_iter(sections.iter().flat_map(|section| section.all("flag")).cloned());
        let [given, flags] = [&sections, &flags]
            .map(|layers| layers.split_last().map_or(root.own(), |(last, earlier)| Attributes::new(last, earlier)));
        let mut disabled = Vec::new();
        for flag in FLAGS {
            disabled.extend((flags.word(flag, &["enable", "disable"])? == "disable").then_some(flag));
        }
        let step = given.number("timestep", 0.002)?;
        if !(1e-9..=100.0).contains(&step) {
            return Err(given.error("timestep", &format!("must be from 1e-9 to 100, not {step}")));
        }
        if given.number("density", 0.0)? > 0.0 || given.number("viscosity", 0.0)? > 0.0 {
            report.warn(given.place(), "there is no fluid, so `density`, `viscosity` and `wind` are ignored");
        }
        if given.text("fricmix").is_some_and(|rule| rule != "max") {
            report.warn(given.place(), "`fricmix` is ignored, and a pair has the larger of its two frictions");
        }
        if flags.text("override") == Some("enable") {
            report.warn(flags.place(), "the flag `override` is ignored, and geoms keep their own friction and margins");
        }
        let gravity = given.vector("gravity", Vector::new(0.0, 0.0, -9.81))?;
        Ok(Self {
            step,
            gravity: if disabled.contains(&"gravity") { Vector::zeros() } else { gravity },
            magnetic: given.vector("magnetic", Vector::new(0.0, -0.5, 0.0))?,
            idle_groups: given
                .giver("actuatorgroupdisable")
                .map_or(Ok(Vec::new()), |own| own.list("actuatorgroupdisable"))?,
            disabled,
        })
    }

    /// Whether neither this flag nor one above it is disabled.
    pub fn has(&self, flag: &str) -> bool {
        let above = match flag {
            "contact" | "equality" | "frictionloss" | "limit" => "constraint",
            "spring" | "damper" => "passive",
            _ => flag,
        };
        !self.disabled.contains(&flag) && !self.disabled.contains(&above)
    }
}

//! What a file means: flat lists in MuJoCo's order, in SI units and radians, with names resolved to places in them.

mod actuator;
mod body;
mod camera;
mod contact;
mod equality;
mod form;
mod geom;
mod heights;
mod joint;
mod keyframe;
mod mass;
mod mesh;
mod names;
mod options;
mod sensor;
mod solid;
mod tendon;
mod texture;

pub(crate) use actuator::{Actuator, Target};
pub(crate) use body::{Body, Site};
pub(crate) use contact::Pair;
pub(crate) use equality::Closure;
pub(crate) use form::Form;
pub(crate) use geom::Geom;
pub(crate) use joint::{Joint, JointKind, Passive};
pub(crate) use keyframe::Keyframe;
pub(crate) use names::Unique;
pub(crate) use sensor::{Sensor, Subject};
pub(crate) use tendon::Tendon;

use crate::Error;
use crate::file::Document;
use crate::place::Place;
use crate::report::Report;
use names::Names;
use options::Options;
use std::path::Path;
use std::rc::Rc;
use stiction::Pose;

#[derive(Debug)]
pub(crate) struct Spec {
    /// The root element's.
    pub place: Place,
    pub name: String,
    pub options: Options,
    /// Depth first, from the world.
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    pub geoms: Vec<Geom>,
    pub sites: Vec<Site>,
    /// The file's, and then those that stand for equalities.
    pub tendons: Vec<Tendon>,
    pub closures: Vec<Closure>,
    pub actuators: Vec<Actuator>,
    pub pairs: Vec<Pair>,
    pub excludes: Vec<[usize; 2]>,
    pub sensors: Vec<Sensor>,
    pub cameras: Vec<camera::Camera>,
    pub keyframes: Vec<Keyframe>,
}

/// A spec while it is being read.
struct Reader<'a> {
    spec: Spec,
    names: Names,
    report: &'a mut Report,
    /// What bodies and geoms still need once all is known to be sound, since meshes are slow to read.
    weights: Vec<mass::Pending>,
    forms: Vec<geom::Pending>,
    models: body::Models,
    aims: Vec<camera::Aim>,
}

impl Spec {
    pub fn read(text: &str, path: &Path, report: &mut Report) -> Result<Self, Error> {
        let document = Rc::new(Document::read(text, path, report)?);
        let spec = Self {
            place: document.root.place.clone(),
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            options: Options::read(&document.root, report)?,
            bodies: Vec::new(),
            joints: Vec::new(),
            geoms: Vec::new(),
            sites: Vec::new(),
            tendons: Vec::new(),
            closures: Vec::new(),
            actuators: Vec::new(),
            pairs: Vec::new(),
            excludes: Vec::new(),
            sensors: Vec::new(),
            cameras: Vec::new(),
            keyframes: Vec::new(),
        };
        let names = Names::new(document.clone());
        let mut reader = Reader {
            spec,
            names,
            report,
            weights: Vec::new(),
            forms: Vec::new(),
            models: Default::default(),
            aims: Vec::new(),
        };
        reader.read_world()?;
        reader.for_each_referrer("contact", Reader::read_contact)?;
        reader.for_each_referrer("tendon", Reader::read_tendon)?;
        reader.for_each_referrer("equality", Reader::read_equality)?;
        reader.for_each_referrer("actuator", Reader::read_actuator)?;
        reader.for_each_referrer("sensor", Reader::read_sensor)?;
        reader.aim_cameras()?;
        reader.read_keyframes()?;
        reader.give_names();
        reader.load_forms()?;
        reader.weigh(&document.compiler)?;
        Ok(reader.spec)
    }

    /// All joints, in the order of `qpos`.
    pub fn ordered_joints(&self) -> impl Iterator<Item = usize> {
        self.bodies.iter().flat_map(|body| body.joints.iter().copied())
    }

    /// A site's body, with its frame there.
    pub fn frame_of(&self, site: usize) -> (usize, Pose) {
        (self.sites[site].body, self.sites[site].pose)
    }

    /// That of the thing which a builder's error names.
    pub fn place_of(&self, kind: &str, name: &str) -> Option<&Place> {
        macro_rules! among {
            ($list:ident) => {
                self.$list.iter().find(|own| own.name == name).map(|own| &own.place)
            };
        }
        match kind {
            "link" | "body" | "robot" => among!(bodies).or(among!(geoms)),
            "joint" => among!(joints),
            "site" => among!(sites),
            "tendon" => among!(tendons),
            "closure" => among!(closures),
            "actuator" => among!(actuators),
            "sensor" => among!(sensors).or(among!(cameras)),
            "keyframe" => among!(keyframes),
            _ => None,
        }
    }
}

/// Where an element stands.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub document: &'a Rc<Document>,
    pub scope: usize,
    pub class: &'a str,
    pub body: usize,
    /// The frames around it, in its body's.
    pub frame: Pose,
    depth: usize,
}

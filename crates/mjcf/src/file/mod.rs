//! One model's XML: its elements, the compiler's settings, its classes of defaults, and its assets by name.

mod attributes;
mod compiler;
mod element;
mod vocabulary;

pub(crate) use attributes::Attributes;
pub(crate) use compiler::{Compiler, FromGeoms};
pub(crate) use element::Element;
pub(crate) use vocabulary::ACTUATORS;

use crate::place::Place;
use crate::report::Report;
use crate::{Error, Vector};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use stiction::nalgebra::Rotation3;
use stiction_urdf::shared::{locate, suggestion};

/// The elements of a class and of those around it, outermost first, by the kind that they are for.
type Class = HashMap<&'static str, Vec<Rc<Element>>>;

pub(crate) struct Document {
    pub root: Rc<Element>,
    pub compiler: Compiler,
    classes: HashMap<String, Class>,
    /// By tag, and then by name.
    assets: HashMap<String, HashMap<String, Rc<Element>>>,
}

/// Which defaults an element takes. All actuators share theirs.
fn kind_of(tag: &str) -> Option<&'static str> {
    match tag {
        "fixed" => Some("tendon"),
        "connect" | "weld" => Some("equality"),
        _ if ACTUATORS.contains(&tag) => Some("general"),
        _ => ["geom", "joint", "site", "camera", "mesh", "material", "texture", "pair", "equality", "tendon"]
            .into_iter()
            .find(|&kind| kind == tag),
    }
}

impl Document {
    pub fn read(text: &str, path: &Path, report: &mut Report) -> Result<Self, Error> {
        let root = Element::read(text, path, report)?;
        vocabulary::check(&root, report)?;
        let compiler = Compiler::read(&root)?;
        let mut document = Self { root: root.clone(), compiler, classes: HashMap::new(), assets: HashMap::new() };
        document.classes.insert("main".into(), Class::new());
        root.all("default").try_for_each(|section| document.add_class(section, None, report))?;
        for asset in root.all("asset").flat_map(|section| &section.children) {
            let stem = || {
                Path::new(&asset.get("file")?.replace('\\', "/")).file_stem().map(|stem| stem.to_string_lossy().into())
            };
            if let Some(name) = asset.get("name").map(String::from).or_else(stem)
                && document.assets.entry(asset.place.tag.to_string()).or_default().insert(name, asset.clone()).is_some()
                && asset.tag() != "texture"
            {
                return Err(asset.place.error("another has this name"));
            }
        }
        Ok(document)
    }

    fn add_class(&mut self, element: &Element, parent: Option<&str>, report: &mut Report) -> Result<(), Error> {
        let name = match (element.get("class"), parent) {
            (None, Some(_)) => return Err(element.place.error("it needs a `class`")),
            (Some(name), Some(_)) if self.classes.contains_key(name) => {
                return Err(element.place.error(format!("the class \"{name}\" is defined twice")));
            }
            (name, _) => name.filter(|name| !name.is_empty()).unwrap_or("main"),
        };
        let mut class = self.classes[parent.unwrap_or("main")].clone();
        for child in &element.children {
            kind_of(child.tag()).into_iter().for_each(|kind| class.entry(kind).or_default().push(child.clone()));
        }
        report.spend(&element.place, class.values().map(Vec::len).sum())?;
        if parent.is_none() {
            self.classes.insert("main".into(), class.clone());
        }
        self.classes.insert(name.into(), class);
        element.all("default").try_for_each(|child| self.add_class(child, Some(name), report))
    }

    /// Fails unless `name` is a class.
    pub fn check_class(&self, name: &str, place: &Place) -> Result<(), Error> {
        if self.classes.contains_key(name) {
            return Ok(());
        }
        Err(place.error(format!(
            "there is no class \"{name}\"{}",
            suggestion(name, self.classes.keys().map(String::as_str))
        )))
    }

    /// An element with the defaults of `kind`, from its own class or else from `class`.
    pub fn attributes<'a>(&'a self, element: &'a Element, kind: &str, class: &str) -> Result<Attributes<'a>, Error> {
        let name = element.get("class").unwrap_or(class);
        self.check_class(name, &element.place)?;
        Ok(Attributes::new(element, self.classes[name].get(kind).map_or(&[], Vec::as_slice)))
    }

    /// `place` is where it is named.
    pub fn asset(&self, tag: &str, name: &str, place: &Place) -> Result<&Rc<Element>, Error> {
        let known = self.assets.get(tag);
        known.and_then(|known| known.get(name)).ok_or_else(|| {
            let hint = suggestion(name, known.into_iter().flat_map(HashMap::keys).map(String::as_str));
            place.error(format!("there is no <{tag}> \"{name}\"{hint}"))
        })
    }

    /// The file that an asset names, in `folder` under the main file's, or else beside the file that has the asset.
    pub fn find(&self, asset: &Element, folder: &str, name: &str, report: &mut Report) -> Result<PathBuf, Error> {
        let (name, folder) = (name.replace('\\', "/"), folder.replace('\\', "/"));
        let name = if self.compiler.strips_paths { name.rsplit('/').next().unwrap_or_default() } else { &name };
        let [main, own] = [&self.root.place, &asset.place].map(Place::folder);
        let places = [main.join(&folder).join(name), own.join(name), own.join(&folder).join(name)];
        let found = places.iter().find_map(|path| locate(&report.disk, path));
        let path = found
            .ok_or_else(|| asset.place.error(format!("cannot find \"{name}\" (tried {})", places[0].display())))?;
        report.files.insert(path.clone());
        Ok(path)
    }
}

impl Compiler {
    pub fn read(root: &Element) -> Result<Self, Error> {
        let sections = Vec::from_iter(root.all("compiler").cloned());
        let given = sections.split_last().map_or(root.own(), |(last, earlier)| Attributes::new(last, earlier));
        let axis = |letter: char| Some(("xyz".find(letter.to_ascii_lowercase())?, letter.is_lowercase()));
        let sequence = given.text("eulerseq").unwrap_or("xyz").chars().map(axis).collect::<Option<Vec<_>>>();
        let folder = |key: &str| given.layers().rev().find_map(|layer| layer.get(key).or(layer.get("assetdir")));
        if given.word("coordinate", &["local", "global"])? == "global" {
            return Err(given
                .error("coordinate", "is global, which MuJoCo 2.3.3 was the last to read; save the file with that"));
        }
        Ok(Self {
            angle: if given.word("angle", &["degree", "radian"])? == "degree" { 1_f64.to_radians() } else { 1.0 },
            sequence: (sequence.filter(|axes| axes.len() == 3))
                .ok_or_else(|| given.error("eulerseq", "must be three of x, y, z, X, Y and Z"))?,
            mesh_folder: folder("meshdir").unwrap_or_default().into(),
            texture_folder: folder("texturedir").unwrap_or_default().into(),
            strips_paths: given.flag("strippath", false)?,
            from_geoms: match given.word("inertiafromgeom", &["auto", "true", "false"])? {
                "true" => FromGeoms::Always,
                "false" => FromGeoms::Never,
                _ => FromGeoms::WithoutInertial,
            },
            inertia_groups: given.exactly("inertiagrouprange", [0.0, 5.0])?,
            least_mass: given.not_negative("boundmass", 0.0)?,
            least_moment: given.not_negative("boundinertia", 0.0)?,
            balances_inertia: given.flag("balanceinertia", false)?,
            total_mass: given.number("settotalmass", -1.0)?,
            fits_boxes: given.flag("fitaabb", false)?,
            aligns_free_bodies: given.flag("alignfree", false)?,
        })
    }

    /// From written angles.
    pub fn euler(&self, angles: [f64; 3]) -> Rotation3<f64> {
        self.sequence.iter().zip(angles).fold(Rotation3::identity(), |rotation, (&(axis, moves), angle)| {
            let turn = Rotation3::new(Vector::ith(axis, angle * self.angle));
            if moves { rotation * turn } else { turn * rotation }
        })
    }
}

//! `<geom>`.

use super::form::Form;
use super::mesh::{Meshes, Solid};
use super::{Context, Reader, heights, solid};
use crate::file::{Attributes, Document, Element};
use crate::place::Place;
use crate::{Error, Vector};
use std::rc::Rc;
use stiction::Pose;
use stiction::urdf::{Geometry, Wrap};
use stiction_dynamics::Inertia;
use stiction_urdf::GeomRules;

const GREY: [f64; 4] = [0.5, 0.5, 0.5, 1.0];
/// MuJoCo's viewer shows the groups up to this one.
const LAST_SHOWN_GROUP: i64 = 2;

#[derive(Debug)]
pub(crate) struct Geom {
    pub place: Place,
    pub name: String,
    pub body: usize,
    pub pose: Pose,
    pub form: Form,
    pub rules: GeomRules,
    /// Sliding, torsional and rolling.
    pub friction: [f64; 3],
    pub margin: f64,
    /// `None` if it is not shown.
    pub color: Option<[f64; 4]>,
    pub wrap: Option<Wrap>,
    /// Whether it can meet anything: by its masks, or in a `<pair>`.
    pub collides: bool,
    /// In its body's frame. `None` if it does not count.
    pub(super) inertia: Option<Inertia>,
}

/// What a geom needs to get its form and its mass.
pub(super) struct Pending {
    document: Rc<Document>,
    kind: &'static str,
    half: [f64; 3],
    /// A mesh or a height field.
    asset: Option<Rc<Element>>,
    material: Option<Rc<Element>>,
    fit_scale: f64,
    /// Its mass if that is given, and its density.
    weight: (Option<f64>, f64),
    is_shell: bool,
    is_weighed: bool,
}

pub(super) fn dimensions(given: Attributes<'_>) -> Result<u8, Error> {
    match given.integer("condim", 3)? {
        count @ (1 | 3 | 4 | 6) => Ok(count as u8),
        other => Err(given.error("condim", &format!("must be 1, 3, 4 or 6, not {other}"))),
    }
}

pub(super) fn friction<const N: usize>(given: Attributes<'_>, default: [f64; N]) -> Result<[f64; N], Error> {
    let values = given.up_to("friction", default)?;
    if values.iter().any(|&value| value < 0.0) {
        Err(given.error("friction", "must be zero or more"))
    } else {
        Ok(values)
    }
}

/// Its own if that is not the default, and otherwise its material's.
fn color(given: Attributes<'_>, material: Option<&Element>, document: &Document) -> Result<[f64; 4], Error> {
    let color = match (given.exactly("rgba", GREY)?, material) {
        (GREY, Some(material)) => document.attributes(material, "material", "main")?.exactly("rgba", [1.0; 4])?,
        (own, _) => own,
    };
    Ok(color.map(|channel| channel.clamp(0.0, 1.0)))
}

impl Reader<'_> {
    pub fn warn_of_softness(&mut self, given: Attributes<'_>) {
        if let Some(giver) = given.giver("solref").or(given.giver("solimp")) {
            let place = Place { name: None, ..giver.place.clone() };
            self.report.warn(&place, "contact is rigid, so its `solref` and `solimp` are ignored");
        }
    }

    pub fn read_geom(&mut self, element: &Element, context: Context<'_>) -> Result<(), Error> {
        let document = context.document;
        let compiler = &context.document.compiler;
        let given = document.attributes(element, "geom", context.class)?;
        let kinds = ["sphere", "plane", "hfield", "capsule", "ellipsoid", "cylinder", "box", "mesh", "sdf"];
        let mut kind = given.word("type", &kinds)?;
        let (pose, half) = given.extent(kind, [0.0; 3], compiler)?;
        let tag = if kind == "hfield" { "hfield" } else { "mesh" };
        let asset = given.text(tag).filter(|name| !name.is_empty() && kind != "plane");
        let asset = asset.map(|name| document.asset(tag, name, &element.place).cloned()).transpose()?;
        let needed = match kind {
            "mesh" | "hfield" if asset.is_none() => return Err(element.place.error(format!("it needs `{tag}`"))),
            _ if asset.is_some() => 0,
            "sphere" => 1,
            "capsule" | "cylinder" => 2,
            "box" | "ellipsoid" => 3,
            _ => 0,
        };
        if half[..needed].iter().any(|&half| half <= 0.0) {
            return Err(given.error("size", &format!("of a {kind} must start with {needed} positive numbers")));
        }
        let is_generated =
            |asset: &Rc<Element>| asset.get("builtin").is_some_and(|word| word != "none") || !asset.children.is_empty();
        if kind == "sdf" || asset.as_ref().is_some_and(is_generated) {
            self.report.refuse(&element.place, "a geom from a plugin, an SDF or a built-in mesh")?;
            kind = "sdf";
        }
        let masks = [given.integer("contype", 1)? as u32, given.integer("conaffinity", 1)? as u32];
        let collides = masks != [0; 2] && self.spec.options.has("contact");
        if collides {
            self.warn_of_softness(given);
            self.refuse_any(given, &["adhesion", "surfacevel"])?;
        }
        let material = given.text("material").filter(|name| !name.is_empty());
        let material = material.map(|name| document.asset("material", name, given.place()).cloned()).transpose()?;
        let group = given.integer("group", 0)?;
        let color = color(given, material.as_deref(), document)?;
        let geom = Geom {
            place: element.place.clone(),
            name: self.names.add("geom", &element.place, context.scope, Some(self.spec.geoms.len()))?,
            body: context.body,
            pose: context.frame * pose,
            form: Form::Nothing,
            rules: GeomRules { masks, priority: given.integer("priority", 0)? as i32, dimensions: dimensions(given)? },
            friction: friction(given, [1.0, 0.005, 0.0001])?,
            margin: given.number("margin", 0.0)?.max(0.0),
            color: (group <= LAST_SHOWN_GROUP && color[3] > 0.0).then_some(color),
            wrap: None,
            collides,
            inertia: None,
        };
        self.spec.bodies[context.body].geoms.push(self.spec.geoms.len());
        self.spec.geoms.push(geom);
        let mass = given.has("mass").then(|| given.not_negative("mass", 0.0)).transpose()?;
        self.forms.push(Pending {
            document: document.clone(),
            kind,
            half,
            asset,
            material,
            fit_scale: given.not_negative("fitscale", 1.0)?,
            weight: (mass, given.not_negative("density", 1000.0)?),
            is_shell: given.flag("shellinertia", false)?,
            is_weighed: (compiler.inertia_groups[0]..=compiler.inertia_groups[1]).contains(&(group as f64)),
        });
        Ok(())
    }

    /// Gives each geom its form and its mass. A mesh is read only if it is shown, collides or weighs.
    pub fn load_forms(&mut self) -> Result<(), Error> {
        let mut meshes = Meshes::default();
        let mut fields = heights::Fields::default();
        let mut textures = super::texture::Library::default();
        for (index, pending) in std::mem::take(&mut self.forms).into_iter().enumerate() {
            let Pending { document, kind, mut half, asset, material, weight: (mass, density), .. } = pending;
            let body = self.spec.geoms[index].body;
            let is_weighed =
                pending.is_weighed && body > 0 && mass.unwrap_or(density) > 0.0 && self.weights[body].uses_geoms();
            let moves = self.spec.weld(body) > 0;
            let geom = &mut self.spec.geoms[index];
            let (form, unit) = match (kind, &asset) {
                ("sdf", _) => continue,
                ("plane" | "hfield", _) if moves => {
                    return Err(geom.place.error(format!("a {kind} cannot be on a body that has joints")));
                }
                ("plane", _) => (Form::Plane([half[0], half[1]]), None),
                ("hfield", Some(asset)) => (Form::Terrain(fields.get(asset, &document, self.report)?), None),
                (_, Some(_)) if !is_weighed && !geom.collides && geom.color.is_none() => continue,
                (_, Some(asset)) => match meshes.get(asset, &document, self.report) {
                    Err(cause) if is_weighed || geom.collides => return Err(cause),
                    Err(cause) => {
                        self.report.lines.extend(meshes.is_news(asset).then(|| format!("{cause}; it is not drawn")));
                        continue;
                    }
                    Ok(mesh) if kind == "mesh" => {
                        let unit = is_weighed.then(|| mesh.unit_inertia(&asset.place)).transpose()?;
                        (Form::Solid(Geometry::Mesh(mesh.whole.clone())), unit)
                    }
                    Ok(mesh) => {
                        let frame;
                        (frame, half) = Solid::fit(&mesh, kind, document.compiler.fits_boxes, &asset.place)?;
                        (geom.pose, half) = (geom.pose * frame, half.map(|half| half * pending.fit_scale));
                        (Form::Solid(primitive(kind, half)), Some(solid::unit_inertia(kind, half, pending.is_shell)))
                    }
                },
                (_, None) => {
                    (Form::Solid(primitive(kind, half)), Some(solid::unit_inertia(kind, half, pending.is_shell)))
                }
            };
            let scaled = |unit: Inertia| unit.transformed(&geom.pose) * mass.map_or(density, |mass| mass / unit.mass());
            geom.inertia = unit.filter(|unit| is_weighed && unit.mass() > 0.0).map(scaled);
            if let Some(material) = material.filter(|_| geom.color.is_some()) {
                geom.wrap = textures.wrap(&material, &form, &document, self.report)?;
            }
            geom.form = form;
        }
        Ok(())
    }
}

fn primitive(kind: &str, half: [f64; 3]) -> Geometry {
    let radius = half[0];
    let length = 2.0 * half[1];
    let size = 2.0 * Vector::from(half);
    match kind {
        "sphere" => Geometry::Sphere { radius },
        "capsule" => Geometry::Capsule { radius, length },
        "cylinder" => Geometry::Cylinder { radius, length },
        "box" => Geometry::Box { size },
        _ => Geometry::Ellipsoid { size },
    }
}

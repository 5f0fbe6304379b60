//! The tree of bodies, through frames, replicas and attached models.

use super::names::Scope;
use super::{Context, JointKind, Reader, mass};
use crate::file::{Document, Element};
use crate::place::Place;
use crate::{Error, Vector};
use std::collections::HashMap;
use std::rc::Rc;
use stiction::Pose;
use stiction_dynamics::Inertia;
use stiction_input::limits::{MJCF_BODIES, NAME_BYTES, NESTING};

#[derive(Debug)]
pub(crate) struct Body {
    pub place: Place,
    pub name: String,
    pub parent: usize,
    /// The child of the world that it hangs on.
    pub top: usize,
    /// As it is written: in its parent's frame, and in the world.
    pub pose: Pose,
    pub world_pose: Pose,
    pub joints: Vec<usize>,
    pub geoms: Vec<usize>,
    pub inertia: Inertia,
    pub is_mocap: bool,
    pub gravcomp: f64,
    /// The scope that it was read in.
    pub(super) scope: usize,
}

#[derive(Debug)]
pub(crate) struct Site {
    pub place: Place,
    pub name: String,
    pub body: usize,
    pub pose: Pose,
    /// As a touch sensor takes it.
    pub zone: (&'static str, [f64; 3]),
}

/// The files that `<model>` assets name, by those elements.
pub(super) type Models = HashMap<*const Element, Rc<Document>>;

/// The first element with this tag and name, with the class that it inherits.
fn search<'a>(element: &'a Element, tag: &str, name: &str, class: &'a str) -> Option<(&'a Rc<Element>, &'a str)> {
    let class = element.get("childclass").unwrap_or(class);
    element.children.iter().find_map(|child| match child.tag() == tag && child.name() == Some(name) {
        true => Some((child, class)),
        false => search(child, tag, name, class),
    })
}

impl super::Spec {
    /// The nearest body, from this one up, that has a joint; or else the world.
    pub fn weld(&self, mut body: usize) -> usize {
        while body > 0 && self.bodies[body].joints.is_empty() {
            body = self.bodies[body].parent;
        }
        body
    }
}

impl Reader<'_> {
    pub fn read_world(&mut self) -> Result<(), Error> {
        let document = self.names.scopes[0].document.clone();
        let place = Place { name: Some("world".into()), ..document.root.place.clone() };
        let context =
            Context { document: &document, scope: 0, class: "main", body: 0, frame: Pose::identity(), depth: 0 };
        self.push_body(&place, context, Pose::identity())?;
        document.root.all("worldbody").try_for_each(|world| self.read_children(world, context))
    }

    fn push_body(&mut self, place: &Place, context: Context<'_>, pose: Pose) -> Result<usize, Error> {
        let index = self.spec.bodies.len();
        let parent = self.spec.bodies.get(context.body);
        MJCF_BODIES.check(index).map_err(|excess| place.error(format!("the model {excess}")))?;
        let body = Body {
            place: place.clone(),
            name: self.names.add("body", place, context.scope, Some(index))?,
            parent: context.body,
            top: parent.filter(|_| context.body > 0).map_or(index, |parent| parent.top),
            pose,
            world_pose: parent.map_or(pose, |parent| parent.world_pose * pose),
            joints: Vec::new(),
            geoms: Vec::new(),
            inertia: Inertia::ZERO,
            is_mocap: false,
            gravcomp: 0.0,
            scope: context.scope,
        };
        self.spec.bodies.push(body);
        self.weights.push(mass::Pending { document: context.document.clone(), written: None });
        Ok(index)
    }

    fn read_children(&mut self, element: &Element, context: Context<'_>) -> Result<(), Error> {
        let class = element.get("childclass").unwrap_or(context.class);
        context.document.check_class(class, &element.place)?;
        let context = Context { class, depth: context.depth + 1, ..context };
        NESTING.check(context.depth).map_err(|excess| element.place.error(format!("the model {excess}")))?;
        self.report.spend(&element.place, 1)?;
        element.children.iter().try_for_each(|child| self.read_child(child, context))
    }

    fn read_child(&mut self, element: &Rc<Element>, context: Context<'_>) -> Result<(), Error> {
        self.report.spend(&element.place, 1)?;
        match element.tag() {
            "body" => self.read_body(element, context),
            "frame" => {
                let frame = context.frame * element.own().pose(&context.document.compiler)?;
                self.read_children(element, Context { frame, ..context })
            }
            "replicate" => self.replicate(element, context),
            "attach" => self.attach(element, context),
            "joint" | "freejoint" | "inertial" if context.body == 0 => {
                Err(element.place.error("the world can have none"))
            }
            "joint" | "freejoint" => self.read_joint(element, context),
            "inertial" => {
                mass::inertial(element, context).map(|written| self.weights[context.body].written = Some(written))
            }
            "geom" => self.read_geom(element, context),
            "site" => self.read_site(element, context),
            "camera" => self.read_camera(element, context),
            "plugin" | "composite" | "flexcomp" => {
                self.report.is_incomplete = true;
                self.report.refuse(&element.place, &format!("a <{}>", element.tag()))
            }
            _ => Ok(()),
        }
    }

    fn read_body(&mut self, element: &Element, context: Context<'_>) -> Result<(), Error> {
        let own = element.own();
        let body = self.push_body(&element.place, context, context.frame * own.pose(&context.document.compiler)?)?;
        self.spec.bodies[body].gravcomp = own.number("gravcomp", 0.0)?;
        self.spec.bodies[body].is_mocap = own.flag("mocap", false)?;
        self.read_children(element, Context { body, frame: Pose::identity(), ..context })?;
        let Body { joints, is_mocap, .. } = &self.spec.bodies[body];
        let is_free = joints.iter().any(|&joint| self.spec.joints[joint].kind == JointKind::Free);
        if *is_mocap && (context.body > 0 || !joints.is_empty()) {
            Err(element.place.error("a mocap body must be a child of the world, and have no joint"))
        } else if is_free && (context.body > 0 || joints.len() > 1) {
            Err(element.place.error("a body with a free joint must be a child of the world, and have no other joint"))
        } else {
            Ok(())
        }
    }

    fn read_site(&mut self, element: &Element, context: Context<'_>) -> Result<(), Error> {
        let given = context.document.attributes(element, "site", context.class)?;
        let kind = given.word("type", &["sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh"])?;
        let (pose, half) = given.extent(kind, [0.005; 3], &context.document.compiler)?;
        let size = match kind {
            "sphere" => [2.0 * half[0]; 3],
            "capsule" => [half[0], 2.0 * half[1], 0.0],
            "cylinder" => [half[0], half[0], half[1]].map(|half| 2.0 * half),
            _ => half.map(|half| 2.0 * half),
        };
        let name = self.names.add("site", &element.place, context.scope, Some(self.spec.sites.len()))?;
        let place = element.place.clone();
        let pose = context.frame * pose;
        self.spec.sites.push(Site { place, name, body: context.body, pose, zone: (kind, size) });
        Ok(())
    }

    /// Calls `read` in a new scope.
    fn within(
        &mut self,
        scope: Scope,
        place: &Place,
        read: impl FnOnce(&mut Self, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        NAME_BYTES
            .check(scope.prefix.len() + scope.suffix.len())
            .map_err(|excess| place.error(format!("it {excess}")))?;
        let number = self.names.scopes.len();
        self.names.scopes.push(scope);
        read(self, number)?;
        self.names.scopes[number].end = self.names.scopes.len();
        Ok(())
    }

    fn replicate(&mut self, element: &Element, context: Context<'_>) -> Result<(), Error> {
        let own = element.own();
        let compiler = &context.document.compiler;
        let count = element.need("count").and(own.integer("count", 1))?;
        if count < 1 {
            return Err(own.error("count", "must be positive"));
        }
        self.report.spend(&element.place, count as usize)?;
        let offset = Vector::from(own.coordinates("offset")?);
        let angles = own.exactly("euler", [0.0; 3])?;
        let mut position = Vector::zeros();
        let width = count.to_string().len();
        for copy in 0..count {
            let rotation = compiler.euler(angles.map(|angle| copy as f64 * angle));
            let frame = context.frame * Pose::from_parts(position.into(), rotation);
            let outer = self.names.scopes[context.scope].clone();
            let suffix = format!("{}{copy:0width$}{}", element.get("sep").unwrap_or_default(), outer.suffix);
            self.within(Scope { suffix, outer: Some(context.scope), ..outer }, &element.place, |reader, scope| {
                reader.read_children(element, Context { scope, frame, ..context })
            })?;
            position += rotation * offset;
        }
        Ok(())
    }

    fn model(&mut self, element: &Element, owner: &Rc<Document>) -> Result<Rc<Document>, Error> {
        let Some(name) = element.get("model") else { return Ok(owner.clone()) };
        let mut assets = owner.root.all("asset").flat_map(|section| section.all("model"));
        let mut load = |asset: &Rc<Element>| -> Result<Rc<Document>, Error> {
            if !self.models.contains_key(&Rc::as_ptr(asset)) {
                let path = owner.find(asset, "", asset.need("file")?, self.report)?;
                let text = self.report.disk.read_text(&path).map_err(|cause| asset.place.error(cause))?;
                self.models.insert(Rc::as_ptr(asset), Document::read(&text, &path, self.report)?.into());
            }
            Ok(self.models[&Rc::as_ptr(asset)].clone())
        };
        // One that has no name goes by the name in its file.
        let titled = assets.find_map(|asset| match asset.name() {
            Some(own) => (own == name).then(|| load(asset)),
            None => Some(load(asset))
                .filter(|model| model.as_ref().map_or(true, |model| model.root.get("model") == Some(name))),
        });
        titled.unwrap_or_else(|| load(owner.asset("model", name, &element.place)?))
    }

    fn attach(&mut self, element: &Element, context: Context<'_>) -> Result<(), Error> {
        let document = self.model(element, context.document)?;
        let outer = &self.names.scopes[context.scope];
        let prefix = format!("{}{}", outer.prefix, element.need("prefix")?);
        let suffix = outer.suffix.clone();
        let scope = Scope { document: document.clone(), prefix, suffix, outer: None, end: 0 };
        self.within(scope, &element.place, |reader, scope| {
            let context = Context { document: &document, scope, class: "main", ..context };
            let Some((tag, name)) = ["body", "frame"].into_iter().find_map(|tag| Some((tag, element.get(tag)?))) else {
                return document.root.all("worldbody").try_for_each(|world| reader.read_children(world, context));
            };
            let found = document.root.all("worldbody").find_map(|world| search(world, tag, name, "main"));
            let (part, class) =
                found.ok_or_else(|| element.place.error(format!("its model has no {tag} \"{name}\"")))?;
            reader.read_child(part, Context { class, ..context })
        })
    }
}

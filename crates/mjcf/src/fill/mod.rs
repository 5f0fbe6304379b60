//! A spec in Stiction's terms.

mod couplings;
mod robot;
mod shapes;
mod start;

pub(crate) use robot::axis_names;

use crate::spec::{JointKind, Spec, Target, Unique};
use crate::{Error, Filled, Options};
use std::ops::Range;
use stiction::urdf::Description;
use stiction::{Builder, Site};

struct Filler<'a> {
    spec: &'a Spec,
    options: &'a Options,
    /// The names of bodies, sites and robots.
    taken: Unique,
    /// For each geom that collides: the body that has it in the model, and its place among that one's shapes.
    shapes: Vec<Option<(String, usize)>>,
    /// For each body, whether it is the root link of a floating robot.
    floats: Vec<bool>,
    /// The bodies of the robot whose actuators give way to a controller.
    controlled: Range<usize>,
    /// For each tendon, whether a mimic stands for it.
    mimics: Vec<bool>,
    /// Whether the robots get their shapes.
    has_shapes: bool,
    margins: shapes::Margins,
}

/// The bodies of each robot: a child of the world with all that hangs on it. Trees that a tendon joins are one robot, with
/// those between them, so that the joints keep their order. So are the driven ones that one controller is to have.
fn robots(spec: &Spec, is_controlled: bool) -> Vec<Range<usize>> {
    let top = |joint: usize| spec.bodies[spec.joints[joint].body].top;
    let is_fixed =
        |&top: &usize| spec.bodies[top].joints.iter().all(|&joint| spec.joints[joint].kind != JointKind::Free);
    let driven = spec
        .actuators
        .iter()
        .filter_map(|own| if let Target::Joint(joint) = own.target { Some(top(joint)) } else { None });
    let sets = spec.tendons.iter().map(|tendon| Vec::from_iter(tendon.joints.iter().map(|term| top(term.0))));
    // For each tree, the last that it is joined to.
    let mut reach = Vec::from_iter(0..spec.bodies.len());
    for set in sets.chain([driven.filter(|top| is_controlled && is_fixed(top)).collect()]) {
        if let (Some(&first), Some(&last)) = (set.iter().min(), set.iter().max()) {
            reach[first] = reach[first].max(last);
        }
    }
    let mut ranges = Vec::<Range<usize>>::new();
    let mut last = 0;
    for (index, body) in spec.bodies.iter().enumerate().skip(1) {
        match ranges.last_mut().filter(|_| body.top <= last) {
            Some(range) => range.end = index + 1,
            None => ranges.push(index..index + 1),
        }
        last = last.max(reach[index]);
    }
    ranges
}

impl<'a> Filler<'a> {
    fn new(spec: &'a Spec, options: &'a Options, has_shapes: bool) -> Self {
        Self {
            spec,
            options,
            taken: Unique::of(
                spec.bodies.iter().map(|body| &body.name).chain(spec.sites.iter().map(|site| &site.name)),
            ),
            shapes: vec![None; spec.geoms.len()],
            floats: vec![false; spec.bodies.len()],
            controlled: 0..0,
            mimics: vec![false; spec.tendons.len()],
            has_shapes,
            margins: Default::default(),
        }
    }

    /// In the model.
    fn full(&self, name: &str) -> String {
        format!("{}{name}", self.options.prefix)
    }

    fn body_name(&self, body: usize) -> String {
        self.full(&self.spec.bodies[body].name)
    }

    /// Returns the main robot's place.
    fn add_robots(&mut self, builder: &mut Builder) -> usize {
        let (spec, options) = (self.spec, self.options);
        let mut ranges = robots(spec, options.is_controlled);
        ranges.push(0..1);
        let count =
            |range: &Range<usize>| spec.bodies[range.clone()].iter().map(|body| body.joints.len()).sum::<usize>();
        let main = (0..ranges.len()).rev().max_by_key(|&index| count(&ranges[index])).unwrap_or(0);
        self.controlled = if options.is_controlled { ranges[main].clone() } else { 0..0 };
        let first = builder.robots.len();
        for (index, range) in ranges.into_iter().enumerate() {
            let mut robot = self.robot(range.clone(), builder);
            let root = &spec.bodies[range.start].name;
            let is_single = robot.description.links.len() == 1;
            robot.name = match options.name.as_ref().unwrap_or(&spec.name) {
                name if index == main && !options.prefix.is_empty() && options.name.is_some() => name.clone(),
                _ if is_single => self.full(root),
                name if index == main => options.prefix.clone() + &self.taken.take(name, "_robot"),
                _ => options.prefix.clone() + &self.taken.take(&format!("{root}_tree"), "_"),
            };
            builder.robots.push(robot);
        }
        first + main
    }
}

pub(crate) fn fill(spec: &Spec, builder: &mut Builder, options: &Options) -> Result<Filled, Error> {
    let mut filler = Filler::new(spec, options, true);
    let first = builder.robots.len();
    let key = filler.chosen_keyframe()?;
    let main = filler.add_robots(builder);
    builder.sites.extend(
        spec.sites.iter().map(|site| Site::new(filler.full(&site.name), filler.body_name(site.body), site.pose)),
    );
    filler.add_pairs(builder);
    filler.add_tendons(builder);
    filler.add_closures(builder);
    filler.add_actuators(builder, key);
    filler.add_sensors(builder);
    builder.keyframes.extend(spec.keyframes.iter().map(|key| filler.keyframe(key)));
    builder.starts_closed = true;
    Ok(Filled { main, warnings: filler.set_start(&mut builder.robots[first..], key) })
}

/// The bodies alone, as they are written, with their masses and no shapes.
pub(crate) fn skeleton(spec: &Spec) -> Builder {
    let (options, mut builder) = (Options::default(), Builder::default());
    Filler::new(spec, &options, false).add_robots(&mut builder);
    builder
}

/// All bodies as one robot.
pub(crate) fn whole(spec: &Spec) -> Description {
    let options = Options::default();
    let robot = Filler::new(spec, &options, true).robot(0..spec.bodies.len(), &mut Builder::default());
    let mut description = Description::clone(&robot.description);
    description.name.clone_from(&spec.name);
    description
}

//! The friction that Gazebo's, Bullet's and Drake's elements give to collision shapes. URDF itself has none, and ROS
//! skips these elements, so nothing in them is an error.

use super::{elements, is};
use crate::error::{Place, excerpt};
use crate::markup::written_name;
use crate::warnings::{Subject, Warnings};
use crate::{Surface, values};
use roxmltree::{Node, NodeId};
use std::collections::{HashMap, HashSet};
use stiction_input::limits::LARGEST_FRICTION;

/// Where SDF has the friction of a `<collision>`.
const SDF_FRICTION: &[&str] = &["surface", "friction", "ode"];

#[derive(Default)]
pub(crate) struct Surfaces {
    /// By its `<collision>`.
    pub of_shape: HashMap<NodeId, Surface>,
    /// The elements whose value was read.
    pub read: HashSet<NodeId>,
    /// The elements around those.
    pub entered: HashSet<NodeId>,
}

struct Reader<'a> {
    place: &'a dyn Fn(Node<'_, '_>) -> Place,
    warnings: &'a mut Warnings,
    surfaces: Surfaces,
    /// The name of the link that is being read.
    link: String,
}

pub(crate) fn read(root: Node<'_, '_>, place: &dyn Fn(Node<'_, '_>) -> Place, warnings: &mut Warnings) -> Surfaces {
    let mut gazebo: HashMap<&str, Vec<Node<'_, '_>>> = HashMap::new();
    for element in along(&[root], &["gazebo"]) {
        if let Some(reference) = element.attribute("reference") {
            gazebo.entry(reference.trim()).or_default().push(element);
        }
    }
    let mut reader = Reader { place, warnings, surfaces: Surfaces::default(), link: String::new() };
    for link in elements(root).filter(|&child| is(child, "link")) {
        let name = link.attribute("name").unwrap_or_default().trim();
        reader.link = name.into();
        let surface = reader.of_link(link, &gazebo.remove(name).unwrap_or_default());
        for shape in elements(link).filter(|&child| is(child, "collision")) {
            // Some vendors put SDF's `<surface>` straight into URDF's shape.
            let drake = reader.drake(shape);
            let sdf = reader.gazebo(&along(&[shape], SDF_FRICTION));
            let own = reader.prefer(drake, sdf, "a shape has one friction");
            let friction = own.map(|given| given.0).or(surface.friction);
            reader.surfaces.of_shape.insert(shape.id(), Surface { friction, ..surface });
        }
    }
    reader.surfaces
}

/// The elements that a path of names leads to.
fn along<'a, 'b>(starts: &[Node<'a, 'b>], path: &[&str]) -> Vec<Node<'a, 'b>> {
    path.iter().fold(starts.to_vec(), |nodes, &name| {
        nodes.into_iter().flat_map(elements).filter(|&child| written_name(child) == name).collect()
    })
}

/// A number, and the element that gives it.
type Given<'a, 'b> = Option<(f64, Node<'a, 'b>)>;

impl Reader<'_> {
    fn warn(&mut self, node: Node<'_, '_>, cause: &str) {
        let cause = format!("<{}>: {}", written_name(node), excerpt(cause));
        self.warnings.add(&(self.place)(node), Subject::Link(self.link.clone()), cause);
    }

    /// The coefficient along the first direction, among the children of `holders`.
    fn gazebo<'a, 'b>(&mut self, holders: &[Node<'a, 'b>]) -> Given<'a, 'b> {
        let first = self.last([along(holders, &["mu1"]), along(holders, &["mu"])].concat(), LARGEST_FRICTION);
        let second = self.last(along(holders, &["mu2"]), LARGEST_FRICTION);
        if let (None, Some((_, node))) = (first, second) {
            self.warn(node, "with no <mu1>, it is used in all directions");
        }
        self.prefer(first, second, "friction is the same in all directions")
    }

    fn of_link(&mut self, link: Node<'_, '_>, gazebo: &[Node<'_, '_>]) -> Surface {
        let nested = along(&along(gazebo, &["collision"]), SDF_FRICTION);
        let of_gazebo = self.gazebo(&[gazebo, &nested].concat());

        let mut bullet = |name, most| self.last(along(&[link], &["contact", name]), most);
        let sliding = bullet("lateral_friction", LARGEST_FRICTION);
        let restitution = bullet("restitution", 1.0);
        // Bullet bounds the torque by these times the normal force and the other body's sliding friction, which is 1
        // for its ground. So they are lengths already.
        let rolling = bullet("rolling_friction", LARGEST_FRICTION);
        let spinning = bullet("spinning_friction", LARGEST_FRICTION);
        let number = |given: Given<'_, '_>| given.map(|given| given.0);
        Surface {
            rules: None,
            friction: number(self.prefer(sliding, of_gazebo, "a link has one friction")),
            restitution: number(restitution),
            rolling_friction: number(rolling),
            torsional_friction: number(spinning),
        }
    }

    /// The dynamic coefficient goes first, since Drake's own time steppers use no other.
    fn drake<'a, 'b>(&mut self, shape: Node<'a, 'b>) -> Given<'a, 'b> {
        let mut coefficient = |old, new| {
            let old = along(&[shape], &["drake_compliance", old]);
            self.last([old, along(&[shape], &["drake:proximity_properties", new])].concat(), LARGEST_FRICTION)
        };
        let sliding = coefficient("dynamic_friction", "drake:mu_dynamic");
        let sticking = coefficient("static_friction", "drake:mu_static");
        self.prefer(sliding, sticking, "sticking and sliding have one friction")
    }

    fn prefer<'a, 'b>(&mut self, first: Given<'a, 'b>, second: Given<'a, 'b>, reason: &str) -> Given<'a, 'b> {
        if let (Some(first), Some(second)) = (first, second)
            && first.0 != second.0
        {
            self.warn(second.1, &format!("it yields to <{}>, since {reason}", written_name(first.1)));
        }
        first.or(second)
    }

    /// The last usable value, as in Gazebo, where a later block amends an earlier one.
    fn last<'a, 'b>(&mut self, nodes: Vec<Node<'a, 'b>>, most: f64) -> Given<'a, 'b> {
        let mut given = None;
        for node in nodes {
            let value = self.number(node, most).map(|number| (number, node));
            given = self.prefer(value, given, "the last one counts");
        }
        given
    }

    fn number(&mut self, node: Node<'_, '_>, most: f64) -> Option<f64> {
        self.surfaces.read.insert(node.id());
        self.surfaces.entered.extend(node.ancestors().skip(1).map(|outer| outer.id()));
        let text = node.attribute("value").or(node.text()).unwrap_or_default().trim();
        match values::numbers(text).as_deref() {
            Some(&[number]) if number > most => {
                self.warn(node, &format!("a value above {most} is taken as {most}"));
                Some(most)
            }
            // Adding zero turns −0 into 0.
            Some(&[number]) if number >= 0.0 => Some(number + 0.0),
            _ => {
                self.warn(node, &format!("ignored, since \"{text}\" is not a number of zero or more"));
                None
            }
        }
    }
}

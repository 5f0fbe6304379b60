//! `<fixed>` tendons.

use super::{Passive, Reader, Spec};
use crate::Error;
use crate::file::{Document, Element};
use crate::place::Place;
use indexmap::IndexMap;

#[derive(Debug)]
pub(crate) struct Tendon {
    pub place: Place,
    pub name: String,
    /// Each joint once, with its coefficient.
    pub joints: Vec<(usize, f64)>,
    pub passive: Passive,
    /// The lengths between which its spring is relaxed.
    pub rest: [f64; 2],
    /// Whether it stands for an equality between two joints, the first of which follows the second.
    pub is_coupling: bool,
}

/// Adds up the coefficients of each joint, and drops those that come to zero.
pub(super) fn collected(terms: impl IntoIterator<Item = (usize, f64)>) -> Vec<(usize, f64)> {
    let mut sums = IndexMap::<_, f64>::new();
    terms.into_iter().for_each(|(joint, coefficient)| *sums.entry(joint).or_default() += coefficient);
    sums.into_iter().filter(|term| term.1 != 0.0).collect()
}

impl Spec {
    /// As the bodies are written.
    pub(super) fn written_length(&self, terms: &[(usize, f64)]) -> f64 {
        terms.iter().map(|&(joint, coefficient)| coefficient * self.joints[joint].reference).sum()
    }
}

impl Reader<'_> {
    /// The joint that an attribute names, which must have one axis.
    pub fn scalar_joint(&self, element: &Element, key: &str, scope: usize) -> Result<usize, Error> {
        let joint = self.names.need("joint", element, key, scope)?;
        let is_scalar = self.spec.joints[joint].kind.sizes() == [1, 1];
        is_scalar.then_some(joint).ok_or_else(|| element.own().error(key, "must be a hinge or a slide"))
    }

    pub fn read_tendon(&mut self, document: &Document, element: &Element, scope: usize) -> Result<(), Error> {
        if element.tag() == "spatial" {
            self.report.refuse(&element.place, "a spatial tendon")?;
            return self.names.add("tendon", &element.place, scope, None).map(drop);
        }
        let given = document.attributes(element, "tendon", "main")?;
        let term = |child: &Element| {
            Ok((self.scalar_joint(child, "joint", scope)?, child.need("coef").and(child.own().number("coef", 0.0))?))
        };
        let joints = collected(element.children.iter().map(|child| term(child)).collect::<Result<Vec<_>, Error>>()?);
        if joints.is_empty() {
            return Err(element.place.error("it needs a <joint> whose `coef` is not zero"));
        }
        self.refuse_any(given, &["armature"])?;
        let rest = match given.giver("springlength").map_or(Ok(Vec::new()), |giver| giver.list("springlength"))?[..] {
            [] | [-1.0] | [-1.0, -1.0] => {
                [joints.iter().map(|&(joint, coefficient)| coefficient * self.spec.joints[joint].rest).sum(); 2]
            }
            [length] => [length; 2],
            [lower, upper] if lower <= upper => [lower, upper],
            _ => return Err(given.error("springlength", "must be one number, or two in rising order")),
        };
        let tendon = Tendon {
            place: element.place.clone(),
            name: self.names.add("tendon", &element.place, scope, Some(self.spec.tendons.len()))?,
            joints,
            passive: self.passive(given, 1.0)?,
            rest,
            is_coupling: false,
        };
        self.spec.tendons.push(tendon);
        Ok(())
    }
}

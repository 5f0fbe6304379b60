//! Counting what a scenario asks for, so that too much is refused before it is made.

use super::for_each_item;
use crate::document::{Node, Problem, Scope};
use crate::limits::{MAX_TRIANGLES, MAX_VALUES};
use stiction::Builder;

#[derive(Default)]
pub(super) struct Totals {
    values: usize,
    bodies: usize,
    triangles: usize,
    tetrahedra: usize,
}

fn add(total: &mut usize, [copies, each]: [usize; 2], limit: usize, what: &str) -> Result<(), Problem> {
    *total = total.saturating_add(copies.saturating_mul(each));
    let cause = || if copies > 1 { format!("a `count` of {copies}") } else { "that".into() };
    if *total > limit {
        Err(Problem::new(format!("{} makes {total} {what}, and the limit is {limit}", cause())))
    } else {
        Ok(())
    }
}

impl Totals {
    /// What can be told from the document alone. A robot counts as one body.
    pub fn of_items(document: &Node, scope: &Scope) -> Result<Self, Problem> {
        let mut totals = Self::default();
        for key in [
            "body", "flexible", "robot", "closure", "spring", "tendon", "actuator", "pair", "sensor", "site",
            "keyframe",
        ] {
            for_each_item(document, key, |node| {
                let copies = scope.clone().read_key(node, "count")?.unwrap_or(1);
                totals.add_bodies(copies, usize::from(matches!(key, "body" | "flexible" | "robot")))?;
                add(&mut totals.values, [copies, node.values()], MAX_VALUES, "values in the scenario")
            })?;
        }
        Ok(totals)
    }

    pub fn add_bodies(&mut self, copies: usize, each: usize) -> Result<(), Problem> {
        add(&mut self.bodies, [copies, each], Builder::MAX_BODIES, "bodies and links")
    }

    pub fn add_triangles(&mut self, count: usize) -> Result<(), Problem> {
        add(&mut self.triangles, [1, count], MAX_TRIANGLES, "triangles of different meshes")
    }

    pub fn add_tetrahedra(&mut self, count: usize) -> Result<(), Problem> {
        add(&mut self.tetrahedra, [1, count], Builder::MAX_TETRAHEDRA, "tetrahedra")
    }
}

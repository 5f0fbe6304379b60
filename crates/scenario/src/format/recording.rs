//! The `[recording]` table.

use super::blame::node_of;
use crate::document::{Node, Problem};
use schemars::JsonSchema;
use serde::Deserialize;
use stiction::{Focus, Model, Tab};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RecordingTable {
    /// Bodies or links whose poses are plotted. The view of the contacts follows the first. By default, the first
    /// free body or floating robot is plotted.
    #[serde(default)]
    bodies: Vec<String>,
    /// Pairs of bodies, links or whole robots whose forces are plotted, beside those with the largest loads.
    #[serde(default)]
    pairs: Vec<[String; 2]>,
    /// The tab that is open at first; "task" by default.
    tab: Option<TabName>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum TabName {
    Task,
    Contacts,
    Controllers,
    Solver,
    /// The cameras' pictures.
    Cameras,
}

impl RecordingTable {
    pub fn focus(&self, document: &Node, model: &Model) -> Result<Focus, Problem> {
        let table = document.get("recording").unwrap_or(document);
        let blame = |key: &str, cause: stiction::Error| {
            Problem::new(format!("recording: {cause}")).at(table.get(key).unwrap_or(table))
        };
        let find = |key: &str, name: &str| model.body(name).map_err(|cause| blame(key, cause));
        let mut focus = Focus::default();
        for name in &self.bodies {
            focus.bodies.push(find("bodies", name)?);
        }
        for [first, second] in &self.pairs {
            focus.pairs.push([find("pairs", first)?, find("pairs", second)?]);
        }
        focus.tab = match self.tab {
            None | Some(TabName::Task) => Tab::Task,
            Some(TabName::Contacts) => Tab::Contacts,
            Some(TabName::Controllers) => Tab::Controllers,
            Some(TabName::Solver) => Tab::Solver,
            Some(TabName::Cameras) => Tab::Cameras,
        };
        focus.validate().map_err(|cause| Problem::new(format!("recording: {cause}")).at(node_of(table, &cause, 0)))?;
        Ok(focus)
    }
}

//! Expanding xacro as ROS's xacro does, with each element keeping the place where it was written.
//!
//! The crates that expand xacro give some expressions and scopes another meaning than Python's, in silence.

mod directives;
mod element;
mod evaluate;
mod files;
mod ordering;
mod python;
mod scopes;
mod work;
mod yaml;

use crate::error::{Place, excerpt, suggestion};
use crate::resolve::Resolver;
use crate::warnings::Warnings;
use crate::{Error, markup};
use element::Element;
use indexmap::IndexSet;
use roxmltree::{Document, Node};
use scopes::{GLOBAL, Scopes};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The attribute that holds the index of an element's place.
pub(crate) const PLACE: &str = "stiction-place";
/// Enough for the deepest calls in an unoptimised build; only what is used is ever touched.
const STACK_BYTES: usize = 256 << 20;

pub(crate) struct Expansion {
    pub text: String,
    places: Vec<Place>,
    /// The included and the YAML files.
    pub files: IndexSet<PathBuf>,
}

impl Expansion {
    /// Where an element of the expanded text was written.
    pub fn place(&self, node: Node<'_, '_>) -> Place {
        self.places[node.attribute(PLACE).and_then(|index| index.parse().ok()).unwrap_or(0)].clone()
    }
}

/// Declaring the namespace is not enough: expanded files keep that.
pub(crate) fn is_xacro(document: &Document<'_>, path: &Path) -> bool {
    let substitutes = |node: Node<'_, '_>| {
        node.attributes().any(|attribute| {
            ["${", "$(arg ", "$(env ", "$(optenv "].iter().any(|start| attribute.value().contains(start))
        })
    };
    let mut parts =
        document.root_element().children().filter(|node| node.has_tag_name("link") || node.has_tag_name("joint"));
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xacro"))
        || document.descendants().any(|node| node.is_element() && markup::written_name(node).starts_with("xacro:"))
        || parts.any(|part| part.descendants().any(substitutes))
}

/// Expands mended text, on a thread that has the stack for it.
pub(crate) fn expand(
    text: &str,
    path: &Path,
    arguments: &[(String, String)],
    resolver: &mut Resolver,
    warnings: &mut Warnings,
) -> Result<Expansion, Error> {
    let run = || {
        let root = Element::parse(text, path)?;
        let expander = Expander {
            resolver,
            warnings,
            scopes: Scopes::new(),
            arguments: arguments.iter().cloned().collect(),
            known_arguments: BTreeSet::new(),
            files: IndexSet::new(),
            including: vec![path.into()],
            calls: Vec::new(),
            pending: Vec::new(),
            place: root.place.clone(),
            expression: None,
            depth: 0,
            work: 0,
            emitted: 0,
        };
        expander.run(&root, path)
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run);
        let thread = thread.map_err(|cause| Error::new(path, None, format!("cannot expand its macros: {cause}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

struct Expander<'a> {
    resolver: &'a mut Resolver,
    warnings: &'a mut Warnings,
    scopes: Scopes,
    arguments: BTreeMap<String, String>,
    /// Those that the files declare or use.
    known_arguments: BTreeSet<String>,
    /// The included and the YAML files.
    files: IndexSet<PathBuf>,
    /// The files that are being expanded, from the robot's inwards.
    including: Vec<PathBuf>,
    /// The macros that are being expanded, and where each was called.
    calls: Vec<(String, Rc<Place>)>,
    /// The scope and the name of each property that is being evaluated.
    pending: Vec<(usize, String)>,
    place: Rc<Place>,
    /// The one that is being evaluated.
    expression: Option<Rc<str>>,
    depth: usize,
    work: usize,
    /// The bytes of the expanded text so far.
    emitted: usize,
}

impl Expander<'_> {
    fn run(mut self, root: &Element, path: &Path) -> Result<Expansion, Error> {
        let mut expanded = root.emptied();
        self.expand_children(root, GLOBAL, &mut expanded)?;
        // Last, since the robot's name is often an argument that is declared inside it.
        self.expand_attributes(root, GLOBAL, &mut expanded)?;

        if let Some(name) = self.arguments.keys().find(|name| !self.known_arguments.contains(*name)) {
            let known: Vec<&str> = self.known_arguments.iter().map(String::as_str).collect();
            let listed = if known.is_empty() { "none".into() } else { known.join(", ") };
            let cause = format!("there is no argument \"{name}\" (it has {listed}){}", suggestion(name, known));
            return Err(Error::new(path, None, cause));
        }
        let (mut text, mut places) = (String::new(), Vec::new());
        expanded.write(&mut text, &mut places);
        // That declares the prefixes again.
        let text = markup::try_mend(&text, path, self.warnings)
            .map_err(|fault| Error::new(path, None, format!("after its macros are expanded, {}", fault.cause)))?;
        Ok(Expansion { text, places, files: self.files })
    }

    /// An error in what is being expanded.
    fn error(&self, cause: impl AsRef<str>) -> Error {
        let expression = self.expression.as_ref().map(|text| format!("cannot evaluate \"{}\": ", excerpt(text)));
        let call = self.calls.last().map(|(name, place)| format!(" (in <xacro:{name}>, called at {place})"));
        self.place.error(format!(
            "{}{}{}",
            expression.unwrap_or_default(),
            excerpt(cause.as_ref()),
            call.unwrap_or_default()
        ))
    }
}

/// A backslash would be an escape inside an expression.
fn portable(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

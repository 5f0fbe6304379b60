//! Expanding xacro in this process, with xacro-rs.
//!
//! That crate reads only strict UTF-8 XML, and knows no lines. So it is given prepared copies of the files
//! (see [`sources`]), in which each element carries its own place.

mod python;
mod sources;

use crate::error::{Place, suggestion};
use crate::resolve::Resolver;
use crate::warnings::{Subject, Warnings};
use crate::{Error, markup};
use roxmltree::{Document, Node};
use sources::Sources;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Once;
use xacro_rs::extensions::{ExtensionHandler, OptEnvExtension};
use xacro_rs::{XacroError, XacroProcessor};

/// The attribute that holds the number of an element's file, and its line.
pub(crate) const PLACE: &str = "stiction-place";
const THREAD: &str = "stiction-xacro";
/// Counts elements as well as macros. A chain that a recursive macro builds takes two or three for each link.
const DEEPEST: usize = 1000;
/// Enough for that depth in an unoptimised build; only what is used is ever touched.
const STACK_BYTES: usize = 256 << 20;

pub(crate) struct Expansion {
    pub text: String,
    /// The robot's file, then those it includes.
    sources: Vec<PathBuf>,
    /// The included and the YAML files.
    pub files: Vec<PathBuf>,
}

impl Expansion {
    /// Where an element of the expanded text was written.
    pub fn place(&self, node: Node<'_, '_>) -> Place {
        let marked = || {
            let (file, line) = node.attribute(PLACE)?.split_once(':')?;
            Some(Place::new(self.sources.get(file.parse::<usize>().ok()?)?, line.parse().ok()))
        };
        marked().unwrap_or_else(|| Place::new(&self.sources[0], None))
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
        || document.descendants().any(|node| directive(node).is_some())
        || parts.any(|part| part.descendants().any(substitutes))
}

/// The name of an element of xacro's own, or of the macro that it calls.
fn directive<'a>(node: Node<'_, 'a>) -> Option<&'a str> {
    node.is_element().then(|| markup::written_name(node).strip_prefix("xacro:")).flatten()
}

/// Expands mended text, on a thread that has the stack for it and whose panics become errors.
pub(crate) fn expand(
    text: &str,
    path: &Path,
    arguments: &[(String, String)],
    resolver: &Resolver,
    warnings: &mut Warnings,
) -> Result<Expansion, Error> {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if std::thread::current().name() != Some(THREAD) {
                report(panic);
            }
        }));
    });
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name(THREAD.into()).stack_size(STACK_BYTES);
        let running = thread.spawn_scoped(scope, || run(text, path, arguments, resolver, warnings));
        running.map_err(|cause| cause.to_string()).and_then(|running| {
            running.join().map_err(|panic| {
                let message =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                message.unwrap_or("no cause is known").into()
            })
        })
    })
    .unwrap_or_else(|cause| Err(Error::new(path, None, format!("cannot expand its macros: {cause}"))))
}

fn run(
    text: &str,
    path: &Path,
    arguments: &[(String, String)],
    resolver: &Resolver,
    warnings: &mut Warnings,
) -> Result<Expansion, Error> {
    let early = root_defaults(&markup::parse(text, path)?);
    let attempt = |eager| {
        let shared = Rc::new(RefCell::new(Sources::new(resolver.clone(), eager)));
        let prepared = shared.borrow_mut().prepare(text, path)?;
        let processor = XacroProcessor::builder()
            .with_args(early.iter().chain(arguments).cloned().collect())
            .with_max_depth(DEEPEST)
            .with_compat_all()
            .with_ros_yaml_units()
            .with_extension(Box::new(OptEnvExtension::new()))
            .with_extension(Box::new(Substitutions(shared.clone())))
            .build();
        Ok((processor.run_from_string(&prepared), shared))
    };
    // Which properties need care is known only when all the files have been seen.
    let first = attempt(Default::default())?;
    let exposed = first.1.borrow().exposed();
    let (outcome, shared) = if exposed.is_empty() { first } else { attempt(exposed)? };
    let sources = &mut *shared.borrow_mut();
    let text = match (outcome, sources.failure.take()) {
        (Ok(text), _) => text,
        (Err(_), Some(failure)) => return Err(failure),
        (Err(cause), None) => return Err(explain(&cause, sources)),
    };

    warnings.append(std::mem::take(&mut sources.warnings));
    if let Some((name, _)) = arguments.iter().find(|(name, _)| !sources.arguments.contains(name)) {
        let known = || sources.arguments.iter().map(String::as_str);
        let listed = if sources.arguments.is_empty() { "none".into() } else { known().collect::<Vec<_>>().join(", ") };
        return Err(Error::new(
            path,
            None,
            format!("there is no argument \"{name}\" (it has {listed}){}", suggestion(name, known())),
        ));
    }
    // xacro-rs would drop these in silence, and use the parameter's default.
    for call in &sources.calls {
        let Some(known) = sources.macros.get(&call.name) else { continue };
        for name in call.parameters.iter().filter(|name| !known.contains(name)) {
            let hint = suggestion(name, known.iter().map(String::as_str));
            let cause = format!("<xacro:{}>: the macro has no parameter `{name}`, so that is ignored{hint}", call.name);
            warnings.add(&call.place, Subject::File, cause);
        }
    }
    let paths = sources.files.iter().map(|file| file.path.clone()).collect();
    Ok(Expansion { text, sources: paths, files: std::mem::take(&mut sources.read) })
}

/// The defaults of the arguments that the root element uses, which it does before they are declared.
fn root_defaults(document: &Document<'_>) -> Vec<(String, String)> {
    let root = document.root_element();
    let default = |node: Node<'_, '_>| {
        let (name, value) = (node.attribute("name")?, node.attribute("default")?);
        let used = root.attributes().any(|attribute| attribute.value().contains(&format!("$(arg {name})")));
        used.then(|| (name.into(), value.into()))
    };
    root.children().filter(|&node| directive(node) == Some("arg")).filter_map(default).collect()
}

/// One line, at the place where the offending text stands if it stands in only one.
fn explain(error: &XacroError, sources: &Sources) -> Error {
    let (cause, macros) = match error {
        XacroError::WithContext { source, context } => (&**source, &context.macro_stack[..]),
        _ => (error, &[][..]),
    };
    let first_line = |error: &dyn ToString| error.to_string().lines().next().unwrap_or_default().to_string();
    let (written, cause) = match cause {
        XacroError::EvalError { expr, source } => {
            let expression = expr.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')).unwrap_or(expr);
            let expression = sources.expressions.get(expression).map_or(expression, String::as_str);
            let reason = match source {
                xacro_rs::error::EvalError::PyishEval { source, .. } => first_line(source),
                other => first_line(other),
            };
            // The parser's own account is a dump of its state.
            let is_syntax = reason.contains("Error { input");
            let reason =
                if is_syntax { "it is not Python, or uses a part of Python that is not supported" } else { &reason };
            (expression.into(), format!("cannot evaluate \"{expression}\": {reason}"))
        }
        XacroError::UndefinedArgument { name } => (
            format!("$(arg {name})"),
            format!("the argument \"{name}\" has no default; give it with --arg {name}=VALUE"),
        ),
        XacroError::UnimplementedFeature(text) => {
            let name =
                text.split_once("<xacro:").and_then(|(_, rest)| rest.split_once('>')).map_or("", |parts| parts.0);
            let cause = match name {
                "element" | "attribute" | "call" => "this is not supported; expand the file with ROS's xacro".into(),
                _ => format!("there is no such macro{}", suggestion(name, sources.macros.keys().map(String::as_str))),
            };
            let call = sources.calls.iter().find(|call| call.name == name);
            let place = call.map_or_else(|| sources.place_of(""), |call| call.place.clone());
            return place.error(format!("<xacro:{name}>: {cause}"));
        }
        XacroError::MissingParameter { macro_name, param } => {
            let lacking = |call: &&sources::Call| call.name == *macro_name && !call.parameters.contains(param);
            let place =
                sources.calls.iter().find(lacking).map_or_else(|| sources.place_of(""), |call| call.place.clone());
            return place.error(format!("<xacro:{macro_name}>: `{param}` is missing"));
        }
        XacroError::MacroRecursionLimit { .. } => {
            let recursive = sources.calls.iter().find(|call| call.is_recursive);
            let place = recursive.map_or_else(|| sources.place_of(""), |call| call.place.clone());
            let tag = recursive.map(|call| format!("<xacro:{}>: ", call.name)).unwrap_or_default();
            return place
                .error(format!("{tag}macros call each other without end, or more than {DEEPEST} elements deep"));
        }
        XacroError::InvalidExtension { content, reason } => {
            (content.clone(), format!("$({content}): {}", first_line(reason)))
        }
        XacroError::UnknownExtension { ext_type } => (format!("$({ext_type}"), first_line(cause)),
        _ => (String::new(), first_line(cause)),
    };
    let inside = macros.last().map(|name| format!("in the macro \"{name}\": ")).unwrap_or_default();
    sources.place_of(&written).error(inside + &sources.with_real_names(cause))
}

/// `$(find …)`, and the substitutions that the prepared copies hold.
struct Substitutions(Rc<RefCell<Sources>>);

impl ExtensionHandler for Substitutions {
    fn resolve(&self, command: &str, words: &str) -> Result<Option<String>, Box<dyn std::error::Error>> {
        let sources = &mut *self.0.borrow_mut();
        sources.substitute(command, words.trim()).map_err(|failure| sources.failure.insert(failure).clone().into())
    }

    fn as_any(&self) -> &dyn std::any::Any {
        self
    }
}

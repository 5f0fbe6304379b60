//! The files of a xacro robot, prepared for xacro-rs.
//!
//! In a prepared copy every element is marked with its place, and every file name is wrapped in a
//! substitution of our own, which finds the file when its name is known and prepares it in turn.

use super::{PLACE, directive, python};
use crate::error::Place;
use crate::resolve::{Resolver, in_any_case};
use crate::warnings::{Subject, Warnings};
use crate::{Error, markup, read_text};
use roxmltree::Node;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const DIRECTIVES: &[&str] = &["property", "macro", "if", "unless", "include", "insert_block", "arg"];

pub(super) struct File {
    pub path: PathBuf,
    text: String,
}

/// A call of a macro, as written.
pub(super) struct Call {
    pub name: String,
    pub parameters: Vec<String>,
    pub place: Place,
    pub is_recursive: bool,
}

pub(super) struct Sources {
    resolver: Resolver,
    /// Holds the copies, since xacro-rs reads included files from the disk.
    folder: Option<tempfile::TempDir>,
    /// Each file that was asked for, and its copy.
    copies: BTreeMap<PathBuf, PathBuf>,
    /// The robot's file, then those it includes.
    pub files: Vec<File>,
    /// The included and the YAML files.
    pub read: Vec<PathBuf>,
    /// Those that are declared or used.
    pub arguments: BTreeSet<String>,
    /// The parameters of each.
    pub macros: BTreeMap<String, Vec<String>>,
    pub calls: Vec<Call>,
    /// Names that have a value of their own inside some macro.
    locals: BTreeSet<String>,
    /// Each property outside the macros, with its value as written.
    globals: Vec<(String, String)>,
    /// The properties to evaluate where they are defined.
    eager: BTreeSet<String>,
    /// Each expression as it was respelled, and as written.
    pub expressions: BTreeMap<String, String>,
    pub warnings: Warnings,
    /// Why a substitution failed, kept whole.
    pub failure: Option<Error>,
}

impl Sources {
    pub fn new(resolver: Resolver, eager: BTreeSet<String>) -> Self {
        let (copies, files, read, arguments, macros, calls) = Default::default();
        let (folder, locals, globals, expressions, warnings, failure) = Default::default();
        Self {
            resolver,
            folder,
            copies,
            files,
            read,
            arguments,
            macros,
            calls,
            locals,
            globals,
            eager,
            expressions,
            warnings,
            failure,
        }
    }

    /// xacro-rs evaluates a property among the names of the macro that uses it, so these properties, which
    /// depend on a name that some macro hides, could come out wrong unless they are evaluated beforehand.
    pub fn exposed(&self) -> BTreeSet<String> {
        let hidden = |name: &str| self.locals.contains(name) && self.globals.iter().any(|global| global.0 == name);
        let exposed = self.globals.iter().filter(|(_, value)| value.contains("${") && python::names(value).any(hidden));
        exposed.map(|global| global.0.clone()).collect()
    }

    /// The line that holds a text, if just one does; failing that its file, or the robot's.
    pub fn place_of(&self, text: &str) -> Place {
        let places = |text: &str| -> Vec<(&File, usize)> {
            let lines = self.files.iter().flat_map(|file| file.text.lines().zip(1..).map(move |line| (file, line)));
            lines
                .filter(|(_, line)| !text.is_empty() && line.0.contains(text))
                .map(|(file, line)| (file, line.1))
                .collect()
        };
        let as_expression = places(&format!("${{{text}}}"));
        match &(if as_expression.is_empty() { places(text) } else { as_expression })[..] {
            [(file, line)] => Place::new(&file.path, Some(*line)),
            [(file, _), others @ ..] if others.iter().all(|other| other.0.path == file.path) => {
                Place::new(&file.path, None)
            }
            _ => Place::new(&self.files[0].path, None),
        }
    }

    pub fn with_real_names(&self, message: String) -> String {
        let named =
            |message: String, (real, copy): (&PathBuf, &PathBuf)| message.replace(&portable(copy), &portable(real));
        self.copies.iter().fold(message, named)
    }

    /// The copy of a file's mended text.
    pub fn prepare(&mut self, text: &str, path: &Path) -> Result<String, Error> {
        let (document, lines, number) = (markup::parse(text, path)?, markup::Lines::new(text), self.files.len());
        self.files.push(File { path: path.into(), text: text.into() });
        let used = text.split("$(arg ").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0.trim().to_string()));
        self.arguments.extend(used);

        let (mut prepared, mut done) = (String::new(), 0);
        let mut replace = |range: std::ops::Range<usize>, with: &str| {
            // Elements that come from an entity lie elsewhere in the text.
            if range.start >= done {
                prepared.extend([&text[done..range.start], with]);
                done = range.end;
            }
        };
        for node in document.descendants().filter(|node| node.is_element() || node.is_text()) {
            let (mark, directive) = (format!("{number}:{}", lines.of(node)), directive(node));
            if node.is_text() {
                // Text with escapes in it is left as it is.
                if let Some(written) = node.text().filter(|&written| written == &text[node.range()]) {
                    replace(node.range(), &self.wrap_expressions(written, &mark));
                }
                continue;
            }
            let name_end = node.range().start + 1 + markup::written_name(node).len();
            match directive {
                Some(name) => {
                    self.note(name, node, Place::new(path, Some(lines.of(node))));
                    let eager = matches!(node.attribute("lazy_eval"), Some("false" | "False" | "0"))
                        || node.attribute("name").is_some_and(|name| self.eager.contains(name));
                    // A property with a scope is evaluated at once.
                    if name == "property" && eager && !in_macro(node) && !node.has_attribute("scope") {
                        replace(name_end..name_end, " scope=\"global\"");
                    }
                }
                None if node.has_attribute(PLACE) => {}
                None => replace(name_end..name_end, &format!(" {PLACE}=\"{mark}\"")),
            }
            for attribute in node.attributes() {
                let mut value = match (directive, attribute.name()) {
                    (Some("macro"), "name") => attribute.value().trim_start_matches("xacro:").into(),
                    // xacro-rs knows a function only by its text.
                    (Some("property"), "value") if attribute.value().starts_with("${lambda ") => {
                        python::respell(attribute.value()[2..].trim_end_matches('}'))
                    }
                    (Some("macro"), _) => attribute.value().into(),
                    _ => self.wrap_expressions(attribute.value(), &mark),
                };
                if directive == Some("include") && attribute.name() == "filename" {
                    let optional = matches!(node.attribute("optional"), Some("true" | "True" | "1"));
                    value = format!("$(stiction-{} {mark} {value})", if optional { "optional" } else { "include" });
                }
                if value != attribute.value() {
                    let escaped = value.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
                    replace(attribute.range(), &format!("{}=\"{escaped}\"", &text[attribute.range_qname()]));
                }
            }
        }
        Ok(prepared + &text[done..])
    }

    fn note(&mut self, directive: &str, node: Node<'_, '_>, place: Place) {
        let name = node.attribute("name").unwrap_or_default();
        if directive == "arg" {
            self.arguments.insert(name.into());
        } else if directive == "macro" {
            let words = node.attribute("params").unwrap_or_default().split_whitespace();
            let mut earlier = Vec::new();
            for (parameter, default) in words.clone().map(|word| word.split_once('=').unwrap_or((word, ""))) {
                if let Some(other) =
                    python::names(default).find(|name| default.contains("${") && earlier.contains(name))
                {
                    let cause =
                        format!("a default uses the macro's own `{other}`, where ROS's xacro would use the caller's");
                    self.warnings.add(&place, Subject::Other(format!("<xacro:macro name=\"{name}\">")), cause);
                }
                earlier.push(parameter.trim_end_matches(':'));
            }
            let parameters = words.filter_map(|word| word.split([':', '=']).next()).map(String::from);
            self.locals.extend(parameters.clone());
            self.macros.entry(name.trim_start_matches("xacro:").into()).or_default().extend(parameters);
        } else if directive == "property" && in_macro(node) {
            self.locals.insert(name.into());
        } else if directive == "property" {
            self.globals.push((name.into(), node.attribute("value").unwrap_or_default().into()));
        } else if !DIRECTIVES.contains(&directive) {
            let parameters = node.attributes().map(|attribute| attribute.name().into()).collect();
            let defines = |outer: Node<'_, '_>| {
                super::directive(outer) == Some("macro") && outer.attribute("name") == Some(directive)
            };
            self.calls.push(Call {
                name: directive.into(),
                parameters,
                place,
                is_recursive: node.ancestors().any(defines),
            });
        }
    }

    /// The value of `$(command words)`, if the command is ours.
    pub fn substitute(&mut self, command: &str, words: &str) -> Result<Option<String>, Error> {
        Ok(Some(match command {
            // An absent package is an error only if a file is needed from it: many just configure a driver.
            "find" | "find-pkg-share" => {
                self.resolver.package(words).map_or_else(|| format!("package://{words}"), |folder| portable(&folder))
            }
            "eval" | "stiction-evaluate" => self.respell(words),
            "stiction-include" | "stiction-optional" | "stiction-yaml" => {
                let (mark, name) = words.split_once(' ').unwrap_or((words, ""));
                let (file, line) = mark.split_once(':').unwrap_or_default();
                let Some(file) = file.parse().ok().and_then(|file: usize| self.files.get(file)) else {
                    return Ok(None);
                };
                let (from, place) = (file.path.clone(), Place::new(&file.path, line.parse().ok()));
                portable(&self.fetch(command, name, &from, &place)?)
            }
            _ => return Ok(None),
        }))
    }

    /// The copy of the file that `from` names.
    fn fetch(&mut self, command: &str, name: &str, from: &Path, place: &Place) -> Result<PathBuf, Error> {
        let (is_yaml, written) = (command == "stiction-yaml", from.with_file_name(name.replace('\\', "/")));
        let tag = if is_yaml { "load_yaml" } else { "<xacro:include>" };
        let found = if name.contains("://") {
            self.resolver.find(name).map(|found| (found.path, found.guess))
        } else if written.is_file() {
            Ok((written.clone(), None))
        } else if name.contains(['*', '?', '[']) && !is_yaml {
            // xacro-rs expands a pattern itself, and reads those files as they are.
            return Ok(std::path::absolute(&written).unwrap_or(written));
        } else {
            let other = in_any_case(&written).map(|path| (path, Some("found with other capitals in the name")));
            other.ok_or_else(|| format!("(tried {})", written.display()))
        };
        let path = match found {
            Ok((path, guess)) => {
                guess.into_iter().for_each(|guess| self.warnings.add(place, Subject::Other(name.into()), guess));
                path
            }
            Err(_) if command == "stiction-optional" => return Ok(written),
            Err(tried) => return Err(place.error(format!("{tag}: cannot find \"{name}\" {tried}"))),
        };
        let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
        if let Some(copy) = self.copies.get(&identity) {
            return Ok(copy.clone());
        }
        let mut text = read_text(&path)?;
        if !is_yaml {
            text = markup::mend(&text, &path, &mut self.warnings)?;
            text = self.prepare(&text, &path)?;
        }
        let unwritable = |cause: std::io::Error| place.error(format!("{tag}: cannot write a temporary file: {cause}"));
        let folder = self.folder.take().map_or_else(tempfile::tempdir, Ok).map_err(unwritable)?;
        let copy = self.folder.insert(folder).path().join(format!("{}.copy", self.copies.len()));
        std::fs::write(&copy, text).map_err(unwritable)?;
        self.copies.insert(identity, copy.clone());
        self.read.push(path);
        Ok(copy)
    }

    /// xacro-rs neither makes the `$(…)` substitutions inside `${…}`, nor takes a YAML file's name as relative
    /// to the file that gives it. Such an expression is wrapped so that these steps come first.
    fn wrap_expressions(&mut self, value: &str, mark: &str) -> String {
        let (mut wrapped, mut rest) = (String::new(), value);
        while let Some((before, after)) = rest.split_once("${")
            && let Some((expression, after)) = after.split_once('}')
        {
            let located = self.locate_yaml(expression, mark);
            wrapped += &if before.ends_with('$') {
                format!("{before}${{{expression}}}")
            } else if located.contains("$(") {
                format!("{before}$(stiction-evaluate {located})")
            } else {
                format!("{before}{}", self.respell(expression))
            };
            rest = after;
        }
        wrapped + rest
    }

    fn locate_yaml(&mut self, expression: &str, mark: &str) -> String {
        let Some((before, after)) = expression.split_once("load_yaml(") else { return expression.into() };
        let mut depth = 1;
        let closes = |letter: char| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            depth == 0
        };
        let Some((name, after)) = after.split_once(closes) else { return expression.into() };
        let name = self.wrap_expressions(&format!("${{{name}}}"), mark);
        format!("{before}load_yaml('$(stiction-yaml {mark} {name})'){}", self.locate_yaml(after, mark))
    }

    fn respell(&mut self, expression: &str) -> String {
        let respelled = python::respell(expression);
        self.expressions.insert(respelled.clone(), expression.into());
        format!("${{{respelled}}}")
    }
}

/// A backslash would be an escape inside an expression.
fn portable(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

fn in_macro(node: Node<'_, '_>) -> bool {
    node.ancestors().any(|outer| directive(outer) == Some("macro"))
}

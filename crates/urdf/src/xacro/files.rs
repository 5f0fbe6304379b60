//! The files that a xacro file names.

use super::element::Element;
use super::work::LOOKUP;
use super::{Expander, portable};
use crate::resolve::in_any_case;
use crate::warnings::Subject;
use crate::{Error, markup};
use std::path::{Path, PathBuf};
use stiction_input::limits::{XACRO_SELF_INCLUDES, XACRO_WILDCARD_LEVELS};

const WILDCARDS: [char; 3] = ['*', '?', '['];

impl Expander<'_> {
    /// Where a name leads from the file that is being expanded.
    pub(super) fn beside(&self, name: &str) -> PathBuf {
        let path = folder_of(&self.including[self.including.len() - 1]).join(name.replace('\\', "/"));
        self.resolver.disk.find("absolute", &path, || std::path::absolute(&path).ok()).unwrap_or(path)
    }

    /// Inside a macro, ROS's xacro looks beside the caller's file only; the macro's own is tried next.
    pub(super) fn find_file(&mut self, name: &str) -> Result<PathBuf, Error> {
        let places = [self.beside(name), folder_of(self.place.file()).join(name)];
        let found = if name.contains("://") {
            self.resolver.find(name).map(|found| (found.path, found.guess))
        } else if let Some(path) = places.iter().find(|path| self.resolver.disk.is_file(path)) {
            Ok((path.clone(), None))
        } else {
            let other = self.resolver.disk.find("any case", &places[0], || in_any_case(&places[0]));
            let other = other.map(|path| (path, Some("found with other capitals in the name".into())));
            other.ok_or_else(|| format!("(tried {})", places[0].display()))
        };
        let (path, guess) = found.map_err(|tried| self.error(format!("cannot find \"{name}\" {tried}")))?;
        guess.into_iter().for_each(|guess| self.warnings.add(&self.place, Subject::Other(name.into()), guess));
        self.files.insert(path.clone());
        Ok(path)
    }

    pub(super) fn include(
        &mut self,
        name: &str,
        optional: bool,
        scope: usize,
        into: &mut Element,
    ) -> Result<(), Error> {
        self.spend(LOOKUP)?;
        let paths = match self.find_file(name) {
            Ok(path) => vec![path],
            Err(_) if name.contains(WILDCARDS) => self.matches(name)?,
            Err(_) if optional => Vec::new(),
            Err(cause) => return Err(cause),
        };
        let place = self.place.clone();
        let disk = self.resolver.disk.clone();
        for path in paths {
            self.spend(LOOKUP / 8 * self.including.len())?;
            let identity = disk.identity(&path);
            let copies = self.including.iter().filter(|open| disk.identity(open) == identity).count();
            XACRO_SELF_INCLUDES.check(copies).map_err(|excess| {
                place.error(format!("<xacro:include>: \"{name}\" includes itself without end: that {excess}"))
            })?;
            let written = self.read(&path)?;
            let text = markup::mend(&written, &path, self.warnings)?;
            // Entities make it longer.
            self.spend(text.len().saturating_sub(written.len()))?;
            let root = Element::parse(&text, &path)?;
            self.including.push(path);
            self.expand_children(&root, scope, into)?;
            self.including.pop();
        }
        Ok(())
    }

    fn matches(&mut self, pattern: &str) -> Result<Vec<PathBuf>, Error> {
        let levels = pattern.split(['/', '\\']).filter(|part| part.contains(WILDCARDS)).count();
        XACRO_WILDCARD_LEVELS.check(levels).map_err(|excess| self.error(format!("\"{pattern}\" {excess}")))?;
        self.spend(LOOKUP * 8_usize.pow(levels as u32))?;
        // As in ROS, `**` is one level, and not the whole disk below.
        let mut whole = portable(&self.beside(pattern));
        while whole.contains("**") {
            whole = whole.replace("**", "*");
        }
        let look = || glob::glob(&whole).into_iter().flatten().flatten().map(Into::into).collect();
        let paths: Vec<PathBuf> = self.resolver.disk.ask("matches", &whole, look).into_iter().map(Into::into).collect();
        if paths.is_empty() {
            self.warnings.add(&self.place, Subject::File, format!("<xacro:include>: no file matches \"{pattern}\""));
        }
        self.files.extend(paths.iter().cloned());
        Ok(paths)
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

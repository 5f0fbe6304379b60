//! Where in its files a thing was written.

use crate::Error;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;
use stiction_urdf::shared::excerpt;

/// An element, as messages name it.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub file: Arc<Path>,
    pub line: usize,
    pub tag: Arc<str>,
    pub name: Option<Arc<str>>,
}

impl Place {
    pub fn error(&self, cause: impl Display) -> Error {
        let name = self.name.as_ref().map(|name| format!(" \"{name}\"")).unwrap_or_default();
        Error::new(&self.file, Some(self.line), excerpt(&format!("<{}>{name}: {cause}", self.tag)))
    }

    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(Path::new(""))
    }
}

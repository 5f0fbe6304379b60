//! Finding the files that a URDF names, with no ROS installed.

use std::path::{Path, PathBuf};

pub(crate) struct Resolver {
    folder: PathBuf,
    /// Folders that are packages, or hold them.
    roots: Vec<PathBuf>,
}

impl Resolver {
    pub fn new(file: &Path, package_paths: &[PathBuf]) -> Self {
        let folder =
            std::path::absolute(file).ok().and_then(|file| Some(file.parent()?.to_owned())).unwrap_or_default();
        let listed =
            |variable: &str| std::env::split_paths(&std::env::var_os(variable).unwrap_or_default()).collect::<Vec<_>>();
        let mut roots = package_paths.to_vec();
        roots.extend(folder.canonicalize().as_deref().unwrap_or(&folder).ancestors().map(Path::to_owned));
        roots.extend(listed("ROS_PACKAGE_PATH").into_iter().filter(|root| root.is_dir()));
        roots.extend(
            listed("AMENT_PREFIX_PATH").into_iter().filter(|root| root.is_dir()).map(|prefix| prefix.join("share")),
        );
        Self { folder, roots }
    }

    /// The file at an address, or a message that lists the places tried.
    pub fn find(&self, address: &str) -> Result<PathBuf, String> {
        let places: Vec<PathBuf> = match address.strip_prefix("package://") {
            Some(rest) => {
                let (package, inside) = rest.trim_start_matches('/').split_once('/').unwrap_or((rest, ""));
                let place = |root: &PathBuf| {
                    if root.ends_with(package) && !root.join(package).is_dir() {
                        root.join(inside)
                    } else {
                        root.join(package).join(inside)
                    }
                };
                self.roots.iter().map(place).collect()
            }
            None => vec![self.folder.join(address.strip_prefix("file://").unwrap_or(address))],
        };
        places.iter().find(|place| place.is_file()).cloned().ok_or_else(|| {
            let mut tried: Vec<String> = places.iter().map(|place| place.display().to_string()).collect();
            tried.dedup();
            let hint = if address.starts_with("package://") { "; --package-path adds a folder to search" } else { "" };
            format!("cannot find \"{address}\" (tried {}){hint}", tried.join(", "))
        })
    }
}

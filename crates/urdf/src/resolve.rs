//! Finding the files and packages that a robot file names, with no ROS installed.

use crate::{Disk, ReadOptions};
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use stiction_input::limits::FOREIGN_FOLDERS;

/// How far below a search path packages may lie, as they do in a workspace of several repositories.
const PACKAGE_DEPTH: usize = 4;
/// How many folders around the file may hold its sibling packages, or be its own package under another name.
const NEARBY: usize = 4;

/// Its searches look at the machine, and only their results go through `disk`, so that a record stays small.
pub(crate) struct Resolver {
    pub disk: Disk,
    file: PathBuf,
    folder: PathBuf,
    package_paths: Vec<PathBuf>,
    /// Folders that are packages or hold them, each with how deep to look in it for manifests.
    roots: Vec<(PathBuf, usize)>,
    /// The folders of each name in a `package.xml`, once one has been asked for.
    manifests: Option<HashMap<String, Vec<PathBuf>>>,
}

pub(crate) struct Found {
    pub path: PathBuf,
    /// How it was found, if that was not where the address says.
    pub guess: Option<String>,
}

impl Resolver {
    pub fn new(file: &Path, options: &ReadOptions) -> Self {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.into());
        let folder = absolute(file).parent().map(Path::to_owned).unwrap_or_default();
        let listed = |variable: &str| {
            let paths = std::env::var_os(variable).unwrap_or_default();
            std::env::split_paths(&paths).filter(|root| root.is_dir()).map(|root| absolute(&root)).collect::<Vec<_>>()
        };
        let given = options.package_paths.iter().map(|root| root.canonicalize().unwrap_or_else(|_| absolute(root)));
        let package_paths: Vec<_> = given.collect();
        let mut roots: Vec<_> = package_paths.iter().map(|root| (root.clone(), PACKAGE_DEPTH)).collect();
        // A file that is a symbolic link, as in an install space, has two sets of folders around it.
        let target = file.canonicalize().ok().and_then(|file| Some(file.parent()?.to_owned()));
        for folder in folder.canonicalize().ok().or(Some(folder.clone())).into_iter().chain(target) {
            for (height, root) in folder.ancestors().enumerate() {
                if roots.iter().all(|known| known.0 != root) {
                    roots.push((root.into(), usize::from(height < NEARBY)));
                }
            }
        }
        roots.extend(listed("ROS_PACKAGE_PATH").into_iter().map(|root| (root, PACKAGE_DEPTH)));
        roots.extend(listed("AMENT_PREFIX_PATH").into_iter().map(|prefix| (prefix.join("share"), 0)));
        Self { disk: options.disk.clone(), file: file.into(), folder, package_paths, roots, manifests: None }
    }

    /// Where a package would be if its folder has its name.
    fn by_name(&self, package: &str) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for (root, _) in &self.roots {
            for folder in [root.join(package)].into_iter().chain(root.ends_with(package).then(|| root.clone())) {
                if !folders.contains(&folder) {
                    folders.push(folder);
                }
            }
        }
        folders
    }

    fn by_manifest(&mut self, package: &str) -> Vec<PathBuf> {
        let manifests = self.manifests.get_or_insert_with(|| {
            let mut manifests = HashMap::new();
            self.roots.iter().for_each(|(root, depth)| gather(root, *depth, &mut manifests));
            manifests
        });
        manifests.get(package).cloned().unwrap_or_default()
    }

    pub fn package(&mut self, package: &str) -> Option<PathBuf> {
        self.disk.clone().find(&format!("package {package}"), self.file.clone(), || self.search_package(package))
    }

    /// The file at an address, or the places tried, in brackets.
    pub fn find(&mut self, address: &str) -> Result<Found, String> {
        let mut tried = String::new();
        let answer = self.disk.clone().ask(&format!("address {address}"), self.file.clone(), || {
            let found = self.search(address).map_err(|places| tried = places).into_iter();
            found.flat_map(|found| [found.path.into()].into_iter().chain(found.guess.map(Into::into))).collect()
        });
        let guess = answer.get(1).map(|guess| guess.to_string_lossy().into());
        Ok(Found { path: answer.first().ok_or(tried)?.into(), guess })
    }

    /// A package's folder. One with a manifest goes before one that merely has the name, such as the
    /// package's Python module or the repository around it.
    fn search_package(&mut self, package: &str) -> Option<PathBuf> {
        let named: Vec<_> = self.by_name(package).into_iter().filter(|folder| folder.is_dir()).collect();
        let declared = named.iter().find(|folder| manifest_name(folder).as_deref() == Some(package)).cloned();
        declared.or_else(|| self.by_manifest(package).into_iter().next()).or(named.into_iter().next())
    }

    fn search(&mut self, address: &str) -> Result<Found, String> {
        // Files that were expanded by hand often keep `$(find PACKAGE)`.
        let address = match address.split_once("$(find ") {
            Some((_, rest)) => format!("package://{}", rest.trim_start().replacen(')', "", 1)),
            None => address.into(),
        }
        .replace('\\', "/");
        let in_package = ["package://", "model://"].iter().find_map(|scheme| address.split_once(scheme));
        let in_package = in_package.map(|(_, rest)| rest.trim_start_matches('/').split_once('/').unwrap_or((rest, "")));
        let around: Vec<PathBuf> = self.folder.ancestors().take(NEARBY).map(Path::to_owned).collect();
        let (folders, inside, stand_ins) = if let Some((package, inside)) = in_package {
            let inside = inside.trim_start_matches('/');
            let mut folders = self.by_name(package);
            if !folders.iter().any(|folder| folder.join(inside).is_file()) {
                folders.extend(self.by_manifest(package));
            }
            // A download or a copy often has another name than its package, and no manifest to tell.
            let nameless = !folders.iter().chain(&around).any(|folder| folder.join("package.xml").is_file());
            let lost = nameless && !folders.iter().any(|folder| folder.is_dir());
            (folders, inside, if lost { around } else { Vec::new() })
        } else {
            let path = address.strip_prefix("file://localhost").or(address.strip_prefix("file://")).unwrap_or(&address);
            // In `file:///C:/…` the third slash is not part of the path.
            let path = path.strip_prefix('/').filter(|path| path.get(1..3) == Some(":/")).unwrap_or(path);
            // Bullet also takes a relative path from the package's folder.
            (vec![self.folder.clone()], path, around.into_iter().skip(1).take(1).collect())
        };

        let decoded = percent_encoding::percent_decode_str(inside).decode_utf8_lossy();
        let within = |folders: &[PathBuf]| -> Vec<PathBuf> {
            folders.iter().flat_map(|folder| [folder.join(inside), folder.join(&*decoded)]).collect()
        };
        let (places, others) = (within(&folders), within(&stand_ins));
        let exact = |places: &[PathBuf]| places.iter().find(|place| place.is_file()).cloned();
        let found = |path, guess: Option<&str>| Found { path, guess: guess.map(Into::into) };
        let moved = "not where the address says, but found under a folder around the robot file";
        exact(&places)
            .map(|path| found(path, None))
            .or_else(|| {
                Some(found(
                    places.iter().find_map(|place| in_any_case(place))?,
                    Some("found with other capitals in the name"),
                ))
            })
            .or_else(|| Some(found(exact(&others)?, Some(moved))))
            .or_else(|| {
                let mut paths = [inside, &decoded].into_iter().filter(|_| in_package.is_none());
                paths.find_map(|path| self.transplanted(path))
            })
            .ok_or_else(|| {
                let mut tried: Vec<String> = Vec::new();
                for place in places.iter().map(|place| place.display().to_string()) {
                    if !tried.contains(&place) {
                        tried.push(place);
                    }
                }
                let hint = if in_package.is_some() { "; a package path adds a folder to search" } else { "" };
                format!("(tried {}){hint}", tried.join(", "))
            })
    }

    /// The file for a path that starts at a folder which only its author had: an asset root, or the top of another
    /// machine's disk. The longest end of the path that exists here wins.
    fn transplanted(&mut self, path: &str) -> Option<Found> {
        let is_absolute = path.starts_with('/') || path.get(1..3) == Some(":/");
        let names: Vec<&str> = path.split('/').filter(|name| !["", "."].contains(name)).collect();
        let last = names.len().checked_sub(1)?;
        // An installed package lies in `share`, and a file of the same name in another package is not its own.
        let installed = names[..last.saturating_sub(1)].iter().rposition(|&name| name == "share");
        let starts = match installed {
            _ if !is_absolute => 0..=0,
            Some(share) => share + 1..=share + 1,
            None => last.saturating_sub(FOREIGN_FOLDERS)..=last,
        };
        starts.filter(|&start| names[start] != "..").find_map(|start| {
            let (folders, inside) = if start < last {
                ([self.by_name(names[start]), self.by_manifest(names[start])].concat(), names[start + 1..].join("/"))
            } else {
                // A bare name says too little to be looked for far.
                (self.package_paths.iter().chain([&self.folder]).cloned().collect(), names[last].into())
            };
            let folder = folders.into_iter().find(|folder| folder.join(&inside).is_file())?;
            let guess = format!("not where the address says, but found under \"{}\"", folder.display());
            Some(Found { path: folder.join(inside), guess: Some(guess) })
        })
    }
}

fn manifest_name(folder: &Path) -> Option<String> {
    let path = folder.join("package.xml");
    let text = crate::markup::mend(&Disk::default().read_text(&path).ok()?, &path, &mut Default::default()).ok()?;
    let document = crate::markup::parse(&text, &path).ok()?;
    Some(document.root_element().children().find(|node| node.has_tag_name("name"))?.text()?.trim().into())
}

/// Notes the packages in and under a folder.
fn gather(folder: &Path, depth: usize, manifests: &mut HashMap<String, Vec<PathBuf>>) {
    if let Some(name) = manifest_name(folder) {
        manifests.entry(name).or_default().push(folder.into());
    } else if depth > 0 {
        let visible = |path: &PathBuf| path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."));
        let inner = entries(folder).into_iter().filter(|path| visible(path) && path.is_dir());
        inner.for_each(|inner| gather(&inner, depth - 1, manifests));
    }
}

/// Sorted, so that the answer does not depend on the file system.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The file that Windows or macOS would open, if there is just one.
pub(crate) fn in_any_case(path: &Path) -> Option<PathBuf> {
    let mut found = PathBuf::new();
    for component in path.components() {
        let exact = found.join(component);
        found = match component {
            Component::Normal(name) if !exact.exists() => {
                let alike = |path: &PathBuf| path.file_name().is_some_and(|other| other.eq_ignore_ascii_case(name));
                let [only] = entries(if found.as_os_str().is_empty() { Path::new(".") } else { &found })
                    .into_iter()
                    .filter(alike)
                    .collect::<Vec<_>>()
                    .try_into()
                    .ok()?;
                only
            }
            _ => exact,
        };
    }
    found.is_file().then_some(found)
}

/// The file at `path`, or the one that Windows or macOS would open for it.
pub fn locate(disk: &Disk, path: &Path) -> Option<PathBuf> {
    if disk.is_file(path) { Some(path.into()) } else { disk.find("any case", path, || in_any_case(path)) }
}

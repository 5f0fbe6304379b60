//! The MJCF files that `[[robot]]` tables name.

use super::Files;
use crate::document::Problem;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use stiction::Builder;
use stiction_mjcf::{Mjcf, Options, ReadOptions};
use stiction_urdf::Disk;

/// Whether a file is there, and is MJCF.
pub(crate) fn is_mjcf(path: &Path, disk: &Disk) -> bool {
    let is_other = path.extension().is_none_or(|extension| extension == "urdf" || extension == "xacro");
    !is_other && disk.read_text(path).is_ok_and(|text| stiction_mjcf::is_mjcf(&text))
}

/// Puts a file's contents into the builder, and returns the place of its main robot.
pub(super) fn fill(
    path: PathBuf,
    drops: bool,
    options: &Options,
    builder: &mut Builder,
    files: &mut Files<'_>,
) -> Result<usize, Problem> {
    let known = files.mjcf.files.iter().find(|file| file.0 == path && file.1 == drops).map(|file| file.2.clone());
    let file = match known {
        Some(file) => file,
        None => {
            let mut reading = ReadOptions::default();
            (reading.drop_unsupported, reading.disk) = (drops, files.reading.disk.clone());
            let file = Rc::new(Mjcf::from_file(&path, &reading).map_err(Problem::located)?);
            files.warnings.extend_from_slice(file.warnings());
            file.files().iter().for_each(|own| files.add_input(own));
            files.mjcf.files.push((path, drops, file.clone()));
            file
        }
    };
    let first = builder.robots.len();
    let filled = file.fill(builder, options).map_err(Problem::located)?;
    files.totals.add_bodies(1, builder.robots[first..].iter().map(|robot| robot.description.links.len()).sum())?;
    let is_new = !files.mjcf.copies.iter().any(|copy| Rc::ptr_eq(&copy.1, &file));
    files.warnings.extend(filled.warnings.into_iter().filter(|_| is_new));
    files.mjcf.copies.push((options.prefix.clone(), file));
    Ok(filled.main)
}

//! Wavefront OBJ, with the colours and textures of its MTL files.

use super::{Corner, Drawing, Paint, in_line, too_large};
use crate::Error;
use nalgebra::Vector3;
use std::collections::HashMap;
use std::path::Path;
use stiction_input::limits::VERTICES;

type Materials = HashMap<String, Paint>;

/// A line's keyword, and the rest of it.
fn statement(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once(char::is_whitespace).map_or((line, ""), |(keyword, rest)| (keyword, rest.trim_start()))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split('#').next().unwrap_or_default().split_whitespace()
}

/// Fills `numbers`, or leaves it empty if a word is not a finite number.
fn read_numbers(text: &str, numbers: &mut Vec<f64>) {
    numbers.clear();
    numbers.extend(words(text).map(|word| word.parse().unwrap_or(f64::NAN)));
    if !numbers.iter().all(|number| number.is_finite()) {
        numbers.clear();
    }
}

/// The item that a face means by a number, which counts from 1, or back from the latest.
fn numbered<T: Copy>(items: &[T], word: Option<&str>) -> Option<T> {
    let index = match word?.parse::<isize>().ok()? {
        number @ ..0 => items.len().checked_add_signed(number),
        number => number.unsigned_abs().checked_sub(1),
    };
    items.get(index?).copied()
}

/// The file's name in a statement such as `map_Kd -s 1 1 1 wood grain.png`, and whether there are options before it.
fn without_options(mut text: &str) -> (&str, bool) {
    let has_options = text.starts_with('-');
    while let (word, rest) = statement(text)
        && has_options
        && !rest.is_empty()
        && (word.starts_with('-') || word.parse::<f64>().is_ok() || ["on", "off"].contains(&word))
    {
        text = rest;
    }
    (text.trim_matches('"'), has_options)
}

pub(super) fn read(bytes: &[u8], path: &Path, drawing: &mut Drawing) -> Result<(), Error> {
    let text = crate::text::decode(bytes);
    let (mut vertices, mut corners, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
    let (mut materials, mut paint, mut continued) = (HashMap::new(), Paint::default(), String::new());
    let (mut libraries, mut places) = (String::new(), Vec::new());
    for (index, mut line) in text.lines().chain([""]).enumerate() {
        if let Some(start) = line.trim_end().strip_suffix('\\').filter(|_| !line.contains('#')) {
            continued += start;
            continued.push(' ');
            continue;
        }
        if !continued.is_empty() {
            continued += line;
            line = &continued;
        }
        let fail = |cause: &str| in_line(path, index, line, cause);
        match statement(line) {
            ("v" | "V", rest) => {
                // A weight or a colour may follow the position.
                read_numbers(rest, &mut numbers);
                let [x, y, z, ..] = numbers[..] else { return Err(fail("a vertex needs 3 finite numbers")) };
                vertices.push(Vector3::new(x, y, z));
                VERTICES.check(vertices.len()).map_err(|excess| fail(&too_large(excess)))?;
            }
            ("vt", rest) => {
                read_numbers(rest, &mut numbers);
                let [right, up] = [0, 1].map(|index| numbers.get(index).copied().unwrap_or(0.0));
                places.push([right, 1.0 - up]);
                VERTICES.check(places.len()).map_err(|excess| fail(&too_large(excess)))?;
            }
            ("f" | "F", rest) => {
                corners.clear();
                drawing.check_room(words(rest).count().saturating_sub(2)).map_err(|cause| fail(&cause))?;
                for word in words(rest) {
                    let mut parts = word.split('/');
                    let unknown = || fail(&format!("there is no vertex {word} among the {} so far", vertices.len()));
                    let position = numbered(&vertices, parts.next()).ok_or_else(unknown)?;
                    corners.push(Corner::placed(position, numbered(&places, parts.next()).unwrap_or_default()));
                }
                // Exporters write loose edges as faces, which cover nothing; but not with no end to the line.
                if corners.len() < 3 && !text.ends_with('\n') && text.ends_with(line) {
                    return Err(fail("it is cut short, in the middle of a face"));
                }
                drawing.face(&corners, paint).map_err(|cause| fail(&cause))?;
            }
            ("usemtl", name) => paint = materials.get(name).copied().unwrap_or_default(),
            // Some exporters name the same file again for each object.
            ("mtllib", names) if names != libraries => {
                read_libraries(path, names, &mut materials, drawing).map_err(|cause| fail(&cause))?;
                libraries = names.into();
            }
            ("surf", _) => return Err(fail("free-form surfaces are not read; export polygons")),
            _ => {}
        }
        continued.clear();
    }
    Ok(())
}

/// `names` is either one name with spaces in it, or several.
fn read_libraries(path: &Path, names: &str, materials: &mut Materials, drawing: &mut Drawing) -> Result<(), String> {
    let whole = drawing.beside(path, names)?;
    if drawing.disk.is_file(&whole) {
        return read_materials(&whole, materials, drawing);
    }
    words(names).try_for_each(|name| read_materials(&drawing.beside(path, name)?, materials, drawing))
}

fn read_materials(path: &Path, materials: &mut Materials, drawing: &mut Drawing) -> Result<(), String> {
    let bytes = drawing.disk.is_file(path).then(|| drawing.disk.read(path).ok()).flatten();
    drawing.spend(bytes.as_ref().map_or(0, Vec::len))?;
    let Some(text) = bytes.map(|bytes| crate::text::decode(&bytes)) else {
        drawing.color_notes.insert("drawn without the colours of an MTL file that cannot be read");
        return Ok(());
    };
    drawing.files.push(path.into());
    let mut name = "";
    let mut diffuse = None;
    let mut opacity = 1.0;
    let mut numbers = Vec::new();
    let mut picture = None;
    for (keyword, rest) in text.lines().map(statement) {
        read_numbers(rest, &mut numbers);
        match (keyword, &numbers[..]) {
            ("newmtl", _) => (name, diffuse, opacity, picture) = (rest, None, 1.0, None),
            ("Kd", &[red, green, blue, ..]) => diffuse = Some([red, green, blue]),
            ("Kd", &[grey]) => diffuse = Some([grey; 3]),
            // Exporters disagree on whether 0 is clear or solid, and nobody draws a part to hide it.
            ("d", &[share]) if share > 0.0 => opacity = share,
            ("map_Kd", _) if !rest.is_empty() => {
                let (file, has_options) = without_options(rest);
                drawing.color_notes.extend(has_options.then_some("the options of a texture are ignored"));
                picture = drawing.picture(path, file);
            }
            _ => continue,
        }
        drawing.spend(name.len())?;
        materials
            .insert(name.into(), Paint::new(diffuse.map(|[red, green, blue]| [red, green, blue, opacity]), picture));
    }
    Ok(())
}

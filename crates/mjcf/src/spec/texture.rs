//! A material's texture: from files or built in, flat or on a cube.

use super::Form;
use crate::Error;
use crate::file::{Attributes, Document, Element};
use crate::report::Report;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use stiction::urdf::{Pixels, Projection, Texture, Wrap};
use stiction::{Pose, Shape};
use stiction_urdf::shared::Textures;

/// A built-in pattern, or a face that comes from one of six files, has at most so many pixels along a side.
const LARGEST_PATTERN: usize = 256;
const LARGEST_FACE: usize = 1024;
/// In the order of a [`Projection::Cube`]'s faces.
const FACES: [(char, &str); 6] =
    [('R', "fileright"), ('L', "fileleft"), ('U', "fileup"), ('D', "filedown"), ('F', "filefront"), ('B', "fileback")];

#[derive(Clone)]
struct Picture {
    texture: Arc<Texture>,
    /// A cube's grid, and its faces' cells.
    cube: Option<([u8; 2], [[u8; 2]; 6])>,
}

/// By their elements; `None` for one that cannot be had.
#[derive(Default)]
pub(super) struct Library {
    known: HashMap<*const Element, Option<Picture>>,
    files: Textures,
}

fn bytes(color: [f64; 3]) -> [u8; 3] {
    color.map(|channel| (255.0 * channel).round() as u8)
}

fn pattern(given: Attributes<'_>) -> Result<Pixels, Error> {
    let (first, second) = (given.exactly("rgb1", [0.8; 3])?, given.exactly("rgb2", [0.5; 3])?);
    let kind = given.word("builtin", &["none", "gradient", "checker", "flat"])?;
    let mark = given.word("mark", &["none", "edge", "cross", "random"])?;
    let marked = given.exactly("markrgb", [0.0; 3])?;
    let side = (given.number("width", 0.0)? as usize).clamp(2, LARGEST_PATTERN);
    let share = given.number("random", 0.01)?;
    Ok(Pixels::from_fn([side; 2], |column, row| {
        let is_marked = match mark {
            "edge" => [column, row].iter().any(|own| [0, side - 1].contains(own)),
            "cross" => [column, row].contains(&(side / 2)),
            "random" => (stiction_input::stable_hash([column as u8, row as u8, 1, 1]) % 1000) < (1000.0 * share) as u64,
            _ => false,
        };
        let [x, y] = [column, row].map(|own| 2.0 * own as f64 / (side - 1) as f64 - 1.0);
        let blend = match kind {
            "checker" => f64::from((x < 0.0) != (y < 0.0)),
            "gradient" => (x * x + y * y).sqrt().min(1.0),
            _ => 0.0,
        };
        bytes(if is_marked { marked } else { [0, 1, 2].map(|own| first[own] + blend * (second[own] - first[own])) })
    }))
}

impl Library {
    /// One that is missing gets a warning.
    fn file(&mut self, asset: &Element, key: &str, document: &Document, report: &mut Report) -> Option<Arc<Texture>> {
        let path = document.find(asset, &document.compiler.texture_folder, asset.get(key)?, report);
        let path = path.map_err(|cause| report.lines.push(format!("{cause}; it is not drawn"))).ok()?;
        self.files.get(&report.disk, &path).map_err(|warning| report.warn(&asset.place, warning)).ok()
    }

    /// Six files side by side. A face with none has the first colour.
    fn strip(&mut self, asset: &Element, document: &Document, report: &mut Report) -> Result<Pixels, Error> {
        let mut faces = Vec::new();
        for (_, key) in FACES {
            let pixels = self.file(asset, key, document, report).map(|texture| texture.pixels()).transpose();
            faces.push(pixels.map_err(|cause| asset.place.error(cause))?);
        }
        let side = faces.iter().flatten().map(|face| face.size[0]).max().unwrap_or(1).min(LARGEST_FACE);
        let plain = bytes(asset.own().exactly("rgb1", [0.8; 3])?);
        Ok(Pixels::from_fn([6 * side, side], |column, row| {
            faces[column / side].as_ref().map_or(plain, |Pixels { size: [width, height], colors, .. }| {
                colors[row * height / side * width + column % side * width / side]
            })
        }))
    }

    fn read(&mut self, asset: &Element, document: &Document, report: &mut Report) -> Result<Option<Picture>, Error> {
        let given = document.attributes(asset, "texture", "main")?;
        let mut cube = ([1, 1], [[0, 0]; 6]);
        let made = |pixels| Some(Arc::new(Texture::from_pixels(asset.name().unwrap_or_default(), pixels)));
        report.spend(&asset.place, LARGEST_PATTERN)?;
        let texture = if asset.get("file").is_some() {
            let [rows, columns] = given.exactly("gridsize", [1.0; 2])?.map(|count| (count as usize).clamp(1, 12));
            let layout = given.text("gridlayout").unwrap_or_default();
            let cell = |letter: char| layout.find(letter).unwrap_or(0) % (rows * columns);
            cube = (
                [columns as u8, rows as u8],
                FACES.map(|(letter, _)| [cell(letter) % columns, cell(letter) / columns].map(|own| own as u8)),
            );
            self.file(asset, "file", document, report)
        } else if FACES.iter().any(|(_, key)| asset.get(key).is_some()) {
            cube = ([6, 1], std::array::from_fn(|face| [face as u8, 0]));
            made(self.strip(asset, document, report)?)
        } else {
            made(pattern(given)?)
        };
        let is_flat = given.word("type", &["cube", "2d", "skybox"])? == "2d";
        Ok(texture.map(|texture| Picture { texture, cube: (!is_flat).then_some(cube) }))
    }

    /// That of a geom of this form.
    pub fn wrap(
        &mut self,
        material: &Element,
        form: &Form,
        document: &Document,
        report: &mut Report,
    ) -> Result<Option<Wrap>, Error> {
        let given = document.attributes(material, "material", "main")?;
        let layer = material.all("layer").find(|layer| matches!(layer.get("role"), Some("rgb" | "rgba")));
        let name = layer.and_then(|layer| layer.get("texture")).or(given.text("texture"));
        let Some(name) = name.filter(|name| !name.is_empty()) else { return Ok(None) };
        let asset = document.asset("texture", name, &material.place)?;
        if !self.known.contains_key(&Rc::as_ptr(asset)) {
            let picture = self.read(asset, document, report)?;
            self.known.insert(Rc::as_ptr(asset), picture);
        }
        let Some(Picture { texture, cube }) = self.known[&Rc::as_ptr(asset)].clone() else { return Ok(None) };
        let half: [f64; 3] = match form {
            Form::Solid(geometry) if geometry.has_coordinates() => {
                return Ok(Some(Wrap::new(texture, Projection::Own)));
            }
            Form::Solid(geometry) => geometry.reach().into(),
            Form::Plane([x, y]) => [*x, *y, 0.0],
            Form::Terrain(field) => Shape::Heightfield(field.clone()).corners(&Pose::identity())[1].into(),
            Form::Nothing => return Ok(None),
        };
        // A uniform texture goes by metres, and any other by the geom's half sizes.
        let is_uniform = given.flag("texuniform", false)?;
        let scale = half.map(|half| if is_uniform || half <= 0.0 { 1.0 } else { half.recip() as f32 });
        let repeats = given.exactly("texrepeat", [1.0; 2])?;
        let flat = Projection::Flat { scale: [0, 1].map(|axis| 0.5 * repeats[axis] as f32 * scale[axis]) };
        Ok(Some(Wrap::new(texture, cube.map_or(flat, |(grid, cells)| Projection::Cube { scale, grid, cells }))))
    }
}

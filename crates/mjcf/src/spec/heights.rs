//! `<hfield>`. Its values are stretched to go from zero to its height.

use crate::Error;
use crate::file::{Document, Element};
use crate::report::Report;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use stiction::Heightfield;
use stiction_input::limits::ROBOT_TRIANGLES;

/// The number of columns, and the rows from −y up.
type Grid = (usize, Vec<f64>);

/// By their elements.
#[derive(Default)]
pub(super) struct Fields(HashMap<*const Element, Arc<Heightfield>>);

fn check([columns, rows]: [usize; 2]) -> Result<(), String> {
    Heightfield::check_counts([columns, rows]).map_err(|cause| cause.to_string())
}

fn flipped(columns: usize, values: &[f64]) -> Grid {
    (columns, values.rchunks(columns).flatten().copied().collect())
}

/// MuJoCo takes eight bits of a pixel's first channel.
fn of_picture(bytes: &[u8]) -> Result<Grid, String> {
    let unreadable = |cause: png::DecodingError| format!("it is not a readable PNG file: {cause}");
    let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(unreadable)?;
    check([reader.info().width as usize, reader.info().height as usize])?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut samples).map_err(unreadable)?;
    let levels = samples[..frame.buffer_size()].iter().step_by(frame.color_type.samples());
    Ok(flipped(frame.width as usize, &Vec::from_iter(levels.map(|&level| f64::from(level)))))
}

/// The numbers of rows and columns, and then the values, in 32 bits each.
fn of_binary(bytes: &[u8]) -> Result<Grid, String> {
    let ([rows, columns, values @ ..], []) = bytes.as_chunks() else { return Err("it is cut short".into()) };
    let [rows, columns] = [rows, columns].map(|&word| u32::from_le_bytes(word) as usize);
    if rows.checked_mul(columns) != Some(values.len()) {
        return Err(format!("it has {} values, for {rows} rows of {columns}", values.len()));
    }
    Ok((columns, values.iter().map(|&word| f64::from(f32::from_le_bytes(word))).collect()))
}

fn grid(asset: &Element, document: &Document, report: &mut Report) -> Result<Grid, Error> {
    if let Some(name) = asset.get("file") {
        let path = document.find(asset, &document.compiler.mesh_folder, name, report)?;
        let bytes = report.disk.read(&path).map_err(|cause| cause.to_string());
        let grid =
            bytes.and_then(|bytes| if bytes.starts_with(b"\x89PNG") { of_picture(&bytes) } else { of_binary(&bytes) });
        return grid.map_err(|cause| asset.place.error(format!("{}: {cause}", path.display())));
    }
    let counts @ [columns, rows] =
        [asset.own().integer("ncol", 0)?, asset.own().integer("nrow", 0)?].map(|count| count.max(0) as usize);
    check(counts).map_err(|cause| asset.place.error(cause))?;
    match asset.list("elevation")? {
        values if values.is_empty() => Ok((columns, vec![0.0; rows * columns])),
        values if values.len() == rows * columns => Ok(flipped(columns, &values)),
        values => {
            Err(asset.place.error(format!("`elevation` has {} values, for {rows} rows of {columns}", values.len())))
        }
    }
}

impl Fields {
    pub fn get(
        &mut self,
        asset: &Rc<Element>,
        document: &Document,
        report: &mut Report,
    ) -> Result<Arc<Heightfield>, Error> {
        if let Some(known) = self.0.get(&Rc::as_ptr(asset)) {
            return Ok(known.clone());
        }
        let [x, y, height, _] = asset.need("size").and(asset.own().exactly("size", [0.0; 4]))?;
        let (columns, mut values) = grid(asset, document, report)?;
        report.triangles += 2 * values.len();
        ROBOT_TRIANGLES.check(report.triangles).map_err(|excess| asset.place.error(format!("the model {excess}")))?;
        let (least, most) =
            values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |ends, &own| (ends.0.min(own), ends.1.max(own)));
        values
            .iter_mut()
            .for_each(|value| *value = (*value - least) * if most > least { height / (most - least) } else { 0.0 });
        let field =
            Arc::new(Heightfield::new([2.0 * x, 2.0 * y], columns, values).map_err(|cause| asset.place.error(cause))?);
        self.0.insert(Rc::as_ptr(asset), field.clone());
        Ok(field)
    }
}

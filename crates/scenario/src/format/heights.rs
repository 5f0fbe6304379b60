//! The heights of a height field: from a table, a picture, or the file that Python makes of an array.

use super::Files;
use crate::document::{Node, Problem};
use std::io::Cursor;
use stiction::Heightfield;

/// After this come the number of columns and the heights, as little-endian 64-bit numbers.
const ARRAY_HEADING: &[u8] = b"stiction heights 1\n";

/// The number of columns, and the rows one after another.
type Grid = (usize, Vec<f64>);

fn of_rows(rows: &[Vec<f64>]) -> Result<Grid, String> {
    let columns = rows.first().map_or(0, Vec::len);
    match rows.iter().position(|row| row.len() != columns) {
        Some(row) => {
            Err(format!("row {} of `heights` has {} values, and the first has {columns}", row + 1, rows[row].len()))
        }
        None => Ok((columns, rows.concat())),
    }
}

fn of_array(bytes: &[u8]) -> Result<Grid, String> {
    let ([columns, heights @ ..], []) = bytes.as_chunks() else { return Err("it is cut short".into()) };
    Ok((u64::from_le_bytes(*columns) as usize, heights.iter().copied().map(f64::from_le_bytes).collect()))
}

/// Black is zero, and white is `white`. The picture's first row is the field's.
fn of_picture(bytes: &[u8], white: f64) -> Result<Grid, String> {
    let unreadable = |cause: png::DecodingError| format!("it is not a readable PNG file: {cause}");
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let counts = [reader.info().width as usize, reader.info().height as usize];
    Heightfield::check_counts(counts).map_err(|cause| cause.to_string())?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut samples).map_err(unreadable)?;
    let channels = frame.color_type.samples();
    let depth = frame.bit_depth as usize / 8;
    let level = |(index, pixel): (usize, &[u8])| {
        let grey = &pixel[..depth];
        if channels >= 3 && pixel[..3 * depth].chunks(depth).any(|channel| channel != grey) {
            return Err(format!("pixel {} of row {} is not grey", index % counts[0] + 1, index / counts[0] + 1));
        }
        // A byte that is repeated has the same share of white.
        Ok(white * (f64::from(u16::from_be_bytes([grey[0], grey[depth - 1]])) / f64::from(u16::MAX)))
    };
    let pixels = samples[..frame.buffer_size()].chunks_exact(channels * depth);
    Ok((counts[0], pixels.enumerate().map(level).collect::<Result<_, _>>()?))
}

/// `node` is the shape's table.
pub(super) fn load(
    size: [f64; 2],
    heights: Option<&[Vec<f64>]>,
    (file, white): (Option<&str>, Option<f64>),
    node: &Node,
    files: &mut Files<'_>,
) -> Result<Heightfield, Problem> {
    let (grid, source) = match (heights, file, white) {
        (Some(rows), None, None) => (of_rows(rows), String::new()),
        (Some(_), None, Some(_)) => return Err(Problem::new("`height` goes with a `file`; `heights` are in metres")),
        (None, Some(file), _) => {
            let path = files.locate(file, node.get("file"));
            let bytes = files.reading.disk.read(&path).map_err(|cause| cause.to_string());
            let grid = bytes.and_then(|bytes| match (bytes.strip_prefix(ARRAY_HEADING), white) {
                (Some(array), None) => of_array(array),
                (_, Some(white)) if white > 0.0 => of_picture(&bytes, white),
                (_, Some(white)) => Err(format!("`height` must be positive, not {white}")),
                (None, None) => Err("it needs a `height`, which is that of white in metres".into()),
            });
            (grid, format!("{}: ", path.display()))
        }
        _ => return Err(Problem::new("a height field needs either `heights` or a `file`")),
    };
    let (columns, heights) = grid.map_err(|cause| Problem::new(format!("{source}{cause}")))?;
    files.totals.add_triangles(2 * heights.len())?;
    Heightfield::new(size, columns, heights).map_err(|cause| Problem::new(format!("{source}{cause}")))
}

//! Numbers and text from an HDF5 file, whatever their width and storage, with errors that name the dataset.

use crate::error::{Error, guarded};
use crate::metered::Metered;
use hdf5_pure::{DType, Dataset};
use std::path::Path;
use stiction_input::limits::{FCLIB_COMPRESSION, FCLIB_MATRIX, FCLIB_TEXT_BYTES, FCLIB_VECTOR, Limit};

pub(crate) struct Datasets<'a> {
    path: &'a Path,
    file: hdf5_pure::File,
    source: Metered,
    bytes: u64,
}

impl<'a> Datasets<'a> {
    pub fn open(path: &'a Path) -> Result<Self, Error> {
        let unreadable = |cause: std::io::Error| Error::of_file(path, format!("cannot read the file: {cause}"));
        let contents = stiction_input::read(path).map_err(unreadable)?;
        if !hdf5_pure::is_hdf5_bytes(&contents) {
            return Err(Error::of_file(path, "this is not an HDF5 file, as FCLIB problems are"));
        }
        let bytes = contents.len() as u64;
        let damaged = |cause: String| Error::of_file(path, format!("the file is truncated or damaged: {cause}"));
        let source = Metered::new(contents);
        let file = guarded(|| hdf5_pure::File::from_source(source.clone())).map_err(damaged)?;
        let declared = file.superblock().eof_address;
        if declared > bytes {
            return Err(Error::of_file(path, format!("the file is truncated: it has {bytes} of its {declared} bytes")));
        }
        Ok(Self { path, file, source, bytes })
    }

    pub fn fault<T>(&self, name: &str, cause: impl Into<String>) -> Result<T, Error> {
        Err(Error::of_dataset(self.path, name, cause))
    }

    fn attempt<T>(&self, name: &str, call: impl FnOnce() -> Result<T, hdf5_pure::Error>) -> Result<T, Error> {
        self.source.restart();
        guarded(call)
            .or_else(|cause| self.fault(name, format!("is damaged, or stored in a way that cannot be read: {cause}")))
    }

    /// The names of a group's groups and datasets.
    pub fn members(&self, name: &str) -> Result<Vec<String>, Error> {
        self.attempt(name, || {
            let group = if name == "/" { self.file.root() } else { self.file.group(name)? };
            Ok([group.groups()?, group.datasets()?].concat())
        })
    }

    /// Checks that `name` and the groups above it exist.
    fn find(&self, name: &str) -> Result<(), Error> {
        let (parent, member) = name.rsplit_once('/').unwrap_or(("", name));
        if !parent.is_empty() {
            self.find(parent)?;
        }
        let members = self.members(if parent.is_empty() { "/" } else { parent })?;
        if members.iter().any(|known| known == member) { Ok(()) } else { self.fault(name, "is missing") }
    }

    /// A dataset whose declared size the file can hold, and its number of entries.
    fn dataset(&self, name: &str, limit: Limit) -> Result<(Dataset, u64), Error> {
        self.find(name)?;
        let dataset = self.attempt(name, || self.file.dataset(name))?;
        let (shape, chunk, width) =
            self.attempt(name, || Ok((dataset.shape()?, dataset.chunk_shape()?, dataset.element_size()?)))?;
        let product = |shape: &[u64]| shape.iter().fold(1, |count: u64, &extent| count.saturating_mul(extent));
        // A chunk is unpacked whole, however little of it is used.
        let count = product(&shape);
        let chunk = chunk.map_or(0, |chunk| product(&chunk));
        let largest = if count == 0 { 0 } else { count.max(chunk) };
        if largest.saturating_mul(width) > self.bytes.saturating_mul(FCLIB_COMPRESSION) {
            return self
                .fault(name, format!("declares {largest} entries, which a file of {} bytes cannot hold", self.bytes));
        }
        for (limit, count) in [(limit, count), (FCLIB_MATRIX, largest)] {
            limit.check(usize::try_from(count).unwrap_or(usize::MAX)).or_else(|excess| self.fault(name, excess))?;
        }
        if shape.iter().filter(|&&extent| extent > 1).count() > 1 {
            return self.fault(name, format!("has the shape {shape:?}, but must be a vector"));
        }
        if count > 0 && chunk > 0 {
            // The library would take the memory for a chunk before it looked for the bytes.
            let chunks = self.attempt(name, || dataset.chunks())?;
            let stored = chunks.iter().fold(0, |sum: u64, chunk| sum.saturating_add(chunk.storage_size));
            if stored > self.bytes {
                return self.fault(name, format!("declares {stored} stored bytes, but the file has {}", self.bytes));
            }
        }
        Ok((dataset, count))
    }

    fn numbers(&self, name: &str, limit: Limit) -> Result<Vec<f64>, Error> {
        use DType::{F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
        let (dataset, count) = self.dataset(name, limit)?;
        match self.attempt(name, || dataset.dtype())? {
            _ if count == 0 => Ok(Vec::new()),
            F32 | F64 | I8 | I16 | I32 | I64 | U8 | U16 | U32 | U64 => self.attempt(name, || dataset.read_f64()),
            other => self.fault(name, format!("holds {other}, but must hold integers or 32- or 64-bit reals")),
        }
    }

    /// One of a problem's vectors.
    pub fn vector(&self, name: &str) -> Result<Vec<f64>, Error> {
        self.numbers(name, FCLIB_VECTOR)
    }

    /// One of a matrix's arrays.
    pub fn reals(&self, name: &str) -> Result<Vec<f64>, Error> {
        self.numbers(name, FCLIB_MATRIX)
    }

    /// Whole numbers that are stored as reals, as MATLAB stores them, are accepted.
    pub fn integers(&self, name: &str) -> Result<Vec<i64>, Error> {
        let values = self.reals(name)?;
        match values.iter().position(|value| value.fract() != 0.0) {
            Some(index) => self.fault(name, format!("has {} at index {index}, but must hold integers", values[index])),
            None => Ok(values.into_iter().map(|value| value as i64).collect()),
        }
    }

    pub fn integer(&self, name: &str) -> Result<i64, Error> {
        let count = self.dataset(name, FCLIB_MATRIX)?.1;
        let values = if count == 1 { self.integers(name)? } else { Vec::new() };
        values.first().map_or_else(
            || self.fault(name, format!("has {count} entries, but must be one integer")),
            |&value| Ok(value),
        )
    }

    /// Text is only a courtesy, so one that is missing, empty, huge or unreadable is none.
    pub fn text(&self, name: &str) -> Option<String> {
        let (dataset, count) = self.dataset(name, FCLIB_VECTOR).ok()?;
        let stored = self.attempt(name, || dataset.element_size()).ok()?.saturating_mul(count);
        // Strings of variable length lie elsewhere in the file.
        let is_short = |bytes| bytes <= FCLIB_TEXT_BYTES;
        if !is_short(stored) || !is_short(self.attempt(name, || dataset.vlen_string_payload_size()).unwrap_or(0)) {
            return None;
        }
        let text = self.attempt(name, || dataset.read_string()).ok()?.join("\n");
        Some(text.trim_matches(|letter: char| letter == '\0' || letter.is_whitespace()).to_owned())
            .filter(|text| !text.is_empty())
    }
}

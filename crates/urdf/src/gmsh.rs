//! The tetrahedra of a Gmsh file: formats 2.2 and 4.1, as text or in binary.

use crate::Error;
use crate::values::is_usable;
use nalgebra::Vector3;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use stiction_input::limits::{GMSH_NODES, GMSH_TETRAHEDRA, LARGEST_NUMBER, Limit};

/// The nodes of each of Gmsh's element types, from type 1 on.
const NODE_COUNTS: [usize; 31] =
    [2, 3, 4, 4, 8, 6, 5, 3, 6, 9, 10, 27, 18, 14, 1, 8, 20, 15, 13, 9, 10, 12, 15, 15, 21, 4, 5, 6, 20, 35, 56];
/// Tetrahedra of any order start with their four corners.
const TETRAHEDRA: [usize; 5] = [4, 11, 29, 30, 31];
const OTHER_SOLIDS: [usize; 9] = [5, 6, 7, 12, 13, 14, 17, 18, 19];

/// A solid's nodes and tetrahedra, as the file has them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct VolumeMesh {
    /// In the file's units.
    pub nodes: Vec<Vector3<f64>>,
    /// Indices into `nodes`. Of a tetrahedron of higher order, only the corners count. None is listed twice.
    pub elements: Vec<[u32; 4]>,
}

struct Reader<'a> {
    path: &'a Path,
    bytes: &'a [u8],
    place: usize,
    is_binary: bool,
    mesh: VolumeMesh,
    /// Each node's index, by its tag.
    indices: HashMap<usize, u32>,
}

impl<'a> Reader<'a> {
    fn fail<T>(&self, cause: impl AsRef<str>) -> Result<T, Error> {
        let line = || 1 + self.bytes[..self.place].iter().filter(|&&byte| byte == b'\n').count();
        Err(Error::new(self.path, (!self.is_binary).then(line), cause))
    }

    fn check(&self, limit: Limit, count: usize) -> Result<(), Error> {
        limit.check(count).or_else(|excess| self.fail(format!("the mesh {excess}")))
    }

    /// Empty at the end of the file.
    fn word(&mut self) -> &'a [u8] {
        let rest = self.bytes[self.place..].trim_ascii_start();
        let word = rest.split(u8::is_ascii_whitespace).next().unwrap_or_default();
        self.place = self.bytes.len() - rest.len() + word.len();
        word
    }

    fn parsed<T: std::str::FromStr>(&mut self, what: &str) -> Result<T, Error> {
        match String::from_utf8_lossy(self.word()) {
            word if word.is_empty() => self.fail(format!("the file ends where {what} should be")),
            word => word.parse().or_else(|_| {
                self.fail(format!("expected {what}, not \"{}\"", word.chars().take(40).collect::<String>()))
            }),
        }
    }

    /// Binary data starts on the next line.
    fn end_line(&mut self) {
        if self.is_binary {
            self.place +=
                self.bytes[self.place..].iter().position(|&byte| byte == b'\n').map_or(0, |length| length + 1);
        }
    }

    fn raw<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let Some(&bytes) = self.bytes[self.place..].first_chunk() else { return self.fail("the file is cut short") };
        self.place += N;
        Ok(bytes)
    }

    /// One of C's `int`, whose sign does not matter here.
    fn short(&mut self) -> Result<usize, Error> {
        let value: i64 =
            if self.is_binary { i32::from_le_bytes(self.raw()?).into() } else { self.parsed("a whole number")? };
        Ok(value.unsigned_abs() as usize)
    }

    /// One of C's `size_t`.
    fn long(&mut self) -> Result<usize, Error> {
        if self.is_binary { Ok(u64::from_le_bytes(self.raw()?) as usize) } else { self.parsed("a whole number") }
    }

    fn real(&mut self) -> Result<f64, Error> {
        if self.is_binary { Ok(f64::from_le_bytes(self.raw()?)) } else { self.parsed("a number") }
    }

    fn node(&mut self, tag: usize) -> Result<(), Error> {
        let place = Vector3::new(self.real()?, self.real()?, self.real()?);
        if !place.iter().all(is_usable) || self.indices.insert(tag, self.mesh.nodes.len() as u32).is_some() {
            return self.fail(format!("node {tag} is not finite, lies beyond {LARGEST_NUMBER:e}, or is listed twice"));
        }
        self.mesh.nodes.push(place);
        self.check(GMSH_NODES, self.mesh.nodes.len())
    }

    fn element(&mut self, kind: usize, tag: fn(&mut Self) -> Result<usize, Error>) -> Result<(), Error> {
        let Some(&count) = NODE_COUNTS.get(kind.wrapping_sub(1)).filter(|_| !OTHER_SOLIDS.contains(&kind)) else {
            return self
                .fail(format!("it has elements of type {kind}, but a solid must be meshed with tetrahedra alone"));
        };
        let tags = (0..count).map(|_| tag(self)).collect::<Result<Vec<_>, _>>()?;
        if TETRAHEDRA.contains(&kind) {
            let index = |corner: usize| {
                self.indices
                    .get(&tags[corner])
                    .copied()
                    .map_or_else(|| self.fail(format!("there is no node {}", tags[corner])), Ok)
            };
            self.mesh.elements.push([index(0)?, index(1)?, index(2)?, index(3)?]);
        }
        self.check(GMSH_TETRAHEDRA, self.mesh.elements.len())
    }

    /// In format 2, what follows a node's position: the dimension and the tag of what it lies on, and its place along
    /// a curve or on a surface.
    fn skip_parameters(&mut self) -> Result<(), Error> {
        match [self.short()?, self.short()?] {
            [0 | 3, _] => Ok(()),
            [dimension @ (1 | 2), _] => (0..dimension).try_for_each(|_| self.real().map(|_| ())),
            [dimension, _] => self.fail(format!("a node lies on something of {dimension} dimensions")),
        }
    }

    fn old_section(&mut self, name: &[u8]) -> Result<(), Error> {
        let is_nodes = name != b"$Elements";
        let mut left: usize = self.parsed("a count")?;
        if is_nodes {
            self.check(GMSH_NODES, left)?;
        }
        self.end_line();
        while left > 0 {
            if is_nodes {
                self.short().and_then(|tag| self.node(tag))?;
                if name == b"$ParametricNodes" {
                    self.skip_parameters()?;
                }
                left -= 1;
                continue;
            }
            // As text, each element has its own type and number of labels; in binary, a run of them shares those.
            let [first, second, labels] = [self.short()?, self.short()?, self.short()?];
            let (kind, count, skipped) =
                if self.is_binary { (first, second.clamp(1, left), labels + 1) } else { (second, 1, labels) };
            for _ in 0..count {
                (0..skipped).try_for_each(|_| self.short().map(|_| ()))?;
                self.element(kind, Self::short)?;
            }
            left -= count;
        }
        Ok(())
    }

    fn new_section(&mut self, is_nodes: bool) -> Result<(), Error> {
        self.end_line();
        let [blocks, ..] = [self.long()?, self.long()?, self.long()?, self.long()?];
        for _ in 0..blocks {
            let [dimension, _, kind] = [self.short()?, self.short()?, self.short()?];
            let count = self.long()?;
            if !is_nodes {
                if TETRAHEDRA.contains(&kind) {
                    self.check(GMSH_TETRAHEDRA, count)?;
                }
                (0..count).try_for_each(|_| self.long().and_then(|_| self.element(kind, Self::long)))?;
                continue;
            }
            self.check(GMSH_NODES, count)?;
            for tag in (0..count).map(|_| self.long()).collect::<Result<Vec<_>, _>>()? {
                self.node(tag)?;
                (0..if kind == 0 { 0 } else { dimension }).try_for_each(|_| self.real().map(|_| ()))?;
            }
        }
        Ok(())
    }

    fn read(mut self) -> Result<VolumeMesh, Error> {
        let mut version = None;
        while let word @ [_, ..] = self.word() {
            match (word, version) {
                (b"$MeshFormat", _) => {
                    let number = self.parsed::<f64>("a version")?;
                    let is_binary = self.parsed::<u8>("0 or 1")? == 1;
                    let _ = self.word();
                    (version, self.is_binary) = (Some(number), is_binary);
                    self.end_line();
                    if !((2.0..3.0).contains(&number) || number == 4.1)
                        || (is_binary && self.raw()? != 1_i32.to_le_bytes())
                    {
                        return self.fail(format!(
                            "format {number} or its byte order cannot be read; save the mesh as format 4.1 or 2.2"
                        ));
                    }
                }
                (b"$Nodes" | b"$ParametricNodes" | b"$Elements", Some(number)) => {
                    if number < 3.0 {
                        self.old_section(word)?
                    } else {
                        self.new_section(word != b"$Elements")?
                    }
                    if self.word() != [b"$End", &word[1..]].concat() {
                        return self
                            .fail(format!("{} does not end where its count says", String::from_utf8_lossy(word)));
                    }
                }
                _ => {}
            }
        }
        // Format 2 lists a tetrahedron once for each physical group that it is in.
        let mut seen = HashSet::new();
        self.mesh.elements.retain(|&(mut corners)| {
            corners.sort_unstable();
            seen.insert(corners)
        });
        match version {
            None => Err(Error::new(self.path, None, "this is not a Gmsh mesh: it has no $MeshFormat")),
            Some(_) if self.mesh.elements.is_empty() => {
                Err(Error::new(self.path, None, "it has no tetrahedra; mesh its volume, as with `gmsh -3`"))
            }
            Some(_) => Ok(self.mesh),
        }
    }
}

impl VolumeMesh {
    /// Reads the contents of a `.msh` file. `path` is for messages. Points, lines and surface elements are skipped.
    pub fn from_gmsh(bytes: &[u8], path: &Path) -> Result<Self, Error> {
        let text = (!bytes.starts_with(b"$M")).then(|| crate::text::decode(bytes));
        let bytes = text.as_ref().map_or(bytes, |text| text.as_bytes());
        Reader { path, bytes, place: 0, is_binary: false, mesh: Self::default(), indices: HashMap::new() }.read()
    }
}

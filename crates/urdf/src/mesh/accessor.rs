//! glTF's accessors: numbers that stay in their buffer, since many primitives may each use a few of them.

use super::json::{entry, optional_whole, whole};
use serde_json::Value;
use std::rc::Rc;
use stiction_input::limits::VERTICES;

/// Elements of `N` numbers each, all within their buffers.
pub(super) struct Accessor<'a, const N: usize> {
    pub count: usize,
    /// All are zero without it.
    dense: Option<Run<'a, N>>,
    /// The rising indices of the elements that are replaced, and their values.
    sparse: Option<(Vec<usize>, Run<'a, N>)>,
}

/// How one number is stored.
#[derive(Clone, Copy)]
struct Component {
    bytes: usize,
    /// What stands for 1, if the number is a fraction.
    unit: Option<f64>,
    read: fn(&[u8]) -> f64,
}

struct Run<'a, const N: usize> {
    bytes: &'a [u8],
    /// The bytes from one element to the next.
    stride: usize,
    component: Component,
}

impl Component {
    fn new(owner: &Value) -> Result<Self, String> {
        type Read = fn(&[u8]) -> f64;
        let (bytes, largest, read): (usize, Option<f64>, Read) = match whole(&owner["componentType"]) {
            Some(5120) => (1, Some(127.0), |bytes| f64::from(bytes[0] as i8)),
            Some(5121) => (1, Some(255.0), |bytes| f64::from(bytes[0])),
            Some(5122) => (2, Some(32767.0), |bytes| f64::from(i16::from_le_bytes([bytes[0], bytes[1]]))),
            Some(5123) => (2, Some(65535.0), |bytes| f64::from(u16::from_le_bytes([bytes[0], bytes[1]]))),
            Some(5125) => (4, None, |bytes| f64::from(u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]))),
            Some(5126) => (4, None, |bytes| f64::from(f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]))),
            _ => return Err(format!("has the unknown componentType {}", owner["componentType"])),
        };
        Ok(Self { bytes, unit: largest.filter(|_| owner["normalized"] == true), read })
    }
}

impl<'a, const N: usize> Run<'a, N> {
    /// `owner` names the view, and the offset in it.
    fn new(
        document: &Value,
        buffers: &'a [Rc<[u8]>],
        owner: &Value,
        component: Component,
        count: usize,
    ) -> Result<Self, String> {
        let faulty = |cause| format!("cannot be read: {cause}");
        let view = entry(document, "bufferViews", &owner["bufferView"]).map_err(faulty)?;
        let number = |owner, key| optional_whole(owner, key).map(Option::unwrap_or_default).map_err(faulty);
        let start = number(view, "byteOffset")?;
        let offset = number(owner, "byteOffset")?;
        let size = N * component.bytes;
        let stride = match number(view, "byteStride")? {
            0 => size,
            stride if stride < size => {
                return Err(format!("has elements of {size} bytes, but a byteStride of {stride}"));
            }
            stride => stride,
        };
        let bytes = || {
            let buffer = buffers.get(whole(&view["buffer"])?)?;
            let end = count.checked_sub(1).map_or(Some(0), |last| last.checked_mul(stride)?.checked_add(size))?;
            buffer.get(start..)?.get(..whole(&view["byteLength"])?)?.get(offset..)?.get(..end)
        };
        let bytes = bytes().ok_or_else(|| format!("counts {count} elements, which its buffer does not hold"))?;
        Ok(Self { bytes, stride, component })
    }

    fn get(&self, element: usize) -> [f64; N] {
        let Component { bytes, unit, read } = self.component;
        std::array::from_fn(|part| {
            let number = read(&self.bytes[element * self.stride + part * bytes..]);
            // The least signed integer stands for −1, as the next one does.
            unit.map_or(number, |unit| (number / unit).max(-1.0))
        })
    }
}

impl<'a, const N: usize> Accessor<'a, N> {
    pub fn new(document: &Value, buffers: &'a [Rc<[u8]>], index: &Value) -> Result<Self, String> {
        let accessor = entry(document, "accessors", index)?;
        Self::read(document, buffers, accessor).map_err(|cause| format!("accessor {index} {cause}"))
    }

    fn read(document: &Value, buffers: &'a [Rc<[u8]>], accessor: &Value) -> Result<Self, String> {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1];
        if accessor["type"] != kind {
            return Err(format!("must be a {kind}"));
        }
        let count_of =
            |owner: &Value| whole(&owner["count"]).ok_or_else(|| format!("has the count {}", owner["count"]));
        let component = Component::new(accessor)?;
        let count = count_of(accessor)?;
        let dense = accessor.get("bufferView").map(|_| Run::new(document, buffers, accessor, component, count));
        let sparse = accessor.get("sparse").map(|sparse| {
            let places = &sparse["indices"];
            let replaced = count_of(sparse)?;
            VERTICES.check(replaced)?;
            let places = Run::<1>::new(document, buffers, places, Component::new(places)?, replaced)?;
            let places: Vec<usize> = (0..replaced).map(|index| places.get(index)[0] as usize).collect();
            if !places.is_sorted_by(|first, second| first < second) || places.last().is_some_and(|&last| last >= count)
            {
                return Err(format!("has sparse indices that do not rise, or that pass its {count} elements"));
            }
            Ok((places, Run::new(document, buffers, &sparse["values"], component, replaced)?))
        });
        Ok(Self { count, dense: dense.transpose()?, sparse: sparse.transpose()? })
    }

    /// Whether the file holds any of its numbers.
    pub fn is_stored(&self) -> bool {
        self.dense.is_some() || self.sparse.is_some()
    }

    /// How many elements are replaced.
    pub fn replaced(&self) -> usize {
        self.sparse.as_ref().map_or(0, |sparse| sparse.0.len())
    }

    pub fn get(&self, element: usize) -> [f64; N] {
        if let Some((places, values)) = &self.sparse
            && let Ok(index) = places.binary_search(&element)
        {
            return values.get(index);
        }
        self.dense.as_ref().map_or([0.0; N], |dense| dense.get(element))
    }
}

//! glTF 2, as text or binary: the geometry of its scene, with base colours.

use super::{Color, Drawing, SKINS, TEXTURES, polygon, too_large};
use base64::Engine;
use nalgebra::{Matrix4, Quaternion, UnitQuaternion, Vector3};
use serde_json::Value;
use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::Path;
use std::rc::Rc;
use stiction_input::guarded;
use stiction_input::limits::{FILE_BYTES, JSON_NESTING, JSON_VALUES};

/// The units of work for a primitive.
const PRIMITIVE: usize = 2000;
/// Extensions that change how geometry is stored.
const COMPRESSIONS: &[&str] = &["draco", "meshopt", "gpu_instancing"];

struct Reader {
    document: Value,
    buffers: Vec<Rc<[u8]>>,
}

/// Numbers that stay in their buffer, since many primitives may each use a few of them.
struct Accessor<'a> {
    bytes: &'a [u8],
    count: usize,
    /// The bytes from one element to the next.
    stride: usize,
    /// The bytes of one number.
    size: usize,
    /// What stands for 1.
    unit: f64,
    read: fn(&[u8]) -> f64,
}

impl Accessor<'_> {
    fn number(&self, element: usize, part: usize) -> f64 {
        (self.read)(&self.bytes[element * self.stride + part * self.size..]) / self.unit
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn whole(value: &Value) -> Option<usize> {
    Some(u32::try_from(value.as_u64()?).ok()? as usize)
}

fn array<const N: usize>(value: &Value) -> Option<[f64; N]> {
    let values: &[Value; N] = items(value).try_into().ok()?;
    values.iter().map(Value::as_f64).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn numbers<const N: usize>(owner: &Value, key: &str) -> Result<Option<[f64; N]>, String> {
    let read = |value: &Value| array(value).ok_or_else(|| format!("`{key}` must be {N} numbers, not {value}"));
    owner.get(key).map(read).transpose()
}

/// A binary file's text, and its own buffer.
fn chunks(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let chunk = |start: usize| {
        let length = u32::from_le_bytes(*bytes.get(start..)?.first_chunk()?);
        bytes.get(start + 8..)?.get(..length as usize)
    };
    let text = chunk(12)?;
    Some((text, if bytes.len() > 20 + text.len() { chunk(20 + text.len())? } else { &[] }))
}

pub(super) fn read(bytes: &[u8], path: &Path, drawing: &mut Drawing) -> Result<(), String> {
    let (text, own) =
        if bytes.starts_with(b"glTF") { chunks(bytes).ok_or("it is cut short")? } else { (bytes, &[][..]) };
    let text = crate::text::decode(text);
    JSON_VALUES.check(text.bytes().filter(|byte| b",[{".contains(byte)).count()).map_err(too_large)?;
    let document: Value = guarded("JSON", || serde_json::from_str(&text))?.map_err(|cause| {
        let excess =
            JSON_NESTING.check(JSON_NESTING.most + 1).err().filter(|_| cause.to_string().starts_with("recursion"));
        excess.map_or_else(|| format!("not valid glTF: {cause}"), too_large)
    })?;
    let mut required = items(&document["extensionsRequired"]).iter().filter_map(Value::as_str);
    if let Some(extension) = required.find(|name| COMPRESSIONS.iter().any(|word| name.contains(word))) {
        return Err(format!("{extension} is not read; export the mesh without it"));
    }
    let (own, mut files, mut total) = (Rc::<[u8]>::from(own), HashMap::new(), 0);
    let mut buffer = |buffer: &Value| match buffer["uri"].as_str() {
        None => Ok(own.clone()),
        Some(address) if address.starts_with("data:") => {
            let encoded = address.split_once(',').map_or("", |parts| parts.1).trim_end_matches('=');
            let decoded = base64::engine::general_purpose::STANDARD_NO_PAD.decode(encoded);
            decoded.map(Rc::from).map_err(|cause| format!("a buffer is not valid base64: {cause}"))
        }
        Some(address) => {
            let file = drawing.beside(path, &percent_encoding::percent_decode_str(address).decode_utf8_lossy())?;
            let identity = drawing.disk.identity(&file).unwrap_or_else(|| file.clone());
            if !files.contains_key(&identity) {
                let bytes = if drawing.disk.is_file(&file) {
                    drawing.disk.read(&file)
                } else {
                    Err(ErrorKind::NotFound.into())
                };
                let bytes = bytes.map_err(|cause| format!("cannot read its buffer \"{address}\": {cause}"))?;
                total += bytes.len();
                FILE_BYTES.check(total).map_err(too_large)?;
                files.insert(identity.clone(), Rc::<[u8]>::from(bytes));
                drawing.files.push(file);
            }
            Ok(files[&identity].clone())
        }
    };
    let buffers = items(&document["buffers"]).iter().map(&mut buffer).collect::<Result<_, _>>()?;
    let reader = Reader { document, buffers };

    // In glTF y is up.
    let upright = Matrix4::new(1.0, 0.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0);
    let scene = &reader.document["scenes"][whole(&reader.document["scene"]).unwrap_or(0)];
    if scene.is_null() {
        return items(&reader.document["meshes"]).iter().try_for_each(|mesh| reader.mesh(mesh, &upright, drawing));
    }
    items(&scene["nodes"]).iter().try_for_each(|node| reader.node(node, &upright, 0, drawing))
}

impl Reader {
    fn entry(&self, list: &str, index: &Value) -> Result<&Value, String> {
        whole(index)
            .and_then(|index| self.document[list].get(index))
            .ok_or_else(|| format!("`{list}` has no entry {index}"))
    }

    fn node(&self, index: &Value, parent: &Matrix4<f64>, depth: usize, drawing: &mut Drawing) -> Result<(), String> {
        drawing.enter(depth)?;
        let node = self.entry("nodes", index)?;
        let rotation = Quaternion::from(numbers(node, "rotation")?.unwrap_or([0.0, 0.0, 0.0, 1.0]));
        let parts = Matrix4::new_translation(&numbers(node, "translation")?.unwrap_or([0.0; 3]).into())
            * UnitQuaternion::new_normalize(rotation).to_homogeneous()
            * Matrix4::new_nonuniform_scaling(&numbers(node, "scale")?.unwrap_or([1.0; 3]).into());
        let transform =
            parent * numbers::<16>(node, "matrix")?.map_or(parts, |columns| Matrix4::from_column_slice(&columns));
        if let Some(mesh) = node.get("mesh") {
            self.mesh(self.entry("meshes", mesh)?, &transform, drawing)?;
        }
        if node.get("skin").is_some() {
            drawing.notes.insert(SKINS);
        }
        items(&node["children"]).iter().try_for_each(|child| self.node(child, &transform, depth + 1, drawing))
    }

    fn mesh(&self, mesh: &Value, transform: &Matrix4<f64>, drawing: &mut Drawing) -> Result<(), String> {
        for primitive in items(&mesh["primitives"]) {
            drawing.spend(PRIMITIVE)?;
            // The lower modes are points and lines.
            let mode @ 4.. = whole(&primitive["mode"]).unwrap_or(4) else { continue };
            let positions = self.accessor(&primitive["attributes"]["POSITION"], "VEC3", 3)?;
            let indices = primitive.get("indices").map(|indices| self.accessor(indices, "SCALAR", 1)).transpose()?;
            let count = indices.as_ref().unwrap_or(&positions).count;
            drawing.check_room(if mode == 4 { count / 3 } else { count.saturating_sub(2) })?;
            let corner = |place: usize| match indices.as_ref().map_or(place as f64, |indices| indices.number(place, 0))
            {
                index if (0.0..positions.count as f64).contains(&index) => {
                    Ok(Vector3::from_fn(|axis, _| positions.number(index as usize, axis)))
                }
                index => Err(format!("there is no vertex {index} among {}", positions.count)),
            };
            let corners = (0..count).map(corner).collect::<Result<Vec<_>, _>>()?;
            let mut triangles = Vec::new();
            match (mode, corners.as_chunks()) {
                (4, (whole, [])) => triangles.extend_from_slice(whole),
                (4, _) => return Err(format!("{} corners do not make whole triangles", corners.len())),
                (5, _) => polygon::strip(&corners, &mut triangles),
                _ => polygon::fan(&corners, &mut triangles),
            }
            let color = self.color(primitive, drawing);
            drawing.place(&triangles, transform, color)?;
        }
        Ok(())
    }

    /// An accessor whose elements have `width` numbers, all within its buffer.
    fn accessor(&self, index: &Value, kind: &str, width: usize) -> Result<Accessor<'_>, String> {
        let accessor = self.entry("accessors", index)?;
        if accessor["type"] != kind || accessor.get("sparse").is_some() {
            return Err(format!("accessor {index} must be a dense {kind}"));
        }
        type Read = fn(&[u8]) -> f64;
        let (size, largest, read): (usize, f64, Read) = match whole(&accessor["componentType"]) {
            Some(5120) => (1, 127.0, |bytes| f64::from(bytes[0] as i8)),
            Some(5121) => (1, 255.0, |bytes| f64::from(bytes[0])),
            Some(5122) => (2, 32767.0, |bytes| f64::from(i16::from_le_bytes([bytes[0], bytes[1]]))),
            Some(5123) => (2, 65535.0, |bytes| f64::from(u16::from_le_bytes([bytes[0], bytes[1]]))),
            Some(5125) => (4, 1.0, |bytes| f64::from(u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]))),
            Some(5126) => (4, 1.0, |bytes| f64::from(f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]))),
            _ => return Err(format!("accessor {index} has the unknown componentType {}", accessor["componentType"])),
        };
        let unit = if accessor["normalized"] == true { largest } else { 1.0 };
        let view = self.entry("bufferViews", &accessor["bufferView"])?;
        let offset = |owner: &Value| whole(&owner["byteOffset"]).unwrap_or(0);
        let stride = whole(&view["byteStride"]).unwrap_or(0).max(size * width);
        let numbers = || {
            let buffer = self.buffers.get(whole(&view["buffer"])?)?;
            let bytes = buffer.get(offset(view)..)?.get(..whole(&view["byteLength"])?)?.get(offset(accessor)..)?;
            let count = whole(&accessor["count"])?;
            let end =
                count.checked_sub(1).map_or(Some(0), |last| last.checked_mul(stride)?.checked_add(size * width))?;
            Some(Accessor { bytes: bytes.get(..end)?, count, stride, size, unit, read })
        };
        numbers().ok_or_else(|| {
            format!("accessor {index} counts {} elements, which its buffer does not hold", accessor["count"])
        })
    }

    fn color(&self, primitive: &Value, drawing: &mut Drawing) -> Option<Color> {
        let material = self.document["materials"].get(whole(&primitive["material"])?)?;
        let surface = &material["pbrMetallicRoughness"];
        if surface.get("baseColorTexture").is_some() {
            drawing.color_notes.insert(TEXTURES);
            return None;
        }
        let [red, green, blue, opacity] = array(&surface["baseColorFactor"])?;
        // glTF's colours are linear, and those of the other formats are sRGB.
        let encode =
            |linear: f64| if linear <= 0.0031308 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
        Some([encode(red), encode(green), encode(blue), if material["alphaMode"] == "BLEND" { opacity } else { 1.0 }])
    }
}

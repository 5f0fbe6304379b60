//! glTF 2, as text or binary: the geometry of its scene, with base colours and their textures.

use super::accessor::Accessor;
use super::json::{array, entry, list, numbers, optional_whole, whole};
use super::{Color, Corner, Drawing, LINES, Paint, Picture, SCENES, SKINS, polygon, too_large};
use crate::error::excerpt;
use base64::Engine;
use nalgebra::{Matrix4, Quaternion, UnitQuaternion, Vector3};
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::Path;
use std::rc::Rc;
use stiction_input::guarded;
use stiction_input::limits::{FILE_BYTES, JSON_NESTING, JSON_VALUES};

/// The units of work for a primitive.
const PRIMITIVE: usize = 2000;
/// For a number of a morph target or of a sparse accessor.
const NUMBER: usize = 4;
const UNTURNED: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// How the names start of the extensions that are read, or that leave the shape alone.
const UNDERSTOOD: &[&str] = &[
    INSTANCING,
    "KHR_mesh_quantization",
    "KHR_materials_",
    "KHR_texture_",
    "KHR_techniques_",
    "KHR_lights_",
    "KHR_xmp",
    "EXT_texture_",
    "EXT_lights_",
    "MSFT_texture_",
];

struct Reader {
    document: Value,
    buffers: Vec<Rc<[u8]>>,
    /// For each image, its place among the drawing's pictures.
    pictures: Vec<Option<usize>>,
}

/// The contents of a `data:` address.
fn embedded(address: &str) -> Result<Vec<u8>, base64::DecodeError> {
    let encoded = address.split_once(',').map_or("", |parts| parts.1).trim_end_matches('=');
    base64::engine::general_purpose::STANDARD_NO_PAD.decode(encoded)
}

/// An image that cannot be found in the file has no bytes, which is reported if it is drawn.
fn pictures(
    document: &Value,
    buffers: &[Rc<[u8]>],
    path: &Path,
    drawing: &mut Drawing,
) -> Result<Vec<Option<usize>>, String> {
    let in_view = |image: &Value| {
        let view = document["bufferViews"].get(whole(&image["bufferView"])?)?;
        let start = whole(&view["byteOffset"]).unwrap_or(0);
        buffers.get(whole(&view["buffer"])?)?.get(start..)?.get(..whole(&view["byteLength"])?)
    };
    let picture = |(index, image): (usize, &Value)| {
        let file = match image["uri"].as_str() {
            Some(address) if address.starts_with("data:") => embedded(address).unwrap_or_default(),
            Some(address) => {
                return Ok(drawing.picture(path, &percent_encoding::percent_decode_str(address).decode_utf8_lossy()));
            }
            None => in_view(image).unwrap_or_default().into(),
        };
        drawing.spend(file.len())?;
        Ok(Some(drawing.pictures.insert_full(Picture::Embedded(format!("{} (image {index})", path.display()), file)).0))
    };
    document["images"].as_array().into_iter().flatten().enumerate().map(picture).collect()
}

/// Applies KHR_texture_transform.
fn transformed(texture: &Value) -> impl Fn([f64; 2]) -> [f64; 2] {
    let given = &texture["extensions"]["KHR_texture_transform"];
    let (offset, scale) = (array(&given["offset"]).unwrap_or([0.0; 2]), array(&given["scale"]).unwrap_or([1.0; 2]));
    let (sine, cosine) = given["rotation"].as_f64().unwrap_or(0.0).sin_cos();
    move |place| {
        let [u, v] = [0, 1].map(|axis| place[axis] * scale[axis]);
        [offset[0] + cosine * u + sine * v, offset[1] - sine * u + cosine * v]
    }
}

fn base_color(material: &Value) -> Option<Color> {
    let [red, green, blue, opacity] = array(&material["pbrMetallicRoughness"]["baseColorFactor"])?;
    // glTF's colours are linear, and those of the other formats are sRGB.
    let encode =
        |linear: f64| if linear <= 0.0031308 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    Some([encode(red), encode(green), encode(blue), if material["alphaMode"] == "BLEND" { opacity } else { 1.0 }])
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
    check_features(&document, drawing)?;
    let own = Rc::<[u8]>::from(own);
    let mut files = HashMap::new();
    let mut total = 0;
    let mut buffer = |buffer: &Value| match buffer["uri"].as_str() {
        None => Ok(own.clone()),
        Some(address) if address.starts_with("data:") => {
            embedded(address).map(Rc::from).map_err(|cause| format!("a buffer is not valid base64: {cause}"))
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
    let buffers: Vec<_> = list(&document, "buffers")?.iter().map(&mut buffer).collect::<Result<_, _>>()?;
    let reader = Reader { pictures: pictures(&document, &buffers, path, drawing)?, document, buffers };

    // In glTF y is up.
    let upright = Matrix4::new(1.0, 0.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0);
    reader.scene(&upright, drawing)
}

/// Refuses a file that cannot be read without an extension, and notes those that it can do without.
fn check_features(document: &Value, drawing: &mut Drawing) -> Result<(), String> {
    if let Some(version) = document["asset"]["version"].as_str().filter(|version| !version.starts_with('2')) {
        return Err(format!("this is glTF {version}; export the mesh as glTF 2"));
    }
    let unknown = |key| {
        let names = list(document, key)?.iter().filter_map(Value::as_str);
        Ok::<_, String>(names.filter(|name| !UNDERSTOOD.iter().any(|start| name.starts_with(start))))
    };
    if let Some(extension) = unknown("extensionsRequired")?.next() {
        return Err(format!("it needs the extension {extension}, which is not read; export the mesh without it"));
    }
    // A compression that is not required comes with the plain data too.
    let optional: Vec<&str> = unknown("extensionsUsed")?.filter(|name| !name.ends_with("_compression")).collect();
    let note = || {
        format!("it is read without these extensions, which may change its shape: {}", excerpt(&optional.join(", ")))
    };
    drawing.extension_note = (!optional.is_empty()).then(note);
    Ok(())
}

fn placement(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> Matrix4<f64> {
    Matrix4::new_translation(&translation.into())
        * UnitQuaternion::new_normalize(Quaternion::from(rotation)).to_homogeneous()
        * Matrix4::new_nonuniform_scaling(&scale.into())
}

impl Reader {
    fn accessor<const N: usize>(&self, index: &Value, drawing: &mut Drawing) -> Result<Accessor<'_, N>, String> {
        let accessor = Accessor::new(&self.document, &self.buffers, index)?;
        drawing.spend(NUMBER * accessor.replaced()).map(|()| accessor)
    }

    fn scene(&self, upright: &Matrix4<f64>, drawing: &mut Drawing) -> Result<(), String> {
        let document = &self.document;
        let scenes = list(&self.document, "scenes")?;
        let chosen = document.get("scene").filter(|_| !scenes.is_empty());
        if chosen.is_none() && scenes.len() > 1 {
            drawing.notes.insert(SCENES);
        }
        if let Some(scene) = chosen.map(|index| entry(document, "scenes", index)).transpose()?.or(scenes.first()) {
            return list(scene, "nodes")?.iter().try_for_each(|node| self.node(node, upright, 0, drawing));
        }
        // A file with no scene is a library, of nodes or else of bare meshes.
        let nodes = list(document, "nodes")?;
        if nodes.iter().all(|node| node.get("mesh").is_none()) {
            return list(document, "meshes")?.iter().try_for_each(|mesh| self.mesh(mesh, mesh, upright, drawing));
        }
        let children = nodes.iter().filter_map(|node| node["children"].as_array()).flatten();
        let children: HashSet<usize> = children.filter_map(whole).collect();
        let mut roots = (0..nodes.len()).filter(|index| !children.contains(index));
        roots.try_for_each(|index| self.node(&index.into(), upright, 0, drawing))
    }

    fn node(&self, index: &Value, parent: &Matrix4<f64>, depth: usize, drawing: &mut Drawing) -> Result<(), String> {
        drawing.enter(depth)?;
        let node = entry(&self.document, "nodes", index)?;
        let parts = placement(
            numbers(node, "translation")?.unwrap_or([0.0; 3]),
            numbers(node, "rotation")?.unwrap_or(UNTURNED),
            numbers(node, "scale")?.unwrap_or([1.0; 3]),
        );
        let transform =
            parent * numbers::<16>(node, "matrix")?.map_or(parts, |columns| Matrix4::from_column_slice(&columns));
        if let Some(mesh) = node.get("mesh") {
            let mesh = entry(&self.document, "meshes", mesh)?;
            let weighted = if node.get("weights").is_some() { node } else { mesh };
            for instance in self.instances(node, depth, drawing)? {
                self.mesh(mesh, weighted, &(transform * instance), drawing)?;
            }
        }
        if node.get("skin").is_some() {
            drawing.notes.insert(SKINS);
        }
        list(node, "children")?.iter().try_for_each(|child| self.node(child, &transform, depth + 1, drawing))
    }

    /// Where the copies of a node's mesh stand in the node.
    fn instances(&self, node: &Value, depth: usize, drawing: &mut Drawing) -> Result<Vec<Matrix4<f64>>, String> {
        let given = &node["extensions"][INSTANCING]["attributes"];
        let translations = given.get("TRANSLATION").map(|index| self.accessor::<3>(index, drawing)).transpose()?;
        let rotations = given.get("ROTATION").map(|index| self.accessor::<4>(index, drawing)).transpose()?;
        let scales = given.get("SCALE").map(|index| self.accessor::<3>(index, drawing)).transpose()?;
        let vectors = translations.iter().chain(&scales).map(|vectors| vectors.count);
        let counts: Vec<usize> = vectors.chain(rotations.iter().map(|rotations| rotations.count)).collect();
        let Some(&count) = counts.first() else { return Ok(vec![Matrix4::identity()]) };
        if counts.iter().any(|&other| other != count) {
            return Err(format!("the accessors of {INSTANCING} count different numbers of instances"));
        }
        let instance = |index| {
            drawing.enter(depth)?;
            Ok(placement(
                translations.as_ref().map_or([0.0; 3], |all| all.get(index)),
                rotations.as_ref().map_or(UNTURNED, |all| all.get(index)),
                scales.as_ref().map_or([1.0; 3], |all| all.get(index)),
            ))
        };
        (0..count).map(instance).collect()
    }

    /// `weighted` is the mesh or the node that has the weights of the morph targets.
    fn mesh(
        &self,
        mesh: &Value,
        weighted: &Value,
        transform: &Matrix4<f64>,
        drawing: &mut Drawing,
    ) -> Result<(), String> {
        for primitive in list(mesh, "primitives")? {
            drawing.spend(PRIMITIVE)?;
            let mode = optional_whole(primitive, "mode")?.unwrap_or(4);
            if mode < 4 {
                drawing.notes.insert(LINES);
                continue;
            }
            let Some(positions) = primitive["attributes"].get("POSITION") else {
                drawing.notes.insert("a primitive with no positions is left out");
                continue;
            };
            let positions = self.accessor::<3>(positions, drawing)?;
            let indices = primitive.get("indices").map(|indices| self.accessor::<1>(indices, drawing)).transpose()?;
            if !positions.is_stored() || indices.as_ref().is_some_and(|indices| !indices.is_stored()) {
                return Err("a primitive's accessor has no bufferView; export the mesh without compression".into());
            }
            let count = indices.as_ref().map_or(positions.count, |indices| indices.count);
            drawing.check_room(if mode == 4 { count / 3 } else { count.saturating_sub(2) })?;
            let morphs = self.morphs(primitive, weighted, positions.count, drawing)?;
            drawing.spend(morphs.len().saturating_mul(3 * NUMBER * count))?;
            let material =
                whole(&primitive["material"]).map_or(&Value::Null, |index| &self.document["materials"][index]);
            let texture = &material["pbrMetallicRoughness"]["baseColorTexture"];
            let places = primitive["attributes"].get(format!("TEXCOORD_{}", whole(&texture["texCoord"]).unwrap_or(0)));
            let places = places.and_then(|index| self.accessor::<2>(index, drawing).ok());
            let places = places.filter(|own| own.count == positions.count);
            let transform_place = transformed(texture);
            let corner = |place: usize| match indices.as_ref().map_or(place as f64, |indices| indices.get(place)[0]) {
                index if (0.0..positions.count as f64).contains(&index) => {
                    let shift =
                        |(weight, shifts): &(f64, Accessor<'_, 3>)| *weight * Vector3::from(shifts.get(index as usize));
                    let position = morphs
                        .iter()
                        .map(shift)
                        .fold(Vector3::from(positions.get(index as usize)), |sum, shift| sum + shift);
                    let place = places.as_ref().map(|places| transform_place(places.get(index as usize)));
                    Ok(Corner::placed(position, place.unwrap_or_default()))
                }
                index => Err(format!("there is no vertex {index} among {}", positions.count)),
            };
            let corners = (0..count).map(corner).collect::<Result<Vec<_>, _>>()?;
            let mut triangles = Vec::new();
            match (mode, corners.as_chunks()) {
                (4, (whole, [])) => triangles.extend_from_slice(whole),
                (4, _) => return Err(format!("{} corners do not make whole triangles", corners.len())),
                (5, _) => polygon::strip(&corners, &mut triangles),
                (6, _) => polygon::fan(&corners, &mut triangles),
                _ => return Err(format!("a primitive has the unknown mode {mode}")),
            }
            let image = whole(&texture["index"]).and_then(|index| whole(&self.document["textures"][index]["source"]));
            let mut paint = Paint::new(base_color(material), image.and_then(|image| *self.pictures.get(image)?));
            paint.is_tint = true;
            drawing.place(&triangles, transform, paint)?;
        }
        Ok(())
    }

    /// The weight of each morph target that moves the vertices, and how far it moves each.
    fn morphs(
        &self,
        primitive: &Value,
        weighted: &Value,
        vertices: usize,
        drawing: &mut Drawing,
    ) -> Result<Vec<(f64, Accessor<'_, 3>)>, String> {
        let (targets, weights) = (list(primitive, "targets")?, list(weighted, "weights")?);
        if !targets.is_empty() && !weights.is_empty() && targets.len() != weights.len() {
            return Err(format!("there are {} weights for {} morph targets", weights.len(), targets.len()));
        }
        let mut morphs = Vec::new();
        for (target, weight) in targets.iter().zip(weights) {
            drawing.spend(PRIMITIVE)?;
            let weight = weight.as_f64().ok_or_else(|| format!("the weight {weight} is not a number"))?;
            if let Some(index) = target.get("POSITION").filter(|_| weight != 0.0) {
                let shifts = self.accessor(index, drawing)?;
                if shifts.count != vertices {
                    return Err(format!("accessor {index} moves {} vertices, not {vertices}", shifts.count));
                }
                morphs.push((weight, shifts));
            }
        }
        Ok(morphs)
    }
}

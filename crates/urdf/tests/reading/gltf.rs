//! All that changes a glTF shape is read, refused or reported. The file's (x, y, z) is (x, −z, y) here.

use super::meshes::{CORNERS, FACES, assert_solid, read, showing};
use super::*;
use base64::Engine;
use serde_json::{Value, json};

/// The corner of a unit cube, with members set by their JSON pointers. Accessor 2 is the vectors (2, 0, 0) and
/// (0, 0, 3); 3 is two quarter turns about y, in normalised bytes; and 4 is zero but for (2, 0, 0) at vertex 1.
fn document(changes: &[(&str, Value)]) -> String {
    let floats = |numbers: &[f32]| Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
    let vectors = floats(&[2.0, 0.0, 0.0, 0.0, 0.0, 3.0]);
    let turns = [0, 128, 0, 129].repeat(2);
    let bytes = [floats(CORNERS.as_flattened()), FACES.concat(), vectors, turns].concat();
    let stored = |offset: usize, component: u32, count: usize, kind: &str| json!({"bufferView": 0, "byteOffset": offset, "componentType": component, "count": count, "type": kind});
    let mut document = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            stored(0, 5126, 4, "VEC3"), stored(48, 5121, 12, "SCALAR"), stored(60, 5126, 2, "VEC3"),
            stored(84, 5120, 2, "VEC4"), {"componentType": 5126, "count": 4, "type": "VEC3", "sparse": sparse()},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "buffers": [{"uri": format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(&bytes))}],
    });
    document["accessors"][3]["normalized"] = true.into();
    for (pointer, value) in changes {
        let (owner, key) = pointer.rsplit_once('/').unwrap();
        document.pointer_mut(owner).unwrap()[key] = value.clone();
    }
    document.to_string()
}

fn sparse() -> Value {
    let indices = json!({"bufferView": 0, "byteOffset": 50, "componentType": 5121});
    json!({"count": 1, "indices": indices, "values": {"bufferView": 0, "byteOffset": 60}})
}

fn edited(changes: &[(&str, Value)]) -> Result<Mesh, Error> {
    read("a.gltf", document(changes))
}

#[track_caller]
fn assert_reaches(changes: &[(&str, Value)], [x, y, z]: [f64; 3]) {
    let mesh = edited(changes).unwrap();
    assert_solid(&mesh, [0.0, -z, 0.0], [x, 0.0, y], x * y * z / 6.0);
    assert_eq!(mesh.warnings, [""; 0]);
}

fn instancing(attributes: Value) -> (&'static str, Value) {
    ("/nodes/0/extensions", json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}}))
}

#[test]
fn morph_targets_are_added_by_the_weights_of_the_node_or_else_the_mesh() {
    let targets = ("/meshes/0/primitives/0/targets", json!([{"POSITION": 0}, {"POSITION": 4}, {"NORMAL": 0}]));
    let weights = ("/meshes/0/weights", json!([1, 0.5, 1]));
    assert_reaches(std::slice::from_ref(&targets), [1.0; 3]);
    assert_reaches(&[targets.clone(), weights.clone()], [3.0, 2.0, 2.0]);
    assert_reaches(&[targets, weights, ("/nodes/0/weights", json!([0, 2, 0]))], [5.0, 1.0, 1.0]);
}

#[test]
fn a_sparse_accessor_replaces_some_elements() {
    assert_reaches(&[("/accessors/0/sparse", sparse())], [2.0, 1.0, 1.0]);
}

#[test]
fn instances_are_placed_inside_their_node() {
    let changes = [instancing(json!({"TRANSLATION": 2, "ROTATION": 3})), ("/nodes/0/scale", json!([2, 1, 1]))];
    // A quarter turn about y takes x to −z and z to x, so the copies span x from 0 to 3 and z from −1 to 3.
    assert_solid(&edited(&changes).unwrap(), [0.0, -3.0, 0.0], [6.0, 1.0, 1.0], 4.0 / 6.0);
}

#[test]
fn a_file_with_no_scene_keeps_the_placement_of_its_nodes() {
    let nodes = json!([{"mesh": 0}, {"scale": [2, 3, 4], "children": [0]}]);
    assert_reaches(&[("/scenes", Value::Null), ("/nodes", nodes)], [2.0, 3.0, 4.0]);
}

#[test]
fn extensions_for_the_look_need_no_warning() {
    let names = json!(["KHR_materials_unlit", "KHR_texture_transform", "KHR_mesh_quantization"]);
    assert_reaches(&[("/extensionsUsed", names.clone()), ("/extensionsRequired", names)], [1.0; 3]);
}

#[test]
fn what_is_left_out_of_the_shape_gets_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let whole = json!({"attributes": {"POSITION": 0}, "indices": 1});
    for (pointer, value, words) in [
        ("/meshes/0/primitives", json!([whole, {"attributes": {"NORMAL": 0}}]), "no positions"),
        ("/meshes/0/primitives", json!([whole, {"attributes": {"POSITION": 0}, "mode": 1}]), "lines"),
        ("/extensionsUsed", json!(["EXT_odd"]), "EXT_odd"),
        ("/scenes", json!([{"nodes": [0]}, {}]), "which of its scenes"),
        ("/nodes/0/skin", json!(0), "bind pose"),
    ] {
        let text = document(&[(pointer, value)]);
        assert_warns_once(&showing(&write(folder.path(), "a.gltf", &text), "1"), &["a.gltf", words]);
        let mesh = read("a.gltf", text).unwrap();
        assert_solid(&mesh, [0.0, -1.0, 0.0], [1.0, 0.0, 1.0], 1.0 / 6.0);
        assert_mentions(&mesh.warnings.concat(), &["a.gltf", words]);
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let target = |index: usize| ("/meshes/0/primitives/0/targets", json!([{"POSITION": index}]));
    let zeros = json!({"componentType": 5126, "count": 4_000_000_000_u32, "type": "VEC3"});
    for (changes, words) in [
        (vec![("/extensionsRequired", json!(["EXT_odd"]))], "EXT_odd"),
        (vec![("/extensionsRequired", json!(["KHR_draco_mesh_compression"]))], "draco"),
        (vec![("/asset/version", json!("1.0"))], "glTF 1.0"),
        (vec![("/scene", json!(3))], "`scenes` has no entry 3"),
        (vec![("/nodes/0/children", json!(1))], "`children` must be a list"),
        (vec![("/meshes/0/primitives/0/mode", json!(7))], "mode 7"),
        (vec![("/accessors/0/byteOffset", json!(-4))], "`byteOffset`"),
        (vec![("/bufferViews/0/byteStride", json!(4))], "byteStride of 4"),
        (vec![("/accessors/0/sparse", sparse()), ("/accessors/0/sparse/count", json!(2))], "do not rise"),
        (vec![target(0), ("/meshes/0/weights", json!([1, 1]))], "2 weights for 1"),
        (vec![target(2), ("/meshes/0/weights", json!([1]))], "moves 2 vertices, not 4"),
        (vec![instancing(json!({"TRANSLATION": 2, "SCALE": 0}))], "different numbers of instances"),
        (vec![("/accessors", json!([zeros])), instancing(json!({"TRANSLATION": 0}))], "100001 nodes"),
    ] {
        assert_mentions(&edited(&changes).unwrap_err().to_string(), &["a.gltf", words]);
    }
}

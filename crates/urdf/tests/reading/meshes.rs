//! Each mesh format's placement, winding and colours.

use super::*;
use base64::Engine;
use nalgebra::Vector3;

const RED: Option<[f64; 4]> = Some([1.0, 0.0, 0.0, 1.0]);
/// The corner of a unit cube, of volume 1/6.
pub(super) const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
pub(super) const FACES: [[u8; 3]; 4] = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];

pub(super) fn read(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Mesh, Error> {
    Mesh::from_bytes(bytes.into(), name.as_ref(), &Vector3::repeat(1.0))
}

fn triangles(mesh: &Mesh) -> impl Iterator<Item = [Vector3<f64>; 3]> {
    mesh.triangles.iter().map(|triangle| triangle.map(|index| mesh.vertices[index as usize]))
}

/// The volume is negative if the mesh is inside out.
#[track_caller]
pub(super) fn assert_solid(mesh: &Mesh, lower: [f64; 3], upper: [f64; 3], volume: f64) {
    let bound = |pick: fn(&Vector3<f64>, &Vector3<f64>) -> Vector3<f64>| {
        mesh.vertices.iter().fold(mesh.vertices[0], |a, b| pick(&a, b))
    };
    let found = (
        bound(Vector3::inf),
        bound(Vector3::sup),
        triangles(mesh).map(|[a, b, c]| a.dot(&b.cross(&c)) / 6.0).sum::<f64>(),
    );
    let error =
        (found.0 - Vector3::from(lower)).norm() + (found.1 - Vector3::from(upper)).norm() + (found.2 - volume).abs();
    assert!(error < 1e-9, "{found:?}");
}

/// A robot that is green where its mesh has no colour.
pub(super) fn showing(path: &Path, scale: &str) -> Description {
    let geometry = format!("<geometry><mesh filename='{}' scale='{scale}'/></geometry>", path.display());
    let green = "<material><color rgba='0 1 0 1'/></material>";
    robot(&format!("<link name='a'><visual>{geometry}{green}</visual><collision>{geometry}</collision></link>"))
}

fn colors(robot: &Description) -> Vec<Option<[f64; 4]>> {
    robot.links[0].visuals.iter().map(|part| part.color).collect()
}

fn binary_stl() -> Vec<u8> {
    let mut bytes = [format!("{:80}", "solid facet").as_bytes(), &4_u32.to_le_bytes()].concat();
    for face in FACES {
        bytes.extend([0; 12]);
        bytes.extend(face.iter().flat_map(|&corner| CORNERS[usize::from(corner)]).flat_map(f32::to_le_bytes));
        bytes.extend([0; 2]);
    }
    bytes
}

fn text_stl() -> String {
    let vertex = |corner: u8| {
        CORNERS[usize::from(corner)].iter().fold("\tVERTEX".into(), |line: String, x| format!("{line} {x:E}")) + "\r\n"
    };
    let facets = FACES.map(|face| {
        format!("FACET NORMAL 0 0 0\r\nOUTER LOOP\r\n{}ENDLOOP\r\nENDFACET\r\n", face.map(vertex).concat())
    });
    format!("SOLID vertex\r\n{}ENDSOLID vertex", facets.concat())
}

pub(super) fn collada(nodes: &str) -> String {
    format!(
        r##"<COLLADA><asset><unit meter="0.5"/></asset>
        <library_effects><effect id="e"><diffuse><color>1 0 0 1</color></diffuse></effect></library_effects>
        <library_materials><material id="red"><instance_effect url="#e"/></material></library_materials>
        <library_geometries><geometry id="g"><mesh>
        <source id="s"><float_array count="12">0 0 0 1 0 0 0 1 0 0 0 1</float_array></source>
        <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
        <triangles count="3" material="paint"><input semantic="VERTEX" source="#v" offset="0"/><p>0 2 1 0 1 3 0 3 2</p></triangles>
        <polylist count="1"><input semantic="NORMAL" offset="0"/><input semantic="VERTEX" source="#v" offset="1"/>
        <vcount>3</vcount><p>9 1 9 2 9 3</p></polylist></mesh></geometry></library_geometries>
        <library_nodes><node id="part"><instance_geometry url="#g"><instance_material symbol="paint" target="#red"/>
        </instance_geometry></node></library_nodes><visual_scene>{nodes}</visual_scene></COLLADA>"##
    )
}

fn gltf_buffer() -> Vec<u8> {
    CORNERS.as_flattened().iter().flat_map(|x| x.to_le_bytes()).chain(FACES.concat()).collect()
}

fn gltf(address: &str) -> String {
    format!(
        r#"{{"scenes": [{{"nodes": [0]}}], "nodes": [{{"scale": [2, 3, 4], "children": [1]}}, {{"translation": [0, 1, 0], "mesh": 0}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "indices": 1, "material": 0}}]}}],
        "materials": [{{"pbrMetallicRoughness": {{"baseColorFactor": [0.21404114, 0, 0, 1]}}}}],
        "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}},
                      {{"bufferView": 0, "byteOffset": 48, "componentType": 5121, "count": 12, "type": "SCALAR"}}],
        "bufferViews": [{{"buffer": 0, "byteLength": 60}}], "buffers": [{{{address} "byteLength": 60}}]}}"#
    )
}

fn glb() -> Vec<u8> {
    let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
    let chunks = [chunk(b"JSON", gltf("").as_bytes()), chunk(b"BIN\0", &gltf_buffer())].concat();
    [&b"glTF\x02\0\0\0"[..], &(12 + chunks.len() as u32).to_le_bytes(), &chunks].concat()
}

#[test]
fn stl_is_read_as_text_or_binary_with_or_without_trailing_bytes() {
    for bytes in [binary_stl(), [binary_stl(), b"end\n".into()].concat(), text_stl().into()] {
        let mesh = read("a.STL", bytes).unwrap();
        assert_solid(&mesh, [0.0; 3], [1.0; 3], 1.0 / 6.0);
        assert_eq!(mesh.vertices.len(), 4);
    }
}

#[test]
fn a_mirrored_mesh_is_not_inside_out_and_one_factor_scales_every_axis() {
    let folder = tempfile::tempdir().unwrap();
    let path = write(folder.path(), "a.stl", binary_stl());
    assert_solid(mesh(&showing(&path, "1 -2 3").links[0].collisions[0]), [0.0, -2.0, 0.0], [1.0, 0.0, 3.0], 1.0);
    assert_solid(mesh(&showing(&path, "3").links[0].visuals[0]), [0.0; 3], [3.0; 3], 4.5);
}

#[test]
fn an_obj_file_has_a_part_for_each_colour_and_collides_as_one() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "my paints.mtl", "newmtl red\nKd 1 0 0\n");
    let text = "mtllib my paints.mtl\nv 0 0 0\nv 1 0 0 # x\nv 0 1 0\nv 9 9 9\nv 0 0 1\n\
        f 1 3 2\nusemtl red\nf 1/1 2/1 -1/1\ng other\nf 1//1 5//1 \\\n 3//1\nf 2 3 5";
    let robot = showing(&write(folder.path(), "a.obj", text), "1");
    assert_eq!(colors(&robot), [Some([0.0, 1.0, 0.0, 1.0]), RED]);
    assert_eq!(
        (mesh(&robot.links[0].visuals[1]).triangles.len(), robot.links[0].collisions.len(), robot.files.len()),
        (3, 1, 2)
    );
    assert_solid(mesh(&robot.links[0].collisions[0]), [0.0; 3], [1.0; 3], 1.0 / 6.0);
}

#[test]
fn a_concave_face_keeps_its_notch() {
    let mesh = read("l.obj", "v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nf 1 2 3 4 5 6\n").unwrap();
    assert_eq!(triangles(&mesh).map(|[a, b, c]| (b - a).cross(&(c - a)).norm() / 2.0).sum::<f64>(), 3.0);
}

#[test]
fn collada_nodes_nest_repeat_and_mirror_in_the_unit_of_the_file() {
    let nodes = "<node><scale>2 2 2</scale><node><translate>4 0 0</translate><rotate>0 0 1 90</rotate><instance_node url='#part'/></node></node>\
        <node><matrix>-2 0 0 -2  0 2 0 0  0 0 2 0  0 0 0 1</matrix><instance_node url='#part'/></node>";
    let folder = tempfile::tempdir().unwrap();
    let robot = showing(&write(folder.path(), "a.dae", collada(nodes)), "1");
    assert_solid(mesh(&robot.links[0].collisions[0]), [-2.0, 0.0, 0.0], [4.0, 1.0, 1.0], 2.0 / 6.0);
    assert_eq!(colors(&robot), [RED, Some([0.0, 1.0, 0.0, 1.0])]);
}

#[test]
fn gltf_stands_with_its_y_along_z_wherever_its_buffer_is() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "my data.bin", gltf_buffer());
    let encoded = base64::engine::general_purpose::STANDARD.encode(gltf_buffer());
    for (name, bytes) in [
        ("a.glb", glb()),
        ("b.gltf", gltf(r#""uri": "my%20data.bin","#).into()),
        ("c.gltf", gltf(&format!(r#""uri": "data:application/octet-stream;base64,{encoded}","#)).into()),
    ] {
        let robot = showing(&write(folder.path(), name, bytes), "1");
        assert_solid(mesh(&robot.links[0].collisions[0]), [0.0, -4.0, 3.0], [2.0, 0.0, 6.0], 4.0);
        // Half brightness in sRGB is 21.4% of the light.
        assert!((colors(&robot)[0].unwrap()[0] - 0.5).abs() < 1e-6);
    }
}

#[test]
fn a_mesh_cut_anywhere_is_an_error() {
    let text = text_stl().replace("ENDSOLID vertex", "ENDSOLID");
    let scene = collada("<instance_node url='#part'/>");
    for (name, bytes) in [("a.stl", binary_stl()), ("a.stl", text.into()), ("a.dae", scene.into()), ("a.glb", glb())] {
        read(name, bytes.clone()).unwrap();
        assert!((0..bytes.len()).all(|end| read(name, &bytes[..end]).is_err()), "{name}");
    }
}

#[test]
fn bad_indices_and_endless_scenes_are_errors() {
    let scene = collada("<instance_node url='#part'/>");
    for (name, text, words) in [
        ("a.obj", "v 0 0 0\nf 1 2 3\n".into(), &["a.obj:2", "vertex 2"][..]),
        ("a.obj", "v 0 0 nan\n".into(), &["a.obj:1", "finite"]),
        ("a.dae", scene.replace("0 3 2<", "0 3 7<"), &["a.dae:7", "vertex 7"]),
        ("a.dae", scene.replace("count=\"3\"", "count=\"4000000000\""), &["a.dae:7", "4000000000"]),
        ("a.dae", collada("<node id='n'><instance_node url='#n'/></node>"), &["a.dae", "cycle"]),
        ("a.gltf", gltf("").replace("\"children\": [1]", "\"children\": [0]"), &["a.gltf", "cycle"]),
        ("a.stl", "version https://git-lfs.github.com/spec/v1".into(), &["a.stl", "LFS"]),
    ] {
        assert_mentions(&read(name, text).unwrap_err().to_string(), words);
    }
}

//! Gmsh's format 2.2, as its manual defines it.

use super::*;
use stiction_urdf::VolumeMesh;

/// Each lies on something of one more dimension than the last.
const NODES: [[f64; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
const PARAMETERS: [usize; 4] = [0, 1, 2, 0];

fn read(bytes: impl AsRef<[u8]>) -> Result<VolumeMesh, Error> {
    VolumeMesh::from_gmsh(bytes.as_ref(), "a.msh".as_ref())
}

#[test]
fn a_tetrahedron_in_two_groups_counts_once() {
    let text = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n5\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n5 1 1 1\n$EndNodes\n\
        $Elements\n4\n1 4 2 1 1 1 2 3 4\n2 4 2 2 1 1 2 3 4\n3 4 2 1 1 2 3 4 5\n4 4 2 2 1 2 1 4 3\n$EndElements\n";
    assert_eq!(read(text).unwrap().elements, [[0, 1, 2, 3], [1, 2, 3, 4]]);
}

#[test]
fn parametric_nodes_are_read_as_text_and_in_binary() {
    let (mut text, mut binary) = (String::new(), Vec::new());
    for (index, [x, y, z]) in NODES.into_iter().enumerate() {
        text += &format!("{} {x} {y} {z} {index} 7{}\n", index + 1, " 0.5".repeat(PARAMETERS[index]));
        binary.extend((index as i32 + 1).to_le_bytes());
        binary.extend([x, y, z].into_iter().flat_map(f64::to_le_bytes));
        binary.extend([index as i32, 7].into_iter().flat_map(i32::to_le_bytes));
        binary.extend(0.5_f64.to_le_bytes().repeat(PARAMETERS[index]));
    }
    let file = |format: &[u8], nodes: &[u8], element: &[u8]| {
        let start = b"\n$EndMeshFormat\n$ParametricNodes\n4\n";
        let middle = b"\n$EndParametricNodes\n$Elements\n1\n";
        [b"$MeshFormat\n2.2 ", format, start, nodes, middle, element, b"\n$EndElements\n"].concat()
    };
    let element = [4, 1, 0, 1, 1, 2, 3, 4].map(i32::to_le_bytes).concat();
    for bytes in [file(b"0 8", text.as_bytes(), b"1 4 0 1 2 3 4"), file(b"1 8\n\x01\0\0\0", &binary, &element)] {
        let mesh = read(bytes).unwrap();
        assert_eq!((mesh.nodes, mesh.elements), (NODES.map(Into::into).into(), vec![[0, 1, 2, 3]]));
    }
    let refusal = read(file(b"0 8", text.replace("3 7", "9 7").as_bytes(), b"")).unwrap_err();
    assert_mentions(&refusal.to_string(), &["a.msh:9", "9 dimensions"]);
}

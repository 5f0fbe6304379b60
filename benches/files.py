"""Measures what reading a file costs, at a usual size and at 10 and 100 times that. Prints Markdown. Needs Linux.

pip install -r benches/requirements.txt
cargo build --release
python benches/files.py
"""

import argparse
import base64
import json
import struct
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

# Writes files of some size into a folder, and returns the command's arguments.
Writer = Callable[[Path, int], list[str]]

LIMB = """<link name="l{index}"><inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1"/></inertial>
<visual><geometry><box size="1 1 1"/></geometry><material name="m{index}"><color rgba="1 0 0 1"/></material></visual>
</link><joint name="j{index}" type="revolute"><parent link="l{parent}"/><child link="l{index}"/>
<origin xyz="0 0 {index}"/><limit lower="-1" upper="1" effort="1" velocity="1"/></joint>
"""


def inspect(folder: Path, inside: str) -> list[str]:
    (folder / "robot.urdf").write_text(f"<robot name='r'>{inside}</robot>")
    return ["inspect", "robot.urdf"]


def urdf(folder: Path, links: int) -> list[str]:
    """Limbs of ten links each."""
    limbs = (LIMB.format(index=index, parent=index - 1 if index % 10 else 0) for index in range(1, links))
    return inspect(folder, "<link name='l0'/>" + "".join(limbs))


def xacro(folder: Path, links: int) -> list[str]:
    limb = LIMB.format(index="${index}", parent="${index - 1 if index % 10 else 0}")
    calls = "".join(f"<xacro:limb index='{index}'/>" for index in range(1, links))
    return inspect(folder, f"<link name='l0'/><xacro:macro name='limb' params='index'>{limb}</xacro:macro>{calls}")


def ribbon(triangles: int) -> tuple[NDArray[np.float32], NDArray[np.uint32]]:
    """Vertices and triangles."""
    vertices = np.random.default_rng(0).random((triangles + 2, 3), np.float32)
    return vertices, (np.arange(triangles)[:, None] + np.arange(3)).astype(np.uint32)


def show(folder: Path, name: str, contents: bytes) -> list[str]:
    """As a visual, so that no collision shape is made of it."""
    (folder / name).write_bytes(contents)
    return inspect(folder, f"<link name='a'><visual><geometry><mesh filename='{name}'/></geometry></visual></link>")


def binary_stl(folder: Path, triangles: int) -> list[str]:
    vertices, faces = ribbon(triangles)
    records = b"".join(bytes(12) + corners.tobytes() + bytes(2) for corners in vertices[faces])
    return show(folder, "a.stl", bytes(80) + struct.pack("<I", triangles) + records)


def text_stl(folder: Path, triangles: int) -> list[str]:
    vertices, faces = ribbon(triangles)
    lines = [f"vertex {x:g} {y:g} {z:g}\n" for x, y, z in vertices.tolist()]
    loops = (lines[a] + lines[b] + lines[c] for a, b, c in faces.tolist())
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    return show(folder, "a.stl", f"solid\n{facets}endsolid\n".encode())


def obj(folder: Path, triangles: int) -> list[str]:
    vertices, faces = ribbon(triangles)
    lines = [f"v {x:g} {y:g} {z:g}\n" for x, y, z in vertices.tolist()]
    lines += [f"f {a} {b} {c}\n" for a, b, c in (faces + 1).tolist()]
    return show(folder, "a.obj", "".join(lines).encode())


def collada(folder: Path, triangles: int) -> list[str]:
    vertices, faces = ribbon(triangles)
    numbers = " ".join(f"{number:g}" for number in vertices.ravel().tolist())
    indices = " ".join(map(str, faces.ravel().tolist()))
    text = f"""<COLLADA><geometry><mesh><source id="s"><float_array>{numbers}</float_array></source>
    <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
    <triangles><input semantic="VERTEX" source="#v"/><p>{indices}</p></triangles></mesh></geometry></COLLADA>"""
    return show(folder, "a.dae", text.encode())


def gltf(folder: Path, triangles: int) -> list[str]:
    """A primitive for each thousand triangles, all with the same vertices."""
    vertices, faces = ribbon(triangles)
    buffer, parts = vertices.tobytes() + faces.tobytes(), range(triangles // 1000)
    indices = {"bufferView": 0, "componentType": 5125, "count": 3000, "type": "SCALAR"}
    document = {
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1 + part} for part in parts]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": len(vertices), "type": "VEC3"}]
        + [indices | {"byteOffset": vertices.nbytes + 12_000 * part} for part in parts],
        "bufferViews": [{"buffer": 0, "byteLength": len(buffer)}],
        "buffers": [{"uri": "data:;base64," + base64.b64encode(buffer).decode()}],
    }
    return show(folder, "a.gltf", json.dumps(document).encode())


def gmsh(folder: Path, tetrahedra: int) -> list[str]:
    """A twisted column, which is also made into a body and stepped once."""
    count = tetrahedra + 3
    nodes = "".join(f"{1 + k} {np.cos(2.3 * k):g} {np.sin(2.3 * k):g} {0.6 * k:.1f}\n" for k in range(count))
    elements = "".join(f"{k} 4 0 {k} {k + 1} {k + 2} {k + 3}\n" for k in range(1, tetrahedra + 1))
    sections = f"$Nodes\n{count}\n{nodes}$EndNodes\n$Elements\n{tetrahedra}\n{elements}$EndElements\n"
    (folder / "a.msh").write_text(f"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n{sections}")
    body = "name = 'a'\nfile = 'a.msh'\nscale = 0.01\ndensity = 1000\nmodulus = 1e6"
    (folder / "scene.toml").write_text(f"duration = 0.004\n[[flexible]]\n{body}\n")
    return ["run", "scene.toml"]


def fclib(folder: Path, contacts: int) -> list[str]:
    """A global problem of bodies in a row, none of whose contacts closes, so that there is nothing to solve."""
    size = 3 * contacts
    line = np.arange(size)
    matrices = {"M": (line, line), "H": (np.r_[line, line[3:]], np.r_[line, line[:-3]])}
    with h5py.File(folder / "a.hdf5", "w") as file:
        group = file.create_group("fclib_global")
        for name, (rows, columns) in matrices.items():
            parts = {"m": [size], "n": [size], "nz": [len(rows)], "i": rows, "p": columns, "x": np.ones(len(rows))}
            for part, values in parts.items():
                group.create_dataset(f"{name}/{part}", data=values, compression="gzip")
        group["spacedim"], group["vectors/f"] = [3], np.zeros(size)
        group["vectors/w"], group["vectors/mu"] = np.tile([1.0, 0, 0], contacts), np.full(contacts, 0.5)
    return ["solve", "a.hdf5"]


# The usual size, its unit, and the writer.
CASES: dict[str, tuple[int, str, Writer]] = {
    "URDF": (100, "links", urdf),
    "xacro": (100, "macro calls", xacro),
    "STL, binary": (10_000, "triangles", binary_stl),
    "STL, text": (10_000, "triangles", text_stl),
    "OBJ": (10_000, "triangles", obj),
    "COLLADA": (10_000, "triangles", collada),
    "glTF": (10_000, "triangles", gltf),
    "Gmsh": (1000, "tetrahedra", gmsh),
    "FCLIB": (1000, "contacts", fclib),
}


def measure(command: list[str], folder: Path) -> tuple[float, float]:
    """Processor seconds and peak megabytes. GNU time starts the command, whose peak would else begin at Python's."""
    timed = ["/usr/bin/time", "--format", "%U %S %M", *command]
    result = subprocess.run(timed, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode != 0 or "left out" in result.stdout + result.stderr:
        raise SystemExit(f"{command} failed: {result.stderr[-1000:]}{result.stdout[-1000:]}")
    user, system, kilobytes = map(float, result.stderr.split()[-3:])
    return user + system, kilobytes / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", help="starts of their names; by default all")
    parser.add_argument("--command", type=Path, default=Path("target/release/stiction"))
    parser.add_argument("--rounds", type=int, default=3, help="the least of so many runs counts")
    options = parser.parse_args()
    print("| file | usual size | usual | 10 times | 100 times |\n| --- | --- | --- | --- | --- |")
    for name, (usual, unit, write) in CASES.items():
        if not name.startswith(tuple(options.cases or [""])):
            continue
        cells = []
        for factor in 1, 10, 100:
            with tempfile.TemporaryDirectory() as folder:
                command = [str(options.command.resolve()), *write(Path(folder), factor * usual)]
                seconds, megabytes = min(measure(command, Path(folder)) for _ in range(options.rounds))
            cells.append(f"{seconds:.2f} s, {megabytes:.0f} MB")
        print(f"| {name} | {usual:,} {unit} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

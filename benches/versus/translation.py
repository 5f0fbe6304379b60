"""Turns a scenario file into a `Scene`. The start state is Stiction's own, so layouts and random draws agree."""

import math
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from . import parts, urdf
from .common import POSE, ROOT, Trace, columns
from .mechanism import Link, Mechanism, Scene, Shape, as_pose, transform

STEP = 1 / 240
FRICTION = 0.8
FUNCTIONS = {"abs": abs, "max": max, "min": min, "pi": math.pi} | {
    name: getattr(math, name) for name in ("ceil", "cos", "floor", "radians", "sin", "sqrt", "tan")
}


@dataclass(frozen=True)
class Source:
    """A scenario file of this repository, with values to change as `--set` does."""

    file: str
    changes: dict[str, float | str] = field(default_factory=dict)
    # Seconds at the start that are neither timed nor judged.
    lead_in: float = 0.0

    @property
    def path(self) -> Path:
        return ROOT / self.file

    @property
    def step(self) -> float:
        return float(self.document().get("step", STEP))

    def assignments(self) -> list[str]:
        return [f"{path}={value}" for path, value in self.changes.items()]

    def has_concave_parts(self) -> bool:
        shapes = (body.get("shape", {}) for body in self.document().get("body", []))
        return any(shape.get("type") in ("bolt", "nut", "dish") for shape in shapes)

    def document(self) -> dict[str, Any]:
        document = tomllib.loads(self.path.read_text(encoding="utf-8"))
        for path, value in self.changes.items():
            *tables, key = ["parameters", path] if path in document.get("parameters", {}) else path.split(".")
            place: Any = document
            for name in tables:
                is_list = isinstance(place, list)
                place = next(item for item in place if item["name"] == name) if is_list else place.setdefault(name, {})
            place[key] = value
        return document


def evaluate(value: Any, names: dict[str, Any]) -> Any:
    """A number, an expression or a list of those. The files are the repository's own, so Python may read them."""
    if isinstance(value, list):
        return [evaluate(item, names) for item in value]
    return eval(value.replace("^", "**"), {"__builtins__": {}}, FUNCTIONS | names) if isinstance(value, str) else value


def placement(table: dict[str, Any], names: dict[str, Any]) -> list[float]:
    return as_pose(transform(*(evaluate(table.get(key, [0, 0, 0]), names) for key in ("position", "rpy"))))


def body_link(table: dict[str, Any], names: dict[str, Any], meshes: Path, wedges: int) -> Link:
    shapes: list[Shape] = []
    for part in table.get("shapes") or [table["shape"]]:
        center = np.zeros(3)
        if part["type"] == "sphere":
            radius = evaluate(part["radius"], names)
            shapes.append(Shape("sphere", placement(part, names), [radius]))
            volume, inertia = 4 / 3 * math.pi * radius**3, 0.4 * radius**2 * np.eye(3)
        elif part["type"] == "box":
            size = np.array(evaluate(part["size"], names))
            shapes.append(Shape("box", placement(part, names), (size / 2).tolist()))
            volume, inertia = size.prod(), np.diag(size @ size - size**2) / 12
        else:
            file = parts.mesh_file(meshes, table["name"])
            shapes += parts.wedges(part, wedges) if wedges else [Shape("mesh", file=str(file))]
            volume, center, inertia = parts.mesh_properties(file)
    if table.get("fixed"):
        return Link(0.0, [0.0] * 3, np.zeros((3, 3)).tolist(), shapes)
    if "shapes" in table or {"position", "rpy"} & table["shape"].keys():
        raise ValueError(f'"{table["name"]}" moves, so the peers need it to be one shape at its origin')
    mass = evaluate(table["mass"], names) if "mass" in table else evaluate(table["density"], names) * volume
    return Link(float(mass), center.tolist(), (mass * inertia).tolist(), shapes)


def robot_links(table: dict[str, Any], name: str, folder: Path, start: Trace) -> list[Link]:
    file, controller = table["urdf"], table["controller"]
    links = urdf.read_links(folder / file if file.endswith(".urdf") else ROOT / f"robots/{file}/{file}.urdf", name)
    for joint in (link.joint for link in links if link.joint):
        joint.position, target = float(start[f"{joint.name}.q"][0]), controller.get("target", {})
        joint.target = target.get(joint.name.partition(".")[2], joint.position) if isinstance(target, dict) else target
        joint.stiffness, joint.damping = controller["stiffness"], controller["damping"]
    return links


def translate(source: Source, start: Trace, meshes: Path, wedges: int = 0) -> Scene:
    """Concave parts become the mesh files in `meshes`, or else dishes are cut into `wedges` convex pieces."""
    document = source.document()
    parameters: dict[str, Any] = {}
    for key, value in document.get("parameters", {}).items():
        parameters[key] = evaluate(value, parameters)

    mechanisms = []
    for table in document.get("body", []) + document.get("robot", []):
        for index in range(round(evaluate(table.get("count", 1), parameters))):
            name, names = table["name"] + (str(index) if "count" in table else ""), parameters | {"i": index}
            if is_robot := "urdf" in table:
                links, floating = robot_links(table, name, source.path.parent, start), table.get("base") == "floating"
            else:
                links, floating = [body_link(table, names, meshes, wedges)], not table.get("fixed")
            if floating:
                keys = (POSE, ("vx", "vy", "vz"), ("wx", "wy", "wz"))
                pose, velocity, spin = (columns(start, name, group)[0].tolist() for group in keys)
            else:
                pose, velocity, spin = placement(table, names), [0.0] * 3, [0.0] * 3
            friction = evaluate(table.get("friction", FRICTION), names)
            weightless = is_robot and not floating
            mechanisms.append(Mechanism(name, links, floating, friction, pose, velocity, spin, weightless))
    return Scene(
        step=source.step,
        steps=round(evaluate(document["duration"], parameters) / source.step),
        lead_in=round(source.lead_in / source.step),
        gravity=evaluate(document.get("gravity", [0, 0, -9.81]), parameters),
        ground_friction=document["ground"].get("friction", FRICTION) if "ground" in document else None,
        mechanisms=mechanisms,
    )

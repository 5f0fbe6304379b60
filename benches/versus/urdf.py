"""Reads the benchmark's robots: primitive shapes, and hinges and sliders with limits."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from .common import Array
from .mechanism import Joint, Link, Shape, as_pose, transform


def numbers(parent: ElementTree.Element, tag: str, key: str, default: str | None = None) -> list[float]:
    element = parent.find(tag)
    text = default if element is None else element.get(key, default)
    if text is None:
        raise ValueError(f'"{parent.get("name")}" has no `{key}` in <{tag}>')
    return [float(word) for word in text.split()]


def origin(element: ElementTree.Element) -> Array:
    return transform(numbers(element, "origin", "xyz", "0 0 0"), numbers(element, "origin", "rpy", "0 0 0"))


def shape(collision: ElementTree.Element, placement: Array) -> Shape:
    (geometry,) = collision.findall("geometry/*")
    if geometry.tag == "box":
        half_sizes = [float(word) / 2 for word in geometry.attrib["size"].split()]
    else:
        half_sizes = [float(geometry.attrib["radius"])]
        if geometry.tag != "sphere":
            half_sizes.append(float(geometry.attrib["length"]) / 2)
    return Shape(geometry.tag, as_pose(placement @ origin(collision)), half_sizes)


def add_mass(link: Link, inertial: ElementTree.Element, placement: Array) -> None:
    (mass,), frame = numbers(inertial, "mass", "value"), placement @ origin(inertial)
    if mass == 0:
        return
    keys = [["ixx", "ixy", "ixz"], ["ixy", "iyy", "iyz"], ["ixz", "iyz", "izz"]]
    own = np.array([[numbers(inertial, "inertia", key)[0] for key in row] for row in keys])
    total, apart = link.mass + mass, frame[:3, 3] - link.center
    parallel_axis = link.mass * mass / total * (apart @ apart * np.eye(3) - np.outer(apart, apart))
    link.inertia = (link.inertia + frame[:3, :3] @ own @ frame[:3, :3].T + parallel_axis).tolist()
    link.mass, link.center = total, (link.center + apart * mass / total).tolist()


def joint(element: ElementTree.Element, robot: str, parent: int, placement: Array) -> Joint:
    mimic = element.find("mimic")
    if element.get("type") not in ("revolute", "prismatic") or (mimic is not None and len(mimic.attrib) > 1):
        raise ValueError(f'the peers are given no joint like "{element.get("name")}"')
    return Joint(
        name=f"{robot}.{element.attrib['name']}",
        parent=parent,
        origin=as_pose(placement),
        slides=element.get("type") == "prismatic",
        axis=numbers(element, "axis", "xyz"),
        limits=numbers(element, "limit", "lower") + numbers(element, "limit", "upper"),
        effort=numbers(element, "limit", "effort")[0],
        passive_damping=numbers(element, "dynamics", "damping", "0")[0],
        leader=None if mimic is None else f"{robot}.{mimic.attrib['joint']}",
    )


def read_links(path: Path, robot: str) -> list[Link]:
    """Depth first, with the links on fixed joints merged into their parents."""
    root = ElementTree.parse(path).getroot()
    elements = {link.attrib["name"]: link for link in root.findall("link")}
    edges = [
        (element, element.findall("parent")[0].attrib["link"], element.findall("child")[0].attrib["link"])
        for element in root.findall("joint")
    ]
    links: list[Link] = []

    def start(carrier: Joint | None) -> int:
        links.append(Link(0.0, [0.0] * 3, np.zeros((3, 3)).tolist(), [], carrier))
        return len(links) - 1

    def grow(name: str, index: int, placement: Array) -> None:
        for inertial in elements[name].findall("inertial"):
            add_mass(links[index], inertial, placement)
        links[index].shapes += [shape(collision, placement) for collision in elements[name].findall("collision")]
        for element, parent, child in edges:
            if parent == name and element.get("type") == "fixed":
                grow(child, index, placement @ origin(element))
            elif parent == name:
                grow(child, start(joint(element, robot, index, placement @ origin(element))), np.eye(4))

    (base,) = elements.keys() - {child for _, _, child in edges}
    grow(base, start(None), np.eye(4))
    return links

//! COLLADA: the geometry of its scene, with diffuse colours.

use super::{Color, Drawing, SKINS, TEXTURES, Triangle, polygon};
use crate::error::excerpt;
use crate::{Error, markup};
use nalgebra::{Matrix4, Rotation3, Unit, Vector3};
use roxmltree::Node;
use std::cell::Cell;
use std::collections::HashMap;
use std::path::Path;
use std::str::FromStr;

/// The units of work for an element that is looked through.
const ELEMENT: usize = 4;

struct Reader<'a> {
    path: &'a Path,
    /// By tag and id, since exporters give one id to things of different kinds.
    identified: HashMap<(&'a str, &'a str), Node<'a, 'a>>,
    /// What has been done since it was last paid for.
    work: Cell<usize>,
}

fn children<'a>(node: Node<'a, 'a>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| child.tag_name().name() == tag)
}

fn within<'a>(node: Node<'a, 'a>, tag: &str) -> Option<Node<'a, 'a>> {
    node.descendants().find(|inner| inner.tag_name().name() == tag)
}

pub(super) fn read(bytes: &[u8], path: &Path, drawing: &mut Drawing) -> Result<(), Error> {
    let text = markup::mend(&crate::text::decode(bytes), path, &mut Default::default())?;
    let document = markup::parse(&text, path)?;
    let root = document.root_element();
    let identified =
        root.descendants().rev().filter_map(|node| Some(((node.tag_name().name(), node.attribute("id")?), node)));
    let reader = Reader { path, identified: identified.collect(), work: Cell::new(0) };

    let mut metres = 1.0;
    if let Some(unit) = children(root, "asset").flat_map(|asset| children(asset, "unit")).next() {
        let written = unit.attribute("meter").unwrap_or("1");
        let size = written.trim().replace(',', ".").parse().ok().filter(|size: &f64| *size > 0.0 && size.is_finite());
        metres = size.ok_or_else(|| reader.error(unit, &format!("meter=\"{written}\" must be a positive number")))?;
    }
    let transform = Matrix4::new_scaling(metres);
    let chosen =
        within(root, "instance_visual_scene").and_then(|scene| reader.target(scene, "url", "visual_scene").ok());
    match chosen.or_else(|| within(root, "visual_scene")) {
        Some(scene) => reader.node(scene, transform, 0, drawing),
        None => {
            let mut geometries = root.descendants().filter(|node| node.tag_name().name() == "geometry");
            geometries.try_for_each(|geometry| reader.geometry(geometry, geometry, &transform, drawing))
        }
    }
}

impl<'a> Reader<'a> {
    fn error(&self, node: Node<'_, '_>, cause: &str) -> Error {
        let line = node.document().text_pos_at(node.range().start).row as usize;
        self.work.update(|work| work + node.range().start);
        Error::new(self.path, Some(line), excerpt(&format!("<{}>: {cause}", node.tag_name().name())))
    }

    /// Counts the work of looking through an element, which each of its instances does again.
    fn visit(&self, node: Node<'a, 'a>) -> Node<'a, 'a> {
        self.work.update(|work| work + ELEMENT * node.descendants().len());
        node
    }

    fn pay(&self, node: Node<'_, '_>, drawing: &mut Drawing) -> Result<(), Error> {
        drawing.spend(self.work.take()).map_err(|cause| self.error(node, &cause))
    }

    fn find(&self, tag: &'a str, address: &'a str) -> Option<Node<'a, 'a>> {
        self.work.update(|work| work + address.len());
        Some(self.visit(*self.identified.get(&(tag, address.trim_start_matches('#')))?))
    }

    /// The element that an attribute refers to.
    fn target(&self, node: Node<'a, 'a>, attribute: &str, tag: &'a str) -> Result<Node<'a, 'a>, Error> {
        let address = node.attribute(attribute).unwrap_or_default();
        self.find(tag, address).ok_or_else(|| self.error(node, &format!("the file has no <{tag}> \"{address}\"")))
    }

    fn list<T: FromStr>(&self, node: Node<'_, '_>) -> Result<Vec<T>, Error> {
        // Spaces separate the numbers, so a comma can only be the decimal one of the exporter's locale.
        let number = |word: &str| {
            let parsed = word.parse().or_else(|_| word.replace(',', ".").parse());
            parsed.map_err(|_| self.error(node, &format!("\"{word}\" is not a valid number")))
        };
        let text = node.text().unwrap_or_default();
        self.work.update(|work| work + text.len());
        text.split_ascii_whitespace().map(number).collect()
    }

    fn whole(&self, node: Node<'_, '_>, attribute: &str) -> Result<Option<usize>, Error> {
        let parse = |text: &str| {
            let number = text.trim().parse::<u32>().map(|number| number as usize);
            number.map_err(|_| self.error(node, &format!("{attribute}=\"{text}\" must be a whole number")))
        };
        node.attribute(attribute).map(parse).transpose()
    }

    fn node(
        &self,
        node: Node<'a, 'a>,
        mut transform: Matrix4<f64>,
        depth: usize,
        drawing: &mut Drawing,
    ) -> Result<(), Error> {
        drawing.enter(depth).map_err(|cause| self.error(node, &cause))?;
        for child in node.children() {
            let tag = child.tag_name().name();
            if !["matrix", "translate", "rotate", "scale", "lookat", "skew"].contains(&tag) {
                continue;
            }
            self.pay(child, drawing)?;
            transform *= match (tag, &self.list::<f64>(child)?[..]) {
                ("matrix", rows) if rows.len() == 16 => Matrix4::from_row_slice(rows),
                ("translate", &[x, y, z]) => Matrix4::new_translation(&Vector3::new(x, y, z)),
                ("scale", &[x, y, z]) => Matrix4::new_nonuniform_scaling(&Vector3::new(x, y, z)),
                ("rotate", &[x, y, z, degrees]) => Unit::try_new(Vector3::new(x, y, z), 0.0)
                    .map_or(Matrix4::identity(), |axis| Rotation3::from_axis_angle(&axis, degrees.to_radians()).into()),
                // These aim cameras and lights.
                ("lookat" | "skew", _)
                    if within(self.visit(node), "instance_geometry").or(within(node, "instance_node")).is_none() =>
                {
                    continue;
                }
                ("lookat" | "skew", _) => return Err(self.error(child, "this transform is not read; export matrices")),
                _ => return Err(self.error(child, "it has too few or too many numbers")),
            };
        }
        for child in node.children() {
            match child.tag_name().name() {
                "node" => self.node(child, transform, depth + 1, drawing)?,
                "instance_node" => self.node(self.target(child, "url", "node")?, transform, depth + 1, drawing)?,
                "instance_geometry" => {
                    self.geometry(self.target(child, "url", "geometry")?, child, &transform, drawing)?
                }
                "instance_controller" => {
                    let controller = self.target(child, "url", "controller")?;
                    let skin = within(controller, "skin").or(within(controller, "morph")).unwrap_or(controller);
                    let bind = within(skin, "bind_shape_matrix").map(|matrix| self.list(matrix)).transpose()?;
                    let bind = bind
                        .filter(|rows| rows.len() == 16)
                        .map_or(Matrix4::identity(), |rows| Matrix4::from_row_slice(&rows));
                    self.geometry(self.target(skin, "source", "geometry")?, child, &(transform * bind), drawing)?;
                    drawing.notes.insert(SKINS);
                }
                _ => {}
            }
            self.pay(child, drawing)?;
        }
        Ok(())
    }

    fn geometry(
        &self,
        geometry: Node<'a, 'a>,
        instance: Node<'a, 'a>,
        transform: &Matrix4<f64>,
        drawing: &mut Drawing,
    ) -> Result<(), Error> {
        if let Some(other) = children(geometry, "brep").chain(children(geometry, "convex_mesh")).next() {
            return Err(self.error(other, "only a <mesh> is read; export polygons"));
        }
        // Some exporters use the same ids in every geometry, so its own sources come first.
        let own = children(geometry, "mesh").flat_map(|mesh| children(mesh, "source"));
        let (mut own_sources, mut sources) = (HashMap::new(), HashMap::new());
        own.for_each(|source| _ = own_sources.entry(source.attribute("id")).or_insert(source));
        for faces in children(geometry, "mesh").flat_map(|mesh| mesh.children()) {
            let is_faces =
                ["triangles", "polylist", "polygons", "trifans", "tristrips"].contains(&faces.tag_name().name());
            if !is_faces || self.whole(faces, "count")? == Some(0) {
                continue;
            }
            let input = |node, semantic: &str| {
                let found = children(node, "input").find(|input| input.attribute("semantic") == Some(semantic));
                found.ok_or_else(|| self.error(node, &format!("it has no {semantic} input")))
            };
            let vertex = input(faces, "VERTEX")?;
            let source =
                self.target(input(self.target(vertex, "source", "vertices")?, "POSITION")?, "source", "source")?;
            let source = own_sources.get(&source.attribute("id")).copied().unwrap_or(source);
            if let std::collections::hash_map::Entry::Vacant(entry) = sources.entry(source.id()) {
                entry.insert(self.positions(source)?);
            }
            let triangles =
                self.triangles(faces, self.whole(vertex, "offset")?.unwrap_or(0), &sources[&source.id()], drawing)?;
            let color = self.color(faces, instance, drawing);
            drawing.place(&triangles, transform, color).map_err(|cause| self.error(faces, &cause))?;
            self.pay(faces, drawing)?;
        }
        self.pay(geometry, drawing)
    }

    fn positions(&self, source: Node<'a, 'a>) -> Result<Vec<Vector3<f64>>, Error> {
        let array = within(source, "float_array").ok_or_else(|| self.error(source, "<float_array> is missing"))?;
        let (numbers, accessor) = (self.list::<f64>(array)?, within(source, "accessor").unwrap_or(source));
        if let Some(count) = self.whole(array, "count")?.filter(|&count| count > numbers.len()) {
            return Err(self.error(array, &format!("count=\"{count}\", but it holds {} numbers", numbers.len())));
        }
        let (stride, offset) =
            (self.whole(accessor, "stride")?.unwrap_or(3), self.whole(accessor, "offset")?.unwrap_or(0));
        if stride < 3 {
            return Err(self.error(accessor, &format!("stride=\"{stride}\" is too short for a position")));
        }
        let points = numbers.get(offset..).unwrap_or_default().chunks(stride).filter_map(|point| point.first_chunk());
        Ok(points.map(|&point: &[f64; 3]| point.into()).collect())
    }

    /// Each corner has one index for each input, and its position's is at `offset`.
    fn triangles(
        &self,
        faces: Node<'a, 'a>,
        offset: usize,
        positions: &[Vector3<f64>],
        drawing: &mut Drawing,
    ) -> Result<Vec<Triangle>, Error> {
        let mut stride = 1;
        for input in children(faces, "input") {
            stride = stride.max(self.whole(input, "offset")?.unwrap_or(0) + 1);
        }
        if let Some(holed) = children(faces, "ph").next() {
            return Err(self.error(holed, "polygons with holes are not read; export triangles"));
        }
        let (mut runs, mut corner_count) = (Vec::new(), 0);
        for list in children(faces, "p") {
            let indices = self.list::<usize>(list)?;
            if indices.len() % stride != 0 {
                return Err(self.error(list, "it ends in the middle of a corner"));
            }
            // No kind of face makes fewer triangles than this.
            corner_count += indices.len() / stride;
            drawing.check_room(corner_count / 3).map_err(|cause| self.error(list, &cause))?;
            let corner = |indices: &[usize]| {
                let unknown =
                    || self.error(list, &format!("there is no vertex {} among {}", indices[offset], positions.len()));
                positions.get(indices[offset]).copied().ok_or_else(unknown)
            };
            runs.push(indices.chunks(stride).map(corner).collect::<Result<Vec<_>, _>>()?);
        }
        let (mut triangles, count) = (Vec::new(), self.whole(faces, "count")?.unwrap_or(0));
        let short = || self.error(faces, &format!("count=\"{count}\", but it has too few corners for that"));
        let mut fill = |corners: &[Vector3<f64>], triangles: &mut Vec<Triangle>| {
            let work = polygon::fill(corners, triangles, drawing.room_for_work());
            drawing.spend(work).map_err(|cause| self.error(faces, &cause))
        };
        match faces.tag_name().name() {
            "triangles" => {
                let corners = runs.concat();
                let (whole, rest) = corners.as_chunks();
                triangles =
                    Some(whole.to_vec()).filter(|whole| rest.is_empty() && whole.len() >= count).ok_or_else(short)?;
            }
            "polylist" => {
                let sizes =
                    within(faces, "vcount").map(|sizes| self.list::<usize>(sizes)).transpose()?.unwrap_or_default();
                let corners = runs.concat();
                let mut rest = &corners[..];
                for &size in &sizes {
                    fill(rest.split_off(..size).ok_or_else(short)?, &mut triangles)?;
                }
                if sizes.len() < count {
                    return Err(short());
                }
            }
            "tristrips" => runs.iter().for_each(|run| polygon::strip(run, &mut triangles)),
            "trifans" => runs.iter().for_each(|run| polygon::fan(run, &mut triangles)),
            _ => runs.iter().try_for_each(|run| fill(run, &mut triangles))?,
        }
        Ok(triangles)
    }

    /// Always opaque: exporters disagree on which way transparency counts.
    fn color(&self, faces: Node<'a, 'a>, instance: Node<'a, 'a>, drawing: &mut Drawing) -> Option<Color> {
        let symbol = faces.attribute("material")?;
        let binding = self.visit(instance).descendants().find(|node| node.attribute("symbol") == Some(symbol));
        let name = binding.and_then(|binding| binding.attribute("target")).unwrap_or(symbol);
        let effect = within(self.find("material", name)?, "instance_effect")?.attribute("url")?;
        let diffuse = within(self.find("effect", effect)?, "diffuse")?;
        if within(diffuse, "texture").is_some() {
            drawing.color_notes.insert(TEXTURES);
        }
        let &[red, green, blue] = self.list(within(diffuse, "color")?).ok()?.first_chunk()?;
        Some([red, green, blue, 1.0])
    }
}

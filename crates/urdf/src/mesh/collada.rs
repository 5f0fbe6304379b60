//! COLLADA: the geometry of its scene, with diffuse colours and textures.

use super::{Corner, Drawing, LINES, Paint, SCENES, SKINS, Triangle, polygon};
use crate::error::excerpt;
use crate::{Error, markup};
use nalgebra::{Matrix4, Rotation3, Unit, Vector3};
use roxmltree::Node;
use std::borrow::Cow;
use std::cell::Cell;
use std::collections::HashMap;
use std::path::Path;
use std::str::FromStr;

/// The units of work for an element that is looked through.
const ELEMENT: usize = 4;
const UNCOUNTED: &str = "corners beyond the faces that it counts are ignored";
const INSTANCES: [&str; 3] = ["instance_geometry", "instance_controller", "instance_node"];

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

/// Of a `<unit>`, in metres.
fn size(unit: Node<'_, '_>) -> Option<f64> {
    let written = unit.attribute("meter").unwrap_or("1");
    written.trim().replace(',', ".").parse().ok().filter(|size: &f64| *size > 0.0 && size.is_finite())
}

/// The ids that an address may mean. It is a URI, but exporters also copy an id into it unescaped.
fn ids(address: &str) -> [Cow<'_, str>; 2] {
    let written = address.trim_start_matches('#');
    [written.into(), percent_encoding::percent_decode_str(written).decode_utf8_lossy()]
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
        let refusal = || reader.error(unit, &format!("meter=\"{written}\" must be a positive number"));
        metres = size(unit).ok_or_else(refusal)?;
    }
    let all = |tag: &'static str| root.descendants().filter(move |node| node.tag_name().name() == tag);
    if all("asset").flat_map(|asset| children(asset, "unit")).any(|unit| size(unit) != Some(metres)) {
        drawing.notes.insert("the <unit> of a part is ignored, and that of the file is used");
    }
    let transform = Matrix4::new_scaling(metres);
    let chosen =
        within(root, "instance_visual_scene").and_then(|scene| reader.target(scene, "url", "visual_scene").ok());
    if chosen.is_none() && all("visual_scene").nth(1).is_some() {
        drawing.notes.insert(SCENES);
    }
    match chosen.or_else(|| within(root, "visual_scene")) {
        Some(scene) => reader.node(scene, transform, 0, drawing),
        None => all("geometry").try_for_each(|geometry| reader.geometry(geometry, geometry, &transform, drawing)),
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
        let identified: &HashMap<(&str, &str), Node<'a, 'a>> = &self.identified;
        Some(self.visit(ids(address).iter().find_map(|id| identified.get(&(tag, &**id)).copied())?))
    }

    /// The element that an attribute refers to.
    fn target(&self, node: Node<'a, 'a>, attribute: &str, tag: &'a str) -> Result<Node<'a, 'a>, Error> {
        let address = node.attribute(attribute).unwrap_or_default();
        self.find(tag, address).ok_or_else(|| self.error(node, &format!("the file has no <{tag}> \"{address}\"")))
    }

    /// The same, looked for among the children of `home` first, since some exporters use the same ids in every geometry.
    fn own_target(&self, home: Node<'a, 'a>, node: Node<'a, 'a>, tag: &'static str) -> Result<Node<'a, 'a>, Error> {
        let address = node.attribute("source").unwrap_or_default();
        let ids = ids(address);
        let is_meant = |own: &Node<'_, '_>| own.attribute("id").is_some_and(|id| ids.iter().any(|meant| meant == id));
        let mut looked = home.children().inspect(|_| self.work.update(|work| work + ELEMENT + address.len() / 16));
        let own = looked.find(|own| own.tag_name().name() == tag && is_meant(own));
        own.map_or_else(|| self.target(node, "source", tag), |own| Ok(self.visit(own)))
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
                ("lookat" | "skew", _) if INSTANCES.iter().all(|tag| within(self.visit(node), tag).is_none()) => {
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
                "instance_controller" => self.controller(child, transform, drawing)?,
                _ => {}
            }
            self.pay(child, drawing)?;
        }
        Ok(())
    }

    /// The geometry under a skin, a morph, or a skin over a morph.
    fn controller(
        &self,
        instance: Node<'a, 'a>,
        mut transform: Matrix4<f64>,
        drawing: &mut Drawing,
    ) -> Result<(), Error> {
        let mut deformer = self.target(instance, "url", "controller")?;
        let mut morph = within(deformer, "morph");
        if let Some(skin) = within(deformer, "skin") {
            if let Some(bind) = within(skin, "bind_shape_matrix") {
                match &self.list(bind)?[..] {
                    [] => {}
                    rows if rows.len() == 16 => transform *= Matrix4::from_row_slice(rows),
                    _ => return Err(self.error(bind, "it has too few or too many numbers")),
                }
            }
            drawing.notes.insert(SKINS);
            deformer = skin;
            let inner = self.find("controller", skin.attribute("source").unwrap_or_default());
            morph = inner.and_then(|inner| within(inner, "morph"));
        }
        if morph.is_some() {
            drawing.notes.insert("a morph's targets are ignored, and its base mesh is read");
        }
        self.geometry(self.target(morph.unwrap_or(deformer), "source", "geometry")?, instance, &transform, drawing)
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
        if children(geometry, "spline").next().is_some() {
            drawing.notes.insert(LINES);
        }
        let (mut sources, mut charts) = (HashMap::new(), HashMap::new());
        for (mesh, faces) in children(geometry, "mesh").flat_map(|mesh| mesh.children().map(move |faces| (mesh, faces)))
        {
            let has_corners =
                || children(faces, "p").any(|list| list.text().is_some_and(|text| !text.trim().is_empty()));
            match faces.tag_name().name() {
                "triangles" | "polylist" | "polygons" | "trifans" | "tristrips" => {}
                "lines" | "linestrips" if has_corners() => {
                    drawing.notes.insert(LINES);
                    continue;
                }
                _ => continue,
            }
            if self.whole(faces, "count")? == Some(0) {
                drawing.notes.extend(has_corners().then_some(UNCOUNTED));
                continue;
            }
            let input = |node, semantic: &str| {
                let found = children(node, "input").find(|input| input.attribute("semantic") == Some(semantic));
                found.ok_or_else(|| self.error(node, &format!("it has no {semantic} input")))
            };
            let vertex = input(faces, "VERTEX")?;
            let vertices = self.own_target(mesh, vertex, "vertices")?;
            let source = self.own_target(mesh, input(vertices, "POSITION")?, "source")?;
            if let std::collections::hash_map::Entry::Vacant(entry) = sources.entry(source.id()) {
                entry.insert(self.positions(source)?);
            }
            // Texture coordinates have indices of their own, or share the vertices'.
            let offset = self.whole(vertex, "offset")?.unwrap_or(0);
            let is_chart = |own: &Node<'_, '_>| own.attribute("semantic") == Some("TEXCOORD");
            let chart = children(faces, "input")
                .find(is_chart)
                .map(|own| (own, self.whole(own, "offset").ok().flatten().unwrap_or(0)));
            let chart = chart.or(children(vertices, "input").find(is_chart).map(|own| (own, offset)));
            let places = chart.map_or((0, &[][..]), |(own, offset)| {
                (
                    offset,
                    &charts
                        .entry(own.attribute("source"))
                        .or_insert_with(|| self.places(mesh, own).unwrap_or_default())[..],
                )
            });
            let triangles = self.triangles(faces, (offset, &sources[&source.id()]), places, drawing)?;
            let paint = self.paint(faces, instance, drawing).unwrap_or_default();
            drawing.place(&triangles, transform, paint).map_err(|cause| self.error(faces, &cause))?;
            self.pay(faces, drawing)?;
        }
        self.pay(geometry, drawing)
    }

    fn positions(&self, source: Node<'a, 'a>) -> Result<Vec<Vector3<f64>>, Error> {
        let accessor = within(source, "accessor").unwrap_or(source);
        // A source may borrow the array of another.
        let array = within(source, "float_array").or_else(|| self.find("float_array", accessor.attribute("source")?));
        let array = array.ok_or_else(|| self.error(source, "<float_array> is missing"))?;
        let numbers = self.list::<f64>(array)?;
        if let Some(count) = self.whole(array, "count")?.filter(|&count| count > numbers.len()) {
            return Err(self.error(array, &format!("count=\"{count}\", but it holds {} numbers", numbers.len())));
        }
        let (stride, offset) =
            (self.whole(accessor, "stride")?.unwrap_or(3), self.whole(accessor, "offset")?.unwrap_or(0));
        let columns = self.columns(accessor)?;
        if stride <= columns[2] {
            return Err(self.error(accessor, &format!("stride=\"{stride}\" is too short for a position")));
        }
        let rows = numbers.get(offset..).unwrap_or_default().chunks(stride).filter(|row| row.len() > columns[2]);
        Ok(rows.map(|row| columns.map(|column| row[column]).into()).collect())
    }

    /// In a texture, from its top left. A fault in them is no reason to refuse the shape.
    fn places(&self, mesh: Node<'a, 'a>, input: Node<'a, 'a>) -> Option<Vec<[f64; 2]>> {
        let source = self.own_target(mesh, input, "source").ok()?;
        let stride = self.whole(within(source, "accessor").unwrap_or(source), "stride").ok()?.unwrap_or(2).max(2);
        let numbers = self.list::<f64>(within(source, "float_array")?).ok()?;
        Some(numbers.chunks_exact(stride).map(|row| [row[0], 1.0 - row[1]]).collect())
    }

    /// Where x, y and z are in each row of numbers. Parameters count by their order, and one with no name is skipped.
    fn columns(&self, accessor: Node<'a, 'a>) -> Result<[usize; 3], Error> {
        let mut named = Vec::new();
        let mut column = 0;
        for parameter in children(accessor, "param") {
            let width = match parameter.attribute("type").unwrap_or_default().trim_start_matches(char::is_alphabetic) {
                "" => 1,
                "2" => 2,
                "3" => 3,
                "4" => 4,
                _ => return Err(self.error(parameter, "its type is no number or vector")),
            };
            if parameter.attribute("name").is_some_and(|name| !name.is_empty()) {
                named.extend(column..column + width);
            }
            column += width;
        }
        match named[..] {
            [x, y, z, ..] => Ok([x, y, z]),
            [] if column <= 3 => Ok([0, 1, 2]),
            _ => Err(self.error(accessor, &format!("a position needs 3 named <param>, not {}", named.len()))),
        }
    }

    /// Each corner has one index for each input, and its position's and its place's are at those offsets.
    fn triangles(
        &self,
        faces: Node<'a, 'a>,
        (offset, positions): (usize, &[Vector3<f64>]),
        (place_offset, places): (usize, &[[f64; 2]]),
        drawing: &mut Drawing,
    ) -> Result<Vec<Triangle>, Error> {
        let mut stride = 1;
        for input in children(faces, "input") {
            stride = stride.max(self.whole(input, "offset")?.unwrap_or(0) + 1);
        }
        if let Some(holed) = children(faces, "ph").next() {
            return Err(self.error(holed, "polygons with holes are not read; export triangles"));
        }
        let mut runs = Vec::new();
        let mut corner_count = 0;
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
                let place = places.get(indices[place_offset]).copied().unwrap_or_default();
                positions.get(indices[offset]).map(|&position| Corner::placed(position, place)).ok_or_else(unknown)
            };
            runs.push(indices.chunks(stride).map(corner).collect::<Result<Vec<_>, _>>()?);
        }
        let mut triangles = Vec::new();
        let count = self.whole(faces, "count")?.unwrap_or(0);
        let short = || self.error(faces, &format!("count=\"{count}\", but it has too few corners for that"));
        let mut fill = |corners: &[Corner], triangles: &mut Vec<Triangle>| {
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
                drawing.notes.extend((!rest.is_empty()).then_some(UNCOUNTED));
            }
            "tristrips" => runs.iter().for_each(|run| polygon::strip(run, &mut triangles)),
            "trifans" => runs.iter().for_each(|run| polygon::fan(run, &mut triangles)),
            _ => runs.iter().try_for_each(|run| fill(run, &mut triangles))?,
        }
        Ok(triangles)
    }

    /// Always opaque: exporters disagree on which way transparency counts.
    fn paint(&self, faces: Node<'a, 'a>, instance: Node<'a, 'a>, drawing: &mut Drawing) -> Option<Paint> {
        let symbol = faces.attribute("material")?;
        let binding = self.visit(instance).descendants().find(|node| node.attribute("symbol") == Some(symbol));
        let name = binding.and_then(|binding| binding.attribute("target")).unwrap_or(symbol);
        let effect = within(self.find("material", name)?, "instance_effect")?.attribute("url")?;
        let effect = self.find("effect", effect)?;
        let diffuse = within(effect, "diffuse")?;
        let color = || {
            self.list(within(diffuse, "color")?).ok()?.first_chunk().map(|&[red, green, blue]| [red, green, blue, 1.0])
        };
        let file =
            within(diffuse, "texture").and_then(|texture| self.image_file(effect, texture.attribute("texture")?));
        let picture = file.and_then(|file| {
            let file =
                percent_encoding::percent_decode_str(file.trim().trim_start_matches("file://")).decode_utf8_lossy();
            drawing.picture(self.path, &file)
        });
        Some(Paint::new(color(), picture))
    }

    /// A texture names a sampler, which names a surface, which names an image. Exporters leave out either of the first two.
    fn image_file(&self, effect: Node<'a, 'a>, mut name: &'a str) -> Option<&'a str> {
        for _ in 0..2 {
            let Some(parameter) = effect.descendants().find(|own| own.attribute("sid") == Some(name)) else { break };
            let text = within(parameter, "source").or(within(parameter, "init_from")).and_then(|own| own.text());
            name = text.or_else(|| within(parameter, "instance_image")?.attribute("url"))?.trim();
        }
        let origin = within(self.find("image", name)?, "init_from")?;
        within(origin, "ref").unwrap_or(origin).text()
    }
}

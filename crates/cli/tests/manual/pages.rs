//! The manual's pages, as their code blocks, links and headings.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use std::path::{Path, PathBuf};

pub struct Block {
    pub language: String,
    pub text: String,
}

#[derive(Default)]
pub struct Page {
    /// From the repository's root.
    pub name: String,
    pub blocks: Vec<Block>,
    pub links: Vec<String>,
    /// As GitHub makes them from the headings.
    pub anchors: Vec<String>,
}

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

pub fn all() -> Vec<Page> {
    let files = std::fs::read_dir(root().join("docs")).unwrap();
    let mut names: Vec<_> = files.map(|file| format!("docs/{}", file.unwrap().file_name().display())).collect();
    names.retain(|name| name.ends_with(".md"));
    names.sort();
    ["README.md".into()].iter().chain(&names).map(|name| read(name)).collect()
}

pub fn read(name: &str) -> Page {
    let source = std::fs::read_to_string(root().join(name)).unwrap();
    let mut page = Page { name: name.into(), ..Page::default() };
    let mut text = String::new();
    let mut language = None;
    for event in Parser::new_ext(&source, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                page.links.push(dest_url.to_string())
            }
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Start(Tag::CodeBlock(kind)) => {
                text.clear();
                language = if let CodeBlockKind::Fenced(word) = kind { Some(word.to_string()) } else { None };
            }
            Event::Text(part) | Event::Code(part) => text += &part,
            Event::End(TagEnd::Heading(_)) => {
                let anchor = text.to_lowercase().replace(' ', "-");
                page.anchors
                    .push(anchor.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), ""));
            }
            Event::End(TagEnd::CodeBlock) => {
                page.blocks.push(Block { language: language.take().unwrap_or_default(), text: text.clone() })
            }
            _ => {}
        }
    }
    page
}

//! A [`State`] as bytes: a heading, a version, little-endian 64-bit words, and a checksum of all that.
//!
//! The words of format 2 are sections, each a tag of eight letters and a list. A tag in capitals holds what a reader must
//! understand. One in small letters holds a cache: without it a run goes on as soundly, though not bit for bit, so a reader
//! skips one that it does not know. A cache whose layout changes takes a new tag. The sections after the first
//! seven are left out while they have nothing to say.
//!
//! What users have stored must open in every later release, so every format's reader stays: `tests/fixtures` holds a
//! snapshot of each.

mod words;

use crate::state::pace::{Pace, Past};
use crate::{Error, Model, State};
use std::borrow::Cow;
use stiction_collision::Memory;
use stiction_dynamics::Kinematics;
use stiction_input::stable_hash;
use words::Stored;

const HEADING: &[u8; 16] = b"stiction state\n\0";
const VERSION: u64 = 2;
const REQUIRED_SECTIONS: usize = 7;

/// How to write and to read one section.
struct Section {
    tag: &'static [u8; 8],
    put: fn(&State, &mut Vec<u64>),
    take: fn(&mut State, &mut &[u64]) -> Option<()>,
}

/// A section of these fields, in this order.
macro_rules! fields {
    ($tag:literal: $($($field:ident).+),*) => {
        Section {
            tag: $tag,
            put: |state, words| { $(state.$($field).+.put(words);)* },
            take: |state, words| {
                $(state.$($field).+ = Stored::take(words)?;)*
                Some(())
            },
        }
    };
}

/// A section of one field, which has no words while that has its default.
macro_rules! optional {
    ($tag:literal: $($field:ident).+) => {
        Section {
            put: |state, words| {
                if !is_default(&state.$($field).+) {
                    state.$($field).+.put(words);
                }
            },
            ..fields!($tag: $($field).+)
        }
    };
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// In the order in which they are read.
const SECTIONS: [Section; 17] = [
    fields!(b"IDENTITY": identity),
    fields!(b"PHYSICS ": steps, positions, velocities, leads, paces, masses, frictions, is_format_1),
    fields!(b"CONTROLS": loads, drives, cartesian_drives, on_trajectory),
    fields!(b"IMPULSES": joint_impulses, cartesian_impulses, connections, settled),
    fields!(b"OUTPUTS ": readings, means.are_kept, means.efforts, means.wrenches),
    Section {
        tag: b"CONTACTS",
        put: |state, words| words.extend(state.memory.to_words()),
        take: |state, words| Memory::from_words(std::mem::take(words)).map(|memory| state.memory = memory),
    },
    Section {
        tag: b"MEANS   ",
        put: |state, words| words.extend(state.means.contacts.to_words()),
        take: |state, words| Memory::from_words(std::mem::take(words)).map(|memory| state.means.contacts = memory),
    },
    Section {
        tag: b"contacts",
        put: |state, words| words.extend(state.memory.cache_to_words()),
        take: |state, words| state.memory.restore_cache(std::mem::take(words)),
    },
    Section {
        tag: b"means   ",
        put: |state, words| words.extend(state.means.contacts.cache_to_words()),
        take: |state, words| state.means.contacts.restore_cache(std::mem::take(words)),
    },
    Section {
        tag: b"COUPLES ",
        put: |state, words| words.extend(state.memory.couples_to_words()),
        take: |state, words| state.memory.restore_couples(std::mem::take(words)),
    },
    Section {
        tag: b"MEANCOUP",
        put: |state, words| words.extend(state.means.contacts.couples_to_words()),
        take: |state, words| state.means.contacts.restore_couples(std::mem::take(words)),
    },
    optional!(b"PUSHES  ": pushes),
    optional!(b"AMENDED ": amendments),
    optional!(b"DELAYED ": queues),
    optional!(b"TENDONS ": transmissions),
    optional!(b"AIMED   ": amendments.aims),
    optional!(b"LOOKS   ": looks),
];

const FORMAT_1: Section = fields!(b"        ":
    identity, steps, positions, velocities, loads, drives, cartesian_drives, masses, frictions, joint_impulses,
    cartesian_impulses, settled, connections, on_trajectory, readings
);

fn is_cache(tag: &[u8; 8]) -> bool {
    tag[0].is_ascii_lowercase()
}

fn read_format_1(mut words: &[u64]) -> Option<State> {
    let mut state = State { is_format_1: true, ..State::empty() };
    (FORMAT_1.take)(&mut state, &mut words)?;
    state.memory = Memory::from_format_1(&Vec::take(&mut words)?)?;
    words.is_empty().then_some(state)
}

fn read_sections(mut words: &[u64]) -> Option<State> {
    let mut state = State::empty();
    let mut found = [None; SECTIONS.len()];
    while let Some(tag) = u64::take(&mut words).map(u64::to_le_bytes) {
        let length = usize::try_from(u64::take(&mut words)?).ok()?;
        let contents = words.split_off(..length)?;
        match SECTIONS.iter().position(|section| *section.tag == tag) {
            Some(index) if found[index].is_none() => found[index] = Some(contents),
            None if is_cache(&tag) => {}
            _ => return None,
        }
    }
    for (index, (section, contents)) in SECTIONS.iter().zip(found).enumerate() {
        if contents.is_none() && index >= REQUIRED_SECTIONS {
            continue;
        }
        let mut left = contents?;
        (section.take)(&mut state, &mut left).filter(|()| left.is_empty())?;
    }
    Some(state)
}

impl State {
    /// An exact copy to store or to send, which any later release reads too.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut words = vec![VERSION];
        let mut bytes = HEADING.to_vec();
        for section in &SECTIONS {
            words.extend([u64::from_le_bytes(*section.tag), 0]);
            let start = words.len();
            (section.put)(self, &mut words);
            words[start - 1] = (words.len() - start) as u64;
            if words.len() == start {
                words.truncate(start - 2);
            }
        }
        words.iter().for_each(|word| bytes.extend(word.to_le_bytes()));
        bytes.extend(stable_hash(bytes.iter().copied()).to_le_bytes());
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave. Fails if that is damaged, or from a later release with a newer format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let body =
            bytes.strip_prefix(HEADING).ok_or_else(|| Error::new("this is not a snapshot of a Stiction state"))?;
        let (words, rest) = body.as_chunks::<8>();
        let words: Vec<u64> = words.iter().map(|&word| u64::from_le_bytes(word)).collect();
        let state = match words[..] {
            [version, ..] if version > VERSION => {
                return Err(Error::new(format!(
                    "the snapshot has format {version}, but this release reads only up to {VERSION}"
                )));
            }
            [version @ 1..=VERSION, ref contents @ .., checksum]
                if rest.is_empty() && checksum == stable_hash(bytes[..bytes.len() - 8].iter().copied()) =>
            {
                if version == 1 { read_format_1(contents) } else { read_sections(contents) }
            }
            _ => None,
        };
        state.ok_or_else(|| Error::new("the snapshot is damaged or cut short"))
    }

    /// Gives a state of format 1 what only its model can tell. No step of it was divided, and its contacts' arms start
    /// from the origins of shapes that were not centred. One that does not fit is left for [`check`](Self::check) to refuse.
    pub(crate) fn upgraded(&self, model: &Model) -> Cow<'_, Self> {
        if !self.is_format_1 {
            return Cow::Borrowed(self);
        }
        let pace = Pace { past: if self.steps == 0 { Past::Nothing } else { Past::Parts(1) }, ..Pace::default() };
        let leads = model.initial.leads.clone();
        let paces = vec![pace; model.mechanisms.len()];
        let mut state = Self { leads, paces, is_format_1: false, ..self.clone() };
        if state.check(model).is_ok() {
            let mut poses = vec![Kinematics::default(); model.mechanisms.len()];
            for (mechanism, poses) in model.mechanisms.iter().zip(&mut poses) {
                stiction_dynamics::forward_kinematics(
                    &mechanism.tree,
                    &state.positions[mechanism.positions.clone()],
                    poses,
                );
            }
            state.memory.move_origins(|collider| {
                let (mount, centre) = (&model.colliders[collider].mount, &model.colliders[collider].centre);
                (poses[mount.mechanism].poses()[mount.link] * mount.offset).rotation * centre
            });
        }
        Cow::Owned(state)
    }
}

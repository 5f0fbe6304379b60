//! A [`Memory`] as plain words. Stored snapshots hold them, so their order must stay readable.
//!
//! What users can read of the contacts is kept apart from what only spares the next step some work, and may be dropped.

use crate::contact::PairId;
use crate::{Anchor, Contact, Memory, Scene, SkinContact, Vector};

const CONTACT_WORDS: usize = 16;
const CACHE_WORDS: usize = 9;
/// Format 1 had both together, and then each carried pair's stray as a shift and a turn.
const OLD_CONTACT_WORDS: usize = 25;
const OLD_PAIR_WORDS: usize = 10;
/// No length or impulse comes near this, and its square is still finite.
const LARGEST: f64 = 1e100;

fn pair(words: &[u64]) -> Option<PairId> {
    let index = |place: usize| u32::try_from(words[place]).ok();
    Some([index(0)?, index(1)?, index(2)?, index(3)?])
}

fn reals<const N: usize>(words: &[u64]) -> Option<[f64; N]> {
    Some(std::array::from_fn(|index| f64::from_bits(words[index])))
        .filter(|reals| !reals.iter().any(|real| real.is_nan()))
}

fn vectors<const N: usize>(words: &[u64]) -> Option<[Vector; N]> {
    let vectors = std::array::from_fn(|index| Vector::from_fn(|axis, _| f64::from_bits(words[3 * index + axis])));
    Some(vectors).filter(|vectors: &[Vector; N]| !vectors.iter().flatten().any(|real| real.is_nan()))
}

/// With no room, so that it is measured again.
fn contact(pair_words: &[u64], vector_words: &[u64]) -> Option<Contact> {
    let [first, second, normal, impulse] = vectors(vector_words)?;
    Some(Contact {
        pair: pair(pair_words)?,
        key: 0,
        measured_at_end: false,
        arms: [first, second],
        normal,
        gap: 0.0,
        separation: 0.0,
        room: 0.0,
        overlap: 0.0,
        impulse,
        couple: Vector::zeros(),
        stray: Vector::zeros(),
        is_at_start: false,
        revised: false,
        trace: 0,
    })
}

/// `words` are the stray and the four lengths.
fn restore_cache(contact: &mut Contact, key: u64, flags: u64, words: &[u64]) -> Option<()> {
    [contact.stray] = vectors(words)?;
    [contact.gap, contact.separation, contact.room, contact.overlap] = reals(&words[3..])?;
    [contact.measured_at_end, contact.is_at_start, contact.revised] = [1, 2, 4].map(|bit| flags & bit != 0);
    contact.key = key;
    Some(())
}

/// Takes `count` skin contacts off the front of `words`.
fn skin_contacts(words: &mut &[u64], count: u64) -> Option<Vec<SkinContact>> {
    let own = words.split_off(..usize::try_from(count).ok()?.checked_mul(SkinContact::WORDS)?)?;
    own.chunks_exact(SkinContact::WORDS).map(SkinContact::take).collect()
}

fn skin_overlap(word: u64) -> Option<f64> {
    Some(f64::from_bits(word)).filter(|overlap| *overlap >= 0.0)
}

impl Memory {
    /// The number of skin contacts, each of those, and each other contact's pair, arms, normal and impulse.
    pub fn to_words(&self) -> Vec<u64> {
        let mut words = vec![self.skin_contacts.len() as u64];
        self.skin_contacts.iter().for_each(|contact| contact.put(&mut words));
        for contact in &self.contacts {
            words.extend(contact.pair.map(u64::from));
            let vectors = [contact.arms[0], contact.arms[1], contact.normal, contact.impulse];
            words.extend(vectors.iter().flatten().map(|real| real.to_bits()));
        }
        words
    }

    /// Each contact's couple; or nothing, if none has one.
    pub fn couples_to_words(&self) -> Vec<u64> {
        let reals = self.contacts.iter().flat_map(|contact| &contact.couple);
        if reals.clone().all(|&real| real == 0.0) { Vec::new() } else { reals.map(|real| real.to_bits()).collect() }
    }

    /// Adds what [`couples_to_words`](Self::couples_to_words) gave; `None` if that does not fit.
    pub fn restore_couples(&mut self, words: &[u64]) -> Option<()> {
        for (contact, words) in self.contacts.iter_mut().zip(words.chunks_exact(3)) {
            [contact.couple] = vectors(words)?;
        }
        (words.len() == 3 * self.contacts.len()).then_some(())
    }

    /// The skins' overlap (NaN for none), and the rest of each contact.
    pub fn cache_to_words(&self) -> Vec<u64> {
        let mut words = vec![self.skin_overlap.unwrap_or(f64::NAN).to_bits()];
        for contact in &self.contacts {
            let flags = u64::from(contact.measured_at_end)
                | u64::from(contact.is_at_start) << 1
                | u64::from(contact.revised) << 2;
            let lengths = [contact.gap, contact.separation, contact.room, contact.overlap];
            words.extend([contact.key, flags]);
            words.extend(contact.stray.iter().chain(&lengths).map(|real| real.to_bits()));
        }
        words
    }

    /// `None` if these are not what [`to_words`](Self::to_words) gives.
    pub fn from_words(mut words: &[u64]) -> Option<Self> {
        let count = *words.split_off_first()?;
        let skin_contacts = skin_contacts(&mut words, count)?;
        let contacts =
            words.chunks_exact(CONTACT_WORDS).map(|words| contact(words, &words[4..])).collect::<Option<_>>()?;
        words.len().is_multiple_of(CONTACT_WORDS).then_some(Self { contacts, skin_contacts, skin_overlap: None })
    }

    /// Adds what [`cache_to_words`](Self::cache_to_words) gave; `None` if that does not fit.
    pub fn restore_cache(&mut self, words: &[u64]) -> Option<()> {
        let (&overlap, words) = words.split_first().filter(|own| own.1.len() == CACHE_WORDS * self.contacts.len())?;
        self.skin_overlap = skin_overlap(overlap);
        for (contact, words) in self.contacts.iter_mut().zip(words.chunks_exact(CACHE_WORDS)) {
            restore_cache(contact, words[0], words[1], &words[2..])?;
        }
        Some(())
    }

    /// From the words of a snapshot of format 1.
    pub fn from_format_1(words: &[u64]) -> Option<Self> {
        let (&[overlap, skin_count, count], mut words) = words.split_first_chunk()?;
        let skin_contacts = skin_contacts(&mut words, skin_count)?;
        let (contacts, pairs) = words.split_at_checked(usize::try_from(count).ok()?.checked_mul(OLD_CONTACT_WORDS)?)?;
        let read = |words: &[u64]| {
            let mut contact = contact(words, &words[6..])?;
            restore_cache(&mut contact, words[4], words[5], &words[18..])?;
            Some(Contact { stray: Vector::zeros(), ..contact })
        };
        let mut contacts: Vec<_> = contacts.chunks_exact(OLD_CONTACT_WORDS).map(read).collect::<Option<_>>()?;
        for words in pairs.chunks_exact(OLD_PAIR_WORDS) {
            let pair = pair(words)?;
            let [shift, turn] = vectors(&words[4..])?;
            let from = contacts.partition_point(|contact| contact.pair < pair);
            for contact in contacts[from..].iter_mut().take_while(|contact| contact.pair == pair) {
                contact.stray = shift + turn.cross(&contact.arms[0]);
            }
        }
        let memory = Self { contacts, skin_contacts, skin_overlap: skin_overlap(overlap) };
        pairs.len().is_multiple_of(OLD_PAIR_WORDS).then_some(memory)
    }

    /// Whether its normals are of about unit length, and its other numbers of a size that a step can give.
    fn is_sound(&self) -> bool {
        let are_sound = |vectors: &[Vector]| vectors.iter().flatten().all(|real| real.abs() <= LARGEST);
        let is_normal = |normal: &Vector| (0.5..2.0).contains(&normal.norm_squared());
        let rigid = |&Contact { arms, normal, impulse, couple, stray, gap, separation, overlap, .. }: &Contact| {
            is_normal(&normal)
                && are_sound(&[arms[0], arms[1], impulse, couple, stray, Vector::new(gap, separation, overlap)])
        };
        let on_skin = |&SkinContact { patch, other, normal, impulse, drift, gap, overlap, .. }: &SkinContact| {
            let other = match other {
                Anchor::Skin(patch) => patch.weights.into(),
                Anchor::Collider(_, arm) => arm,
            };
            is_normal(&normal)
                && are_sound(&[patch.weights.into(), other, impulse, drift, Vector::new(gap, overlap, 0.0)])
        };
        self.contacts.iter().all(rigid) && self.skin_contacts.iter().all(on_skin)
    }

    /// Whether a step of `scene` could have left it: all its pairs are that scene's, in their order.
    pub fn fits(&self, scene: &Scene) -> bool {
        let holds = |group: u32, collider: u32| {
            scene.groups.get(group as usize).is_some_and(|group| group.colliders.contains(&(collider as usize)))
        };
        let is_known = |pair: PairId| holds(pair[0], pair[2]) && holds(pair[1], pair[3]);
        let mut pairs = self.contacts.iter().map(|contact| contact.pair);
        self.is_sound()
            && pairs.clone().is_sorted()
            && pairs.all(is_known)
            && self.skin_contacts.iter().all(|contact| contact.fits(scene))
    }
}

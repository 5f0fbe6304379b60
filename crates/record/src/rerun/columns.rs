//! Gathered numbers and texts as Arrow's arrays, which take them over without a copy of each.

use super::pen::{Column, column};
use re_sdk::ComponentDescriptor;
use re_sdk::external::arrow::array::{ArrayRef, FixedSizeListArray, Float32Array, ListArray, StringArray, UInt32Array};
use re_sdk::external::arrow::buffer::OffsetBuffer;
use re_sdk::external::arrow::datatypes::{DataType, Field};
use re_sdk_types::datatypes::Rgba32;
use std::mem::take;
use std::sync::Arc;

/// Vectors or quaternions.
pub(super) fn vectors<const N: usize>(values: Vec<[f32; N]>) -> ArrayRef {
    let item = Field::new_list_field(DataType::Float32, false);
    let numbers = Float32Array::from(values.into_flattened());
    Arc::new(FixedSizeListArray::new(item.into(), N as i32, Arc::new(numbers), None))
}

/// Triangles.
pub(super) fn indices(values: Vec<[u32; 3]>) -> ArrayRef {
    let item = Field::new_list_field(DataType::UInt32, false);
    let numbers = UInt32Array::from(values.into_flattened());
    Arc::new(FixedSizeListArray::new(item.into(), 3, Arc::new(numbers), None))
}

/// Lines of `N` points each.
pub(super) fn strips<const N: usize>(lines: Vec<[[f32; 3]; N]>) -> ArrayRef {
    let ends = OffsetBuffer::from_repeated_length(N, lines.len());
    let points = vectors(lines.into_flattened());
    Arc::new(ListArray::new(Field::new_list_field(points.data_type().clone(), false).into(), ends, points, None))
}

pub(super) fn colors(values: Vec<Rgba32>) -> ArrayRef {
    Arc::new(UInt32Array::from_iter_values(values.into_iter().map(|color| color.0)))
}

pub(super) fn texts<Text: AsRef<str>>(values: impl IntoIterator<Item = Text>) -> ArrayRef {
    Arc::new(StringArray::from_iter_values(values))
}

/// Texts of two parts each, with `between` in the middle.
pub(super) fn joined(values: Vec<[&str; 2]>, between: &str) -> ArrayRef {
    let mut bytes = Vec::new();
    let ends = OffsetBuffer::from_lengths(values.into_iter().map(|[first, second]| {
        [first, between, second].into_iter().for_each(|part| bytes.extend_from_slice(part.as_bytes()));
        first.len() + between.len() + second.len()
    }));
    Arc::new(StringArray::new(ends, bytes.into(), None))
}

/// The items of several frames, end to end.
pub(super) struct Frames<Item> {
    items: Vec<Item>,
    lengths: Vec<usize>,
}

impl<Item> Default for Frames<Item> {
    fn default() -> Self {
        Self { items: Vec::new(), lengths: Vec::new() }
    }
}

impl<Item> Frames<Item> {
    pub fn add(&mut self, items: impl IntoIterator<Item = Item>) {
        let before = self.items.len();
        self.items.extend(items);
        self.lengths.push(self.items.len() - before);
    }

    pub fn take(&mut self) -> Self {
        take(self)
    }

    pub fn each<Part>(&self, part: impl FnMut(&Item) -> Part) -> Vec<Part> {
        self.items.iter().map(part).collect()
    }

    pub fn into_column(self, descriptor: ComponentDescriptor, array: impl FnOnce(Vec<Item>) -> ArrayRef) -> Column {
        column(descriptor, array(self.items), self.lengths)
    }

    /// `values` has one for each item.
    pub fn column(&self, descriptor: ComponentDescriptor, values: ArrayRef) -> Column {
        column(descriptor, values, self.lengths.iter().copied())
    }
}

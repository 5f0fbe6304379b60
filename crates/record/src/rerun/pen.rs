//! Columns as Rerun's messages.
//!
//! The SDK's own way sorts, checks and describes every chunk anew, which costs more than the simulation. Our rows are in
//! order, so it describes only the first chunk of each kind, and later ones share that description.

use super::Sent;
use re_log_types::{ArrowMsg, StoreId};
use re_sdk::external::arrow::array::{
    ArrayRef, DurationNanosecondArray, FixedSizeBinaryArray, Int64Array, ListArray, RecordBatch,
};
use re_sdk::external::arrow::buffer::{Buffer, OffsetBuffer};
use re_sdk::external::arrow::datatypes::{Field, Schema, SchemaRef};
use re_sdk::external::re_tuid::Tuid;
use re_sdk::log::{Chunk, ChunkId, LogMsg, TimeColumn};
use re_sdk::time::TimeType;
use re_sdk::{AsComponents, ComponentDescriptor, EntityPath, RecordingStream, SerializedComponentColumn, Timeline};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

pub(super) const ENTITY_KEY: &str = "rerun:entity_path";
const ID_KEY: &str = "rerun:id";

pub(super) type Column = SerializedComponentColumn;
/// Whether a chunk has times, and its components.
type Kind = (bool, Vec<ComponentDescriptor>);

/// Writes to one store, below one path.
#[derive(Clone)]
pub(super) struct Pen {
    stream: RecordingStream,
    pub store: StoreId,
    timeline: Timeline,
    schemas: Arc<Mutex<HashMap<Kind, SchemaRef>>>,
    pub root: EntityPath,
    /// Among simulations that are side by side: what goes before its names, and its place, which shifts its colours.
    pub label: String,
    pub place: usize,
}

/// `values`, cut into rows of these lengths.
pub(super) fn column(
    descriptor: ComponentDescriptor,
    values: ArrayRef,
    lengths: impl IntoIterator<Item = usize>,
) -> Column {
    let item = Field::new_list_field(values.data_type().clone(), true);
    Column::new(ListArray::new(item.into(), OffsetBuffer::from_lengths(lengths), values, None), descriptor)
}

impl Pen {
    pub fn new(stream: &RecordingStream, store: StoreId, timeline: Timeline) -> Self {
        let stream = stream.clone();
        let schemas = Arc::default();
        Self { stream, store, timeline, schemas, root: EntityPath::root(), label: String::new(), place: 0 }
    }

    pub fn forward(&self, message: LogMsg) {
        self.stream.record_msg(message);
    }

    /// Writes what holds at all times.
    pub fn constant(&self, path: impl Into<EntityPath>, value: &dyn AsComponents) -> Sent {
        self.write(&path.into(), None, one_row(value))
    }

    pub fn row(&self, path: impl Into<EntityPath>, time: i64, value: &dyn AsComponents) -> Sent {
        self.write(&path.into(), Some(&[time]), one_row(value))
    }

    /// Writes a row of each column at each of the times, which never fall.
    pub fn rows(&self, path: impl Into<EntityPath>, times: &[i64], columns: impl IntoIterator<Item = Column>) -> Sent {
        self.write(&path.into(), Some(times), columns.into_iter().collect())
    }

    fn write(&self, path: &EntityPath, times: Option<&[i64]>, columns: Vec<Column>) -> Sent {
        let rows = times.map_or(1, <[i64]>::len);
        if rows == 0 {
            return Ok(());
        }
        let pattern = self.schema(times.is_some(), &columns)?;
        let id = ChunkId::new();
        let first = Tuid::new().as_u128();
        let row_ids = (0..rows).map(|row| (first + row as u128).to_be_bytes()).collect::<Vec<_>>().into_flattened();
        let mut arrays: Vec<ArrayRef> = vec![Arc::new(FixedSizeBinaryArray::new(16, Buffer::from_vec(row_ids), None))];
        arrays.extend(times.map(|times| match self.timeline.typ() {
            TimeType::Sequence => Arc::new(Int64Array::from(times.to_vec())) as ArrayRef,
            _ => Arc::new(DurationNanosecondArray::from(times.to_vec())),
        }));
        for field in &pattern.fields()[arrays.len()..] {
            let own = columns.iter().find(|column| column.descriptor.component.as_str() == field.name());
            arrays.push(Arc::new(own.ok_or("a column has lost its name")?.list_array.clone()));
        }
        let mut metadata = pattern.metadata().clone();
        metadata.insert(ID_KEY.into(), id.to_string());
        metadata.insert(ENTITY_KEY.into(), self.root.join(path).to_string());
        let batch = RecordBatch::try_new(Schema::new_with_metadata(pattern.fields().clone(), metadata).into(), arrays)?;
        self.forward(LogMsg::ArrowMsg(
            self.store.clone(),
            ArrowMsg { chunk_id: id.as_tuid(), batch, on_release: None },
        ));
        Ok(())
    }

    /// As the SDK describes such a chunk: its rows' ids, its times, and then its components.
    fn schema(&self, has_times: bool, columns: &[Column]) -> Result<SchemaRef, Box<dyn std::error::Error>> {
        let kind = (has_times, columns.iter().map(|column| column.descriptor.clone()).collect());
        let mut schemas = self.schemas.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = schemas.get(&kind) {
            return Ok(known.clone());
        }
        let times =
            has_times.then(|| (*self.timeline.name(), TimeColumn::new(Some(true), self.timeline, vec![0].into())));
        let first_rows = columns.iter().map(|column| (column.descriptor.clone(), column.list_array.slice(0, 1)));
        let sample = Chunk::from_auto_row_ids(
            ChunkId::new(),
            EntityPath::root(),
            times.into_iter().collect(),
            first_rows.collect(),
        )?;
        Ok(schemas.entry(kind).or_insert(sample.to_record_batch()?.schema()).clone())
    }
}

fn one_row(value: &dyn AsComponents) -> Vec<Column> {
    let batches = value.as_serialized_batches().into_iter();
    batches.map(|batch| column(batch.descriptor, batch.array.clone(), [batch.array.len()])).collect()
}

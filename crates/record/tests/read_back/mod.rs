//! A recording, written to a file and decoded again.

use re_chunk::Chunk;
use re_log_encoding::DecoderApp;
use re_log_types::{LogMsg, StoreKind};
use stiction_record::{Destination, Error};

#[derive(Default)]
pub struct Recording {
    pub data: Vec<Chunk>,
    pub blueprint: Vec<Chunk>,
}

impl Recording {
    pub fn of(record: impl FnOnce(&Destination) -> Result<(), Error>) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut recording = Self::default();
        record(&Destination::File(file.path().into())).unwrap();
        for message in DecoderApp::decode_lazy(std::io::BufReader::new(file.reopen().unwrap())) {
            if let LogMsg::ArrowMsg(store, message) = message.unwrap() {
                let chunks =
                    if store.kind() == StoreKind::Blueprint { &mut recording.blueprint } else { &mut recording.data };
                chunks.push(Chunk::from_arrow_msg(&message).unwrap());
            }
        }
        recording
    }
}

//! All that reading asks of the machine, so that it can be recorded here and repeated elsewhere.

use crate::Error;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// What some reading learned from its machine.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    /// Of each file, by the path that it was opened with.
    pub contents: BTreeMap<OsString, Vec<u8>>,
    /// Where searches led, and the values of variables, by question and subject. Empty answers are left out.
    pub answers: BTreeMap<(String, OsString), Vec<OsString>>,
}

#[derive(Clone, Debug, Default)]
enum Source {
    #[default]
    Machine,
    Recording(Arc<Mutex<Record>>),
    Replaying(Arc<Record>),
}

/// The files and the environment that reading sees; by default this machine's. Clones share one record.
#[derive(Clone, Debug, Default)]
pub struct Disk(Source);

fn lock(record: &Mutex<Record>) -> MutexGuard<'_, Record> {
    record.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Disk {
    /// This machine, with all that is learned from it added to `record`. Files that are in it already need not exist.
    pub fn recording(record: Record) -> Self {
        Self(Source::Recording(Arc::new(Mutex::new(record))))
    }

    /// Nothing but `record`, which is enough to repeat the reading that made it.
    pub fn replaying(record: Arc<Record>) -> Self {
        Self(Source::Replaying(record))
    }

    /// What has been recorded so far.
    pub fn record(&self) -> Record {
        match &self.0 {
            Source::Machine => Record::default(),
            Source::Recording(record) => lock(record).clone(),
            Source::Replaying(record) => Record::clone(record),
        }
    }

    /// A file's contents. A device, or a file over the limit on size, is an error.
    pub fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        let known = |record: &Record| record.contents.get(path.as_os_str()).cloned();
        match &self.0 {
            Source::Machine => stiction_input::read(path),
            Source::Replaying(record) => known(record).ok_or_else(|| std::io::ErrorKind::NotFound.into()),
            Source::Recording(record) => {
                let mut record = lock(record);
                let bytes = known(&record).map_or_else(|| stiction_input::read(path), Ok)?;
                record.contents.entry(path.into()).or_insert_with(|| bytes.clone());
                Ok(bytes)
            }
        }
    }

    /// A file's text, in whichever usual encoding it was saved.
    pub fn read_text(&self, path: &Path) -> Result<String, Error> {
        let bytes =
            self.read(path).map_err(|cause| Error::new(path, None, format!("cannot read the file: {cause}")))?;
        Ok(crate::text::decode(&bytes))
    }

    /// The `contents` of a file that is compiled in; or when replaying, those that it had in the release that recorded it.
    pub fn built_in(&self, name: &str, contents: &[u8]) -> Vec<u8> {
        let key = OsString::from(format!("built-in:{name}"));
        match &self.0 {
            Source::Machine => contents.into(),
            Source::Replaying(record) => record.contents.get(&key).map_or(contents, Vec::as_slice).into(),
            Source::Recording(record) => lock(record).contents.entry(key).or_insert_with(|| contents.into()).clone(),
        }
    }

    /// A file's length in bytes, if reading it would go to the machine.
    pub fn size(&self, path: &Path) -> Option<u64> {
        match self.0 {
            Source::Replaying(_) => None,
            _ => path.metadata().ok().map(|metadata| metadata.len()),
        }
    }

    /// As [`Path::is_file`].
    pub fn is_file(&self, path: &Path) -> bool {
        self.find("file", path, || path.is_file().then(PathBuf::new)).is_some()
    }

    /// As [`Path::exists`].
    pub fn exists(&self, path: &Path) -> bool {
        self.find("exists", path, || path.exists().then(PathBuf::new)).is_some()
    }

    /// The same for all paths to one file.
    pub(crate) fn identity(&self, path: &Path) -> Option<PathBuf> {
        self.find("identity", path, || path.canonicalize().ok())
    }

    /// The answer to a question about `subject`. `look` asks the machine.
    pub(crate) fn ask(
        &self,
        question: &str,
        subject: impl AsRef<OsStr>,
        look: impl FnOnce() -> Vec<OsString>,
    ) -> Vec<OsString> {
        let key = || (question.to_owned(), subject.as_ref().to_owned());
        match &self.0 {
            Source::Machine => look(),
            Source::Replaying(record) => record.answers.get(&key()).cloned().unwrap_or_default(),
            Source::Recording(record) => {
                let answer = look();
                if !answer.is_empty() {
                    lock(record).answers.insert(key(), answer.clone());
                }
                answer
            }
        }
    }

    /// The same for a question whose answer is one path, or none.
    pub(crate) fn find(
        &self,
        question: &str,
        subject: impl AsRef<OsStr>,
        look: impl FnOnce() -> Option<PathBuf>,
    ) -> Option<PathBuf> {
        self.ask(question, subject, || look().into_iter().map(Into::into).collect()).pop().map(Into::into)
    }
}

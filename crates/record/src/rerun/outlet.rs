//! Where a recording's messages go. The SDK's own sinks keep their errors to themselves, and wait for a viewer for ever.

use super::{APPLICATION, Destination, Sent};
use crate::Error;
use crate::whole::WholeFile;
use re_sdk::external::re_log_encoding::{Encoder, EncodingOptions};
use re_sdk::log::LogMsg;
use re_sdk::sink::{GrpcSink, LogSink, SinkFlushError};
use re_sdk::{RecordingStream, RecordingStreamBuilder, SpawnError, SpawnOptions};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const VIEWER_VERSION: &str = "0.36.3";
/// How long a viewer has to take one message.
const PATIENCE: Duration = Duration::from_secs(15);
/// A file's index stays in memory until the end, so a file of more messages than this goes without. Viewers need none.
const MOST_INDEXED: usize = 5000;

type Cause = Box<dyn std::error::Error>;

enum Target {
    File {
        encoder: Box<Encoder<WholeFile>>,
        messages: usize,
    },
    /// A thread that does the waiting, and is left behind if it never ends. It answers each message.
    Viewer {
        messages: Sender<LogMsg>,
        answers: Receiver<Result<(), SinkFlushError>>,
    },
}

impl Target {
    fn file(path: &std::path::Path) -> Result<Self, Cause> {
        let version = re_sdk::build_info().version;
        let file = WholeFile::create(path)?;
        let encoder = Encoder::new_eager(version, EncodingOptions::PROTOBUF_COMPRESSED, file)?.into();
        Ok(Self::File { encoder, messages: 0 })
    }

    fn viewer(url: &str) -> Result<Self, Cause> {
        // Newer viewers print the same service under another name.
        let url = url.trim_end_matches('/').strip_suffix("/relay").map_or(url.into(), |host| format!("{host}/proxy"));
        let address = url.parse()?;
        let (messages, inbox) = channel();
        let (outbox, answers) = channel();
        std::thread::Builder::new().name("viewer".into()).spawn(move || {
            let sink = GrpcSink::new(address);
            for message in inbox {
                sink.send(message);
                outbox.send(sink.flush_blocking(Duration::MAX)).ok();
            }
            // This waits for the viewer to confirm the end.
            drop(sink);
            outbox.send(Ok(())).ok();
        })?;
        Ok(Self::Viewer { messages, answers })
    }

    fn new_viewer() -> Result<Self, Cause> {
        let extra_args = vec!["--bind".into(), "127.0.0.1".into()];
        match re_sdk::spawn(&SpawnOptions { extra_args, ..SpawnOptions::default() }) {
            Err(SpawnError::ExecutableNotFoundInPath { .. }) => Err(format!(
                "there is no `rerun` on the PATH; install it with `pip install rerun-sdk=={VIEWER_VERSION}`, or record to a file"
            )
            .into()),
            spawned => Self::viewer(&format!("rerun+http://127.0.0.1:{}/proxy", spawned?.port)),
        }
    }

    fn send(&mut self, message: LogMsg) -> Sent {
        match self {
            Self::File { encoder, messages } => {
                *messages += 1;
                if *messages > MOST_INDEXED {
                    encoder.do_not_emit_footer();
                }
                encoder.append(&message)?;
                Ok(encoder.flush_blocking()?)
            }
            Self::Viewer { messages, answers } => {
                messages.send(message)?;
                await_answer(answers)
            }
        }
    }

    fn close(self) -> Sent {
        match self {
            Self::File { mut encoder, .. } => Ok(encoder.finish().and_then(|()| encoder.flush_blocking())?),
            Self::Viewer { messages, answers } => {
                drop(messages);
                await_answer(&answers)
            }
        }
    }
}

fn await_answer(answers: &Receiver<Result<(), SinkFlushError>>) -> Sent {
    match answers.recv_timeout(PATIENCE) {
        Err(RecvTimeoutError::Timeout) => Err(format!("the viewer has taken nothing for {PATIENCE:?}").into()),
        answer => Ok(answer?.map_err(|cause| format!("the viewer is absent or has closed ({cause})"))?),
    }
}

/// The target until it is closed, or why it failed. What comes after a failure is discarded.
#[derive(Clone)]
struct Sink(Arc<Mutex<Result<Option<Target>, String>>>);

impl Sink {
    fn lock(&self) -> MutexGuard<'_, Result<Option<Target>, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn close(&self) -> Sent {
        self.lock().as_mut().map_err(|cause| cause.as_str())?.take().map_or(Ok(()), Target::close)
    }
}

impl LogSink for Sink {
    fn send(&self, message: LogMsg) {
        let mut state = self.lock();
        if let Ok(Some(target)) = &mut *state
            && let Err(cause) = target.send(message)
        {
            *state = Err(cause.to_string());
        }
    }

    fn flush_blocking(&self, _: Duration) -> Result<(), SinkFlushError> {
        self.lock().as_ref().map(drop).map_err(SinkFlushError::failed)
    }
}

/// A stream that tells of its failures, and never waits long for a viewer.
pub(super) struct Outlet {
    pub stream: RecordingStream,
    sink: Sink,
    /// For messages.
    label: String,
}

impl Outlet {
    pub fn open(destination: &Destination, name: &str) -> Result<Self, Error> {
        let (target, label) = match destination {
            Destination::File(path) => (Target::file(path), path.display().to_string()),
            Destination::Connect(url) => (Target::viewer(url), url.clone()),
            Destination::Viewer => (Target::new_viewer(), "the viewer".into()),
        };
        let blame = |cause: Cause| Error(format!("{label}: cannot start the recording: {cause}"));
        let sink = Sink(Arc::new(Mutex::new(Ok(Some(target.map_err(blame)?)))));
        let sinks: Vec<Box<dyn LogSink>> = vec![Box::new(sink.clone())];
        let stream = RecordingStreamBuilder::new(APPLICATION).recording_name(name).enabled(true).set_sinks(sinks);
        Ok(Self { stream: stream.map_err(|cause| blame(cause.into()))?, sink, label })
    }

    /// Leaves a file without an index, whose making costs more than the rest of a short recording with many entities.
    pub fn forgo_index(&self) {
        if let Ok(Some(Target::File { encoder, .. })) = &mut *self.sink.lock() {
            encoder.do_not_emit_footer();
        }
    }

    pub fn explain(&self, sent: Sent) -> Result<(), Error> {
        sent.map_err(|cause| Error(format!("{}: cannot write the recording: {cause}", self.label)))
    }

    /// Waits until all that the stream was given is written.
    pub fn flush(&self) -> Result<(), Error> {
        self.explain(self.stream.flush_blocking().map_err(Into::into))
    }

    pub fn close(self) -> Result<(), Error> {
        self.flush().and_then(|()| self.explain(self.sink.close()))
    }
}

impl Drop for Outlet {
    /// Keeps what was sent, even if nobody asks how it went.
    fn drop(&mut self) {
        self.stream.flush_blocking().ok();
        self.sink.close().ok();
    }
}

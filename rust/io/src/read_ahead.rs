//! Lets decompression run on a thread of its own, a little ahead of the parser.

use crate::compression::Stream;
use std::io::{self, Read};
use std::sync::mpsc::{Receiver, Sender, channel, sync_channel};

const CHUNK: usize = 1 << 18;
/// Enough to keep the thread busy while the parser waits for a batch to be worked on.
const CHUNKS_AHEAD: usize = 16;

pub(crate) struct ReadAhead {
    filled: Receiver<io::Result<Vec<u8>>>,
    spent: Sender<Vec<u8>>,
    chunk: Vec<u8>,
    position: usize,
    ended: bool,
}

impl ReadAhead {
    /// The thread ends with the stream, or when this is dropped.
    pub fn new(mut source: Stream) -> io::Result<Self> {
        let ((send, filled), (spent, recycled)) = (sync_channel(CHUNKS_AHEAD), channel());
        std::thread::Builder::new().spawn(move || {
            loop {
                let mut chunk: Vec<u8> = recycled.try_recv().unwrap_or_default();
                let result = fill(&mut source, &mut chunk);
                let is_last = result.is_err() || chunk.is_empty();
                if send.send(result.map(|()| chunk)).is_err() || is_last {
                    return;
                }
            }
        })?;
        Ok(Self { filled, spent, chunk: Vec::new(), position: 0, ended: false })
    }
}

fn fill(source: &mut Stream, chunk: &mut Vec<u8>) -> io::Result<()> {
    chunk.resize(CHUNK, 0);
    let mut length = 0;
    while length < CHUNK {
        match source.read(&mut chunk[length..])? {
            0 => break,
            count => length += count,
        }
    }
    chunk.truncate(length);
    Ok(())
}

impl Read for ReadAhead {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.position == self.chunk.len() && !self.ended {
            // Only an empty chunk is the end: a thread that has gone without one has failed.
            let next = self.filled.recv().map_err(io::Error::other)??;
            (self.position, self.ended) = (0, next.is_empty());
            _ = self.spent.send(std::mem::replace(&mut self.chunk, next));
        }
        let count = (&self.chunk[self.position..]).read(into)?;
        self.position += count;
        Ok(count)
    }
}

//! Cuts a stream of sequences into parts, whatever the batches that it arrives in.

/// How much a source holds.
#[derive(Clone, Copy, Default)]
pub struct Census {
    pub records: u64,
    pub letters: u64,
    /// The letters of the longest record, and of the last one so far.
    pub longest: u64,
    pub latest: u64,
}

pub struct Cutter {
    length: usize,
    overlap: usize,
    /// The end of the record so far, of which the first `repeated` letters were in the last part.
    rest: Vec<u8>,
    repeated: usize,
    pub census: Census,
}

impl Cutter {
    /// Parts have `length` letters, or fewer at a record's end. Neighbours share `overlap`.
    pub fn new(length: usize, overlap: usize) -> Self {
        Self { length, overlap, rest: Vec::new(), repeated: 0, census: Census::default() }
    }

    /// Takes a record, or more of the last one if it `continues`. `visit` is given each part that
    /// is complete, and the number of letters in the stream before it.
    pub fn add(&mut self, mut text: &[u8], continues: bool, mut visit: impl FnMut(u64, &[u8])) {
        if !continues {
            self.finish(&mut visit);
            (self.census.latest, self.census.records) = (0, self.census.records + 1);
        }
        self.census.latest += text.len() as u64;
        self.census.longest = self.census.longest.max(self.census.latest);
        while !text.is_empty() {
            let taken = text.len().min(self.length - self.rest.len());
            self.rest.extend_from_slice(&text[..taken]);
            (text, self.census.letters) = (&text[taken..], self.census.letters + taken as u64);
            if self.rest.len() == self.length {
                visit(self.census.letters - self.length as u64, &self.rest);
                self.rest.drain(..self.length - self.overlap);
                self.repeated = self.overlap;
            }
        }
    }

    /// Ends the last record.
    pub fn finish(&mut self, mut visit: impl FnMut(u64, &[u8])) {
        if self.rest.len() > self.repeated {
            visit(self.census.letters - self.rest.len() as u64, &self.rest);
        }
        self.rest.clear();
        self.repeated = 0;
    }
}

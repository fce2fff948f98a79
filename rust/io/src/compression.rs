//! Compression, in both directions. Input is recognised by its first bytes.

use flate2::bufread::GzDecoder;
use noodles_bgzf::io::writer::{Builder, CompressionLevel};
use rayon::prelude::*;
use std::io::{self, BufRead, BufReader, Cursor, Read, Write};

pub(crate) type Stream = Box<dyn Read + Send>;

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Compression {
    /// Written as BGZF, which any gzip reader takes and which shows if it is cut off.
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

/// The empty block that ends a BGZF file (SAM specification, section 4.1.2).
const BGZF_END: &[u8; 28] =
    b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0";
const BGZF_HEADER: usize = 18;
const BGZF_BLOCK: usize = 1 << 16;

impl Compression {
    fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, ..] => Some(Self::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Some(Self::Xz),
            // A frame, or the skippable frame with which pzstd starts.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    /// Compresses on the current pool. Each of these formats lets compressed parts be joined.
    pub fn compress(self, bytes: &[u8]) -> Vec<u8> {
        let part = if self == Self::Gzip { 1 << 18 } else { 1 << 20 };
        let parts = bytes.par_chunks(part).map(|part| self.compress_part(part));
        parts.collect::<io::Result<Vec<_>>>().expect("a Vec takes all").concat()
    }

    /// The bytes that end a file, and that alone make an empty one.
    pub fn ending(self) -> Vec<u8> {
        match self {
            Self::Gzip => BGZF_END.to_vec(),
            _ => self.compress_part(&[]).expect("a Vec takes all"),
        }
    }

    /// The levels are fast ones: higher levels gain little on sequences.
    fn compress_part(self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        match self {
            Self::Gzip => {
                let builder = Builder::default().set_compression_level(CompressionLevel::FAST);
                let mut writer = builder.build_from_writer(Vec::new());
                writer.write_all(bytes)?;
                writer.flush()?;
                Ok(writer.into_inner())
            }
            Self::Bzip2 => {
                let mut writer = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
                writer.write_all(bytes)?;
                writer.finish()
            }
            Self::Xz => liblzma::encode_all(bytes, 3),
            Self::Zstd => {
                let mut writer = zstd::Encoder::new(Vec::new(), zstd::DEFAULT_COMPRESSION_LEVEL)?;
                writer.include_checksum(true)?;
                writer.write_all(bytes)?;
                writer.finish()
            }
        }
    }
}

/// The plain bytes of a stream, and whether it was compressed.
pub(crate) fn decompressed(mut raw: Stream) -> io::Result<(Stream, bool)> {
    let mut head = Vec::new();
    raw.by_ref().take(5).read_to_end(&mut head)?;
    let compression = Compression::of(&head);
    let raw = Cursor::new(head).chain(raw);
    let plain: Stream = match compression {
        None => Box::new(raw),
        Some(Compression::Gzip) => Box::new(Gzip::new(Box::new(raw))),
        Some(Compression::Bzip2) => Box::new(bzip2::read::MultiBzDecoder::new(raw)),
        Some(Compression::Xz) => Box::new(liblzma::read::XzDecoder::new_multi_decoder(raw)),
        Some(Compression::Zstd) => {
            let mut decoder = zstd::Decoder::new(raw)?;
            // As much as `zstd --long=31` asks for.
            decoder.window_log_max(31)?;
            Box::new(decoder)
        }
    };
    Ok((plain, compression.is_some()))
}

/// The file, behind the header that was read to see what kind of member comes next.
type Members = io::Chain<Cursor<Vec<u8>>, BufReader<Stream>>;

/// Reads gzip a member at a time. A BGZF file that is cut between two of its members is valid
/// gzip, and only the lack of an empty last member shows the loss.
struct Gzip {
    /// Streams an ordinary member. Between members it only holds the file.
    decoder: GzDecoder<Members>,
    streaming: bool,
    /// BGZF members are small and state their size, so they are inflated whole, which is faster.
    inflater: libdeflater::Decompressor,
    packed: Vec<u8>,
    block: Cursor<Vec<u8>>,
    lacks_ending: bool,
}

impl Gzip {
    fn new(raw: Stream) -> Self {
        let mut decoder = GzDecoder::new(Self::members(Box::new(io::empty()), 0));
        decoder.reset(Self::members(raw, 1 << 17));
        Self {
            decoder,
            streaming: false,
            inflater: libdeflater::Decompressor::new(),
            packed: Vec::new(),
            block: Cursor::default(),
            lacks_ending: false,
        }
    }

    fn members(raw: Stream, buffer: usize) -> Members {
        Cursor::default().chain(BufReader::with_capacity(buffer, raw))
    }

    /// False at the end of the file.
    fn start_member(&mut self) -> io::Result<bool> {
        let (file, packed) = (self.decoder.get_mut().get_mut().1, &mut self.packed);
        packed.clear();
        file.take(BGZF_HEADER as u64).read_to_end(packed)?;
        match packed[..] {
            [] if self.lacks_ending => {
                return Err(io::Error::other("the end-of-file block is missing"));
            }
            [] => return Ok(false),
            [0x1f, 0x8b, 8, 4, .., 6, 0, b'B', b'C', 2, 0, low, high] => {
                let size = usize::from(u16::from_le_bytes([low, high])) + 1;
                let header = packed.len();
                packed.resize(size.max(header), 0);
                file.read_exact(&mut packed[header..])?;
                let block = self.block.get_mut();
                block.resize(BGZF_BLOCK, 0);
                let length = self.inflater.gzip_decompress(packed, block);
                block.truncate(length.map_err(|_| io::Error::other("a block is corrupt"))?);
                self.lacks_ending = !block.is_empty();
                self.block.set_position(0);
            }
            _ => {
                let header = Cursor::new(packed.clone());
                let members = self.decoder.reset(Self::members(Box::new(io::empty()), 0));
                self.decoder.reset(header.chain(members.into_inner().1));
                (self.streaming, self.lacks_ending) = (true, false);
            }
        }
        Ok(true)
    }
}

impl Read for Gzip {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while !into.is_empty() {
            if self.streaming {
                match self.decoder.read(into)? {
                    0 => self.streaming = false,
                    count => return Ok(count),
                }
            } else if !self.block.fill_buf()?.is_empty() {
                return self.block.read(into);
            } else if !self.start_member()? {
                break;
            }
        }
        Ok(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn restored(packed: Vec<u8>) -> io::Result<Vec<u8>> {
        let mut plain = Vec::new();
        decompressed(Box::new(Cursor::new(packed)))?.0.read_to_end(&mut plain)?;
        Ok(plain)
    }

    #[test]
    fn every_kind_reads_back_and_shows_a_cut() {
        let text: Vec<u8> = (0..1_200_000u32).map(|n| b"ACGT"[(n % 997 % 4) as usize]).collect();
        for kind in [Compression::Gzip, Compression::Bzip2, Compression::Xz, Compression::Zstd] {
            let packed = [kind.compress(&text), kind.ending()].concat();
            assert!(restored(packed.clone()).unwrap() == text);
            assert!(restored(kind.ending()).unwrap().is_empty());
            assert!(restored(packed[..packed.len() - 3].to_vec()).is_err());
        }
    }

    #[test]
    fn bgzf_needs_its_last_block_but_may_be_joined_with_plain_gzip() {
        let blocks = Compression::Gzip.compress(b"AC");
        assert!(restored(blocks.clone()).unwrap_err().to_string().contains("end-of-file block"));
        let mut plain = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        plain.write_all(b"GT").unwrap();
        let plain = plain.finish().unwrap();
        let joined = [&plain[..], &blocks, BGZF_END, &plain].concat();
        assert_eq!(restored(joined).unwrap(), b"GTACGT");
    }
}

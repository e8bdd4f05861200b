//! The bytes of a saved run: a header, the summary, and one LZ4 frame with all the rest.

use std::io::{self, Read, Write};

use girb_safety::gate::Redacted;
use girb_trace::{Event, Log};
use lz4_flex::frame::{BlockSize, FrameDecoder, FrameEncoder, FrameInfo};
use serde::de::DeserializeOwned;

use super::{Ending, Refusal, SavedRun, Summary};

const MAGIC: &[u8; 8] = b"GIRBRUN\n";
const VERSION: u32 = 1;
pub const MAX_BYTES: u64 = 256 << 20;
const MAX_SUMMARY_BYTES: u32 = 4 << 20;
/// An event takes far more memory than its shortest form takes bytes.
const MAX_EVENTS: usize = 1 << 20;

pub fn write(run: &Redacted<SavedRun>, mut file: impl Write) -> io::Result<()> {
    let summary = serde_json::to_vec(&run.summary)?;
    let mut body = sized(&summary);
    body.extend(sized(&serde_json::to_vec(&run.ending)?));
    for event in &run.log.events {
        postcard::to_io(event, &mut body).map_err(io::Error::other)?;
    }
    if body.len() as u64 > MAX_BYTES || run.log.events.len() > MAX_EVENTS {
        return Err(io::Error::other(format!("it {}", Refusal::TooLarge)));
    }
    let length = (body.len() as u64).to_le_bytes();
    file.write_all(&[&MAGIC[..], &VERSION.to_le_bytes(), &length, &sized(&summary)].concat())?;
    let frame = FrameInfo::new().block_size(BlockSize::Max256KB).content_checksum(true);
    let mut encoder = FrameEncoder::with_frame_info(frame, file);
    encoder.write_all(&body)?;
    encoder.finish()?.flush()
}

/// Returns the length of the rest, unpacked, too.
pub fn read_summary(file: &mut impl Read) -> Result<(Summary, u64), Refusal> {
    if take(file).ok().as_ref() != Some(MAGIC) {
        return Err(Refusal::Foreign);
    }
    match u32::from_le_bytes(take(file)?) {
        VERSION => {}
        0 => return Err(Refusal::Damaged),
        newer => return Err(Refusal::Newer(newer)),
    }
    match u64::from_le_bytes(take(file)?) {
        length @ ..=MAX_BYTES => Ok((json(file, MAX_SUMMARY_BYTES)?, length)),
        _ => Err(Refusal::TooLarge),
    }
}

pub fn read(mut file: impl Read) -> Result<SavedRun, Refusal> {
    let (outer, length) = read_summary(&mut file)?;
    let mut body = Vec::with_capacity(length as usize + 1);
    let unpacked = FrameDecoder::new(file).take(length + 1).read_to_end(&mut body);
    if unpacked.ok() != Some(length as usize) {
        return Err(Refusal::Damaged);
    }
    // The checksum covers only this copy of the summary.
    let mut rest = &body[..];
    let summary: Summary = json(&mut rest, MAX_SUMMARY_BYTES)?;
    let ending: Ending = json(&mut rest, MAX_BYTES as u32)?;
    if summary != outer {
        return Err(Refusal::Damaged);
    }
    let mut events: Vec<Event> = Vec::new();
    while !rest.is_empty() {
        if events.len() == MAX_EVENTS {
            return Err(Refusal::TooLarge);
        }
        let (event, after) = postcard::take_from_bytes(rest).map_err(|_| Refusal::Damaged)?;
        events.push(event);
        rest = after;
    }
    Ok(SavedRun { summary, log: Log::of(events, ending.failures_left_out), ending })
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), bytes].concat()
}

fn take<const N: usize>(file: &mut impl Read) -> Result<[u8; N], Refusal> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes).map_err(|_| Refusal::Damaged)
}

fn json<T: DeserializeOwned>(file: &mut impl Read, limit: u32) -> Result<T, Refusal> {
    let length = u32::from_le_bytes(take(file)?).min(limit);
    serde_json::from_reader(file.take(length.into())).map_err(|_| Refusal::Damaged)
}

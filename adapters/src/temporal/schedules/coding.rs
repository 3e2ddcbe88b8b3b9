//! Passes a schedule's payloads through the codec server, if there is one. Search attributes stay
//! as they are, since Temporal must read them.

use domain::lifecycle::ENCODED_OWNER;
use domain::schedule::LiveSchedule;
use ports::temporal::Result;
use prost::Message;
use proto::common::v1::{Memo, Payload};
use proto::workflowservice::v1::DescribeScheduleResponse;

use super::payloads::{DETAILS, INPUT, ITEMS, MEMO, SUMMARY, USER_METADATA, VALUE};
use super::{ACTION, START_WORKFLOW, to_live};
use crate::grpc::{CodecServer, payload, wire};
use crate::temporal::SelfHosted;

/// Each path is the field numbers that lead from a message to its payloads.
type Paths = &'static [&'static [u32]];

const IN_SCHEDULE: Paths = &[
    &[ACTION, START_WORKFLOW, INPUT, ITEMS],
    &[ACTION, START_WORKFLOW, MEMO, ITEMS, VALUE],
    &[ACTION, START_WORKFLOW, USER_METADATA, SUMMARY],
    &[ACTION, START_WORKFLOW, USER_METADATA, DETAILS],
];
const IN_MEMO: Paths = &[&[ITEMS, VALUE]];

#[derive(Clone, Copy)]
enum Direction {
    Encode,
    Decode,
}

impl SelfHosted {
    pub(super) async fn encode_schedule(&self, namespace: &str, plain: Vec<u8>) -> Result<Vec<u8>> {
        match self.channel.codec() {
            Some(codec) => convert(codec, Direction::Encode, namespace, plain, IN_SCHEDULE).await,
            None => Ok(plain),
        }
    }

    pub(super) async fn encode_memo(
        &self,
        namespace: &str,
        memo: Option<Memo>,
    ) -> Result<Option<Memo>> {
        match self.channel.codec() {
            Some(codec) => convert_memo(codec, Direction::Encode, namespace, memo).await,
            None => Ok(memo),
        }
    }

    pub(super) async fn decode_schedule(
        &self,
        namespace: &str,
        mut described: DescribeScheduleResponse,
    ) -> Result<LiveSchedule> {
        let Some(codec) = self.channel.codec() else {
            return to_live(described);
        };
        let stored = to_live(described.clone())?;
        let (way, schedule) = (Direction::Decode, std::mem::take(&mut described.schedule));
        described.schedule = convert(codec, way, namespace, schedule, IN_SCHEDULE).await?;
        let memo = described.memo.take();
        described.memo = convert_memo(codec, way, namespace, memo.clone()).await?;
        let decoded = to_live(described)?;
        // A codec returns what it does not know unchanged, and may know it once it is mended.
        if decoded.marker.uid.as_deref() == Some(ENCODED_OWNER) {
            for payload in memo.iter().flat_map(|memo| memo.fields.values()) {
                codec.forget(namespace, payload);
            }
            for path in IN_SCHEDULE {
                replace_at(&stored.encoded, path, &mut |payload| {
                    codec.forget(namespace, &payload);
                    None
                })?;
            }
        }
        Ok(stored.with_decoded(decoded))
    }
}

async fn convert_memo(
    codec: &CodecServer,
    direction: Direction,
    namespace: &str,
    memo: Option<Memo>,
) -> Result<Option<Memo>> {
    let Some(memo) = memo else { return Ok(None) };
    let converted = convert(codec, direction, namespace, memo.encode_to_vec(), IN_MEMO).await?;
    wire::decode(&converted).map(Some)
}

/// Converts in one call the payloads that need it. Every other keeps its bytes.
async fn convert(
    codec: &CodecServer,
    direction: Direction,
    namespace: &str,
    mut message: Vec<u8>,
    paths: Paths,
) -> Result<Vec<u8>> {
    let is_due = |payload: &Payload| {
        payload.external_payloads.is_empty()
            && match direction {
                Direction::Encode => payload::is_plain(payload),
                Direction::Decode => payload::is_encoded(payload),
            }
    };
    let mut due = Vec::new();
    for path in paths {
        replace_at(&message, path, &mut |payload| {
            due.extend(Some(payload).filter(is_due));
            None
        })?;
    }
    let converted = match direction {
        Direction::Encode => codec.encode(namespace, &due).await?,
        Direction::Decode => codec.decode(namespace, &due).await?,
    };
    let mut converted = converted.into_iter();
    for path in paths {
        message = replace_at(&message, path, &mut |payload| match is_due(&payload) {
            true => converted.next(),
            false => None,
        })?;
    }
    Ok(message)
}

fn replace_at(
    message: &[u8],
    path: &[u32],
    replace: &mut dyn FnMut(Payload) -> Option<Payload>,
) -> Result<Vec<u8>> {
    let Some((number, rest)) = path.split_first() else {
        let new = replace(wire::decode(message)?);
        return Ok(new.map_or_else(|| message.to_vec(), |new| new.encode_to_vec()));
    };
    let mut items = wire::items(message, *number)?;
    for item in &mut items {
        *item = replace_at(item, rest, replace)?;
    }
    wire::set_items(message, *number, items)
}

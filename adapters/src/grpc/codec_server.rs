//! Encodes and decodes payloads by Temporal's codec server protocol.
//!
//! No message quotes the server's answer, as it may hold what was decoded.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use domain::connection::{CodecSettings, Origin, Remedies};
use domain::digest::fingerprint;
use http::{HeaderValue, Request, Uri, header};
use parking_lot::Mutex;
use ports::temporal::{Fault, Result, TemporalError};
use prost::Message;
use proto::common::v1::Payload;
use serde::{Deserialize, Serialize};

use super::diagnosis::{self, misconfigured};
use super::payload;
use super::route::{dialer_for, exchange};

const DEADLINE: Duration = Duration::from_secs(10);

/// This holds Temporal's largest request in base64, with room to spare.
const LARGEST_REPLY: usize = 16 << 20;

/// Each of the two generations of remembered payloads holds about this many bytes.
const GENERATION_SIZE: usize = 16 << 20;
const ENTRY_OVERHEAD: usize = 128;

const REMEDIES: Remedies = Remedies {
    set_server_name: "Change the host in codec.endpoint",
    ..Origin::Connection.remedies()
};

pub(crate) struct CodecServer {
    settings: CodecSettings,
    use_proxy: bool,
    known: Mutex<Known>,
}

impl CodecServer {
    pub(crate) fn new(settings: &CodecSettings, use_proxy: bool) -> Self {
        Self {
            settings: settings.clone(),
            use_proxy,
            known: Mutex::default(),
        }
    }

    /// Returns one encoded payload for each that it is given.
    pub(crate) async fn encode(&self, namespace: &str, plain: &[Payload]) -> Result<Vec<Payload>> {
        let encoded = self.call("encode", namespace, plain).await?;
        if !encoded.iter().all(payload::is_encoded) {
            return Err(failure(
                "returned a payload that is not encoded, so nothing is sent. Make it encode every \
                 payload, and give each an encoding of its own, such as binary/encrypted.",
            ));
        }
        let mut known = self.known.lock();
        for (encoded, plain) in encoded.iter().zip(plain) {
            known.insert(key(namespace, encoded), plain.encode_to_vec());
        }
        Ok(encoded)
    }

    /// Returns one payload for each that it is given, and asks only about those that are new.
    pub(crate) async fn decode(&self, namespace: &str, stored: &[Payload]) -> Result<Vec<Payload>> {
        let recall = |payload: &Payload| self.known.lock().get(&key(namespace, payload));
        let mut found: Vec<Option<Payload>> = stored.iter().map(recall).collect();
        let (mut gaps, mut unknown) = (Vec::new(), Vec::new());
        for (slot, payload) in found.iter_mut().zip(stored) {
            if slot.is_none() {
                gaps.push(slot);
                unknown.push(payload.clone());
            }
        }
        let decoded = self.call("decode", namespace, &unknown).await?;
        for ((slot, stored), plain) in gaps.into_iter().zip(&unknown).zip(decoded) {
            (self.known.lock()).insert(key(namespace, stored), plain.encode_to_vec());
            *slot = Some(plain);
        }
        Ok(found.into_iter().flatten().collect())
    }

    /// Makes the next `decode` of this payload ask the server again.
    pub(crate) fn forget(&self, namespace: &str, stored: &Payload) {
        self.known.lock().remove(&key(namespace, stored));
    }

    async fn call(&self, verb: &str, namespace: &str, given: &[Payload]) -> Result<Vec<Payload>> {
        if given.is_empty() {
            return Ok(Vec::new());
        }
        let request = self.request(verb, namespace, given)?;
        let dialer = dialer_for(request.uri(), self.use_proxy)?;
        let authorities = self.settings.authorities.as_deref();
        let sent = Box::pin(exchange(dialer, authorities, request, LARGEST_REPLY));
        let reply = (tokio::time::timeout(DEADLINE, sent).await)
            .map_err(|_| failure("did not answer in time. Check its health."))?
            .map_err(|error| {
                let why = diagnosis::known_cause(&error, &REMEDIES);
                let why = why.as_deref().unwrap_or("the connection failed.");
                failure(&format!("cannot be reached at codec.endpoint: {why}"))
            })?;
        match reply.status().as_u16() {
            200 => from_json(reply.body(), given.len()).ok_or_else(|| {
                failure(&format!(
                    "did not answer /{verb} with one payload for each. Check codec.endpoint."
                ))
            }),
            status @ (401 | 403) => Err(failure(&format!(
                "denies /{verb} with HTTP status {status}. Check authorization in the Secret of \
                 codec.authSecretRef, or --codec-auth."
            ))),
            status => Err(failure(&format!(
                "answered /{verb} with HTTP status {status}. Check codec.endpoint and its log."
            ))),
        }
    }

    fn request(&self, verb: &str, namespace: &str, given: &[Payload]) -> Result<Request<Vec<u8>>> {
        let url = format!("{}/{verb}", self.settings.endpoint_for(namespace));
        let uri: Uri =
            (url.parse()).map_err(|_| misconfigured("codec.endpoint is not a URL. Correct it."))?;
        let mut request = Request::post(uri)
            .header(header::CONTENT_TYPE, "application/json")
            .header("x-namespace", namespace);
        if let Some(authorization) = &self.settings.authorization {
            let mut value = HeaderValue::from_str(authorization.expose()).map_err(|_| {
                misconfigured("The codec's authorization cannot be a header. Store it as one line.")
            })?;
            value.set_sensitive(true);
            request = request.header(header::AUTHORIZATION, value);
        }
        let payloads = Vec::from_iter(given.iter().map(JsonPayload::of));
        let body = serde_json::json!({"payloads": payloads}).to_string();
        (request.body(body.into_bytes()))
            .map_err(|_| misconfigured("No header can carry the namespace's name to the codec."))
    }
}

fn failure(what: &str) -> TemporalError {
    TemporalError::new(Fault::Unavailable, format!("The codec server {what}"))
}

fn key(namespace: &str, stored: &Payload) -> String {
    fingerprint(&(namespace, JsonPayload::of(stored)))
}

/// What stored payloads decode to. One that is not read for a whole generation is forgotten.
#[derive(Default)]
struct Known {
    recent: HashMap<String, Vec<u8>>,
    older: HashMap<String, Vec<u8>>,
    recent_size: usize,
}

impl Known {
    fn get(&mut self, key: &str) -> Option<Payload> {
        if let Some(plain) = self.older.remove(key) {
            self.insert(key.to_owned(), plain);
        }
        Payload::decode(self.recent.get(key)?.as_slice()).ok()
    }

    fn remove(&mut self, key: &str) {
        self.older.remove(key);
        if let Some(plain) = self.recent.remove(key) {
            self.recent_size = (self.recent_size).saturating_sub(plain.len() + ENTRY_OVERHEAD);
        }
    }

    fn insert(&mut self, key: String, plain: Vec<u8>) {
        if self.recent_size > GENERATION_SIZE {
            self.older = std::mem::take(&mut self.recent);
            self.recent_size = 0;
        }
        self.recent_size += plain.len() + ENTRY_OVERHEAD;
        self.recent.insert(key, plain);
    }
}

/// A payload in proto3's JSON, which writes bytes as base64 and may omit what is empty.
#[derive(Serialize, Deserialize)]
struct JsonPayload {
    metadata: BTreeMap<String, String>,
    data: Option<String>,
}

impl JsonPayload {
    fn of(payload: &Payload) -> Self {
        let metadata = payload.metadata.iter();
        let metadata = metadata.map(|(key, value)| (key.clone(), STANDARD.encode(value)));
        Self {
            metadata: metadata.collect(),
            data: Some(STANDARD.encode(&payload.data)),
        }
    }

    fn into_payload(self) -> Option<Payload> {
        let mut payload = Payload {
            data: bytes(&self.data.unwrap_or_default())?,
            ..Payload::default()
        };
        for (key, value) in self.metadata {
            payload.metadata.insert(key, bytes(&value)?);
        }
        Some(payload)
    }
}

/// proto3's JSON allows either alphabet, with or without padding.
fn bytes(base64: &str) -> Option<Vec<u8>> {
    let standard = base64.trim_end_matches('=').replace('-', "+");
    STANDARD_NO_PAD.decode(standard.replace('_', "/")).ok()
}

fn from_json(body: &[u8], count: usize) -> Option<Vec<Payload>> {
    #[derive(Deserialize)]
    struct Reply {
        payloads: Vec<JsonPayload>,
    }
    let reply: Reply = serde_json::from_slice(body).ok()?;
    if reply.payloads.len() != count {
        return None;
    }
    let payloads = reply.payloads.into_iter();
    payloads.map(JsonPayload::into_payload).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_needs_one_payload_for_each_in_any_base64() {
        let reply = br#"{"payloads": [{"metadata": {"encoding": "eA"}, "data": "-_8="}]}"#;
        let read = from_json(reply, 1).unwrap();
        assert_eq!(read, [payload::labelled(&[0xfb, 0xff], "x", None)]);
        assert_eq!(from_json(reply, 2), None);
        assert_eq!(from_json(b"<html>", 1), None);
    }

    #[test]
    fn only_a_payload_with_a_label_of_its_own_is_encoded() {
        let sealed = payload::labelled(b"1", "binary/encrypted", None);
        assert!(payload::is_encoded(&sealed));
        assert!(!payload::is_encoded(&payload::from_json("1")));
        assert!(!payload::is_encoded(&Payload::default()));
    }

    #[test]
    fn an_answer_is_forgotten_in_either_generation() {
        let mut known = Known::default();
        known.older.insert("old".into(), Vec::new());
        known.insert("new".into(), Vec::new());
        known.insert("other".into(), Vec::new());
        for key in ["old", "new"] {
            known.remove(key);
            assert_eq!(known.get(key), None);
        }
        assert_eq!(known.get("other"), Some(Payload::default()));
    }
}

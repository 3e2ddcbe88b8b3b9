//! Bounds the memory that is held for callers who ask for a long answer and do not read it.

use std::sync::{Arc, Weak};

use axum::body::Body;
use futures::stream;
use parking_lot::Mutex;

const MOST_ANSWERS: usize = 16;

/// An answer leaves in copies of this length, so that no connection keeps the whole of it alive.
const CHUNK: usize = 16 << 10;

/// The answers that are still being sent, oldest first.
#[derive(Default)]
pub(super) struct Unread(Mutex<Vec<Weak<Mutex<Vec<u8>>>>>);

impl Unread {
    /// If too many answers are held, the oldest is dropped, and its caller's read fails.
    pub(super) fn body(&self, answer: String) -> Body {
        let length = answer.len();
        let answer = Arc::new(Mutex::new(answer.into_bytes()));
        let mut all = self.0.lock();
        all.retain(|held| held.strong_count() > 0);
        if all.len() >= MOST_ANSWERS
            && let Some(oldest) = all.remove(0).upgrade()
        {
            *oldest.lock() = Vec::new();
        }
        all.push(Arc::downgrade(&answer));
        let chunks = (0..length).step_by(CHUNK).map(move |start| {
            let bytes = answer.lock();
            let chunk = bytes.get(start..length.min(start + CHUNK));
            chunk.map(<[u8]>::to_vec).ok_or("the caller is too slow")
        });
        Body::from_stream(stream::iter(chunks))
    }
}

#[cfg(test)]
mod tests {
    use axum::body::to_bytes;

    use super::*;

    #[tokio::test]
    async fn only_the_oldest_of_too_many_unread_answers_is_dropped() {
        let (unread, answer) = (Unread::default(), "abc".repeat(CHUNK - 1));
        let bodies = Vec::from_iter((0..=MOST_ANSWERS).map(|_| unread.body(answer.clone())));
        for (place, body) in bodies.into_iter().enumerate() {
            let read = to_bytes(body, usize::MAX).await.ok();
            assert_eq!(read.as_deref(), (place > 0).then_some(answer.as_bytes()));
        }
    }
}

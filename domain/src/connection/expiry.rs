//! When credentials expire, as far as they say so themselves.
//!
//! Temporal denies an expired token in the same words as any other, and a server that refuses an
//! expired certificate only closes the connection. Nothing here checks a signature.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::Settings;
use crate::problem::Problem;
use crate::reason::Reason;

const LONGEST_NOTICE: SignedDuration = SignedDuration::from_hours(14 * 24);

/// Credentials that are renewed on time, with a third or a fifth of their life left, never warn.
const NOTICES_IN_A_LIFE: i32 = 6;

/// These are tags of DER.
const VERSION: u8 = 0xa0;
const UTC_TIME: u8 = 0x17;

#[derive(Clone, Debug, PartialEq)]
pub struct Expiry {
    credential: &'static str,
    start: Option<Timestamp>,
    end: Timestamp,
}

impl Settings {
    /// Returns the expiry of whichever credential ends first. An OAuth 2 token is renewed, and has none.
    pub fn expiry(&self) -> Option<Expiry> {
        let token = self.api_key.as_ref().and_then(|key| of_token(key.expose()));
        let identity = self.tls.as_ref().and_then(|tls| tls.identity.as_ref());
        let certificate = identity.and_then(|identity| of_certificate(&identity.certificate));
        token.into_iter().chain(certificate).min_by_key(|it| it.end)
    }
}

impl Expiry {
    pub fn check(&self, now: Timestamp) -> Result<(), Problem> {
        if now < self.end {
            return Ok(());
        }
        let message = format!(
            "The {} expired at {}. Replace it.",
            self.credential, self.end
        );
        Err(Problem::persistent(Reason::CredentialsExpired, message))
    }

    /// Returns what to warn of, once the end is near.
    pub fn notice(&self, now: Timestamp) -> Option<String> {
        let (credential, end) = (self.credential, self.end);
        (now.duration_until(end) <= self.notice_period())
            .then(|| format!("The {credential} expires at {end}. Replace it before then."))
    }

    /// Returns the time until `notice` or `check` next changes its answer.
    pub fn until_change(&self, now: Timestamp) -> Option<Duration> {
        let left = now.duration_until(self.end);
        let mut waits = [left - self.notice_period(), left].into_iter();
        waits.find(SignedDuration::is_positive)?.try_into().ok()
    }

    fn notice_period(&self) -> SignedDuration {
        let life = self.start.map(|start| start.duration_until(self.end).abs());
        life.map_or(LONGEST_NOTICE, |life| {
            LONGEST_NOTICE.min(life / NOTICES_IN_A_LIFE)
        })
    }
}

/// Returns `None` unless this is a JSON Web Token that has yet to expire.
pub fn time_left_of_token(token: &str, now: Timestamp) -> Option<Duration> {
    now.duration_until(of_token(token)?.end).try_into().ok()
}

/// Only a key that is a JSON Web Token has a date.
fn of_token(key: &str) -> Option<Expiry> {
    let [_header, claims, _signature] = Vec::from_iter(key.split('.'))[..] else {
        return None;
    };
    let claims = URL_SAFE_NO_PAD.decode(claims.trim_end_matches('=')).ok()?;
    let claims: Value = serde_json::from_slice(&claims).ok()?;
    let time = |claim: &str| {
        // Some issuers write 0 for "never".
        let second = claims.get(claim)?.as_f64().filter(|second| *second > 0.0)?;
        Timestamp::from_second(second as i64).ok()
    };
    Some(Expiry {
        credential: "token in the API key",
        start: time("iat").or_else(|| time("nbf")),
        end: time("exp")?,
    })
}

/// Reads the validity of the chain's first certificate, which is the client's own.
fn of_certificate(pem: &str) -> Option<Expiry> {
    let (_, body) = pem.split_once("-----BEGIN CERTIFICATE-----")?;
    let body = String::from_iter(body.split_once("-----")?.0.split_whitespace());
    let der = STANDARD.decode(body).ok()?;
    let (_, certificate) = elements(&der).next()?;
    let (_, signed) = elements(certificate).next()?;
    // The serial number, the signature's algorithm and the issuer come first.
    let (_, validity) = elements(signed).filter(|(tag, _)| *tag != VERSION).nth(3)?;
    let mut times = elements(validity).map(time);
    Some(Expiry {
        credential: "client certificate",
        start: times.next()?,
        end: times.next()??,
    })
}

/// Returns the tag and the content of each element of DER, until one is damaged.
fn elements(mut rest: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (&[tag, first], after) = rest.split_first_chunk()?;
        let (length, after) = match first {
            0..=0x7f => (usize::from(first), after),
            0x81..=0x83 => {
                let (digits, after) = after.split_at_checked(usize::from(first & 0x7f))?;
                let digits = digits.iter().map(|digit| usize::from(*digit));
                (digits.fold(0, |sum, digit| (sum << 8) | digit), after)
            }
            _ => return None,
        };
        let (content, after) = after.split_at_checked(length)?;
        rest = after;
        Some((tag, content))
    })
}

fn time((tag, content): (u8, &[u8])) -> Option<Timestamp> {
    let text = str::from_utf8(content).ok()?;
    let century = match tag {
        UTC_TIME if text < "50" => "20",
        UTC_TIME => "19",
        _ => "",
    };
    let text = format!("{century}{text}");
    let year = text.get(..4)?.parse().ok()?;
    let part = |start: usize| text.get(start..start + 2)?.parse().ok();
    let civil = DateTime::new(year, part(4)?, part(6)?, part(8)?, part(10)?, part(12)?, 0).ok()?;
    TimeZone::UTC.to_timestamp(civil).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const DAY: i64 = 86_400;

    /// It is valid from 2020-01-02T03:04:05Z to 2051-06-07T08:09:10Z, so it has both forms of time.
    const CERTIFICATE: &str = "-----BEGIN CERTIFICATE-----
MIIBODCB66ADAgECAhR1lys8nvVwMRMhH/zsOyS83V4p2jAFBgMrZXAwETEPMA0G
A1UEAwwGY2xpZW50MCAXDTIwMDEwMjAzMDQwNVoYDzIwNTEwNjA3MDgwOTEwWjAR
MQ8wDQYDVQQDDAZjbGllbnQwKjAFBgMrZXADIQDzg7FXdgajn9naOhaVPl+iaSXE
Vk9KiiyC3XJVrN8Oy6NTMFEwHQYDVR0OBBYEFFoQQNEuIuOX5s5x4kCenFsvmYwY
MB8GA1UdIwQYMBaAFFoQQNEuIuOX5s5x4kCenFsvmYwYMA8GA1UdEwEB/wQFMAMB
Af8wBQYDK2VwA0EADHzmSoM6r/9vhhnsUaku1RO+Yn/09B1gqjuylFgfqehVGa/w
Ur+A+dByGyit1QN+hn9IAvICQlZ0+UixdkNjDg==
-----END CERTIFICATE-----";

    fn token(claims: Value) -> Option<Expiry> {
        of_token(&format!(
            "e30.{}.c2ln",
            URL_SAFE_NO_PAD.encode(claims.to_string())
        ))
    }

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    #[test]
    fn a_certificate_gives_its_dates_and_a_damaged_one_gives_none() {
        let expiry = of_certificate(CERTIFICATE).unwrap();
        assert_eq!(expiry.start.unwrap().to_string(), "2020-01-02T03:04:05Z");
        assert_eq!(expiry.end.to_string(), "2051-06-07T08:09:10Z");
        for kept in 28..CERTIFICATE.len() - 40 {
            let cut = format!("{}-----", &CERTIFICATE[..kept]);
            assert_eq!(of_certificate(&cut), None, "{kept}");
        }
    }

    #[test]
    fn a_key_without_a_usable_date_never_expires() {
        for key in ["s3cret", "a.b.c", "..", "a.b.c.d"] {
            assert_eq!(of_token(key), None, "{key}");
        }
        for end in [json!(null), json!(0), json!("soon"), json!(1e300)] {
            assert_eq!(token(json!({"exp": end})), None, "{end}");
        }
    }

    #[test]
    fn the_notice_is_a_sixth_of_the_life_and_two_weeks_at_most() {
        let end = 1_000 * DAY;
        for (life, notice) in [
            (Some(3_600), 600),
            (Some(365 * DAY), 14 * DAY),
            (None, 14 * DAY),
        ] {
            let expiry = token(json!({"exp": end, "iat": life.map(|life| end - life)})).unwrap();
            let (early, due) = (at(end - notice - 1), at(end - notice));
            assert_eq!(expiry.notice(early), None);
            assert_eq!(expiry.until_change(early), Some(Duration::from_secs(1)));
            assert!(expiry.notice(due).unwrap().contains("1972-09-27T00:00:00Z"));
            assert_eq!(expiry.until_change(due).unwrap().as_secs() as i64, notice);
            assert_eq!(expiry.check(at(end - 1)), Ok(()));
            let expired = expiry.check(at(end)).unwrap_err();
            assert!(expired.message.contains("expired at 1972-09-27T00:00:00Z"));
            assert_eq!(expiry.until_change(at(end)), None);
        }
    }
}

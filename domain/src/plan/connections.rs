//! Which Services a plan reads, and with which credentials. The input may be a stranger's pull
//! request, so an address that only the input names gets no credential from outside it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Declarations, Declared};
use crate::connection::cloud::{CloudSpec, OPS_API_ADDRESS};
use crate::connection::grant::Grant;
use crate::connection::{Connection, ConnectionSpec, SecretData, Settings};
use crate::lifecycle::Managed;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{Key, Meta, Resource};

/// The Connections of a plan. They come from the input, the flags and the cluster.
#[derive(Default)]
pub struct Connections {
    pub declared: Declarations<Connection>,
    pub secrets: BTreeMap<Key, SecretData>,
    /// The input refers to these Connections, whether or not it declares them.
    pub(super) in_use: BTreeSet<Key>,
    /// The Kubernetes namespaces of the resources that refer to them.
    teams: BTreeSet<String>,
    /// The cluster holds these Connections.
    stored: Vec<Resource<Connection>>,
    /// These Connections name a Secret that the input lacks, and may not have the cluster's.
    denied: BTreeSet<Key>,
    /// The same holds for the Secret of these Connections' codecs.
    denied_codecs: BTreeSet<Key>,
    /// These Connections read Temporal with credentials from outside the input.
    borrowers: BTreeSet<Key>,
    /// The endpoints of the codec servers that the flags, the base or the cluster name.
    known_codecs: BTreeSet<String>,
}

impl Connections {
    pub fn new(declared: Declarations<Connection>, secrets: BTreeMap<Key, SecretData>) -> Self {
        Self {
            declared,
            secrets,
            ..Self::default()
        }
    }

    /// Notes the Connections that these resources refer to.
    pub fn add_users<K: Managed>(&mut self, users: &Declarations<K>) {
        for (key, user) in users {
            self.in_use
                .insert(K::common(&user.spec).connection.key(key));
            self.teams.insert(key.namespace.to_string());
        }
    }

    pub fn is_in_use(&self, key: &Key) -> bool {
        self.in_use.contains(key)
    }

    /// Returns the Kubernetes namespaces of the Connections that are in use, and of their users.
    pub fn namespaces(&self) -> Vec<String> {
        let namespaces = self.in_use.iter().map(|key| key.namespace.to_string());
        Vec::from_iter(BTreeSet::from_iter(
            namespaces.chain(self.teams.iter().cloned()),
        ))
    }

    /// Notes the codec servers of the base, which is no stranger's.
    pub fn add_base(&mut self, base: &Declarations<Connection>) {
        for declared in base.values() {
            self.known_codecs.extend(codec_endpoint(&declared.spec));
        }
    }

    /// The cluster's Connections stand in for those that the input refers to and lacks.
    pub fn add_stored(&mut self, stored: Vec<Resource<Connection>>) {
        for resource in &stored {
            let key = &resource.meta.key;
            let endpoint = resource.spec.as_ref().ok().and_then(codec_endpoint);
            self.known_codecs.extend(endpoint);
            if let Ok(spec) = &resource.spec
                && self.in_use.contains(key)
            {
                let declared = self.declared.entry(key.clone());
                declared.or_insert_with(|| stand_in("the cluster", spec.clone()));
            }
        }
        self.stored = stored;
    }

    /// The flags describe one Service. They amend only the Connections that lead to it, so that its
    /// credentials go to no other. Without an address, a key or a certificate goes nowhere.
    pub fn apply_flags(&mut self, flags: &ConnectionSpec) -> Result<(), String> {
        self.known_codecs.extend(codec_endpoint(flags));
        for (key, declared) in &mut self.declared {
            if flags.codec.is_some() && self.in_use.contains(key) {
                declared.spec.codec.clone_from(&flags.codec);
            }
        }
        let has_address = !flags.address.is_empty();
        let has_key = flags.credentials.as_ref().is_some_and(|given| {
            given.api_key.is_some() || given.client_cert.is_some() || given.client_key.is_some()
        });
        if has_key && !has_address {
            return Ok(());
        }
        let used = self.in_use.iter().filter_map(|key| self.declared.get(key));
        let addresses = BTreeSet::from_iter(used.map(|used| used.spec.address.clone()));
        if has_address && addresses.len() > 1 && !addresses.contains(&flags.address) {
            return Err(format!(
                "the input's Connections lead to several addresses, and {} is none of them; plan one Service at a time",
                flags.address
            ));
        }
        for key in &self.in_use {
            let lacks_secret = self.missing_secret(key).is_some();
            if let Some(Declared { spec, .. }) = self.declared.get_mut(key) {
                let is_meant = addresses.len() == 1 || spec.address == flags.address;
                if is_meant && (has_address || lacks_secret) {
                    amend(spec, flags);
                }
                if is_meant && has_key {
                    self.borrowers.insert(key.clone());
                }
            } else if has_address {
                let mut spec = flags.clone();
                spec.grants = vec![Grant::unlimited()];
                spec.cloud = (spec.address == OPS_API_ADDRESS).then_some(CloudSpec {});
                self.declared
                    .insert(key.clone(), stand_in("the flags", spec));
            }
        }
        Ok(())
    }

    /// Names the first Connection or Secret that only the cluster can supply.
    pub fn first_lacking(&self) -> Option<String> {
        self.in_use.iter().find_map(|key| {
            if !self.declared.contains_key(key) {
                return Some(format!("Connection {key}"));
            }
            let secret = self
                .missing_secret(key)
                .or_else(|| self.missing_codec_secret(key));
            Some(format!("Secret {}", secret?))
        })
    }

    /// Returns the Secrets to read from the cluster, given the address in the flags. It judges every
    /// Connection before any Secret is added, as two may name the same one.
    pub fn request_secrets(&mut self, given_address: &str) -> BTreeSet<Key> {
        let mut wanted = BTreeSet::new();
        for key in &self.in_use {
            let Some((secret, declared)) = self.missing_secret(key).zip(self.declared.get(key))
            else {
                continue;
            };
            if self.may_have_secret(key, &declared.spec, given_address) {
                wanted.insert(secret);
                self.borrowers.insert(key.clone());
            } else {
                self.denied.insert(key.clone());
            }
        }
        for key in &self.in_use {
            match self.missing_codec_secret(key) {
                Some(secret) if self.has_stored_codec(key) => wanted.insert(secret),
                Some(_) => self.denied_codecs.insert(key.clone()),
                None => continue,
            };
        }
        wanted
    }

    /// Returns how to dial a Connection. A Connection that nothing uses is only checked, and gives
    /// `None` if its Secret is not there to check.
    pub fn settings(&self, key: &Key) -> Option<Result<Settings, Problem>> {
        let spec = &self.declared.get(key)?.spec;
        let name = spec
            .credentials_secret_ref
            .as_ref()
            .map(|secret| &secret.name);
        if let Some(name) = name
            && self.denied.contains(key)
        {
            let message = format!(
                "The input lacks Secret {name:?}, and no Connection in the cluster uses it with \
                 this address and server name, so it is not sent there. If you trust the address, \
                 give it as --address. A new oauth2.tokenURL or allowPlaintextCredentials needs \
                 the Secret in the input."
            );
            return Some(Err(Problem::persistent(
                Reason::InvalidConfiguration,
                message,
            )));
        }
        if let Some(message) = self.codec_refusal(key, spec) {
            return Some(Err(Problem::persistent(
                Reason::InvalidConfiguration,
                message,
            )));
        }
        let missing = self
            .missing_secret(key)
            .or_else(|| self.missing_codec_secret(key));
        if !self.is_in_use(key) && missing.is_some() {
            return None;
        }
        let secret = name.and_then(|name| self.secrets.get(&key.sibling(name)));
        let codec_secret =
            (spec.codec_secret_name()).and_then(|name| self.secrets.get(&key.sibling(name)));
        Some(Settings::resolve_with(spec, secret, codec_secret))
    }

    /// Says why the Connection's codec server may not be called, if it may not.
    fn codec_refusal(&self, key: &Key, spec: &ConnectionSpec) -> Option<&'static str> {
        let is_known = self.known_codecs.contains(&codec_endpoint(spec)?);
        if self.denied_codecs.contains(key) {
            Some(
                "The input lacks the Secret of codec.authSecretRef, and no Connection in the \
                 cluster has this codec, so it is not sent there. Add the Secret to the input, or \
                 give --codec-endpoint and --codec-auth.",
            )
        } else if self.borrowers.contains(key) && !is_known {
            Some(
                "Only the input names this codec.endpoint, so payloads that are read with \
                 credentials from outside the input are not sent there. If you trust it, give it \
                 as --codec-endpoint.",
            )
        } else {
            None
        }
    }

    fn missing_codec_secret(&self, key: &Key) -> Option<Key> {
        let secret = key.sibling(self.declared.get(key)?.spec.codec_secret_name()?);
        (!self.secrets.contains_key(&secret)).then_some(secret)
    }

    /// Whether a Connection in the cluster already sends the codec's Secret to the same endpoint.
    fn has_stored_codec(&self, key: &Key) -> bool {
        let planned = self.declared.get(key).map(|declared| &declared.spec.codec);
        self.stored.iter().any(|stored| {
            stored.meta.key.namespace == key.namespace
                && stored.spec.as_ref().ok().map(|spec| &spec.codec) == planned
        })
    }

    fn missing_secret(&self, key: &Key) -> Option<Key> {
        let spec = &self.declared.get(key)?.spec;
        let secret = key.sibling(&spec.credentials_secret_ref.as_ref()?.name);
        (spec.credentials.is_none() && !self.secrets.contains_key(&secret)).then_some(secret)
    }

    /// A Secret goes only where the flags say, or where a Connection in the cluster sends it. A proxy
    /// may choose its backend by the server name, so that is part of the place. The flags vouch
    /// neither for a token server nor for leaving TLS off.
    fn may_have_secret(&self, key: &Key, planned: &ConnectionSpec, given_address: &str) -> bool {
        let is_sent_today = |alike: &dyn Fn(&ConnectionSpec) -> bool| {
            self.stored.iter().any(|stored| {
                stored.meta.key.namespace == key.namespace
                    && stored.spec.as_ref().is_ok_and(|stored| {
                        stored.credentials_secret_ref == planned.credentials_secret_ref
                            && alike(stored)
                    })
            })
        };
        let token_url = |spec: &ConnectionSpec| Some(spec.oauth2.as_ref()?.token_url.clone());
        let is_plaintext = |spec: &ConnectionSpec| spec.allow_plaintext_credentials == Some(true);
        let is_given = !given_address.is_empty() && planned.address == given_address;
        let knows_address = is_given
            || is_sent_today(&|stored| {
                stored.address == planned.address
                    && stored.tls_server_name == planned.tls_server_name
            });
        let knows_token_server = planned.oauth2.is_none()
            || is_sent_today(&|stored| token_url(stored) == token_url(planned));
        let keeps_tls = !is_plaintext(planned) || is_sent_today(&is_plaintext);
        knows_address && knows_token_server && keeps_tls
    }
}

fn codec_endpoint(spec: &ConnectionSpec) -> Option<String> {
    Some(spec.codec.as_ref()?.endpoint.clone())
}

pub(super) fn stand_in(place: &str, spec: ConnectionSpec) -> Declared<Connection> {
    Declared {
        place: place.to_owned(),
        meta: Meta::default(),
        spec,
    }
}

/// A spec with both inline credentials and a Secret stays as it is, so that it is refused.
fn amend(spec: &mut ConnectionSpec, flags: &ConnectionSpec) {
    if spec.credentials.is_some() && spec.credentials_secret_ref.is_some() {
        return;
    }
    if !flags.address.is_empty() {
        spec.address = flags.address.clone();
    }
    if flags.credentials.is_some() {
        spec.credentials = flags.credentials.clone();
        spec.credentials_secret_ref = None;
        spec.oauth2 = None;
        // The input cannot decide that the flags' key travels without TLS.
        spec.allow_plaintext_credentials = flags.allow_plaintext_credentials;
    }
    spec.use_proxy = flags.use_proxy.or(spec.use_proxy);
    spec.tls = flags.tls.or(spec.tls);
    spec.tls_server_name = flags
        .tls_server_name
        .clone()
        .or(spec.tls_server_name.take());
}

//! The Service that `export` reads, and the Connection that it prints for it.

use super::{Annotations, Manifest};
use crate::connection::cloud::{CloudSpec, OPS_API_ADDRESS};
use crate::connection::{Connection, ConnectionSpec, Settings};
use crate::names::is_dns_label;
use crate::resource::LocalRef;

pub struct ConnectionExport {
    pub settings: Settings,
    /// The manifest holds no credential, and names a Secret instead.
    pub manifest: Manifest<Connection>,
    /// Tells the user to create that Secret.
    pub reminder: Option<String>,
}

impl ConnectionExport {
    /// `spec` holds the flags, and its address is empty if none was given.
    pub fn of_flags(name: &str, mut spec: ConnectionSpec, cloud: bool) -> Result<Self, String> {
        if !is_dns_label(name) {
            return Err(
                "--connection-name must be up to 63 lower-case letters, digits and hyphens".into(),
            );
        }
        if spec.address.is_empty() {
            if !cloud {
                return Err("give --address HOST:PORT or TEMPORAL_ADDRESS, or --cloud".into());
            }
            spec.address = OPS_API_ADDRESS.to_owned();
        }
        spec.cloud = (cloud || spec.address == OPS_API_ADDRESS).then_some(CloudSpec {});
        let settings = Settings::resolve(&spec, None).map_err(|problem| problem.message)?;
        if settings.is_undeclared_cloud() {
            return Err(format!(
                "{} is a Cloud namespace's own address, which cannot list what an account holds; give --cloud and no address, or --address {OPS_API_ADDRESS}",
                spec.address
            ));
        }
        let reminders = [
            move_credentials_to_secret(&mut spec, name),
            move_codec_auth_to_secret(&mut spec, name),
        ];
        let reminder = reminders
            .into_iter()
            .flatten()
            .reduce(|first, second| format!("{first} {second}"));
        Ok(Self {
            settings,
            manifest: Manifest::new(name, Annotations::new(), spec),
            reminder,
        })
    }
}

fn move_credentials_to_secret(spec: &mut ConnectionSpec, connection: &str) -> Option<String> {
    let credentials = serde_json::json!(spec.credentials.take()?);
    let keys = Vec::from_iter(credentials.as_object()?.keys().map(String::as_str)).join(", ");
    let name = format!("{connection}-credentials");
    let reminder = format!("No credential is printed. Create the Secret {name:?}, with {keys}.");
    spec.credentials_secret_ref = Some(LocalRef { name });
    Some(reminder)
}

fn move_codec_auth_to_secret(spec: &mut ConnectionSpec, connection: &str) -> Option<String> {
    let codec = spec.codec.as_mut()?;
    codec.authorization.take()?;
    let name = format!("{connection}-codec");
    let reminder = format!("For the codec server, create the Secret {name:?}, with authorization.");
    codec.auth_secret_ref = Some(LocalRef { name });
    Some(reminder)
}

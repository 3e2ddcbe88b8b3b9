//! Reads which variables a pod takes from whole Secrets, since its own API key may be among them.

use domain::connection::pods::PodConnection;
use domain::resource::Key;
use domain::workers::pod::{Imports, imported_secrets};
use k8s_openapi::api::core::v1::PodTemplateSpec;
use ports::kubernetes::Secrets;

/// Reads the keys of the Secrets that the pods import. A missing required Secret is an error, and
/// waiting for it costs nothing, because no pod could start without it.
pub(crate) async fn read_imports(
    secrets: &dyn Secrets,
    beside: &Key,
    template: &PodTemplateSpec,
    connection: &PodConnection,
) -> Result<Imports, String> {
    let mut imports = Imports::new();
    if !connection.has_credentials() {
        return Ok(imports);
    }
    for (name, is_optional) in Vec::from_iter(imported_secrets(template)) {
        match secrets.get(&beside.sibling(name)).await {
            Ok(Some(data)) => drop(imports.insert(name.into(), data.0.keys().cloned().collect())),
            Ok(None) if is_optional => {}
            Ok(None) => {
                return Err(format!(
                    "Secret {name:?}, which a container imports with envFrom, does not exist. \
                     Create it, or mark it optional."
                ));
            }
            Err(error) => return Err(format!("Secret {name:?} cannot be read: {error}")),
        }
    }
    Ok(imports)
}

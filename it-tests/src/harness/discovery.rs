//! Turns the names that people give to kinds into API paths.

use kube::Client;
use parking_lot::Mutex;

use super::eventually;

#[derive(Clone)]
pub(super) struct Resource {
    group: String,
    api_version: String,
    kind: String,
    plural: String,
    short_names: Vec<String>,
    namespaced: bool,
}

impl Resource {
    pub fn path(&self, namespace: &str) -> String {
        let root = if self.group.is_empty() { "api" } else { "apis" };
        let (version, plural) = (&self.api_version, &self.plural);
        if self.namespaced {
            format!("/{root}/{version}/namespaces/{namespace}/{plural}")
        } else {
            format!("/{root}/{version}/{plural}")
        }
    }

    fn is_called(&self, name: &str) -> bool {
        let (name, group) = name.split_once('.').unwrap_or((name, &self.group));
        group == self.group
            && (name == self.plural
                || name.eq_ignore_ascii_case(&self.kind)
                || self.short_names.iter().any(|short| short == name))
    }
}

#[derive(Default)]
pub(super) struct Discovery(Mutex<Vec<Resource>>);

impl Discovery {
    /// By short name, plural or kind, with or without the group. Where several groups have the
    /// name, built-in kinds come first and `temporal.io` last.
    pub async fn by_name(&self, client: &Client, name: &str) -> Resource {
        self.find(client, name, |resource| resource.is_called(name))
            .await
    }

    pub async fn by_type(&self, client: &Client, api_version: &str, kind: &str) -> Resource {
        self.find(client, &format!("{api_version} {kind}"), |resource| {
            resource.api_version == api_version && resource.kind == kind
        })
        .await
    }

    async fn find(
        &self,
        client: &Client,
        wanted: &str,
        matches: impl Fn(&Resource) -> bool,
    ) -> Resource {
        let known = || self.0.lock().iter().find(|found| matches(found)).cloned();
        eventually(&format!("the API server serves {wanted}"), async || {
            if known().is_none() {
                let served = discover(client).await.ok()?;
                *self.0.lock() = served;
            }
            known()
        })
        .await
    }
}

async fn discover(client: &Client) -> kube::Result<Vec<Resource>> {
    let mut lists = vec![client.list_core_api_resources("v1").await?];
    for group in client.list_api_groups().await?.groups {
        for version in group.versions {
            // A group may be listed a moment before it is served.
            lists.extend(
                client
                    .list_api_group_resources(&version.group_version)
                    .await,
            );
        }
    }
    let mut resources = Vec::new();
    for list in lists {
        let group = list.group_version.split_once('/').unwrap_or_default().0;
        let kinds = list.resources.into_iter();
        resources.extend(
            kinds
                .filter(|kind| !kind.name.contains('/'))
                .map(|kind| Resource {
                    group: group.to_owned(),
                    api_version: list.group_version.clone(),
                    kind: kind.kind,
                    plural: kind.name,
                    short_names: kind.short_names.unwrap_or_default(),
                    namespaced: kind.namespaced,
                }),
        );
    }
    resources.sort_by_key(|resource| resource.group == "temporal.io");
    Ok(resources)
}

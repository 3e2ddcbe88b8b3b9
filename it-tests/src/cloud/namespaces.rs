//! The stand-in's rules for namespaces, their tags and their search attributes.
#![allow(deprecated)]

use std::collections::BTreeMap;

use prost::Message;
use proto::cloud::cloudservice::v1::*;
use proto::cloud::namespace::v1::namespace_spec::SearchAttributeType;
use proto::cloud::namespace::v1::{ApiKeyAuthSpec, Endpoints, Namespace, NamespaceSpec};
use tonic::Status;

use super::account::{Account, Effect, Object, Result, check, decode, is_name, page, replacement};
use super::{REGION, namespace_id};

const REGIONS: [&str; 3] = [REGION, "aws-us-west-2", "gcp-us-central1"];

impl Account {
    pub fn namespace(&mut self, name: &str) -> Option<&mut Object> {
        self.objects
            .get_mut(&namespace_id(name))
            .filter(|object| object.exists())
    }

    /// Adds a namespace as if made by hand: it takes API keys, keeps 30 days and has no tags.
    pub fn add_namespace(&mut self, name: &str) -> &mut Object {
        let spec = NamespaceSpec {
            name: name.into(),
            regions: vec![REGION.into()],
            retention_days: 30,
            api_key_auth: Some(ApiKeyAuthSpec { enabled: true }),
            ..Default::default()
        };
        self.insert(&namespace_id(name), spec.encode_to_vec())
    }

    /// Both addresses are listed, whichever auth method is on.
    fn describe_namespace(&self, id: &str, object: &Object) -> Namespace {
        Namespace {
            namespace: id.into(),
            resource_version: object.version.to_string(),
            spec: object.spec.clone(),
            state: object.state.into(),
            async_operation_id: object.operation.clone(),
            endpoints: Some(Endpoints {
                grpc_address: self.address_for_keys.clone(),
                mtls_grpc_address: self.address_for_certificates.clone(),
                ..Default::default()
            }),
            tags: object.tags.clone(),
            ..Default::default()
        }
    }

    pub(super) fn get_namespace(
        &mut self,
        request: GetNamespaceRequest,
    ) -> Result<GetNamespaceResponse> {
        let object = self.existing(&request.namespace)?;
        Ok(GetNamespaceResponse {
            namespace: Some(self.describe_namespace(&request.namespace, object)),
        })
    }

    pub(super) fn get_namespaces(
        &mut self,
        request: GetNamespacesRequest,
    ) -> Result<GetNamespacesResponse> {
        let wanted = |id: &str| {
            id.contains('.') && (request.name.is_empty() || id == namespace_id(&request.name))
        };
        let all = self.objects.iter().filter(|(id, _)| wanted(id));
        let (namespaces, next_page_token) = page(
            all.map(|(id, object)| self.describe_namespace(id, object)),
            &request.page_token,
        );
        Ok(GetNamespacesResponse {
            namespaces,
            next_page_token,
        })
    }

    pub(super) fn create_namespace(
        &mut self,
        request: CreateNamespaceRequest,
    ) -> Result<CreateNamespaceResponse> {
        let (namespace, async_operation) = self.write(&request.async_operation_id, |account| {
            let spec = decode(&request.spec)?;
            check_spec(&spec)?;
            check_tags(&request.tags)?;
            check(
                (1..=2).contains(&spec.regions.len()),
                "a namespace needs one or two regions",
            )?;
            check(
                spec.regions
                    .iter()
                    .all(|region| REGIONS.contains(&region.as_str())),
                "unknown region",
            )?;
            let id = namespace_id(&spec.name);
            if account.existing(&id).is_ok() {
                return Err(Status::already_exists("the namespace already exists"));
            }
            account.insert(&id, request.spec).tags = request.tags;
            Ok((id, Effect::Activate))
        })?;
        Ok(CreateNamespaceResponse {
            namespace,
            async_operation,
        })
    }

    pub(super) fn update_namespace(
        &mut self,
        request: UpdateNamespaceRequest,
    ) -> Result<UpdateNamespaceResponse> {
        let (_, async_operation) = self.write(&request.async_operation_id, |account| {
            let held = account.writable(&request.namespace, Some(&request.resource_version))?;
            let (old, new): (NamespaceSpec, NamespaceSpec) =
                (held.decoded(), decode(&request.spec)?);
            check_spec(&new)?;
            check(old.name == new.name, "the name cannot change")?;
            check(
                old.regions == new.regions && old.replicas == new.replicas,
                "the regions cannot change",
            )?;
            let kept = |(name, kind)| new.search_attributes.get(name) == Some(kind);
            check(
                old.search_attributes.iter().all(kept),
                "a search attribute cannot be removed or retyped",
            )?;
            Ok((
                request.namespace,
                replacement::<NamespaceSpec>(held, request.spec)?,
            ))
        })?;
        Ok(UpdateNamespaceResponse { async_operation })
    }

    pub(super) fn update_namespace_tags(
        &mut self,
        request: UpdateNamespaceTagsRequest,
    ) -> Result<UpdateNamespaceTagsResponse> {
        let (_, async_operation) = self.write(&request.async_operation_id, |account| {
            let held = account.writable(&request.namespace, None)?;
            let mut tags = held.tags.clone();
            tags.extend(request.tags_to_upsert);
            tags.retain(|key, _| !request.tags_to_remove.contains(key));
            check_tags(&tags)?;
            check(tags != held.tags, "nothing to change")?;
            Ok((request.namespace, Effect::Tag(tags)))
        })?;
        Ok(UpdateNamespaceTagsResponse { async_operation })
    }

    pub(super) fn delete_namespace(
        &mut self,
        request: DeleteNamespaceRequest,
    ) -> Result<DeleteNamespaceResponse> {
        let (_, async_operation) = self.write(&request.async_operation_id, |account| {
            let spec: NamespaceSpec = account
                .writable(&request.namespace, Some(&request.resource_version))?
                .decoded();
            if spec
                .lifecycle
                .is_some_and(|lifecycle| lifecycle.enable_delete_protection)
            {
                return Err(Status::failed_precondition(
                    "the namespace has delete protection",
                ));
            }
            if account.is_targeted(&request.namespace) {
                return Err(Status::failed_precondition(
                    "the namespace is the target of a Nexus endpoint",
                ));
            }
            Ok((request.namespace, Effect::Delete))
        })?;
        Ok(DeleteNamespaceResponse { async_operation })
    }
}

pub(super) fn takes_api_keys(spec: &NamespaceSpec) -> bool {
    spec.api_key_auth.is_some_and(|auth| auth.enabled)
}

fn check_spec(spec: &NamespaceSpec) -> Result<()> {
    let name = &spec.name;
    check(
        is_name(name) && name.len() <= 39 && *name == name.to_lowercase(),
        "invalid namespace name",
    )?;
    check(
        (1..=90).contains(&spec.retention_days),
        "retention must be 1 to 90 days",
    )?;
    let mtls = spec
        .mtls_auth
        .as_ref()
        .is_some_and(|auth| auth.enabled && !auth.accepted_client_ca.is_empty());
    check(
        mtls != takes_api_keys(spec),
        "exactly one auth method must be enabled",
    )?;
    for (name, kind) in &spec.search_attributes {
        let allowed = |c: char| c.is_ascii_alphanumeric() || " .,:-_/@".contains(c);
        check(
            name.len() <= 64 && name.chars().all(allowed),
            "invalid search attribute name",
        )?;
        let limit = match SearchAttributeType::try_from(*kind) {
            Ok(SearchAttributeType::Keyword) => 40,
            Ok(SearchAttributeType::Text | SearchAttributeType::KeywordList) => 5,
            _ => 20,
        };
        let count = spec
            .search_attributes
            .values()
            .filter(|other| *other == kind)
            .count();
        check(count <= limit, "too many search attributes of one type")?;
    }
    Ok(())
}

fn check_tags(tags: &BTreeMap<String, String>) -> Result<()> {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "._-@".contains(c);
    let valid = |text: &String| (1..=63).contains(&text.len()) && text.chars().all(allowed);
    check(
        tags.len() <= 10 && tags.keys().chain(tags.values()).all(valid),
        "invalid tags",
    )
}

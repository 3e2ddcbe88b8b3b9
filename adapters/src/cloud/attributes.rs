//! Search attributes on Temporal Cloud, where they are a map in their namespace's spec.

use std::collections::BTreeMap;

use async_trait::async_trait;
use domain::search_attribute::{AttributeType, Attributes};
use ports::temporal::{Contents, Progress, Result, SearchAttributes};
use prost::Message;
use proto::cloud::namespace::v1::NamespaceSpec;
use proto::cloud::namespace::v1::namespace_spec::SearchAttributeType;

use super::Cloud;
use crate::grpc::wire;

#[async_trait]
impl SearchAttributes for Cloud {
    async fn list(&self, namespace: &str) -> Result<Option<Attributes>> {
        let Some(held) = self.namespace(namespace).await? else {
            return Ok(None);
        };
        let held = wire::decode::<NamespaceSpec>(&held.spec)?.search_attributes;
        let known = |number| {
            AttributeType::ALL
                .into_iter()
                .find(|kind| to_wire(*kind) == number)
        };
        Ok(Some(
            held.into_iter()
                .map(|(name, number)| (name, known(number)))
                .collect(),
        ))
    }

    async fn running_write(&self, namespace: &str) -> Result<Progress> {
        match self.namespace_revision(namespace).await? {
            Some(revision) => self.running_write_at(&revision).await,
            None => Ok(Progress::Done),
        }
    }

    async fn add(
        &self,
        namespace: &str,
        attributes: &BTreeMap<String, AttributeType>,
    ) -> Result<Progress> {
        self.rewrite(namespace, |held| {
            let present = wire::decode::<NamespaceSpec>(&held.spec)?.search_attributes;
            let new = attributes
                .iter()
                .filter(|(name, _)| !present.contains_key(*name));
            let search_attributes = new
                .map(|(name, kind)| (name.clone(), to_wire(*kind)))
                .collect();
            let added = NamespaceSpec {
                search_attributes,
                ..Default::default()
            };
            // Two encoded messages end to end read as one, with their maps merged.
            Ok([held.spec.clone(), added.encode_to_vec()].concat())
        })
        .await
    }

    async fn remove(&self, _: &str, _: &[String]) -> Result<()> {
        self.check_attributes_removable().await
    }
}

fn to_wire(kind: AttributeType) -> i32 {
    i32::from(match kind {
        AttributeType::Text => SearchAttributeType::Text,
        AttributeType::Keyword => SearchAttributeType::Keyword,
        AttributeType::Int => SearchAttributeType::Int,
        AttributeType::Double => SearchAttributeType::Double,
        AttributeType::Bool => SearchAttributeType::Bool,
        AttributeType::Datetime => SearchAttributeType::Datetime,
        AttributeType::KeywordList => SearchAttributeType::KeywordList,
    })
}

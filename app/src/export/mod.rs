//! Reads all that a Service holds, for `export`. What is left out gets a warning, and an
//! outage fails it all.

mod kinds;

use anyhow::{Context, Result};
use domain::export::{Export, Exporter, Parent, Printer};
use domain::for_each_kind;
use domain::lifecycle::Managed;
use domain::namespace::{LiveNamespace, Namespace};
use domain::resource::Kind;
use domain::search_attribute::SearchAttribute;
use futures::{StreamExt, TryStreamExt, stream};
use ports::temporal::{Fault, TemporalError};

use self::kinds::Listable;
pub(crate) use self::kinds::Reader;
use crate::plan::READS_AT_ONCE;

/// Nothing shows whether any queue has settings, so every export says this.
const NO_TASK_QUEUES: &str = "Left out any task queue's rate limits and fairness settings, \
    because Temporal cannot list task queues. Temporal keeps them as they are. To manage them, \
    write a TaskQueue.";

impl Reader<'_> {
    /// Returns each namespace with its objects, and then the objects of the whole Service.
    pub(crate) async fn export(&self, exporter: &Exporter<'_, impl Printer>) -> Result<Export> {
        let no_parent = Parent::default();
        let namespaces = Namespace::list_all(self, &no_parent).await?;
        let parts = stream::iter(namespaces.into_values().flatten())
            .map(|live| self.namespace(exporter, live));
        let mut export: Export = parts.buffered(READS_AT_ONCE).try_collect().await?;
        for_each_kind!(K in objects => if !K::LIVES_IN_NAMESPACE && K::KIND != Namespace::KIND {
            match K::list_all(self, &no_parent).await {
                // A team's own credentials do not cover what belongs to the whole Service.
                Err(error) if is_denied(&error) => export.warnings.push(denial::<K>(None)),
                Err(error) => match error.downcast_ref::<TemporalError>() {
                    // One endpoint that Temporal cannot read fails its whole list.
                    Some(cause) if self.can_go_on(cause).await => {
                        export.warnings.push(format!("Left out all {}s: {cause}", K::NOUN));
                    }
                    _ => return Err(error),
                },
                Ok(objects) => exporter.add_shared::<K>(&mut export, &objects),
            }
        });
        if !export.namespaces.is_empty() {
            export.warnings.push(NO_TASK_QUEUES.to_owned());
        }
        Ok(export)
    }

    async fn namespace(
        &self,
        exporter: &Exporter<'_, impl Printer>,
        live: LiveNamespace,
    ) -> Result<Export> {
        let mut export = Export::default();
        let mut attributes = self.service.attributes().list(&live.name).await;
        if matches!(&attributes, Err(error) if error.fault == Fault::PermissionDenied) {
            let warning = denial::<SearchAttribute>(Some(&live.name));
            export.warnings.push(warning);
            attributes = Ok(None);
        }
        if let Err(error) = &attributes
            && self.can_go_on(error).await
        {
            export.warnings.push(format!(
                "Left out the namespace {:?}, whose search attributes cannot be read: {error}",
                live.name
            ));
            return Ok(export);
        }
        let attributes = attributes
            .with_context(|| format!("cannot list the search attributes of {:?}", live.name))?
            .unwrap_or_default();
        let parent = Parent { live, attributes };
        if exporter.add_namespace(&mut export, &parent) {
            for_each_kind!(K in objects => if K::LIVES_IN_NAMESPACE {
                match K::list_all(self, &parent).await {
                    Err(error) if is_denied(&error) => {
                        export.warnings.push(denial::<K>(Some(&parent.live.name)));
                    }
                    objects => exporter.add_children::<K>(&mut export, &parent, &objects?),
                }
            });
        }
        Ok(export)
    }
}

fn denial<K: Managed>(namespace: Option<&str>) -> String {
    let place = namespace.map(|name| format!(" of the namespace {name:?}"));
    format!(
        "Left out all {}s{}: the credentials may not list them.",
        K::NOUN,
        place.unwrap_or_default()
    )
}

fn is_denied(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref::<TemporalError>();
    cause.is_some_and(|cause| cause.fault == Fault::PermissionDenied)
}

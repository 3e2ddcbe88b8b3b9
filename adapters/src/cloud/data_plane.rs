//! The Ops API has no workflow calls. They go to each namespace's own address.

use ports::temporal::{Fault, Result, TemporalError};

use super::Cloud;
use super::namespace_spec::{address_of, takes_api_keys};
use crate::grpc::{Channel, wire};

#[derive(Clone)]
pub struct DataPlane {
    pub channel: Channel,
    /// Requests to the data plane must name the namespace by this ID.
    pub namespace_id: String,
}

impl Cloud {
    /// Makes a call at the namespace's own address. It fails as `NotFound` if that is absent.
    pub async fn in_namespace<T, Sent>(
        &self,
        name: &str,
        send: impl FnOnce(DataPlane) -> Sent,
    ) -> Result<T>
    where
        Sent: Future<Output = Result<T>>,
    {
        let known = self.data_planes.lock().get(name).cloned();
        let Some(plane) = known else {
            return send(self.locate(name).await?).await;
        };
        let result = send(plane).await;
        // The namespace may have moved or gone since, and its old address cannot say so.
        if let Err(TemporalError {
            fault:
                Fault::Unreachable
                | Fault::Unavailable
                | Fault::Unauthenticated
                | Fault::PermissionDenied,
            ..
        }) = &result
        {
            self.locate(name).await?;
        }
        result
    }

    async fn locate(&self, name: &str) -> Result<DataPlane> {
        let held = self.existing_namespace(name).await.inspect_err(|error| {
            if error.fault == Fault::NotFound {
                self.data_planes.lock().remove(name);
            }
        })?;
        let spec = wire::decode(&held.spec)?;
        let by_key = takes_api_keys(&spec);
        let address = address_of(&held, &spec).ok_or_else(|| {
            TemporalError::new(
                Fault::Unavailable,
                "Temporal Cloud gives no address for the namespace yet.",
            )
        })?;
        let settings = self.channel.settings().for_namespace_at(&address, by_key);
        if let Err(problem) = settings.check_namespace_address() {
            return Err(TemporalError::new(Fault::Misconfigured, problem.message));
        }
        if !settings.has_credentials() {
            return Err(TemporalError::new(
                Fault::Misconfigured,
                "The namespace takes only client certificates. Add one to the Connection's \
                 credentials, as clientCert and clientKey, and keep its apiKey.",
            ));
        }
        // The namespaces of a region share an address, and so a channel.
        let shared = self
            .data_planes
            .lock()
            .values()
            .find(|plane| *plane.channel.settings() == settings)
            .cloned();
        let channel = match shared {
            Some(plane) => plane.channel,
            None => {
                Channel::open(&settings, &[], self.metrics.clone())?.within(self.budgets.clone())
            }
        };
        let plane = DataPlane {
            channel,
            namespace_id: held.namespace,
        };
        self.data_planes
            .lock()
            .insert(name.to_owned(), plane.clone());
        Ok(plane)
    }
}

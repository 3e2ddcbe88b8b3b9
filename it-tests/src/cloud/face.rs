//! The stand-in's gRPC face: headers, counts and injected faults.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use proto::cloud::cloudservice::v1::cloud_service_server::CloudService;
use proto::cloud::cloudservice::v1::*;
use tonic::{Code, Request, Response, Status};

use super::account::{Account, Result, check};
use super::{ACCOUNT_ID, API_KEY};

type Interference = Box<dyn FnOnce(&mut Account) + Send>;

/// Methods are named as in the stubs, such as `update_namespace`.
#[derive(Default)]
pub struct Traffic {
    calls: BTreeMap<&'static str, usize>,
    refusals: BTreeMap<&'static str, (Code, usize)>,
    interference: BTreeMap<&'static str, Interference>,
    lose_reply: Option<&'static str>,
}

impl Traffic {
    pub fn calls(&self, method: &str) -> usize {
        self.calls.get(method).copied().unwrap_or_default()
    }

    /// Counts the calls that would change something, including refused ones.
    pub fn writes(&self) -> usize {
        self.calls
            .iter()
            .filter(|(method, _)| !method.starts_with("get_"))
            .map(|(_, count)| count)
            .sum()
    }

    /// Answers the next `times` calls with `code`.
    pub fn refuse(&mut self, method: &'static str, code: Code, times: usize) {
        self.refusals.insert(method, (code, times));
    }

    /// Changes the account just before the next call is served.
    pub fn before(
        &mut self,
        method: &'static str,
        change: impl FnOnce(&mut Account) + Send + 'static,
    ) {
        self.interference.insert(method, Box::new(change));
    }

    /// Serves the next call, and answers it as unavailable.
    pub fn lose_reply(&mut self, method: &'static str) {
        self.lose_reply = Some(method);
    }
}

pub(super) struct Face {
    pub account: Mutex<Account>,
    pub traffic: Mutex<Traffic>,
}

impl Face {
    fn serve<Message, Reply>(
        &self,
        method: &'static str,
        request: Request<Message>,
        answer: fn(&mut Account, Message) -> Result<Reply>,
    ) -> Result<Response<Reply>> {
        let header = |name| {
            request
                .metadata()
                .get(name)
                .and_then(|value| value.to_str().ok())
        };
        if header("authorization") != Some(&format!("Bearer {API_KEY}")) {
            return Err(Status::unauthenticated("the API key is not valid"));
        }
        check(
            header("temporal-cloud-api-version").is_some(),
            "the API version is missing",
        )?;

        let (interference, lost) = {
            let mut traffic = self.traffic.lock();
            *traffic.calls.entry(method).or_default() += 1;
            if let Some((code, left @ 1..)) = traffic.refusals.get_mut(method) {
                *left -= 1;
                return Err(Status::new(*code, "refused by the test"));
            }
            (
                traffic.interference.remove(method),
                traffic.lose_reply.take_if(|lost| *lost == method),
            )
        };
        let mut account = self.account.lock();
        if let Some(change) = interference {
            change(&mut account);
        }
        let reply = answer(&mut account, request.into_inner());
        lost.map_or(reply.map(Response::new), |_| {
            Err(Status::unavailable("the reply was lost"))
        })
    }
}

impl Account {
    fn get_account(&mut self, _: GetAccountRequest) -> Result<GetAccountResponse> {
        let account = proto::cloud::account::v1::Account {
            id: ACCOUNT_ID.into(),
            ..Default::default()
        };
        Ok(GetAccountResponse {
            account: Some(account),
        })
    }

    fn get_async_operation(
        &mut self,
        request: GetAsyncOperationRequest,
    ) -> Result<GetAsyncOperationResponse> {
        Ok(GetAsyncOperationResponse {
            async_operation: Some(self.operation(&request.async_operation_id)?),
        })
    }
}

/// Serves each call by the method of `Account` that has its name.
macro_rules! serve {
    ($($method:ident($request:ty) -> $reply:ty;)*) => {
        #[tonic::async_trait]
        impl CloudService for Face {
            $(async fn $method(&self, request: Request<$request>) -> Result<Response<$reply>> {
                self.serve(stringify!($method), request, Account::$method)
            })*
        }
    };
}

serve! {
    get_account(GetAccountRequest) -> GetAccountResponse;
    get_async_operation(GetAsyncOperationRequest) -> GetAsyncOperationResponse;
    get_namespace(GetNamespaceRequest) -> GetNamespaceResponse;
    get_namespaces(GetNamespacesRequest) -> GetNamespacesResponse;
    create_namespace(CreateNamespaceRequest) -> CreateNamespaceResponse;
    update_namespace(UpdateNamespaceRequest) -> UpdateNamespaceResponse;
    update_namespace_tags(UpdateNamespaceTagsRequest) -> UpdateNamespaceTagsResponse;
    delete_namespace(DeleteNamespaceRequest) -> DeleteNamespaceResponse;
    get_nexus_endpoint(GetNexusEndpointRequest) -> GetNexusEndpointResponse;
    get_nexus_endpoints(GetNexusEndpointsRequest) -> GetNexusEndpointsResponse;
    create_nexus_endpoint(CreateNexusEndpointRequest) -> CreateNexusEndpointResponse;
    update_nexus_endpoint(UpdateNexusEndpointRequest) -> UpdateNexusEndpointResponse;
    delete_nexus_endpoint(DeleteNexusEndpointRequest) -> DeleteNexusEndpointResponse;
}

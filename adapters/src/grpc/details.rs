//! Reads the details that travel beside a failed call's code and message.

use prost_types::Any;
use proto::errordetails::v1::PermissionDeniedFailure;
use tonic::Status;

use super::wire;

/// This is a field number in `google.rpc.Status`.
const DETAILS: u32 = 3;

const DENIAL: &str = "/temporal.api.errordetails.v1.PermissionDeniedFailure";

/// Returns the reason that an authorizer gave. Temporal's message is the same for every denial.
pub(super) fn reason_for_denial(status: &Status) -> Option<String> {
    let details = wire::items(status.details(), DETAILS).ok()?;
    let mut details = details.iter().filter_map(|it| wire::decode::<Any>(it).ok());
    let denial = details.find(|detail| detail.type_url.ends_with(DENIAL))?;
    let denial: PermissionDeniedFailure = wire::decode(&denial.value).ok()?;
    let reason = denial.reason.trim().trim_end_matches('.');
    (!reason.is_empty()).then(|| reason.to_owned())
}

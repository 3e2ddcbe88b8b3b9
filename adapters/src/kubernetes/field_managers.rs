//! Passes a child's fields between managers, since an apply removes only what no one else owns.

use domain::workers::child::KEPT_FOR;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{FieldsV1, ManagedFieldsEntry};
use serde_json::Value;

use super::FIELD_MANAGER;

const WORKER_CONTROLLER: &str = "temporal-worker-controller";

/// Makes us the manager of the fields that the worker controller or a backup tool wrote.
pub(super) fn take_over(mut managers: Vec<ManagedFieldsEntry>) -> Vec<ManagedFieldsEntry> {
    let mut taken = Vec::from_iter(managers.extract_if(.., |entry| is(entry, WORKER_CONTROLLER)));
    if let Some(index) = managers.iter().position(is_restorer) {
        taken = vec![as_our_apply(managers.remove(index))];
    }
    if !taken.is_empty() {
        managers.retain(|entry| !is(entry, FIELD_MANAGER));
    }
    managers.extend(taken.into_iter().map(|entry| ManagedFieldsEntry {
        manager: Some(FIELD_MANAGER.into()),
        ..entry
    }));
    managers
}

/// Returns the object's `managedFields` with our applied fields as the worker controller's, so that
/// its next apply can remove them.
pub fn hand_back(object: &Value) -> Value {
    let stored = object["metadata"]["managedFields"].clone();
    let mut managers: Vec<ManagedFieldsEntry> = serde_json::from_value(stored).unwrap_or_default();
    let is_apply = |entry: &ManagedFieldsEntry| entry.operation.as_deref() == Some("Apply");
    let ours = Vec::from_iter(managers.extract_if(.., |entry| is(entry, FIELD_MANAGER)));
    if let Some(applied) = ours.into_iter().find(is_apply) {
        managers.retain(|entry| !(is(entry, WORKER_CONTROLLER) && is_apply(entry)));
        managers.push(ManagedFieldsEntry {
            manager: Some(WORKER_CONTROLLER.into()),
            ..applied
        });
    }
    serde_json::json!(managers)
}

fn is(entry: &ManagedFieldsEntry, manager: &str) -> bool {
    entry.manager.as_deref() == Some(manager)
}

/// Another manager that wrote our own annotation must have restored the whole object.
fn is_restorer(entry: &ManagedFieldsEntry) -> bool {
    let has_our_mark = |FieldsV1(fields): &FieldsV1| {
        fields["f:metadata"]["f:annotations"][format!("f:{KEPT_FOR}")].is_object()
    };
    !is(entry, FIELD_MANAGER) && entry.fields_v1.as_ref().is_some_and(has_our_mark)
}

/// Labels, annotations and finalizers may have been anyone's, so they are left with no owner. Our
/// next apply then claims those that we set, and removes none.
fn as_our_apply(mut entry: ManagedFieldsEntry) -> ManagedFieldsEntry {
    if let Some(FieldsV1(fields)) = &mut entry.fields_v1 {
        for path in ["", "/f:spec/f:template"] {
            if let Some(Value::Object(part)) = fields.pointer_mut(path) {
                part.remove("f:metadata");
            }
        }
    }
    entry.operation = Some("Apply".into());
    entry
}

//! CEL rules that several kinds put in their schemas.

use serde_json::{Value, json};

pub fn rule(rule: &str, message: &str) -> Value {
    json!({ "rule": rule, "message": message })
}

/// Returns a rule that lets a flaw stay if `was_stored` finds it in the old value, so that a resource
/// from before the rule can still be deleted. The API server makes that exception itself only for
/// a value that it can compare, and it cannot compare one that holds arbitrary JSON.
pub(crate) fn rule_unless_stored(rule: &str, was_stored: &str, message: &str) -> Value {
    let rule = format!("{rule} || (oldSelf.hasValue() && {was_stored})");
    json!({ "rule": rule, "message": message, "optionalOldSelf": true })
}

pub fn immutable(field: &str) -> Value {
    rule("self == oldSelf", &format!("{field} is immutable"))
}

/// Returns the rule that the `LocalRef` in this field has a name.
pub fn name_required(field: &str) -> Value {
    rule(
        "has(self.name) && size(self.name) > 0",
        &format!("{field}.name is required"),
    )
}

/// Returns the rule that fixes the `namespaceRef` of a kind that lives in its namespace.
pub(crate) fn namespace_ref_immutable() -> Value {
    rule(
        "self.name == oldSelf.name",
        "namespaceRef.name is immutable. If the Namespace resource was renamed, rename this \
         resource too: the new one takes the object over, and nothing is lost",
    )
}

/// Returns the rule that a `connectionRef` stays in its Kubernetes namespace. `namespace` is a
/// reserved word in CEL, which Kubernetes escapes like this.
pub(crate) fn connection_namespace_immutable() -> Value {
    rule(
        "has(self.__namespace__) == has(oldSelf.__namespace__) && (!has(self.__namespace__) || \
         self.__namespace__ == oldSelf.__namespace__)",
        "connectionRef.namespace is immutable. Rename this resource too: the new one takes the \
         object over",
    )
}

pub(crate) const ONE_NAMESPACE: &str = "set either namespaceRef or temporalNamespace";

/// Returns the rule that a kind which lives in a namespace names it in exactly one way.
pub(crate) fn one_namespace() -> Value {
    rule(
        "has(self.namespaceRef) != has(self.temporalNamespace)",
        ONE_NAMESPACE,
    )
}

/// Returns the rule that such a kind keeps to the way that it chose.
pub(crate) fn namespace_form_immutable() -> Value {
    rule(
        "has(self.namespaceRef) == has(oldSelf.namespaceRef)",
        "namespaceRef and temporalNamespace are immutable. Rename this resource too: the new one \
         takes the object over",
    )
}

/// Returns the rule that the name of the `LocalRef` in this field cannot change.
pub(crate) fn name_immutable(field: &str) -> Value {
    rule(
        "self.name == oldSelf.name",
        &format!("{field}.name is immutable"),
    )
}

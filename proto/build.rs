//! Names the calls that the operator makes. See docs/protos.md.

use std::error::Error;
use std::path::PathBuf;

use build_support::Selection;

const WORKFLOW_SERVICE: &[&str] = &[
    "GetClusterInfo",
    "GetSystemInfo",
    // Namespaces
    "DescribeNamespace",
    "ListNamespaces",
    "RegisterNamespace",
    "UpdateNamespace",
    // What a namespace holds
    "CountActivityExecutions",
    "CountSchedules",
    "ListWorkerDeployments",
    // Schedules
    "CreateSchedule",
    "DeleteSchedule",
    "DescribeSchedule",
    "ListSchedules",
    "UpdateSchedule",
    // Task queues
    "UpdateTaskQueueConfig",
    // Versioned workers
    "CountWorkflowExecutions",
    "DeleteWorkerDeployment",
    "DeleteWorkerDeploymentVersion",
    "DeleteWorkflowExecution",
    "DescribeTaskQueue",
    "DescribeWorkerDeployment",
    "DescribeWorkerDeploymentVersion",
    "DescribeWorkflowExecution",
    "GetWorkflowExecutionHistory",
    "GetWorkflowExecutionHistoryReverse",
    "ListWorkers",
    "ListWorkflowExecutions",
    "SetWorkerDeploymentCurrentVersion",
    "SetWorkerDeploymentManager",
    "SetWorkerDeploymentRampingVersion",
    "StartWorkflowExecution",
    "UpdateWorkerDeploymentVersionMetadata",
];

const OPERATOR_SERVICE: &[&str] = &[
    "AddSearchAttributes",
    "CreateNexusEndpoint",
    "DeleteNamespace",
    "DeleteNexusEndpoint",
    "GetNexusEndpoint",
    "ListNexusEndpoints",
    "ListSearchAttributes",
    "RemoveSearchAttributes",
    "UpdateNexusEndpoint",
];

const CLOUD_SERVICE: &[&str] = &[
    "GetAccount",
    "GetAsyncOperation",
    // Namespaces, with their search attributes
    "CreateNamespace",
    "DeleteNamespace",
    "GetNamespace",
    "GetNamespaces",
    "UpdateNamespace",
    "UpdateNamespaceTags",
    // Nexus endpoints
    "CreateNexusEndpoint",
    "DeleteNexusEndpoint",
    "GetNexusEndpoint",
    "GetNexusEndpoints",
    "UpdateNexusEndpoint",
];

const SELECTION: Selection = Selection {
    calls: &[
        (
            "temporal.api.workflowservice.v1.WorkflowService",
            WORKFLOW_SERVICE,
        ),
        (
            "temporal.api.operatorservice.v1.OperatorService",
            OPERATOR_SERVICE,
        ),
        (
            "temporal.api.cloud.cloudservice.v1.CloudService",
            CLOUD_SERVICE,
        ),
    ],
    messages: &[
        "temporal.api.cloud.namespace.v1.NamespaceSpec",
        "temporal.api.cloud.nexus.v1.EndpointSpec",
        "temporal.api.errordetails.v1.PermissionDeniedFailure",
        "temporal.api.nexus.v1.EndpointSpec",
        "temporal.api.schedule.v1.Schedule",
    ],
    opaque: &[
        "temporal.api.cloud.cloudservice.v1.CreateNamespaceRequest.spec",
        "temporal.api.cloud.cloudservice.v1.CreateNexusEndpointRequest.spec",
        "temporal.api.cloud.cloudservice.v1.UpdateNamespaceRequest.spec",
        "temporal.api.cloud.cloudservice.v1.UpdateNexusEndpointRequest.spec",
        "temporal.api.cloud.namespace.v1.Namespace.spec",
        "temporal.api.cloud.nexus.v1.Endpoint.spec",
        "temporal.api.failure.v1.Failure.cause",
        "temporal.api.nexus.v1.Endpoint.spec",
        "temporal.api.operatorservice.v1.UpdateNexusEndpointRequest.spec",
        "temporal.api.workflowservice.v1.CreateScheduleRequest.schedule",
        "temporal.api.workflowservice.v1.DescribeScheduleResponse.schedule",
        "temporal.api.workflowservice.v1.UpdateScheduleRequest.schedule",
    ],
};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=build.rs");
    let descriptors = PathBuf::from(std::env::var("DEP_TEMPORALIO_PROTOS_DESCRIPTOR_PATH")?);
    let with_servers = std::env::var_os("CARGO_FEATURE_SERVER").is_some();
    Ok(build_support::generate(
        &descriptors,
        &SELECTION,
        with_servers,
    )?)
}

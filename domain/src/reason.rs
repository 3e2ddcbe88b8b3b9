//! Why a pass ended as it did. One reason feeds the condition, the Event and the metric label.

use std::fmt::{self, Display};

macro_rules! reasons {
    (waits { $($wait:ident,)* } others { $($other:ident,)* }) => {
        /// Users see a variant's name as it is, so renaming one breaks their alerts. The manual
        /// must explain each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Reason {
            $($wait,)*
            $($other,)*
        }

        impl Reason {
            pub const ALL: &[Self] = &[$(Self::$wait,)* $(Self::$other,)*];

            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$wait => stringify!($wait),)*
                    $(Self::$other => stringify!($other),)*
                }
            }

            /// Waiting is part of normal work, so it is neither an error nor worth a Warning.
            pub const fn is_waiting(self) -> bool {
                matches!(self, $(Self::$wait)|*)
            }
        }
    };
}

reasons! {
    waits {
        ConnectionNotFound, ConnectionNotReady, NamespaceNotFound, NamespaceNotReady,
        OperationPending, Paused, WaitingForPods, WorkerDeploymentNotFound, Restoring,
        WaitingForDependants, Ramping, WaitingForPromotion, WaitingForPollers, Deleting,
        DeletingPendingMigration,
        WorkerGroupNotFound,
        WaitingForConfigMaps, ConfigMapNotFound,
        WaitingForReplication,
    }
    others {
        // Reasons that several kinds share.
        Connected, Created, Adopted, Updated, Reconciled, Deleted, LeftInPlace, InvalidSpec,
        InvalidConfiguration, ConnectionFailed, HealthCheckFailed, Unauthenticated, DescribeFailed,
        CreateFailed, UpdateFailed, DeleteFailed, Conflict, OwnershipConflict, OwnershipUnverified,
        ServiceChanged, KubernetesFailed, HandedOver, PayloadUnreadable,
        CredentialsExpired, CredentialsExpiring, NamespaceDeprecated, NamespacePassive, ServerTooOld,
        NotGranted, NotAllowed,
        // Reasons of one kind of Temporal object, or of Cloud.
        CloudOnly, SelfHostedOnly, NotActive, ArchivalUnavailable, ArchivalURIImmutable,
        RegionsRequired, RegionsImmutable, GlobalNamespaceMissing, InvalidRetention, EndpointTaken,
        AdoptionRefused, InvalidSchedule, MemoImmutable, SchedulesNotAllowed, ScheduleTaken,
        RestoredPaused, Finished, TypeConflict, AttributeTaken,
        ArchivalURIRefused,
        ActiveClusterOmitted,
        TaskQueueTaken, TaskQueueSettingsUnavailable,
        // Reasons of workers, pools and templates.
        ActivePollers, PollerStatusUnknown, ScaledToZero, PodsStarting, PodsFailing,
        CurrentVersionDown, ProgressDeadlineExceeded,
        RolloutAborted, AnalysisFailed, RampWithdrawn, VerbAccepted, VerbRefused,
        StatusContested, Resumed,
        CopyFailed,
        StoredDifferently, PinnedWorkUnserved, ImageChanged,
        ClusterConnectionUnsupported,
        PodsReady, NameTaken, RolloutComplete,
        TaskQueueLimit,
        ConnectionHealthy, AuthSecretInvalid, TemporalClientCreationFailed,
        TemporalStateFetchFailed, PlanGenerationFailed, PlanExecutionFailed, DeploymentTaken,
        WorkStranded, VersionCreated, VersionUpdated, VersionScaled, VersionPromoted,
        AutoscalingOverridden,
        VersionRetired, VersionRestored, VersionDeleted, DeploymentDeleted, DeploymentIgnored,
        BackupFailed, RampCleared, RoutingWithdrawn, RoutingHeld, GateWorkflowStarted,
        GateWorkflowRecorded, GateWorkflowFailed, AllVersionsApplied, ApplyFailed, KindUnavailable,
    }
}

impl Reason {
    /// Whether only a person can end a failure with this reason, so that waiting is of no use.
    /// Whatever an ordinary first apply can pass through must not be listed here.
    pub const fn stalls(self) -> bool {
        matches!(
            self,
            Self::InvalidSpec
                | Self::InvalidRetention
                | Self::InvalidSchedule
                | Self::NotAllowed
                | Self::CloudOnly
                | Self::SelfHostedOnly
                | Self::RegionsRequired
                | Self::RegionsImmutable
                | Self::ArchivalUnavailable
                | Self::ArchivalURIImmutable
                | Self::ArchivalURIRefused
                | Self::AdoptionRefused
                | Self::MemoImmutable
                | Self::ActiveClusterOmitted
                | Self::TaskQueueSettingsUnavailable
                | Self::PayloadUnreadable
                | Self::SchedulesNotAllowed
                | Self::RestoredPaused
                | Self::NamespaceDeprecated
                | Self::ServerTooOld
                | Self::ClusterConnectionUnsupported
                | Self::GateWorkflowFailed
                | Self::ProgressDeadlineExceeded
                | Self::RolloutAborted
                | Self::AnalysisFailed
        )
    }
}

impl Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

//! The one list of our custom resource kinds.

/// Runs `$body` once for each kind, with `$K` standing for the kind's type. The body is compiled
/// for every kind, so a kind that lacks a trait that the body needs is a compile error.
///
/// `for_each_kind!(K in objects => ...)` visits one group alone.
#[macro_export]
macro_rules! for_each_kind {
    ($K:ident in connections => $body:expr) => {
        $crate::for_each_kind!(@visit $K $body;
            $crate::connection::Connection,
            $crate::connection::worker::WorkerConnection,
            $crate::connection::worker::TemporalConnection,
            $crate::connection::worker::ClusterConnection,
        )
    };
    // Each stands for one object in Temporal. A kind comes after the kinds that it depends on.
    ($K:ident in objects => $body:expr) => {
        $crate::for_each_kind!(@visit $K $body;
            $crate::namespace::Namespace,
            $crate::search_attribute::SearchAttribute,
            $crate::nexus_endpoint::NexusEndpoint,
            $crate::schedule::Schedule,
            $crate::task_queue::TaskQueue,
        )
    };
    ($K:ident in workers => $body:expr) => {
        $crate::for_each_kind!(@visit $K $body;
            $crate::workers::WorkerDeployment,
            $crate::workers::TemporalWorkerDeployment,
        )
    };
    ($K:ident => $body:expr) => {{
        $crate::for_each_kind!($K in connections => $body);
        $crate::for_each_kind!($K in objects => $body);
        $crate::for_each_kind!($K in workers => $body);
        $crate::for_each_kind!(@visit $K $body;
            $crate::workers::template::WorkerResourceTemplate,
            $crate::workers::pool::WorkerPool,
        )
    }};
    (@visit $K:ident $body:expr; $($kind:ty,)*) => {{$({
        type $K = $kind;
        $body;
    })*}};
}

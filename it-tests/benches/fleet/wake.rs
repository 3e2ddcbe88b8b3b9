//! How soon a dependant acts on its dependency.

use it_tests::harness::{Cluster, Gateway, Security, Temporal};
use it_tests::manifests::{attribute, connection, namespace, stream};

use crate::probe::Probe;
use crate::report;

const SAMPLES: usize = 21;
const FIRST_CALL: &str = "ListSearchAttributes";

/// From the API server's receiving the status that makes a Namespace Ready, to the arrival of its
/// attribute's first call. So it includes the time to store that status.
pub async fn measure() {
    let (cluster, temporal) = tokio::join!(Cluster::dedicated(), Temporal::start());
    let (scope, gateway) = (
        cluster.scope().await,
        Gateway::start(temporal.address(), Security::Plain).await,
    );
    let mut probe = Probe::start(&cluster, &[]).await;
    scope.apply(&stream(&[connection(gateway.address())])).await;
    let mut delays = Vec::new();
    for name in (0..SAMPLES).map(|number| format!("wake-{number}")) {
        // Adopting it takes one status write, which is then the one that makes it Ready.
        temporal
            .cli(&["operator", "namespace", "create", "-n", &name])
            .await;
        scope
            .apply(&stream(&[attribute(&name, "A", "Int").named(&name)]))
            .await;
        scope.wait_reason("tsa", &name, "NamespaceNotFound").await;
        let earlier = gateway.arrivals(FIRST_CALL).len();
        scope.apply(&stream(&[namespace(&name)])).await;
        scope.wait_ready("tsa", &name).await;
        let writes = probe.operator.writes();
        let ready = (writes.iter())
            .find(|write| write.resource == "namespaces/status" && write.name == name)
            .unwrap();
        delays.push(gateway.arrivals(FIRST_CALL)[earlier].duration_since(ready.received));
        // With these gone, no second look at them can be taken for the next sample's calls.
        for resource in ["tsa", "tns"] {
            scope.delete(resource, &name).await;
            scope.wait_gone(resource, &name).await;
        }
    }
    probe.operator.kill();
    let median = *delays.select_nth_unstable(SAMPLES / 2).1;
    report(
        "From a dependency turning Ready to its dependant's first call",
        format!("{:.1} ms", median.as_millis_f64()),
        "50 ms",
    );
}

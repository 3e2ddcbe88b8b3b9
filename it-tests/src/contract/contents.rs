use domain::lifecycle::{Countable, Marker};
use ports::temporal::Fault;

use super::{Subject, fault, unique};

/// The namespace holds no work, and has a marker.
pub(super) async fn check(subject: &Subject<'_>, namespace: &str) {
    let port = subject.service.contents();
    let absent = port.count(&unique("contract"), &Countable::Workflows).await;
    assert_eq!(fault(absent), Fault::NotFound);

    let removable = port.check_attributes_removable().await;
    if subject.region.is_some() {
        assert_eq!(fault(removable), Fault::Unsupported);
    } else {
        assert_eq!(removable, Ok(()));
        // Cloud passes these on to a data plane, which its stand-in lacks.
        for what in [
            Countable::Workflows,
            Countable::OpenWorkflows,
            Countable::Schedules,
            Countable::Activities,
            Countable::WorkerDeployments,
        ] {
            assert_eq!(port.count(namespace, &what).await, Ok(0), "{what:?}");
        }
    }

    let mut expected = subject.namespace(namespace).await;
    assert_ne!(expected.marker, Marker::default());
    let clear = async || port.clear_marker(&expected).await;
    subject.finish(clear).await.unwrap();
    expected.marker = Marker::default();
    assert_eq!(
        subject.namespace(namespace).await,
        expected,
        "only the marker goes"
    );
}

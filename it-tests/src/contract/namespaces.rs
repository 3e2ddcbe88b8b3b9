use domain::duration::DAY;
use domain::lifecycle::{Managed, Marker};
use domain::namespace::{DesiredNamespace, Namespace};
use ports::temporal::Fault;

use super::{Subject, fault, unique};

/// Returns the name of the namespace that it made.
pub(super) async fn create_and_update(subject: &Subject<'_>) -> String {
    let (port, name) = (subject.service.namespaces(), unique("contract"));
    assert_eq!(port.find(&name).await, Ok(None));

    let marker = Marker {
        uid: Some("uid-1".into()),
        scope: None,
    };
    let desired = DesiredNamespace {
        marker: marker.clone(),
        ..subject.new_namespace(&name)
    };
    subject
        .finish(async || port.create(&desired).await)
        .await
        .unwrap();
    let created = subject.namespace(&name).await;
    assert_eq!((&created.name, &created.marker), (&name, &marker));
    assert_eq!(created.cloud.is_some(), subject.region.is_some());
    assert_eq!(
        Namespace::compare(&desired, &created),
        Ok(Default::default())
    );
    assert!(
        port.list().await.unwrap().contains(&created),
        "a listing says what a lookup does"
    );
    assert_eq!(port.list_some(1).await.unwrap().len(), 1);
    assert!(port.list_some(5_000).await.unwrap().contains(&created));

    let rival = subject.new_namespace(&name);
    assert_eq!(
        fault(subject.finish(async || port.create(&rival).await).await),
        Fault::AlreadyExists
    );

    let mut expected = created;
    let longer = DesiredNamespace {
        name: name.clone(),
        retention: Some(DAY * 5),
        ..Default::default()
    };
    for _safe_to_repeat in 0..2 {
        subject
            .finish(async || port.update(&longer, &expected).await)
            .await
            .unwrap();
    }
    expected.retention = DAY * 5;
    assert_eq!(
        subject.namespace(&name).await,
        expected,
        "what is omitted stays"
    );

    let scope = Marker {
        uid: None,
        scope: Some("scope-1".into()),
    };
    let scoped = DesiredNamespace {
        name: name.clone(),
        marker: scope.clone(),
        ..Default::default()
    };
    subject
        .finish(async || port.update(&scoped, &expected).await)
        .await
        .unwrap();
    expected.marker.scope = scope.scope;
    assert_eq!(
        subject.namespace(&name).await,
        expected,
        "a scope joins the marker"
    );
    name
}

pub(super) async fn delete(subject: &Subject<'_>, name: &str) {
    let (port, live) = (subject.service.namespaces(), subject.namespace(name).await);
    subject
        .finish(async || port.delete(&live).await)
        .await
        .unwrap();
    assert_eq!(port.find(name).await, Ok(None));
    assert!(
        port.list()
            .await
            .unwrap()
            .iter()
            .all(|other| other.name != name)
    );
}

use domain::lifecycle::Managed;
use domain::nexus_endpoint::{DesiredEndpoint, NexusEndpoint, Target};
use ports::temporal::Fault;

use super::{Subject, fault, unique};

pub(super) async fn check(subject: &Subject<'_>, namespace: &str) {
    let (port, name) = (subject.service.endpoints(), unique("contract"));
    let endpoint = |namespace: &str, task_queue: &str, description: Option<&str>| DesiredEndpoint {
        name: name.clone(),
        target: Target::Worker {
            namespace: namespace.into(),
            task_queue: task_queue.into(),
        },
        description: description.map(str::to_owned),
        allowed_callers: None,
    };
    let find = async || {
        port.find(&name)
            .await
            .unwrap()
            .expect("the endpoint exists")
    };
    let create = async |desired: &DesiredEndpoint| {
        let write = async || port.create(desired).await.map(|(_, progress)| progress);
        subject.finish(write).await
    };
    let update = async |desired: &DesiredEndpoint, live: &_| {
        subject
            .finish(async || port.update(desired, live).await)
            .await
    };

    assert_eq!(
        fault(create(&endpoint(&unique("contract"), "q", None)).await),
        Fault::NotFound
    );
    assert_eq!(port.find(&name).await, Ok(None));

    let mut desired = endpoint(namespace, "first", Some("**Ünï** \"quoted\""));
    desired.allowed_callers = subject
        .namespace(namespace)
        .await
        .cloud
        .map(|cloud| [cloud.id].into());
    create(&desired).await.unwrap();
    let first = find().await;
    assert_eq!(
        NexusEndpoint::compare(&desired, &first),
        Ok(Default::default())
    );
    assert!(
        port.list().await.unwrap().contains(&first),
        "a listing says what a lookup does"
    );
    assert_eq!(port.get(&first.id).await, Ok(Some(first.clone())));
    assert_eq!(fault(create(&desired).await), Fault::AlreadyExists);

    let moved = endpoint(namespace, "second", None);
    update(&moved, &first).await.unwrap();
    let second = find().await;
    assert_eq!(
        (&second.id, second.target.as_ref()),
        (&first.id, Some(&moved.target))
    );
    assert_eq!(
        (&second.description, &second.allowed_callers),
        (&first.description, &first.allowed_callers),
        "what is omitted stays"
    );

    let cleared = endpoint(namespace, "second", Some(""));
    assert_eq!(fault(update(&cleared, &first).await), Fault::Stale);
    update(&cleared, &second).await.unwrap();
    let third = find().await;
    assert_eq!(third.description.as_deref(), Some(""));

    let target = subject.namespace(namespace).await;
    let deletion = subject.finish(async || subject.service.namespaces().delete(&target).await);
    assert_eq!(
        fault(deletion.await),
        Fault::Refused,
        "a targeted namespace stays"
    );

    subject
        .finish(async || port.delete(&third).await)
        .await
        .unwrap();
    assert_eq!(port.find(&name).await, Ok(None));
    create(&desired).await.unwrap();
    assert_eq!(
        fault(port.delete(&third).await),
        Fault::NotFound,
        "a successor is another endpoint"
    );
    assert_eq!(port.get(&third.id).await, Ok(None));
    let successor = find().await;
    subject
        .finish(async || port.delete(&successor).await)
        .await
        .unwrap();
}

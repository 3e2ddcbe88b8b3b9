use std::collections::BTreeMap;

use domain::search_attribute::{AttributeType, Attributes};
use ports::temporal::{Fault, Progress};

use super::{Subject, fault, unique};

pub(super) async fn check(subject: &Subject<'_>, namespace: &str) {
    let port = subject.service.attributes();
    let list = async || {
        port.list(namespace)
            .await
            .unwrap()
            .expect("the namespace exists")
    };
    let add = async |namespace: &str, attributes: &BTreeMap<_, _>| {
        subject
            .finish(async || port.add(namespace, attributes).await)
            .await
    };
    let each_type =
        BTreeMap::from(AttributeType::ALL.map(|kind| (format!("Contract{kind}"), kind)));
    let absent = unique("contract");
    assert_eq!(port.list(&absent).await, Ok(None));
    assert_eq!(fault(add(&absent, &each_type).await), Fault::NotFound);

    let (settings, mut expected): (_, Attributes) =
        (subject.namespace(namespace).await, list().await);
    add(namespace, &each_type).await.unwrap();
    expected.extend(each_type.into_iter().map(|(name, kind)| (name, Some(kind))));
    assert_eq!(list().await, expected);
    assert_eq!(
        subject.namespace(namespace).await,
        settings,
        "the namespace keeps its settings"
    );

    assert_eq!(port.running_write(namespace).await, Ok(Progress::Done));

    let retyped = [
        ("ContractInt".into(), AttributeType::Bool),
        ("Another".into(), AttributeType::Int),
    ];
    add(namespace, &retyped.into()).await.unwrap();
    expected.insert("Another".into(), Some(AttributeType::Int));
    assert_eq!(list().await, expected, "a name that exists is passed over");

    let too_many = (0..30).map(|number| (format!("List{number}"), AttributeType::KeywordList));
    assert_eq!(
        fault(add(namespace, &too_many.collect()).await),
        Fault::Refused
    );
    assert_eq!(list().await, expected, "all or none");

    let removal = port
        .remove(namespace, &["Another".into(), "Absent".into()])
        .await;
    if subject.region.is_some() {
        assert_eq!(fault(removal), Fault::Unsupported);
    } else {
        removal.unwrap();
        expected.remove("Another");
    }
    assert_eq!(list().await, expected);
}

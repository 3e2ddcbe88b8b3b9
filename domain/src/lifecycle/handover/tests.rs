use serde_json::{Value, from_value, json};

use super::Ownership::*;
use super::*;
use crate::connection::ServiceId;
use crate::lifecycle::{Operation, Proof, Verb};
use crate::namespace::Namespace;
use crate::resource::{Key, Meta, PAUSE_ANNOTATION};
use crate::schedule::Schedule;
use crate::search_attribute::SearchAttribute;

fn resource<K: Managed>(name: &str, mut spec: Value) -> Resource<K> {
    spec["connectionRef"] = json!({"name": "temporal"});
    Resource {
        meta: Meta {
            key: Key::new("team", name),
            uid: format!("uid-{name}"),
            finalizers: vec![K::FINALIZER.into()],
            ..Meta::default()
        },
        spec: Ok(from_value(spec).unwrap()),
        status: Default::default(),
    }
}

fn attribute(name: &str) -> Resource<SearchAttribute> {
    let spec = json!({"namespaceRef": {"name": name}, "name": "A", "type": "Int"});
    resource(name, spec)
}

fn leaving(ownership: Ownership) -> Resource<SearchAttribute> {
    let mut old = attribute("old");
    old.meta.deleting = true;
    old.status.claim.ownership = Some(ownership);
    old.status.claim.created_id = Some("id".into());
    old
}

fn at(id: Option<&str>, address: &str, namespace: Option<&str>) -> Location {
    Location {
        service: Some(ServiceId {
            id: id.map(str::to_owned),
            address: address.into(),
        }),
        temporal_namespace: namespace.map(str::to_owned),
    }
}

type Edit = fn(&mut Resource<SearchAttribute>);

#[test]
fn an_heir_wants_the_same_object_in_the_same_kubernetes_namespace() {
    use Heir::*;
    let here = || at(Some("1"), "a:1", Some("ledger"));
    let elsewhere = || at(Some("2"), "b:1", Some("ledger"));
    let same: Edit = |_| {};
    let repointed: Edit = |new| new.spec.as_mut().unwrap().connection_ref.name = "other".into();
    let cases: [(&str, Edit, Location, Option<Heir>); 13] = [
        ("a rename", same, here(), Some(Certain)),
        ("a renamed Connection", repointed, here(), Some(Certain)),
        ("an edited address", same, elsewhere(), Some(Certain)),
        ("another Service", repointed, elsewhere(), None),
        (
            "a Service that hides its ID",
            repointed,
            at(None, "b:1", Some("ledger")),
            Some(Possible),
        ),
        (
            "nothing known yet",
            repointed,
            Location::default(),
            Some(Possible),
        ),
        (
            "a Namespace that has not come yet",
            same,
            at(Some("1"), "a:1", None),
            Some(Possible),
        ),
        (
            "another namespace",
            same,
            at(Some("1"), "a:1", Some("orders")),
            None,
        ),
        (
            "its own object on another Service",
            |new| new.status.claim.ownership = Some(Created),
            at(None, "b:1", Some("ledger")),
            None,
        ),
        (
            "another team",
            |new| new.meta.key = Key::new("other", "new"),
            here(),
            None,
        ),
        ("deleted too", |new| new.meta.deleting = true, here(), None),
        (
            "another type",
            |new| new.spec.as_mut().unwrap().kind = crate::search_attribute::AttributeType::Text,
            here(),
            None,
        ),
        (
            "served before a crash, and deleted since",
            |new| {
                new.meta.deleting = true;
                new.status.claim.inherited_markers = vec!["uid-old".into()];
            },
            here(),
            Some(Served),
        ),
    ];
    for (rule, edit, there, expected) in cases {
        let mut new = attribute("new");
        edit(&mut new);
        let heir = weigh_heir((&leaving(Created), &here()), (&new, &there));
        assert_eq!(heir, expected, "{rule}");
    }
}

#[test]
fn what_temporal_cannot_change_must_agree() {
    let namespace = |spec| resource::<Namespace>("n", spec).spec.unwrap();
    let uri = |uri| json!({"archival": {"history": {"enabled": true, "uri": uri}}});
    let regions = |regions: &[&str]| json!({"cloud": {"regions": regions}});
    let cases = [
        (json!({"retention": "1d"}), json!({"retention": "2d"}), true),
        (json!({}), uri("s3://a"), true),
        (uri("s3://a"), uri("s3://a"), true),
        (uri("s3://a"), uri("s3://b"), false),
        (regions(&["a", "b"]), regions(&["b", "a"]), true),
        (regions(&["a"]), json!({}), true),
        (regions(&["a"]), regions(&["b"]), false),
    ];
    for (earlier, later, agree) in cases {
        let (earlier, later) = (namespace(earlier), namespace(later));
        let found = Namespace::immutable_fields_agree(&earlier, &later);
        assert_eq!(found, agree, "{earlier:?} and {later:?}");
    }

    let schedule = |memo| {
        let spec = json!({
            "namespaceRef": {}, "scheduleId": "s", "schedule": {}, "memo": memo,
            "action": {"workflow": {"type": "T", "taskQueue": "q"}},
        });
        resource::<Schedule>("s", spec).spec.unwrap()
    };
    let cases = [
        (json!({"a": "1"}), Value::Null, true),
        (json!({"a": "[1, 2]"}), json!({"a": "[1,2]"}), true),
        (Value::Null, json!({}), true),
        (Value::Null, json!({"a": "1"}), false),
        (json!({"a": "1"}), json!({"a": "2"}), false),
    ];
    for (earlier, later, agree) in cases {
        let (earlier, later) = (schedule(earlier), schedule(later));
        let found = Schedule::immutable_fields_agree(&earlier, &later);
        assert_eq!(found, agree, "{:?} and {:?}", earlier.memo, later.memo);
    }
}

#[test]
fn only_a_claim_that_is_free_to_go_is_a_legacy() {
    let cases: [(&str, Edit, bool); 5] = [
        ("deleted", |_| {}, true),
        ("not deleted", |old| old.meta.deleting = false, false),
        ("no claim", |old| old.status.claim.ownership = None, false),
        (
            "paused",
            |old| old.meta.annotations = [(PAUSE_ANNOTATION.into(), "true".into())].into(),
            false,
        ),
        (
            "the Service is deleting the object",
            |old| {
                old.status.operation = Some(Operation {
                    id: "1".into(),
                    action: Verb::Delete,
                });
            },
            false,
        ),
    ];
    for (rule, edit, expected) in cases {
        let mut old = leaving(Created);
        edit(&mut old);
        assert_eq!(can_hand_over(&old), expected, "{rule}");
    }
}

#[test]
fn an_heir_never_gains_a_right_to_delete() {
    use DeletionPolicy::{Delete, Orphan};
    let cases = [
        (Created, Delete, None, Delete, Created),
        (Creating, Delete, None, Delete, Creating),
        (Adopted, Delete, None, Delete, Adopted),
        (Created, Orphan, None, Orphan, Created),
        (Created, Orphan, None, Delete, Adopted),
        (Created, Delete, Some(Adopted), Delete, Adopted),
    ];
    for case @ (held, earlier, own, later, expected) in cases {
        let (mut old, mut new) = (leaving(held), attribute("new"));
        old.spec.as_mut().unwrap().deletion_policy = earlier;
        new.spec.as_mut().unwrap().deletion_policy = later;
        new.status.claim.ownership = own;
        let claim = bequeath(&old, &Marker::of(&old.meta, None), &new).claim;
        assert_eq!(claim.ownership, Some(expected), "{case:?}");
        assert!(claim.has_inherited(Some(&old.meta.uid)), "{case:?}");
    }
}

#[test]
fn the_surest_heir_is_chosen_and_need_not_report_its_loss() {
    let namesake = |resource, namespace| Namesake {
        resource: Arc::new(resource),
        referred: at(Some("s"), "a:1", namespace),
    };
    let old = namesake(leaving(Created), Some("orders"));
    let possible = namesake(attribute("a-possible"), None);
    let certain = namesake(attribute("certain"), Some("orders"));
    let elsewhere = namesake(attribute("elsewhere"), Some("billing"));
    assert!(may_yet_win(&certain, &old));
    assert!(!may_yet_win(&elsewhere, &old));
    let (heir, chosen) = choose_heir(&old, [old.clone(), possible, certain, elsewhere]).unwrap();
    assert_eq!((heir, &*chosen.meta.key.name), (Heir::Certain, "certain"));
}

#[test]
fn an_heir_only_adopts_what_had_to_stay() {
    let (mut old, new) = (leaving(Created), attribute("new"));
    old.status.left_in_place = Some("It has 1 workflow.".into());
    let status = bequeath(&old, &Marker::of(&old.meta, None), &new);
    assert_eq!(status.claim.ownership, Some(Adopted));
    assert_eq!(status.left_in_place, None);
}

#[test]
fn a_marker_that_cannot_change_serves_every_later_heir() {
    let first = leaving(Created);
    let marker = Marker::of(&first.meta, Some("prod"));
    let (mut second, third) = (attribute("second"), attribute("third"));
    second.status = bequeath(&first, &marker, &second);
    let mut claim = bequeath(&second, &Marker::of(&second.meta, None), &third).claim;
    let weigh = |found: &Marker, claim: &Claim| {
        let ours = Marker::of(&third.meta, Some("prod"));
        Proof::weigh(Evidence::Marker(found.clone()), claim, &ours)
    };
    let with_uid = |uid: &str, scope| Marker {
        uid: Some(uid.into()),
        scope,
    };
    assert_eq!(weigh(&marker, &claim), Proof::Ours { id: None });
    let before_a_rebuild = with_uid("older", marker.scope.clone());
    assert_eq!(weigh(&before_a_rebuild, &claim), Proof::Predecessors);
    let foreign = weigh(&with_uid("stranger", None), &claim);
    assert!(matches!(foreign, Proof::Foreign(_)));
    for ownership in [None, Some(Adopted)] {
        claim.ownership = ownership;
        assert_eq!(weigh(&marker, &claim), Proof::Predecessors);
    }
}

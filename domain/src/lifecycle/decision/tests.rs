use super::Ownership::*;
use super::*;
use crate::namespace::{DesiredNamespace, LiveNamespace, Namespace};
use crate::resource::Key;

fn marker(uid: &str, scope: Option<&str>) -> Marker {
    Marker {
        uid: Some(uid.into()),
        scope: scope.map(str::to_owned),
    }
}

fn claim(ownership: Option<Ownership>) -> Claim {
    Claim {
        ownership,
        ..Default::default()
    }
}

fn run(proof: Option<Proof>, rival: Option<&Precedence>, claim: &mut Claim) -> Decision {
    let meta = Meta {
        key: Key::new("ns", "younger"),
        ..Meta::default()
    };
    let (desired, live) = (DesiredNamespace::default(), LiveNamespace::default());
    let object = ObjectId::of::<Namespace>("orders", None);
    let rival = rival.cloned().map(Rival::named);
    decide::<Namespace>(
        &meta,
        &object,
        &desired,
        proof.map(|proof| (&live, proof)),
        rival.as_ref(),
        claim,
    )
}

const OURS: Proof = Proof::Ours { id: None };

#[test]
fn a_marker_speaks_for_itself() {
    let cases = [
        ("own UID", marker("me", None), Some("s"), OURS),
        ("none", Marker::default(), Some("s"), Proof::Unmarked),
        (
            "same scope",
            marker("old", Some("s")),
            Some("s"),
            Proof::Predecessors,
        ),
        (
            "other scope",
            marker("old", Some("t")),
            Some("s"),
            Proof::Foreign(conflict("old")),
        ),
        (
            "no scope on either",
            marker("old", None),
            None,
            Proof::Foreign(conflict("old")),
        ),
    ];
    for (rule, found, scope, expected) in cases {
        let proof = Proof::weigh(
            Evidence::Marker(found),
            &claim(Some(Created)),
            &marker("me", scope),
        );
        assert_eq!(proof, expected, "{rule}");
    }
}

#[test]
fn an_unmarked_kind_is_ours_only_by_our_own_record() {
    let cases = [
        (
            "exactly what we sent",
            Some(Creating),
            Some("looks"),
            None,
            true,
        ),
        (
            "not what we sent",
            Some(Creating),
            Some("other"),
            None,
            false,
        ),
        (
            "no record of what was sent",
            Some(Creating),
            None,
            None,
            false,
        ),
        (
            "the ID that the create returned",
            Some(Creating),
            Some("other"),
            Some("id"),
            true,
        ),
        ("never claimed", None, None, None, false),
        ("adopted", Some(Adopted), None, None, false),
        (
            "created, with no ID on record",
            Some(Created),
            None,
            None,
            true,
        ),
        (
            "created, then replaced by someone",
            Some(Created),
            None,
            Some("old"),
            false,
        ),
        (
            "created, then restored by us",
            Some(Created),
            Some("looks"),
            Some("old"),
            true,
        ),
    ];
    for (rule, ownership, intent, created_id, ours) in cases {
        let claim = Claim {
            intent: intent.map(str::to_owned),
            created_id: created_id.map(str::to_owned),
            ..claim(ownership)
        };
        let evidence = Evidence::Likeness {
            fingerprint: "looks".into(),
            id: Some("id".into()),
        };
        let expected = if ours {
            Proof::Ours {
                id: Some("id".into()),
            }
        } else {
            Proof::Unlike
        };
        assert_eq!(
            Proof::weigh(evidence, &claim, &Marker::default()),
            expected,
            "{rule}"
        );
    }
}

#[test]
fn ownership_settles_once() {
    let cases = [
        (
            "a lost status is recovered from the marker",
            None,
            OURS,
            Created,
        ),
        ("a crash after the create", Some(Creating), OURS, Created),
        (
            "someone else got there first",
            Some(Creating),
            Proof::Unmarked,
            Adopted,
        ),
        (
            "it is not what we sent",
            Some(Creating),
            Proof::Unlike,
            Adopted,
        ),
        ("a rebuilt cluster", None, Proof::Predecessors, Adopted),
        ("Created stays", Some(Created), Proof::Unmarked, Created),
        ("Adopted stays", Some(Adopted), OURS, Adopted),
    ];
    for (rule, before, proof, after) in cases {
        let mut claim = claim(before);
        assert_eq!(run(Some(proof), None, &mut claim), Decision::Rest, "{rule}");
        assert_eq!(claim.ownership, Some(after), "{rule}");
    }
}

#[test]
fn a_foreign_object_withdraws_the_intent() {
    let mut claim = claim(Some(Creating));
    let decision = run(Some(Proof::Foreign(conflict("x"))), None, &mut claim);
    let Decision::Refuse(problem) = decision else {
        panic!("{decision:?}");
    };
    assert!(problem.message.starts_with(&conflict("x").message));
    assert!(problem.message.contains("update --namespace orders"));
    assert_eq!(claim.ownership, None);
}

#[test]
fn a_rival_is_beaten_only_by_a_stronger_claim_or_by_proof() {
    let cases = [
        ("the older goes first", None, None, None, false),
        ("an intent beats age", None, Some(Creating), None, true),
        ("the marker beats age", None, None, Some(OURS), true),
        (
            "so does a predecessor's",
            None,
            None,
            Some(Proof::Predecessors),
            true,
        ),
        (
            "an unmarked object proves nothing",
            None,
            None,
            Some(Proof::Unmarked),
            false,
        ),
        (
            "Adopted does not grow by proof",
            Some(Adopted),
            Some(Adopted),
            Some(OURS),
            false,
        ),
    ];
    for (rule, theirs, ours, proof, wins) in cases {
        let older = Precedence::new(
            &Meta {
                key: Key::new("ns", "older"),
                ..Meta::default()
            },
            theirs,
        );
        let decision = run(proof, Some(&older), &mut claim(ours));
        assert_eq!(!matches!(decision, Decision::Refuse(_)), wins, "{rule}");
    }
}

#[test]
fn only_what_we_may_have_made_is_looked_up_for_deletion() {
    for ownership in [None, Some(Creating), Some(Created), Some(Adopted)] {
        assert!(release_unseen(DeletionPolicy::Orphan, &claim(ownership)).is_some());
        for policy in [DeletionPolicy::Delete, DeletionPolicy::Purge] {
            assert_eq!(
                release_unseen(policy, &claim(ownership)).is_none(),
                matches!(ownership, Some(Creating | Created)),
                "{policy:?} {ownership:?}"
            );
        }
    }
}

fn deleted(ownership: Ownership) -> Resource<Namespace> {
    let mut resource = Resource::<Namespace> {
        meta: Meta::default(),
        spec: Ok(Default::default()),
        status: Default::default(),
    };
    resource.status.claim.ownership = Some(ownership);
    resource
}

#[test]
fn a_stronger_rival_or_an_earlier_verdict_stops_a_deletion() {
    let rival = Precedence::new(&Meta::default(), Some(Adopted));
    let removal = decide_removal(&deleted(Creating), &Proof::Unmarked, Some(&rival));
    assert!(matches!(removal, Removal::Leave(_)));

    let mut resource = deleted(Created);
    resource.status.left_in_place = Some("why".into());
    let removal = |proof| decide_removal(&resource, &proof, None);
    assert_eq!(removal(OURS), Removal::Disown("why".into()));
    assert_eq!(removal(Proof::Unmarked), Removal::Disowned("why".into()));
}

#[test]
fn only_a_read_that_needs_no_write_confirms_one() {
    let id = ObjectId::of::<Namespace>("orders", None);
    let mut changes = Changes::default();
    changes.compare("retention", "1d", Some("2d"));
    let cases = [
        (Decision::Rest, None),
        (Decision::Create, Some(Reason::CreateFailed)),
        (Decision::Update(changes), Some(Reason::Conflict)),
    ];
    for (decision, expected) in cases {
        let checked = decision.check_applied::<Namespace>(Verb::Create, &id);
        assert_eq!(checked.err().map(|problem| problem.reason), expected);
    }
}

#[test]
fn only_proof_deletes() {
    let removal = |proof: &Proof| decide_removal(&deleted(Created), proof, None);
    assert_eq!(removal(&OURS), Removal::DeleteIfEmpty);
    assert!(matches!(removal(&Proof::Unmarked), Removal::Hold(_)));
    for proof in [
        Proof::Predecessors,
        Proof::Unlike,
        Proof::Foreign(conflict("x")),
    ] {
        assert!(matches!(removal(&proof), Removal::Leave(_)), "{proof:?}");
    }
}

#[test]
fn a_marker_that_cannot_be_decoded_allows_no_write_and_holds_a_deletion() {
    let evidence = Evidence::Marker(marker(ENCODED_OWNER, None));
    let proof = Proof::weigh(evidence, &claim(Some(Created)), &marker("me", None));
    assert_eq!(
        decide_removal(&deleted(Created), &proof, None),
        Removal::Hold(undecodable())
    );
    for ownership in [None, Some(Created)] {
        let mut claim = claim(ownership);
        let decision = run(Some(proof.clone()), None, &mut claim);
        assert_eq!(decision, Decision::Refuse(undecodable()));
        assert_eq!(claim.ownership, ownership);
    }
}

#[test]
fn a_difference_is_an_update() {
    let desired = DesiredNamespace {
        description: Some("new".into()),
        ..Default::default()
    };
    let decision = decide::<Namespace>(
        &Meta::default(),
        &ObjectId::of::<Namespace>("orders", None),
        &desired,
        Some((&LiveNamespace::default(), OURS)),
        None,
        &mut claim(None),
    );
    assert!(matches!(decision, Decision::Update(changes) if changes.fields() == "description"));
}

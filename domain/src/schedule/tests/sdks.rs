//! Search attributes as the SDKs write them.

use super::*;
use crate::search_attribute::AttributeType;

/// Exports a schedule that has this attribute, as does its workflow, and checks that adopting the
/// result changes nothing. Returns the values that the manifest gives the two.
fn exported(kind: AttributeType, text: &str, is_typed: bool) -> [Option<String>; 2] {
    let value = AttributeValue {
        kind: is_typed.then_some(kind),
        payload: Payload::parse(text).unwrap(),
    };
    let mut held = live(&json!({}));
    held.attributes.insert("A".into(), value.clone());
    held.workflow.attributes.insert("A".into(), value);
    let registered = Attributes::from([("A".to_owned(), Some(kind))]);
    let spec = held.to_spec("nightly", &registered).unwrap();
    let wanted = Schedule::desire(&spec, &Placement::default()).unwrap();
    assert_eq!(
        Schedule::compare(&wanted, &held),
        Ok(Changes::default()),
        "{text}"
    );
    assert_eq!(Schedule::check_adoptable(&wanted, &held), Ok(()), "{text}");
    [
        spec.search_attributes,
        spec.action.workflow.search_attributes,
    ]
    .map(|specs| specs.map(|specs| specs[0].value.clone()))
}

#[test]
fn each_spelling_is_exported_and_applying_it_changes_nothing() {
    let noon = r#""2030-01-01T12:00:00.000Z""#;
    let noon_in_a_list = format!("[{noon}]");
    let cases = [
        (AttributeType::Keyword, r#"["gold"]"#, Some(r#""gold""#)),
        (AttributeType::Text, r#"["[a], b"]"#, Some(r#""[a], b""#)),
        (AttributeType::Int, "[ 5 ]", Some("5")),
        (AttributeType::Double, "[1.5]", Some("1.5")),
        (AttributeType::Bool, "[true]", Some("true")),
        (AttributeType::Datetime, noon_in_a_list.as_str(), Some(noon)),
        (AttributeType::KeywordList, r#"["a"]"#, Some(r#"["a"]"#)),
        (AttributeType::KeywordList, r#""a""#, Some(r#"["a"]"#)),
        (AttributeType::KeywordList, "[]", Some("[]")),
        (AttributeType::KeywordList, "null", Some("[]")),
        (AttributeType::Keyword, "[]", None),
        (AttributeType::Int, "null", None),
    ];
    for (kind, text, expected) in cases {
        for is_typed in [true, false] {
            let expected = expected.map(str::to_owned);
            assert_eq!(
                exported(kind, text, is_typed),
                [expected.clone(), expected],
                "{text}"
            );
        }
    }
}

#[test]
fn an_int_that_an_update_would_round_leaves_the_schedules_own_attributes_unmanaged() {
    for text in ["9007199254740993", "[9007199254740993]"] {
        let expected = [None, Some("9007199254740993".to_owned())];
        assert_eq!(exported(AttributeType::Int, text, true), expected);
    }
}

#[test]
fn a_list_of_other_values_is_still_drift() {
    for text in ["[2]", "[1, 1]", "[]"] {
        let mut held = live(&attribute("Int", "1"));
        held.attributes.get_mut("A").unwrap().payload = Payload::parse(text).unwrap();
        let changes = Schedule::compare(&desired(&attribute("Int", "1")), &held).unwrap();
        assert_eq!(changes.fields(), "searchAttributes.A", "{text}");
    }
}

//! What `export` prints, read by kubectl's own parser.

use adapters::manifests::print_manifest;
use it_tests::harness::tool_path;
use serde_json::{Value, json};
use tokio::process::Command;

const PIECES: &str = "\t| |\n|\r|\0|\u{7f}|\u{85}|\u{a0}|\u{2028}|\u{feff}|\u{ffff}|é|🦀|\"|'|\\|#|: |- |? |---|...|\
                      <<|=|~|*|&|!|%|@|{|[|>|y|No|null|on|0|1|0x|0b|_|.|e|d|h|inf|12:30|2030-01-01";

#[tokio::test]
async fn kubectl_reads_any_text_as_it_was_printed() {
    let pieces = Vec::from_iter(PIECES.split('|').chain(["|"]));
    let mut random = fastrand::Rng::with_seed(1);
    let mut texts = vec!["k ".repeat(600)];
    for _ in 0..5000 {
        let count = random.usize(..5);
        texts.push(
            (0..count)
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect(),
        );
    }
    let entries = texts
        .iter()
        .map(|text| json!({(text.as_str()): [text], "plain": text}));
    let spec = json!({"entries": Vec::from_iter(entries), "empty": [{}, []], "number": 1.5});
    let manifest = json!({"apiVersion": "example.com/v1", "kind": "Text", "metadata": {"name": "a"}, "spec": spec});
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), print_manifest(&manifest)).unwrap();

    let mut kubectl = Command::new(tool_path("kubectl"));
    kubectl.args(["label", "--local", "read=yes", "-o", "json", "-f"]);
    let output = kubectl
        .arg(file.path())
        .env("KUBECONFIG", "/dev/null")
        .output()
        .await
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let read: Value = serde_json::from_slice(&output.stdout).unwrap();
    for (index, text) in texts.iter().enumerate() {
        assert_eq!(
            read["spec"]["entries"][index], spec["entries"][index],
            "{text:?}"
        );
    }
    assert_eq!(read["spec"], spec);
}

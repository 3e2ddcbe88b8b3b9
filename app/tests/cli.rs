//! The command line, as a user calls it. This file also makes `cargo test` build the binary, which
//! the integration tests start.
#![cfg(test)]

use std::process::Command;

/// The exit status, standard output and standard error.
fn run(args: &[&str]) -> (Option<i32>, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_temporal-resource-operator"));
    let output = command.args(args).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.code(),
        text(output.stdout),
        text(output.stderr),
    )
}

#[test]
fn the_opt_in_crd_is_printed_only_when_asked_for() {
    for (args, expected) in [(&["crds"][..], false), (&["crds", "--all"], true)] {
        let (status, printed, _) = run(args);
        assert_eq!(status, Some(0));
        assert!(printed.contains("name: namespaces.temporal.simonemms.com\n"));
        assert_eq!(
            printed.contains("name: connections.temporal.io\n"),
            expected
        );
    }
}

#[test]
fn a_bad_period_is_refused_with_the_remedy() {
    for (period, remedy) in [("5", "such as 7d"), ("0s", "longer than zero")] {
        let (status, _, said) = run(&["run", "--resync-period", period]);
        assert_eq!(status, Some(1));
        assert!(said.contains(remedy), "{said}");
    }
}

#[test]
fn bash_completes_a_subcommand_and_its_flags() {
    for (words, expected) in [
        ("rollout ab", "abort\n"),
        ("rollout promote --fu", "--full\n"),
    ] {
        let script = format!(
            r#"eval "$("$0" completions bash)"
            COMP_WORDS=(temporal-resource-operator {words})
            COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _temporal__resource__operator "${{COMP_WORDS[0]}}" "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
            echo "${{COMPREPLY[@]}}""#
        );
        let program = env!("CARGO_BIN_EXE_temporal-resource-operator");
        let output = Command::new("bash").args(["-c", &script, program]).output();
        assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap(), expected);
    }
}

#[test]
fn each_rollout_command_has_examples() {
    for verb in [
        "status",
        "promote",
        "abort",
        "retry",
        "pause",
        "resume",
        "leave-running",
    ] {
        let (status, help, _) = run(&["rollout", verb, "--help"]);
        assert_eq!(status, Some(0));
        assert!(
            help.contains(&format!("operator rollout {verb} orders")),
            "{help}"
        );
    }
}

#[test]
fn a_mistaken_rollout_command_is_refused_before_any_request() {
    for (line, remedy) in [
        ("abort ../orders", "the name of one worker"),
        ("abort orders -n a/b", "one Kubernetes namespace"),
        ("abort orders --timeout 5", "such as 7d"),
        ("status orders --timeout 5s", "--watch"),
        ("status orders", "no cluster to ask"),
    ] {
        let line = format!("rollout --kubeconfig no-such-file {line}");
        let (status, _, said) = run(&Vec::from_iter(line.split(' ')));
        assert_eq!(status, Some(1));
        assert!(said.contains(remedy), "{said}");
    }
}

//! Prints a plan, for people and for programs.

use domain::lifecycle::Change;
use domain::names::{cut, on_one_line};
use domain::plan::Build;
use domain::problem::Problem;
use domain::resource::Key;
use serde::Serialize;
use serde_json::{Map, Value, json};

const OWNERSHIP_UNKNOWN: &str = "\
Ownership is not known without a cluster (see --cluster). What is shown as adopted may be managed
already, and an object with an owner marker is taken to belong to the resource that names it.";

/// GitHub takes a comment of up to 65,536 characters.
const LONGEST_COMMENT: usize = 60_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Effect {
    Create,
    Update,
    Adopt,
    Unchanged,
    Refused,
    Delete,
    Leave,
    HandOver,
    /// The manifest passes its checks, and there is nothing to compare it with.
    Valid,
}

impl Effect {
    const ALWAYS_COUNTED: [Self; 5] = [
        Self::Create,
        Self::Update,
        Self::Adopt,
        Self::Unchanged,
        Self::Refused,
    ];

    const COUNTED_IF_ANY: [Self; 4] = [Self::Delete, Self::Leave, Self::HandOver, Self::Valid];

    /// A comment that must be cut keeps the effects with the lowest rank.
    fn rank(self) -> u8 {
        match self {
            Self::Delete => 0,
            Self::Refused => 1,
            Self::Leave | Self::HandOver => 2,
            Self::Create | Self::Update | Self::Adopt => 3,
            Self::Unchanged | Self::Valid => 4,
        }
    }

    /// Returns the effect's sign, word and ANSI colour.
    fn look(self) -> (char, &'static str, u8) {
        match self {
            Self::Create => ('+', "create", 32),
            Self::Update => ('~', "update", 33),
            Self::Adopt => ('=', "adopt", 36),
            Self::Unchanged => (' ', "unchanged", 2),
            Self::Refused => ('!', "refused", 31),
            Self::Delete => ('-', "delete", 31),
            Self::Leave => ('<', "leave", 36),
            Self::HandOver => ('>', "handOver", 36),
            Self::Valid => (' ', "valid", 2),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Entry {
    #[serde(rename = "action")]
    pub effect: Effect,
    kind: &'static str,
    namespace: String,
    name: String,
    source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    pub changes: Vec<Change>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
    #[serde(rename = "message", skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// With no cluster, this UID in the object's marker is taken to be the resource's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner_uid: Option<String>,
    /// The entry comes from the manifests alone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unchecked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build: Option<Build>,
}

impl Entry {
    pub(super) fn new(kind: &'static str, key: &Key, source: &str) -> Self {
        Self {
            effect: Effect::Unchanged,
            kind,
            namespace: key.namespace.to_string(),
            name: key.name.to_string(),
            source: source.to_owned(),
            object: None,
            changes: Vec::new(),
            reason: None,
            note: None,
            owner_uid: None,
            unchecked: false,
            warning: None,
            build: None,
        }
    }

    pub(super) fn refused(self, problem: &Problem) -> Self {
        Self {
            effect: Effect::Refused,
            reason: Some(problem.reason.as_str()),
            note: Some(problem.message.clone()),
            ..self
        }
    }

    fn details(&self) -> Vec<String> {
        let shown = |value: &str| if value.is_empty() { "(none)" } else { value }.to_owned();
        let change = |Change { field, from, to }: &Change| match self.effect {
            Effect::Create => format!("{field}: {}", shown(to)),
            _ => format!("{field}: {} -> {}", shown(from), shown(to)),
        };
        let mut lines: Vec<_> = self.changes.iter().map(change).collect();
        match (self.reason, &self.note) {
            (Some(reason), Some(note)) => {
                lines.extend([format!("{reason}: {note}"), format!("in {}", self.source)])
            }
            (_, note) => lines.extend(note.clone()),
        }
        lines.extend(self.build.iter().flat_map(describe));
        lines.extend(self.warning.map(|warning| format!("Warning: {warning}")));
        if self.unchecked && !matches!(self.effect, Effect::Refused | Effect::Valid) {
            lines.push("Not checked against Temporal.".into());
        }
        lines
    }
}

fn describe(build: &Build) -> Vec<String> {
    let id =
        (build.id.as_deref()).unwrap_or("(its ID needs every versioned ConfigMap in the input)");
    let fields = build.fields.join(", ");
    match (build.is_new, fields.is_empty()) {
        (false, true) => vec![format!("No new build: it stays {id}.")],
        (false, false) => vec![format!(
            "No new build: {id} changes in place, from {fields}."
        )],
        (true, has_no_cause) => {
            let from = if has_no_cause { "" } else { ", from " };
            vec![
                format!("New build {id}{from}{fields}."),
                format!("Steps: {}.", build.steps.join("; ")),
            ]
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    /// The addresses of the Services that the plan read.
    pub services: Vec<String>,
    pub entries: Vec<Entry>,
    pub ownership_known: bool,
    pub ignored: usize,
    pub refuses_deletions: bool,
}

impl Report {
    fn count(&self, effect: Effect) -> usize {
        let entries = self.entries.iter();
        entries.filter(|entry| entry.effect == effect).count()
    }

    fn counts(&self) -> Vec<(&'static str, usize)> {
        let others = Effect::COUNTED_IF_ANY
            .into_iter()
            .filter(|it| self.count(*it) > 0);
        let effects = Effect::ALWAYS_COUNTED.into_iter().chain(others);
        effects
            .map(|effect| (effect.look().1, self.count(effect)))
            .collect()
    }

    fn has_refused_deletions(&self) -> bool {
        self.refuses_deletions && self.count(Effect::Delete) > 0
    }

    /// Adopting, leaving and handing over keep the object as it is, so they are no changes.
    pub(crate) fn exit_status(&self) -> u8 {
        let changes = [Effect::Create, Effect::Update, Effect::Delete];
        if self.count(Effect::Refused) > 0 || self.has_refused_deletions() {
            1
        } else if changes.into_iter().any(|effect| self.count(effect) > 0) {
            2
        } else {
            0
        }
    }

    fn summary(&self) -> String {
        let counts = self.counts().into_iter();
        Vec::from_iter(counts.map(|(word, count)| format!("{word} {count}"))).join(", ")
    }

    /// Users' text is all inside a fence that none of it can close, where Markdown means nothing.
    pub(crate) fn to_markdown(&self) -> String {
        let mut text = self.to_text(false);
        if text.len() > LONGEST_COMMENT {
            let mut gravest_first = self.clone();
            (gravest_first.entries).sort_by_key(|entry| entry.effect.rank());
            text = gravest_first.to_text(false);
        }
        let shown = cut(&text, LONGEST_COMMENT);
        let longest = shown.split(|c: char| c != '`').map(str::len).max();
        let fence = "`".repeat(longest.unwrap_or_default().max(2) + 1);
        let rest = if shown.len() < text.len() {
            "\nThe rest is too long for a comment.\n"
        } else {
            ""
        };
        format!(
            "### Temporal plan: {}\n\n{fence}diff\n{}\n{fence}\n{rest}",
            self.summary(),
            shown.trim_end()
        )
    }

    pub(crate) fn to_json(&self) -> Value {
        let counts = self.counts().into_iter();
        let counts = counts.map(|(word, count)| (word.to_owned(), Value::from(count)));
        json!({
            "services": self.services,
            "resources": self.entries,
            "summary": Map::from_iter(counts),
            "ownershipKnown": self.ownership_known,
            "ignoredDocuments": self.ignored,
        })
    }

    pub(crate) fn to_text(&self, coloured: bool) -> String {
        let mut lines = Vec::new();
        for entry in &self.entries {
            let (sign, word, colour) = entry.effect.look();
            let mut head = format!("{sign} {word:9}");
            if coloured {
                head = format!("\x1b[{colour}m{head}\x1b[0m");
            }
            let mut line = format!("{head} {} {}/{}", entry.kind, entry.namespace, entry.name);
            line.extend(entry.object.iter().map(|object| format!(": {object}")));
            lines.push(line);
            for detail in entry.details() {
                lines.push(format!("      {}", on_one_line(&detail)));
            }
        }
        let against = match self.services.as_slice() {
            [] => String::new(),
            services => format!(" for {}", services.join(", ")),
        };
        lines.push(format!("\nPlan{against}: {}.", self.summary()));
        if self.has_refused_deletions() {
            lines.push("It fails, as --refuse-deletions is given.".to_owned());
        }
        if self.ignored > 0 {
            lines.push(format!(
                "Documents of other kinds, which are not planned: {}.",
                self.ignored
            ));
        }
        if !self.ownership_known && !self.services.is_empty() {
            lines.push(OWNERSHIP_UNKNOWN.to_owned());
        }
        lines.join("\n") + "\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(effects: &[Effect]) -> Report {
        let entry = |effect: &Effect| Entry {
            effect: *effect,
            ..Entry::new("Namespace", &Key::new("a", "b"), "f")
        };
        Report {
            entries: effects.iter().map(entry).collect(),
            ..Report::default()
        }
    }

    #[test]
    fn a_refusal_outranks_a_change_and_adopting_is_none() {
        use Effect::*;
        let cases: [(&[Effect], u8); 4] = [
            (&[Adopt, Unchanged], 0),
            (&[Adopt, Create], 2),
            (&[Update], 2),
            (&[Create, Refused], 1),
        ];
        for (effects, status) in cases {
            assert_eq!(report(effects).exit_status(), status, "{effects:?}");
        }
    }

    #[test]
    fn a_comment_that_is_cut_keeps_its_deletions_and_refusals() {
        let mut effects = vec![Effect::Unchanged; 5_000];
        effects.extend([Effect::Update, Effect::Refused, Effect::Delete]);
        let comment = report(&effects).to_markdown();
        assert!(comment.len() < 65_536 && comment.contains("too long"));
        for line in ["- delete", "! refused", "~ update"] {
            assert!(comment.contains(line), "{line}");
        }
    }

    #[test]
    fn only_our_own_colours_reach_the_terminal() {
        let mut report = report(&[Effect::Update]);
        report.entries[0].changes = vec![Change {
            field: "description".into(),
            from: String::new(),
            to: "a\n\x1b[2J".into(),
        }];
        assert!(report.to_text(false).starts_with(
            "~ update    Namespace a/b\n      description: (none) -> a\\n\\u{1b}[2J\n"
        ));
        assert!(
            report
                .to_text(true)
                .starts_with("\x1b[33m~ update   \x1b[0m Namespace")
        );
    }
}

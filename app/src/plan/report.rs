//! Prints a plan, for people and for programs.

use domain::lifecycle::Change;
use domain::names::on_one_line;
use domain::problem::Problem;
use domain::resource::Key;
use serde::Serialize;
use serde_json::{Map, Value, json};

const OWNERSHIP_UNKNOWN: &str = "\
Ownership is not known without a cluster (see --cluster). What is shown as adopted may be managed
already, and an object with an owner marker is taken to belong to the resource that names it.";

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Effect {
    Create,
    Update,
    Adopt,
    Unchanged,
    Refused,
}

impl Effect {
    const ALL: [Self; 5] = [
        Self::Create,
        Self::Update,
        Self::Adopt,
        Self::Unchanged,
        Self::Refused,
    ];

    /// Returns the effect's sign, word and ANSI colour.
    fn look(self) -> (char, &'static str, u8) {
        match self {
            Self::Create => ('+', "create", 32),
            Self::Update => ('~', "update", 33),
            Self::Adopt => ('=', "adopt", 36),
            Self::Unchanged => (' ', "unchanged", 2),
            Self::Refused => ('!', "refused", 31),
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
        lines
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    /// The addresses of the Services that the plan read.
    pub services: Vec<String>,
    pub entries: Vec<Entry>,
    pub ownership_known: bool,
    pub ignored: usize,
}

impl Report {
    fn count(&self, effect: Effect) -> usize {
        let entries = self.entries.iter();
        entries.filter(|entry| entry.effect == effect).count()
    }

    /// Adopting writes nothing to Temporal, so it is no change.
    pub(crate) fn exit_status(&self) -> u8 {
        match (
            self.count(Effect::Refused),
            self.count(Effect::Create) + self.count(Effect::Update),
        ) {
            (0, 0) => 0,
            (0, _) => 2,
            _ => 1,
        }
    }

    pub(crate) fn to_json(&self) -> Value {
        let counts =
            Effect::ALL.map(|effect| (effect.look().1.to_owned(), self.count(effect).into()));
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
        let counts =
            Effect::ALL.map(|effect| format!("{} {}", effect.look().1, self.count(effect)));
        let against = match self.services.as_slice() {
            [] => String::new(),
            services => format!(" for {}", services.join(", ")),
        };
        lines.push(format!("\nPlan{against}: {}.", counts.join(", ")));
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

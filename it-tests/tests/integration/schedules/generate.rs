//! Seeded schedule specs.

use fastrand::Rng;
use serde_json::{Value, json};

pub const ATTRIBUTES: [(&str, &str); 7] = [
    ("Bool", "true"),
    ("Datetime", r#""2030-01-01T01:00:00.5+01:00""#),
    ("Double", "2"),
    ("Int", "9007199254740991"),
    ("Keyword", r#""<a&b>""#),
    ("KeywordList", r#"["b", "a"]"#),
    ("Text", r#""é text""#),
];

const JSON: [&str; 6] = [
    "null",
    " 1.50 ",
    r#""<é>""#,
    r#"{"b": [1], "a": {}}"#,
    "123456789012345678901234567890",
    "false",
];
const ZONES: [&str; 4] = ["UTC", "Europe/London", "US/Eastern", "Asia/Kolkata"];

pub struct Generator(pub Rng);

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }

    fn maybe(&mut self, make: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.0.bool() {
            make(self)
        } else {
            Value::Null
        }
    }

    fn maybe_of(&mut self, choices: &[&str]) -> Value {
        self.maybe(|this| json!(this.pick(choices)))
    }

    fn some(&mut self, make: impl Fn(&mut Self) -> Value) -> Value {
        (0..self.0.usize(1..=2)).map(|_| make(self)).collect()
    }

    fn field(&mut self, min: i32, max: i32, names: &[&str]) -> String {
        let mut part = || {
            let start = self.0.i32(min..=max);
            let (end, step) = (self.0.i32(start..=max), self.0.i32(1..=9));
            match self.0.u8(..9) {
                0 => format!("*/{step}"),
                1 => format!("{start}-{end}"),
                2 => format!("{start}-{end}/{step}"),
                3 => format!("{start}/{step}"),
                4 if !names.is_empty() => self.pick(names).to_owned(),
                4 | 5 => format!("{start:02}"),
                _ => "*".to_owned(),
            }
        };
        let parts = [part(), part()];
        parts[..self.0.usize(1..=2)].join(",")
    }

    /// Without the days that Temporal reads as having no Sunday, which we refuse.
    fn weekdays(&mut self) -> String {
        let days = self.field(0, 7, &["su", "MON-fri", "Saturday", "wed/2"]);
        let loses_sunday = |part| ["1-7", "1-7/1", "1/1"].contains(&part);
        if days.split(',').any(loses_sunday) {
            return format!("{days},0");
        }
        days
    }

    /// Valid, and without a time zone.
    fn cron(&mut self) -> String {
        let fields = [
            self.field(0, 59, &[]),
            self.field(0, 59, &[]),
            self.field(0, 23, &[]),
            self.field(1, 31, &[]),
            self.field(1, 12, &["jan", "FEB-apr", "September", "oct/2"]),
            self.weekdays(),
            self.field(2000, 2100, &[]),
        ];
        let named = [
            "@hourly",
            "@daily",
            "@midnight",
            "@weekly",
            "@monthly",
            "@yearly",
            "@annually",
        ];
        let text = match self.0.u8(..8) {
            0 => self.pick(&named).to_owned(),
            1 => self
                .pick(&[
                    "@every 90m",
                    "@every 1d12h/1.5h",
                    "@every 7d/0s",
                    "@every 1h/",
                ])
                .to_owned(),
            2 => fields.join(" "),
            3 => fields[1..].join("\t"),
            _ => fields[1..6].join("  "),
        };
        text + self.pick(&["", "", " ", " # é, #1 ", "#"])
    }

    /// The fields that Temporal translates. One in four has a character changed.
    pub fn cron_timing(&mut self) -> Value {
        let zone = self.pick(&["", "", "", "CRON_TZ=Europe/London ", "TZ=UTC "]);
        let cron = self.some(|this| {
            let mut text: Vec<char> = this.cron().chars().collect();
            if this.0.u8(..4) == 0 {
                let at = this.0.usize(..text.len());
                text[at] = this.pick(&[' ', ',', '-', '/', '*', '0', '9', 'x', '?', '+']);
            }
            let text = String::from_iter(text);
            json!(if text.starts_with("@every") {
                text
            } else {
                format!("{zone}{text}")
            })
        });
        let own_zone = if zone.is_empty() {
            self.maybe_of(&ZONES)
        } else {
            self.maybe_of(&["UTC"])
        };
        json!({"cron": cron, "timeZone": own_zone})
    }

    fn ranges(&mut self, min: i32, max: i32) -> Value {
        let range = |this: &mut Self| {
            let start = this.0.i32(min..=max);
            let end = this.maybe(|this| json!(this.0.i32(start..=max)));
            json!({"start": start, "end": end, "step": this.maybe(|this| json!(this.0.i32(1..9)))})
        };
        self.maybe(|this| this.some(range))
    }

    fn calendar(&mut self) -> Value {
        json!({
            "second": self.ranges(0, 59), "minute": self.ranges(0, 59), "hour": self.ranges(0, 23),
            "dayOfMonth": self.ranges(1, 31), "month": self.ranges(1, 12), "dayOfWeek": self.ranges(0, 6),
            "year": self.ranges(2000, 2100), "comment": self.maybe_of(&["", " why "]),
        })
    }

    fn attributes(&mut self) -> Value {
        let attribute =
            |(kind, value)| json!({"name": format!("My{kind}"), "type": kind, "value": value});
        self.maybe(|this| {
            ATTRIBUTES
                .into_iter()
                .filter(|_| this.0.bool())
                .map(attribute)
                .collect()
        })
    }

    /// A valid spec. It is paused, so that it starts nothing.
    pub fn spec(&mut self, id: &str) -> Value {
        let interval = |this: &mut Self| json!({"every": this.pick(&["1h", "1d1.5s"]), "offset": this.maybe_of(&["0", "90.5s"])});
        let spans = ["10s", "1.5h", "400d"];
        let timing = json!({
            "cron": self.some(|this| json!(this.cron())),
            "calendars": self.maybe(|this| this.some(Self::calendar)),
            "intervals": self.maybe(|this| this.some(interval)),
            "excludeCalendars": self.maybe(|this| json!([{"dayOfMonth": [{"start": this.0.i32(1..=31)}], "second": [{"start": 7}]}])),
            "startAt": self.maybe_of(&["2020-01-01T00:00:00Z", "2031-06-01T12:00:00.25+02:00"]),
            "endAt": self.maybe_of(&["2090-01-01T00:00:00Z"]),
            "jitter": self.maybe_of(&["0s", "1500ms"]),
            "timeZone": self.maybe_of(&ZONES),
        });
        let workflow = json!({
            "type": self.pick(&["A", "B"]),
            "taskQueue": self.pick(&["a", "b"]),
            "workflowId": self.maybe_of(&["run"]),
            "input": self.maybe(|this| this.some(|this| json!(this.pick(&JSON)))),
            "memo": self.maybe(|this| json!({"key": this.pick(&JSON)})),
            "searchAttributes": self.attributes(),
            "timeouts": {"task": self.maybe_of(&spans), "run": self.maybe_of(&spans), "execution": self.maybe_of(&spans)},
            "priority": {
                "key": self.maybe(|this| json!(this.0.i32(1..=5))),
                "fairnessKey": self.maybe_of(&["tenant"]),
                "fairnessWeight": self.maybe_of(&["0.001", "1.10", "1000"]),
            },
            "staticSummary": self.maybe_of(&["", "*<one>*"]),
            "staticDetails": self.maybe_of(&["a\nb"]),
        });
        without_nulls(json!({
            "connectionRef": {}, "namespaceRef": {}, "scheduleId": id,
            "schedule": timing,
            "action": {"workflow": workflow},
            "policies": {
                "overlap": self.maybe_of(&["Skip", "BufferOne", "BufferAll", "CancelOther", "TerminateOther", "AllowAll"]),
                "catchupWindow": self.maybe_of(&spans),
                "pauseOnFailure": self.0.bool(),
            },
            "state": {"paused": true, "notes": self.maybe_of(&["", "why"])},
            "memo": {"fixed": "null", "team": "\"a\""},
            "searchAttributes": self.attributes(),
        }))
    }
}

fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(fields) => {
            let set = fields.into_iter().filter(|(_, value)| !value.is_null());
            set.map(|(name, value)| (name, without_nulls(value)))
                .collect()
        }
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        other => other,
    }
}

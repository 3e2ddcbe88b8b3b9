//! The flags of `run` that are about WorkerResourceTemplates.

use domain::workers::template::rules::{ALLOWED_KINDS, BANNED_KINDS, Policy};

#[derive(clap::Args)]
#[command(next_help_heading = "WorkerResourceTemplates")]
pub(crate) struct TemplateOptions {
    /// The kinds that a template may hold, separated by commas, or *
    #[arg(long, env = "ALLOWED_KINDS", default_value = ALLOWED_KINDS, value_name = "KINDS")]
    allowed_kinds: String,

    /// The kinds that it may never hold, whatever is allowed
    #[arg(long, env = "BANNED_KINDS", default_value = BANNED_KINDS, value_name = "KINDS")]
    banned_kinds: String,

    /// Leave temporal_ out of the metric labels that copies get
    #[arg(long)]
    strip_metric_label_prefix: bool,

    /// Give no template an owner reference to its worker, so that Argo CD can prune it
    #[arg(long)]
    no_template_owner_reference: bool,
}

impl TemplateOptions {
    pub(crate) fn policy(&self) -> Policy {
        Policy {
            allowed: self.allowed_kinds.clone(),
            banned: self.banned_kinds.clone(),
            strip_prefix: self.strip_metric_label_prefix,
            owner_reference: !self.no_template_owner_reference,
        }
    }
}

//! WorkerResourceTemplates: their copies, and what wakes a template or its worker.

mod act;
pub mod admission;
mod controller;
mod draining;

use domain::resource::Resource;
use domain::workers::template::WorkerResourceTemplate;

pub(crate) use self::controller::TemplateController;
use super::runtime::StatusWriter;

type Template = Resource<WorkerResourceTemplate>;
type Writer = StatusWriter<WorkerResourceTemplate>;

//! Where a toolbox's tools come from. A source may have other tools from one call to the next.

use std::sync::Arc;

use async_trait::async_trait;

use super::{AnyTool, ToolContext};
use crate::ToolError;

#[async_trait]
pub trait ToolSource: Send + Sync {
    fn tools(&self, context: &ToolContext) -> Vec<Arc<dyn AnyTool>>;

    /// What a sub-agent gets in this source's place.
    fn for_subagent(self: Arc<Self>) -> Option<Arc<dyn ToolSource>>;

    /// A tool that can be called by its name, and would cost too much to list.
    fn unlisted(&self, _name: &str, _context: &ToolContext) -> Option<Arc<dyn AnyTool>> {
        None
    }

    /// Lines that tell a model of the unlisted tools.
    fn prompt(&self, _context: &ToolContext) -> String {
        String::new()
    }

    /// `None` if `name` is not among the unlisted ones.
    async fn help(&self, _name: &str, _context: &ToolContext) -> Option<Result<String, ToolError>> {
        None
    }
}

impl ToolSource for Vec<Arc<dyn AnyTool>> {
    fn tools(&self, _context: &ToolContext) -> Vec<Arc<dyn AnyTool>> {
        self.clone()
    }

    fn for_subagent(self: Arc<Self>) -> Option<Arc<dyn ToolSource>> {
        Some(self)
    }
}

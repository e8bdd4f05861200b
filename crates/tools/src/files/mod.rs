//! Reading, finding and writing the project's files.

mod find_file;
mod read_file;
mod search_code;
mod writing;

use std::sync::Arc;

use girb_toolbox::AnyTool;

use crate::support::edits::WritePolicy;

pub fn tools(policy: Arc<dyn WritePolicy>) -> Vec<Arc<dyn AnyTool>> {
    vec![
        Arc::new(read_file::ReadFile),
        Arc::new(find_file::FindFile),
        Arc::new(search_code::SearchCode),
        Arc::new(writing::EditFile(policy.clone())),
        Arc::new(writing::WriteFile(policy)),
    ]
}

//! The blocks of a tool's result, as text for the model.

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{ContentBlock, ResourceContents};

pub fn text_of(block: &ContentBlock) -> String {
    match block {
        ContentBlock::Text(block) => block.text.clone(),
        ContentBlock::Resource(block) => resource_text(&block.resource),
        ContentBlock::ResourceLink(link) => {
            let description = link.description.as_ref().map(|text| format!(": {text}"));
            format!("[link to {}, {}{}]", link.uri, link.name, description.unwrap_or_default())
        }
        ContentBlock::Image(image) => format!("[{}, not shown]", image.mime_type),
        ContentBlock::Audio(audio) => format!("[{}, not shown]", audio.mime_type),
        _ => "[content of a kind that girb does not know]".to_owned(),
    }
}

fn resource_text(resource: &ResourceContents) -> String {
    match resource {
        ResourceContents::TextResourceContents { uri, text, .. } => format!("[{uri}]\n{text}"),
        // Servers send a file as bytes whenever they do not know its type.
        ResourceContents::BlobResourceContents { uri, blob, .. } => {
            match BASE64_STANDARD.decode(blob).map(String::from_utf8) {
                Ok(Ok(text)) => format!("[{uri}]\n{text}"),
                _ => format!("[{uri} is not text, and is not shown]"),
            }
        }
        _ => "[a resource of a kind that girb does not know]".to_owned(),
    }
}

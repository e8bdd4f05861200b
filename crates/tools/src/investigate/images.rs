//! Screenshots that go to the expert. They are saved whole, as their files seldom last.

use std::io::ErrorKind;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use girb_model::Image;
use girb_safety::cutting::clipped;
use girb_safety::gate::Gate;
use girb_toolbox::{ToolContext, ToolError};
use serde::{Deserialize, Serialize};

use crate::support::paths;

/// The least that any provider takes for one image, and for a request's images together.
const MAX_IMAGE_BYTES: usize = 5_000_000;
const MAX_TOTAL_BYTES: usize = 14_000_000;
const MAX_IMAGES: usize = 20;
const DATA_URL: &str = "data:";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SavedImage {
    pub name: String,
    #[serde(flatten)]
    pub image: Image,
}

pub(crate) fn is_path(source: &str) -> bool {
    !source.starts_with(DATA_URL)
}

/// Reads paths and data URLs, and checks that they fit beside those that are saved.
pub(crate) async fn read(
    sources: &[String],
    saved: &[SavedImage],
    context: &ToolContext,
) -> Result<Vec<SavedImage>, ToolError> {
    let mut images = Vec::new();
    for source in sources {
        let name = if is_path(source) { source.as_str() } else { "a data URL" };
        let name = clipped(&context.gate().redact(name), 300);
        match bytes_of(source, context).await.and_then(|bytes| encoded(&bytes, context.gate())) {
            Ok(image) => images.push(SavedImage { name, image }),
            Err(problem) => return Err(ToolError::new(format!("images: {name} {problem}."))),
        }
        let all = merged(saved, images.clone());
        let bytes: usize = all.iter().map(|it| it.image.base64.len() / 4 * 3).sum();
        if all.len() > MAX_IMAGES || bytes > MAX_TOTAL_BYTES {
            let megabytes = MAX_TOTAL_BYTES / 1_000_000;
            return Err(ToolError::new(format!(
                "images: an investigation holds at most {MAX_IMAGES}, of {megabytes} MB together."
            )));
        }
    }
    Ok(images)
}

pub(super) fn merged(saved: &[SavedImage], new: Vec<SavedImage>) -> Vec<SavedImage> {
    let mut all = saved.to_vec();
    for image in new {
        if all.iter().all(|known| known.image != image.image) {
            all.push(image);
        }
    }
    all
}

async fn bytes_of(source: &str, context: &ToolContext) -> Result<Vec<u8>, String> {
    if !is_path(source) {
        let data = source.split_once(";base64,").map(|(_, data)| STANDARD.decode(data.trim()));
        return data.and_then(Result::ok).ok_or_else(|| "is not valid base64".to_owned());
    }
    let read = context.files().read(&paths::resolve(Some(source), context)).await;
    read.map_err(|error| match error.kind() {
        ErrorKind::NotFound => "does not exist".to_owned(),
        ErrorKind::FileTooLarge => too_large(),
        _ => format!("cannot be read: {error}"),
    })
}

fn encoded(bytes: &[u8], gate: &Gate) -> Result<Image, String> {
    let media_type = match bytes {
        _ if bytes.len() > MAX_IMAGE_BYTES => return Err(too_large()),
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [0xff, 0xd8, 0xff, ..] => "image/jpeg",
        [b'G', b'I', b'F', b'8', ..] => "image/gif",
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
        _ => return Err("is not a PNG, JPEG, GIF or WebP image".to_owned()),
    };
    if gate.finds_secret_in(bytes) {
        return Err("holds a secret as text, probably in its metadata".to_owned());
    }
    Ok(Image { media_type: media_type.to_owned(), base64: STANDARD.encode(bytes) })
}

fn too_large() -> String {
    format!("is too large: the limit is {} MB", MAX_IMAGE_BYTES / 1_000_000)
}

//! Finds manifest files, and reads their text.

use std::fmt::Display;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Says what is wrong with the input, and where.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Mistake(String);

impl Mistake {
    pub(super) fn new(place: impl Display, cause: impl Display) -> Self {
        Self(format!("{place}: {cause}"))
    }
}

const LARGEST_FILE: u64 = 16 << 20;

const ENDINGS: [&str; 3] = ["yaml", "yml", "json"];

pub(super) struct Source {
    pub name: String,
    pub text: String,
}

/// Returns a folder's manifests in order, and any other path as it is. Like kubectl, it enters the
/// folders below only if asked to, and otherwise adds them to `passed_over`.
pub fn expand(
    path: &Path,
    recursive: bool,
    passed_over: &mut Vec<PathBuf>,
) -> Result<Vec<PathBuf>, Mistake> {
    if path == "-" || !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = fs::read_dir(path).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.map_err(|error| Mistake::new(path.display(), error))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for entry in entries {
        let path = entry.path();
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        // A link to a folder is not followed, as it may lead back here.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if recursive {
                files.extend(expand(&path, recursive, passed_over)?);
            } else {
                passed_over.push(path);
            }
        } else if ENDINGS.iter().any(|known| ending == *known) {
            files.push(path);
        }
    }
    Ok(files)
}

pub(super) fn read(path: &Path) -> Result<Source, Mistake> {
    let (name, reader): (_, io::Result<Box<dyn Read>>) = if path == "-" {
        ("standard input".to_owned(), Ok(Box::new(io::stdin())))
    } else {
        (
            path.display().to_string(),
            fs::File::open(path).map(|file| Box::new(file) as _),
        )
    };
    let mut bytes = Vec::new();
    let read = reader.and_then(|reader| reader.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
    if read.map_err(|error| Mistake::new(&name, error))? as u64 > LARGEST_FILE {
        let cause = format!("it is larger than {} MiB; split it", LARGEST_FILE >> 20);
        return Err(Mistake::new(&name, cause));
    }
    let text = decode(&bytes)
        .map_err(|error| Mistake::new(&name, format!("{error}; save it as UTF-8")))?;
    Ok(Source { name, text })
}

/// PowerShell redirects output as UTF-16, which kubectl reads too. The YAML reader has the same
/// decoder, but the JSON reader has none.
fn decode(bytes: &[u8]) -> io::Result<String> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    io::read_to_string(decoder.utf8_passthru(true).strip_bom(true).build(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_utf_8_or_marked_utf_16() {
        let units = || "\u{feff}a: é".encode_utf16();
        let encoded: [Vec<u8>; 3] = [
            "\u{feff}a: é".into(),
            units().flat_map(u16::to_le_bytes).collect(),
            units().flat_map(u16::to_be_bytes).collect(),
        ];
        for bytes in encoded {
            assert_eq!(decode(&bytes).unwrap(), "a: é");
        }
        for latin_1 in [&b"a: \xe9\n"[..], b"\xef\xbb\xbfa: \xe9\n"] {
            assert!(decode(latin_1).unwrap_err().to_string().contains("UTF-8"));
        }
    }
}

//! Pieces that the inspection tools share.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::ops::{BlobContent, BlobPreview, Excerpt, LogEntry};
use crate::repo::{IndexEntry, Paused};
use crate::tools::prelude::*;

pub(super) const MOST_PATHS: usize = 25;
pub(super) const NOT_REUSABLE: &str = "this name can't be passed back";

pub(super) fn filters(paths: Option<Vec<LiteralPath>>) -> Result<Vec<LiteralPath>> {
    if paths.as_ref().is_some_and(|paths| !(1..=MOST_PATHS).contains(&paths.len())) {
        let message = format_args!("paths takes 1 to {MOST_PATHS} paths; leave it out for all");
        return Err(Error::invalid(message));
    }
    Ok(paths.unwrap_or_default())
}

pub(super) fn require_within(
    name: &str,
    value: Option<u8>,
    range: RangeInclusive<u8>,
) -> Result<()> {
    if value.is_some_and(|value| !range.contains(&value)) {
        let (least, most) = range.into_inner();
        return Err(Error::invalid(format_args!("{name} must be from {least} to {most}")));
    }
    Ok(())
}

/// Content under its heading. The heading says what was cut, so that the content can't fake that note.
pub(super) fn section(heading: impl Display, excerpt: &Excerpt, for_more: &str) -> String {
    let Excerpt { text, total_bytes, total_lines, .. } = excerpt;
    if *total_bytes == 0 {
        return format!("{heading}: empty.");
    }
    let cut = if excerpt.is_truncated() {
        let (lines, bytes) = (text.lines().count(), text.len());
        let inside = if text.ends_with('\n') { "" } else { ", ending inside a line" };
        format!(
            "; cut to {lines} of {total_lines} lines, {bytes} of {total_bytes} bytes{inside}{for_more}"
        )
    } else {
        String::new()
    };
    format!("{heading} (untrusted data{cut}):\n{text}")
}

pub(super) fn blob_section(heading: impl Display, preview: &BlobPreview) -> String {
    match &preview.content {
        BlobContent::Text(excerpt) => section(heading, excerpt, ""),
        _ => format!("{heading}: {}", placeholder(preview)),
    }
}

fn placeholder(preview: &BlobPreview) -> String {
    let why = match preview.content {
        BlobContent::TooLarge => "over 4 MiB",
        _ => "binary or not UTF-8",
    };
    format!("[{} bytes not shown: {why}]", preview.size)
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Blob {
    size: u64,
    /// Null if the file is too large to tell.
    binary: Option<bool>,
    text: String,
    truncated: bool,
}

pub(super) fn blob(preview: &BlobPreview) -> Blob {
    let (binary, text, truncated) = match &preview.content {
        BlobContent::Text(excerpt) => (Some(false), excerpt.text.clone(), excerpt.is_truncated()),
        BlobContent::Binary => (Some(true), placeholder(preview), false),
        _ => (None, placeholder(preview), true),
    };
    Blob { size: preview.size, binary, text, truncated }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct ModeAndBlob {
    mode: String,
    blob: ObjectId,
}

pub(super) fn mode_and_blob(entry: &IndexEntry) -> ModeAndBlob {
    ModeAndBlob { mode: format!("{:06o}", entry.mode), blob: entry.id }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Commit {
    head: ObjectId,
    parents: Vec<ObjectId>,
    date: String,
    author: String,
    author_email: String,
    subject: String,
    subject_truncated: bool,
}

pub(super) fn commit(commit: &LogEntry) -> Commit {
    Commit {
        head: commit.id,
        parents: commit.parents.clone(),
        date: commit.date.clone(),
        author: commit.author.clone(),
        author_email: commit.author_email.clone(),
        subject: commit.subject.text.clone(),
        subject_truncated: commit.subject.is_truncated(),
    }
}

/// "; merge in progress", or nothing.
pub(super) fn in_progress(paused: &[Paused]) -> String {
    paused.iter().map(|operation| format!("; {operation} in progress")).collect()
}

//! Files against their blobs, after the conversions that `git add` would make.

use std::fs::{self, File};
use std::io::Read;

use gix::index::entry::Mode;
use gix::index::{Entry, State};
use gix::worktree::stack::state::attributes::Source;

use super::path_of;
use crate::platform;
use crate::repo::{InProcess, Repo};

/// Git streams a larger file.
const LARGEST: u64 = 16 << 20;

/// Those of `doubtful` that differ from the index.
pub(super) fn edited<'a>(
    repo: &Repo,
    gix: &gix::Repository,
    index: &State,
    doubtful: Vec<&'a Entry>,
) -> InProcess<Vec<&'a Entry>> {
    if doubtful.is_empty() {
        return Ok(doubtful);
    }
    let mut attributes = gix.attributes_only(index, Source::WorktreeThenIdMapping)?;
    let mut filter = attributes.selected_attribute_matches(["filter"]);
    let mut pipeline = gix::filter::Pipeline::new(gix, (*attributes).clone())?;
    let (mut edited, mut content) = (Vec::new(), Vec::new());
    let cancel = repo.environment.read_cancel();
    for entry in doubtful {
        cancel.check()?;
        let (path, file) = (entry.path(index), path_of(entry, index).under(repo.root()?));
        content.clear();
        if entry.mode == Mode::SYMLINK {
            content.extend(fs::read_link(file)?.as_os_str().as_encoded_bytes());
        } else {
            attributes.at_entry(path, Some(entry.mode))?.matching_attributes(&mut filter);
            if filter.iter_selected().any(|found| found.assignment.state.as_bstr().is_some()) {
                return Err("gix would start a filter outside the runner".into());
            }
            let file = File::open(file)?;
            if file.metadata()?.len() > LARGEST {
                return Err("a file in doubt is large".into());
            }
            let path = platform::path_from_bytes(path);
            pipeline.convert_to_git(file, &path, index)?.read_to_end(&mut content)?;
        }
        if gix::objs::compute_hash(gix.object_hash(), gix::objs::Kind::Blob, &content)? != entry.id
        {
            edited.push(entry);
        }
    }
    Ok(edited)
}

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::{Repo, records};
use crate::{ObjectId, Result};

/// gix holds a whole object in memory; Git streams the larger ones.
const LARGEST_IN_PROCESS: u64 = 8 << 20;

impl Repo {
    /// The length of each of `blobs` that the repository has.
    pub(crate) fn blob_sizes(&self, blobs: &[ObjectId]) -> Result<BTreeMap<ObjectId, u64>> {
        let in_process = self.in_process(|gix| {
            blobs.iter().map(|blob| Ok((*blob, gix.find_header(blob.0)?.size()))).collect()
        });
        if let Some(sizes) = in_process.or_else(|| blobs.is_empty().then(BTreeMap::new)) {
            return Ok(sizes);
        }
        let ids = String::from_iter(blobs.iter().map(|blob| format!("{blob}\n")));
        let printed = self.git(["cat-file", "--batch-check=%(objectsize)"]).input(ids).read()?;
        let sizes = records(&printed, b'\n').map(|line| line.to_str().ok()?.parse().ok());
        Ok(blobs.iter().zip(sizes).filter_map(|(blob, size)| Some((*blob, size?))).collect())
    }

    /// Hands `sink` the content of `blob`, in pieces.
    pub(crate) fn read_blob(
        &self,
        blob: ObjectId,
        mut sink: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let in_process = self.in_process(|gix| {
            if gix.find_header(blob.0)?.size() > LARGEST_IN_PROCESS {
                return Err("the blob is large".into());
            }
            Ok(gix.find_blob(blob.0)?.take_data())
        });
        match in_process {
            Some(content) => sink(&content),
            None => {
                self.git(["cat-file", "blob", &blob.to_string()]).stream(sink)?.success().map(drop)
            }
        }
    }
}

use super::Repo;
use crate::{ObjectId, Result};

/// gix holds a whole object in memory; Git streams the larger ones.
const LARGEST_IN_PROCESS: u64 = 8 << 20;

impl Repo {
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

use bstr::ByteSlice;

use super::secrets;
use crate::text;

/// The first lines of some content, without those that look secret. It is untrusted text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Passage {
    /// What it is taken from.
    pub label: String,
    /// The lines.
    pub text: String,
    /// The size of the whole in bytes.
    pub original_bytes: usize,
    /// The size of the whole in lines.
    pub original_lines: usize,
    /// Whether the whole is longer.
    pub is_truncated: bool,
}

/// Keeps the start of a stream and measures the rest.
pub(super) struct Excerpter {
    excerpt: Passage,
    kept: Vec<u8>,
    most_lines: usize,
    most_bytes: usize,
}

impl Excerpter {
    pub(super) fn new(label: impl ToString, most_lines: usize, most_bytes: usize) -> Self {
        let excerpt = Passage {
            label: label.to_string(),
            text: String::new(),
            original_bytes: 0,
            original_lines: 0,
            is_truncated: false,
        };
        Self { excerpt, kept: Vec::new(), most_lines, most_bytes }
    }

    pub(super) fn feed(&mut self, piece: &[u8]) {
        self.excerpt.original_bytes += piece.len();
        self.excerpt.original_lines += piece.find_iter("\n").count();
        self.kept.extend(piece.iter().take(self.most_bytes - self.kept.len()));
    }

    pub(super) fn finish(mut self) -> Passage {
        if self.kept.len() < self.excerpt.original_bytes {
            // Half a line may hold half a secret, which no pattern knows.
            self.kept.truncate(self.kept.rfind_byte(b'\n').map_or(0, |end| end + 1));
        }
        let mut shown = 0;
        for line in self.kept.lines_with_terminator().take(self.most_lines) {
            shown += line.len();
            self.excerpt.text += &match secrets::is_sensitive_line(line) {
                true => "[redacted sensitive line]".to_owned(),
                false => text::block(&line.trim_end().to_str_lossy(), self.most_bytes),
            };
            self.excerpt.text.push('\n');
        }
        Passage { is_truncated: shown < self.excerpt.original_bytes, ..self.excerpt }
    }
}

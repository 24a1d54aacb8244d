use std::borrow::Cow;

use bstr::ByteSlice;

use crate::text;

/// The first lines of some content, without their secrets. It is untrusted text.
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

    /// `redact` knows what kind of content it is. It keeps the lines as they are.
    pub(super) fn finish(mut self, redact: impl Fn(&str) -> Cow<'_, str>) -> Passage {
        if self.kept.len() < self.excerpt.original_bytes {
            // Half a line may hold half a secret, which no pattern knows.
            self.kept.truncate(self.kept.rfind_byte(b'\n').map_or(0, |end| end + 1));
        }
        let lines = self.kept.lines_with_terminator().take(self.most_lines);
        let shown: usize = lines.map(<[u8]>::len).sum();
        for line in redact(&self.kept.to_str_lossy()).lines().take(self.most_lines) {
            self.excerpt.text += &text::block(line.trim_end(), self.most_bytes);
            self.excerpt.text.push('\n');
        }
        Passage { is_truncated: shown < self.excerpt.original_bytes, ..self.excerpt }
    }
}

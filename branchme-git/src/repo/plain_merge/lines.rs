//! Whether two edits of a text conflict, where that doesn't depend on how a diff is made.
//!
//! Git's merge keeps each line that all three texts have exactly once. Those lines cut the texts
//! into gaps, and each gap is judged alone.

use bstr::ByteSlice;
use foldhash::HashMap;

/// Judging a gap takes time by the square of its lines.
const WIDEST_GAP: usize = 200;

/// Equal lines have one number.
type Line = usize;

/// The text that both edits start from.
pub(super) struct Base {
    numbers: HashMap<Vec<u8>, Line>,
    lines: Vec<Line>,
}

/// Another version of a [`Base`].
pub(super) struct Edit {
    lines: Vec<Line>,
    /// For each line of the base, its place here if both have it exactly once.
    places: Vec<Option<usize>>,
}

/// The lines between two that are kept: the base's, and each side's.
struct Gap<'a>(&'a [Line], [&'a [Line]; 2]);

impl Base {
    pub(super) fn new(text: &[u8]) -> Self {
        let mut base = Self { numbers: HashMap::default(), lines: Vec::new() };
        base.lines = base.number(text);
        base
    }

    fn number(&mut self, text: &[u8]) -> Vec<Line> {
        let number = |line: &[u8]| {
            let next = self.numbers.len();
            let known = self.numbers.get(line).copied();
            known.unwrap_or_else(|| *self.numbers.entry(line.to_vec()).or_insert(next))
        };
        text.lines_with_terminator().map(number).collect()
    }

    /// `None` if `text` has moved or copied lines, which a diff could match in several ways.
    pub(super) fn edit(&mut self, text: &[u8]) -> Option<Edit> {
        let lines = self.number(text);
        let [before, after] = [&self.lines, &lines].map(|lines| {
            let mut seen = vec![(0, 0); self.numbers.len()];
            lines.iter().enumerate().for_each(|(at, line)| seen[*line] = (seen[*line].0 + 1, at));
            seen
        });
        let place = |line: &Line| match (before[*line].0, after[*line]) {
            (1, (1, at)) => Some(Some(at)),
            (1, (2.., _)) => None,
            _ => Some(None),
        };
        let places: Vec<_> = self.lines.iter().map(place).collect::<Option<_>>()?;
        places.iter().flatten().is_sorted().then_some(Edit { lines, places })
    }

    /// `None` if only Git can tell.
    pub(super) fn conflicts(&self, edits: [&Edit; 2]) -> Option<bool> {
        let gaps = self.changed_gaps(edits);
        if [0, 1].into_iter().any(|side| may_be_matched_across(&gaps, side)) {
            return None;
        }
        if gaps.iter().any(|gap| gap.is_changed(0) && gap.is_changed(1) && gap.0.len() > WIDEST_GAP)
        {
            return None;
        }
        let mut verdict = Some(false);
        for gap in gaps.iter().filter(|it| it.is_changed(0) && it.is_changed(1)) {
            let [base, ours, theirs] = gap.core();
            if base.iter().any(|line| ours.contains(line) && theirs.contains(line)) {
                verdict = None;
            } else if ours != theirs {
                // One side or the other has changed every line, so their changes touch.
                return Some(true);
            }
        }
        verdict
    }

    fn changed_gaps<'a>(&'a self, edits: [&'a Edit; 2]) -> Vec<Gap<'a>> {
        let texts = [&self.lines, &edits[0].lines, &edits[1].lines];
        let kept = (0..self.lines.len())
            .filter_map(|at| Some([at, edits[0].places[at]?, edits[1].places[at]?]));
        let (mut gaps, mut start) = (Vec::new(), [0; 3]);
        for end in kept.chain([texts.map(Vec::len)]) {
            if start != end {
                let [base, ours, theirs] = [0, 1, 2].map(|n| &texts[n][start[n]..end[n]]);
                gaps.extend((ours != base || theirs != base).then_some(Gap(base, [ours, theirs])));
            }
            start = end.map(|at| at + 1);
        }
        gaps
    }
}

impl<'a> Gap<'a> {
    fn is_changed(&self, side: usize) -> bool {
        self.0 != self.1[side]
    }

    /// Its three versions without the ends that they share, if no change could slide into those.
    fn core(&self) -> [&'a [Line]; 3] {
        let whole = [self.0, self.1[0], self.1[1]];
        let (start, core) = trim(whole);
        let mut ends = self.0[..start].iter().chain(&self.0[start + core[0].len()..]);
        if ends.any(|line| core.iter().any(|it| it.contains(line))) { whole } else { core }
    }
}

/// `texts` without the first and the last lines that all share, and how many the first are.
fn trim<const N: usize>(texts: [&[Line]; N]) -> (usize, [&[Line]; N]) {
    let shortest = texts.iter().map(|text| text.len()).min().unwrap_or(0);
    let agree = |line: &dyn Fn(&[Line]) -> Line| texts.iter().all(|it| line(it) == line(texts[0]));
    let start = (0..shortest).take_while(|n| agree(&|text| text[*n])).count();
    let end = (1..=shortest - start).take_while(|n| agree(&|text| text[text.len() - n])).count();
    (start, texts.map(|text| &text[start..text.len() - end]))
}

/// Whether a diff of `side` could match a line from one gap with its like in another, and so take
/// for changed what the other side has changed between them.
fn may_be_matched_across(gaps: &[Gap<'_>], side: usize) -> bool {
    let own = gaps.iter().enumerate().map(|(at, gap)| (at, trim([gap.0, gap.1[side]]).1));
    let mut origins = HashMap::default();
    for (at, line) in own.clone().flat_map(|(at, [old, _])| old.iter().map(move |line| (at, line)))
    {
        origins.entry(line).or_insert((at, at)).1 = at;
    }
    own.into_iter().any(|(at, [_, new])| {
        let mut spans = new.iter().filter_map(|line| origins.get(line));
        spans.any(|&(first, last)| {
            let span = &gaps[first.min(at)..=last.max(at)];
            span.len() > 1 && span.iter().any(|gap| gap.is_changed(1 - side))
        })
    })
}

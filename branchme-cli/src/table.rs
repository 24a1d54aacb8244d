//! A table that fits the terminal.

use anstyle::Style;
use console::{Term, measure_text_width, truncate_str};

use crate::ui;

const GAP: &str = "  ";
/// A column is not cut below this.
const NARROWEST: usize = 12;

pub(crate) struct Column {
    heading: String,
    cells: Vec<(Style, String)>,
    /// Where there is no room, the column with the highest number goes first. 0 always stays.
    dispensability: u8,
    width: usize,
    is_whole: bool,
}

impl Column {
    pub(crate) fn new(
        heading: &str,
        dispensability: u8,
        cells: impl Iterator<Item = (Style, String)>,
    ) -> Self {
        let cells = Vec::from_iter(cells.map(|(style, text)| (style, ui::safe(text))));
        let heading = ui::safe(heading);
        let texts = cells.iter().map(|(_, text)| text).chain([&heading]);
        let width = texts.map(|text| measure_text_width(text)).max().unwrap_or(0);
        Self { heading, cells, dispensability, width, is_whole: false }
    }

    /// Keeps its cells from being cut, since they are there to be copied.
    pub(crate) fn whole(self) -> Self {
        Self { is_whole: true, ..self }
    }

    fn cell(&self, style: Style, text: &str) -> String {
        let text = truncate_str(text, self.width, "…");
        let padding = " ".repeat(self.width.saturating_sub(measure_text_width(&text)));
        if text.is_empty() { padding } else { format!("{style}{text}{style:#}{padding}") }
    }
}

/// Answers with the columns that have something in them. A pipe gets them whole.
pub(crate) fn show(columns: impl IntoIterator<Item = Column>) {
    let is_filled = |column: &Column| column.cells.iter().any(|(_, text)| !text.is_empty());
    let mut columns = Vec::from_iter(columns.into_iter().filter(is_filled));
    let given = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    if let Some(room) = given.or_else(|| Some(Term::stdout().size_checked()?.1.into())) {
        fit(&mut columns, room);
    }
    let row = |cell: &dyn Fn(&Column) -> String| {
        ui::answer(Vec::from_iter(columns.iter().map(cell)).join(GAP).trim_end());
    };
    row(&|column| column.cell(ui::DIM, &column.heading));
    for line in 0..columns.first().map_or(0, |column| column.cells.len()) {
        row(&|column| column.cell(column.cells[line].0, &column.cells[line].1));
    }
}

fn fit(columns: &mut Vec<Column>, room: usize) {
    while columns.iter().map(|column| column.width + GAP.len()).sum::<usize>() > room + GAP.len() {
        let least_needed = columns.iter().map(|column| column.dispensability).max().unwrap_or(0);
        if least_needed > 0 {
            columns.retain(|column| column.dispensability < least_needed);
            continue;
        }
        match columns.iter_mut().filter(|it| !it.is_whole).max_by_key(|column| column.width) {
            Some(widest) if widest.width > NARROWEST => widest.width -= 1,
            _ => return,
        }
    }
}

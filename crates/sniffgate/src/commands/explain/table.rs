//! The table of `--compare`, with one row for each profile.

use anstyle::Style;

use crate::{
    inspect::{
        Prediction,
        style::{FAINT, NOTABLE, STRONG, paint},
    },
    text::Printable,
};

const TITLES: [&str; 6] = ["Profile", "Label", "Rule", "Type", "Page", "Script"];

/// The spaces between two columns.
const GUTTER: usize = 2;

struct TableCell {
    text: String,
    style: Style,
}

/// One row for each prediction. A cell that differs from that of `chosen` has a star.
pub fn lines(predictions: &[Prediction], chosen: &Prediction) -> Vec<String> {
    let chosen_cells = cells(chosen);
    let mut rows = vec![TITLES.map(|title| TableCell { text: title.to_owned(), style: STRONG })];
    let mut legend = "All agree.".to_owned();
    for prediction in predictions {
        let mut row = cells(prediction).map(|text| TableCell { text, style: Style::new() });
        // The first column is the profile's name, which always differs.
        for (cell, chosen_text) in row.iter_mut().zip(&chosen_cells).skip(1) {
            if cell.text != *chosen_text {
                cell.text += " *";
                cell.style = NOTABLE;
                legend = format!("* differs from {}", chosen.scenario.profile);
            }
        }
        rows.push(row);
    }

    let mut lines = vec![String::new(); rows.len()];
    for column in 0..TITLES.len() {
        let width = rows.iter().map(|row| row[column].text.chars().count()).max().unwrap_or(0);
        for (line, row) in lines.iter_mut().zip(&rows) {
            let TableCell { text, style } = &row[column];
            *line += &paint(*style, text);
            if column + 1 < TITLES.len() {
                *line += &" ".repeat(width + GUTTER - text.chars().count());
            }
        }
    }
    lines.push(paint(FAINT, legend));
    lines
}

fn cells(prediction: &Prediction) -> [String; 6] {
    let text = |text: Option<&str>| Printable(text.unwrap_or("-")).to_string();
    let blocked = if prediction.is_blocked { ", blocked" } else { "" };
    [
        prediction.scenario.profile.to_string(),
        text(prediction.supplied.as_deref().and_then(|label| label.split(';').next())),
        prediction.rule.to_string(),
        text(prediction.essence.as_deref()) + blocked,
        text(prediction.outcome.map(|outcome| outcome.name())),
        if prediction.runs_script { "runs" } else { "no" }.to_owned(),
    ]
}

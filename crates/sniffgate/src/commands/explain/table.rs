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

/// One row for each prediction. A cell that differs from that of `chosen` has a star.
pub fn lines(predictions: &[Prediction], chosen: &Prediction) -> Vec<String> {
    let standard = cells(chosen);
    let mut rows = vec![TITLES.map(|title| (STRONG, title.to_owned()))];
    let mut differs = false;
    for prediction in predictions {
        let mut row = cells(prediction).map(|cell| (Style::new(), cell));
        for (cell, _) in row.iter_mut().zip(&standard).skip(1).filter(|(cell, standard)| cell.1 != **standard)
        {
            *cell = (NOTABLE, format!("{} *", cell.1));
            differs = true;
        }
        rows.push(row);
    }

    let width = |column: usize| rows.iter().map(|row| row[column].1.chars().count()).max().unwrap_or(0);
    let line = |row: &[(Style, String); 6]| {
        let padded = row.iter().enumerate().map(|(column, (style, cell))| {
            let padding = if column + 1 < row.len() { width(column) + 2 - cell.chars().count() } else { 0 };
            paint(*style, cell) + &" ".repeat(padding)
        });
        padded.collect()
    };
    let legend =
        if differs { format!("* differs from {}", chosen.scenario.profile) } else { "All agree.".to_owned() };
    rows.iter().map(line).chain([paint(FAINT, legend)]).collect()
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

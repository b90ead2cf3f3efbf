//! Plots, as SVG. The library escapes their text.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// Okabe and Ito's colours, which people with any kind of colour vision can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
    RGBColor(80, 80, 80),
];
const FONT: (&str, u32) = ("sans-serif", 15);
const SIZE: (u32, u32) = (540, 340);
/// The width of a legend, which stands beside its plot and so hides nothing.
const LEGEND: u32 = 170;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

pub(super) struct Line<'a> {
    /// A line with no name is left out of the legend.
    name: &'a str,
    colour: RGBColor,
    pub points: Vec<(f64, f64)>,
    has_dots: bool,
    is_dashed: bool,
}

impl<'a> Line<'a> {
    pub fn plain(colour: usize, points: impl Iterator<Item = (f64, f64)>) -> Self {
        Self {
            name: "",
            colour: COLOURS[colour],
            points: points.collect(),
            has_dots: false,
            is_dashed: false,
        }
    }

    pub fn measured(
        name: &'a str,
        colour: usize,
        points: impl Iterator<Item = (f64, f64)>,
    ) -> Self {
        Self { name, has_dots: true, ..Self::plain(colour, points) }
    }

    pub fn fitted(name: &'a str, colour: usize, points: impl Iterator<Item = (f64, f64)>) -> Self {
        Self { name, is_dashed: true, ..Self::plain(colour, points) }
    }
}

pub(super) fn lines([across, up]: [&str; 2], lines: &[Line<'_>]) -> String {
    let keys: Vec<_> = lines
        .iter()
        .filter(|line| !line.name.is_empty())
        .map(|line| (line.name, line.colour, line.is_dashed))
        .collect();
    draw(SIZE, &keys, |area| {
        let points = || lines.iter().flat_map(|line| &line.points);
        let x = 0.0..1.03 * points().map(|point| point.0).fold(1.0, f64::max);
        let mut chart = frame(area).build_cartesian_2d(x, span(points().map(|point| point.1)))?;
        let short = |&x: &f64| match x {
            1e6.. => format!("{}M", x / 1e6),
            1e3.. => format!("{}k", x / 1e3),
            _ => x.to_string(),
        };
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0)
            .x_labels(7)
            .y_labels(7)
            .x_label_formatter(&short)
            .label_style(FONT)
            .x_desc(across)
            .y_desc(up)
            .draw()?;
        for Line { colour, points, has_dots, is_dashed, .. } in lines {
            if *is_dashed {
                chart.draw_series(DashedLineSeries::new(
                    points.clone(),
                    6,
                    4,
                    colour.stroke_width(2),
                ))?;
            } else {
                let style = colour.filled().stroke_width(2);
                chart.draw_series(
                    LineSeries::new(points.clone(), style).point_size(3 * u32::from(*has_dots)),
                )?;
            }
        }
        Ok(())
    })
}

/// For each of `groups`, a bar from 0 to 100 for each named series.
pub(super) fn bars(up: &str, groups: &[&str], series: &[(String, Vec<f64>)]) -> String {
    let keys: Vec<_> = series
        .iter()
        .zip(COLOURS)
        .map(|((name, _), colour)| (name.as_str(), colour, false))
        .collect();
    draw((SIZE.0.max(80 + 52 * groups.len() as u32), SIZE.1), &keys, |area| {
        let mut chart =
            frame(area).build_cartesian_2d(0.0..groups.len().max(1) as f64, 0.0..100.0)?;
        let whole = |y: &f64| format!("{y:.0}");
        chart
            .configure_mesh()
            .max_light_lines(0)
            .disable_x_mesh()
            .x_labels(0)
            .y_label_formatter(&whole)
            .label_style(FONT)
            .y_desc(up)
            .draw()?;
        let width = 0.8 / series.len() as f64;
        for (nth, ((_, heights), colour)) in series.iter().zip(COLOURS).enumerate() {
            chart.draw_series(heights.iter().enumerate().map(|(group, &height)| {
                let left = group as f64 + 0.1 + nth as f64 * width;
                Rectangle::new([(left, 0.0), (left + width, height)], colour.filled())
            }))?;
        }
        groups.iter().enumerate().try_for_each(|(group, name)| {
            let (x, y) = chart.backend_coord(&(group as f64 + 0.5, 0.0));
            area.draw_text(name, &text(HPos::Center, &BLACK), (x, y + 16))
        })
    })
}

/// A row for each right tag and a column for each given one, shaded by its share of the row.
pub(super) fn matrix(tags: &[&str], counts: &[Vec<usize>]) -> String {
    const CELL: (i32, i32) = (54, 26);
    const CORNER: (i32, i32) = (100, 52);
    let place = |column: usize, row: usize| {
        (CORNER.0 + CELL.0 * column as i32, CORNER.1 + CELL.1 * row as i32)
    };
    let (right, bottom) = place(tags.len(), tags.len());
    draw((right as u32 + 8, bottom as u32 + 8), &[], |area| {
        area.draw_text("Given tag", &text(HPos::Center, &BLACK), ((CORNER.0 + right) / 2, 14))?;
        area.draw_text("Right tag", &text(HPos::Right, &BLACK), (CORNER.0 - 8, CORNER.1 - 12))?;
        for (row, (tag, counts)) in tags.iter().zip(counts).enumerate() {
            let (x, y) = place(row, row);
            area.draw_text(tag, &text(HPos::Center, &BLACK), (x + CELL.0 / 2, CORNER.1 - 12))?;
            area.draw_text(tag, &text(HPos::Right, &BLACK), (CORNER.0 - 8, y + CELL.1 / 2))?;
            let total = counts.iter().sum::<usize>().max(1) as f64;
            for (column, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
                let (shade, (x, y)) = ((count as f64 / total).sqrt(), place(column, row));
                area.draw(&Rectangle::new(
                    [(x, y), (x + CELL.0 - 1, y + CELL.1 - 1)],
                    COLOURS[0].mix(shade).filled(),
                ))?;
                let style = text(HPos::Center, if shade > 0.75 { &WHITE } else { &BLACK });
                area.draw_text(&count.to_string(), &style, (x + CELL.0 / 2, y + CELL.1 / 2))?;
            }
        }
        Ok(())
    })
}

/// `keys` has the name and the colour of each entry of the legend, and whether it is dashed.
fn draw(
    (width, height): (u32, u32),
    keys: &[(&str, RGBColor, bool)],
    plot: impl FnOnce(&Area<'_>) -> Drawn,
) -> String {
    let mut svg = String::new();
    let all = SVGBackend::with_string(
        &mut svg,
        (width + if keys.is_empty() { 0 } else { LEGEND }, height),
    )
    .into_drawing_area();
    let (area, legend) = all.split_horizontally(width);
    let key = |(&(name, colour, is_dashed), y): (&(&str, RGBColor, bool), i32)| {
        for dash in if is_dashed { &[0..6, 10..16][..] } else { &[0..8, 8..16] } {
            legend
                .draw(&Rectangle::new([(dash.start, y - 2), (dash.end, y + 3)], colour.filled()))?;
        }
        legend.draw_text(name, &text(HPos::Left, &BLACK), (22, y))
    };
    let drawn = plot(&area).and_then(|()| keys.iter().zip((24..).step_by(22)).try_for_each(key));
    drawn.and_then(|()| all.present()).expect("a string takes any drawing");
    drop((all, area, legend));
    svg
}

fn frame<'a, 'b, 'c>(area: &'a Area<'c>) -> ChartBuilder<'a, 'b, SVGBackend<'c>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin(12).x_label_area_size(44).y_label_area_size(60);
    builder
}

fn text(side: HPos, colour: &RGBColor) -> TextStyle<'_> {
    TextStyle::from(FONT).color(colour).pos(Pos::new(side, VPos::Center))
}

/// A range that holds all of `values`, with some room.
fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = values
        .filter(|value| value.is_finite())
        .fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let room = if high > low { 0.05 * (high - low) } else { 1.0 };
    if low > high { 0.0..1.0 } else { (low - room).max(low.min(0.0))..high + room }
}

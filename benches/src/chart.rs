//! The means, as a bar chart that reads in light and in dark.

use crate::contenders::Contender;

const WIDTH: f64 = 640.0;
const LABELS: f64 = 190.0;
const ROW: f64 = 28.0;
/// A slower contender would flatten all the others.
const SLOWEST: f64 = 20.0;

pub fn draw<Subject>(mut bars: Vec<(&Contender<Subject>, f64)>, subjects: &str) -> String {
    bars.retain(|bar| bar.1 < SLOWEST);
    bars.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (scale, height) =
        ((WIDTH - LABELS - 60.0) / bars[bars.len() - 1].1, ROW * (bars.len() as f64 + 1.5));
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {height}' width='{WIDTH}' \
         font-family='system-ui, sans-serif' font-size='14' fill='#7d8590'>\n\
         <text x='{LABELS}' y='18'>Time ÷ gcc -O2, over {subjects}. Shorter is faster.\
         </text>\n"
    );
    for ((contender, ratio), row) in bars.into_iter().zip(1..) {
        let (top, length) = (ROW * f64::from(row) + 6.0, ratio * scale);
        let (prefix, colour, weight) =
            if contender.is_ours { ("cminus ", "#e8590c", 600) } else { ("", "#8c959f", 400) };
        let (baseline, name) = (top + 15.0, contender.name);
        let (left, right) = (LABELS - 10.0, LABELS + length + 8.0);
        svg += &format!(
            "<text x='{left}' y='{baseline}' text-anchor='end' font-weight='{weight}'>\
             {prefix}{name}</text>\n\
             <rect x='{LABELS}' y='{top}' width='{length:.1}' height='20' rx='3' fill='{colour}'/>\
             \n<text x='{right:.1}' y='{baseline}'>{ratio:.2}</text>\n"
        );
    }
    svg + "</svg>\n"
}

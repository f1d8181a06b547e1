//! Draws a candidate board: a shape, then clusters of colour, then items.

use umpire_core::Stream;
use umpire_games::bubble::{Board, Cell, Cells, Colour};

/// What a level's board must have.
pub(crate) struct Brief {
    pub(crate) rows: u8,
    pub(crate) colours: usize,
    pub(crate) items: usize,
}

/// Whether a cell is filled, from its distance to the middle (0 to 8 half-cells), its signed distance, its row
/// and the rows below it.
type Shape = fn(i32, i32, i32, i32) -> bool;

const SHAPES: [Shape; 12] = [
    // Wall, funnel, arch and slope.
    |_, _, _, _| true,
    |far, _, _, below| far <= 2 + below,
    |far, _, _, below| far >= 5 - below,
    |_, side, _, below| side <= 3 * below - 4,
    // Two legs, and a comb of three.
    |far, _, row, _| row < 2 || (3..=6).contains(&far),
    |far, _, _, below| below > 2 || far <= 1 || far >= 6,
    // Hourglass, lantern and ring.
    |far, _, row, below| far <= 3 + (row - below).abs(),
    |far, _, row, below| far <= 3 + 2 * row.min(below),
    |far, _, row, below| far + (row - below).abs() > 3,
    // Tower, anchor and two windows.
    |far, _, row, _| row < 1 || far <= 5,
    |far, _, row, below| row < 2 || below < 2 || far <= 3,
    |far, _, row, below| row < 2 || below < 2 || !(3..=5).contains(&far),
];

pub(crate) const SHAPE_COUNT: u32 = SHAPES.len() as u32;

/// A board of one shape, unless the draw doesn't fit the level.
pub(crate) fn draw(stream: &mut Stream, brief: &Brief, shape: u32) -> Option<Board> {
    let filled = outline(stream, brief.rows, SHAPES[shape as usize]);
    let mut letters = Vec::new();
    let mut unpainted = filled;
    for _ in 0..brief.items {
        // In the upper half, and apart, so that each takes some digging.
        let high: Cells = unpainted.filter(|cell| (1..=brief.rows / 2).contains(&cell.row())).collect();
        let item = Cells::from(any(stream, high - (filled - unpainted).grown())?);
        letters.push((item, "*"));
        unpainted -= item;
    }
    let palette = palette(stream, brief.colours);
    let mut painted = vec![Cells::NONE; palette.len()];
    while let Some(start) = unpainted.min_by_key(|&cell| (Cells::from(cell).grown() & unpainted).len()) {
        let cluster = cluster(stream, start, unpainted);
        let touches = |colour: usize| !(cluster.grown() & painted[colour]).is_empty();
        // A scrap joins a neighbour. A whole cluster stands apart, in the colour least used.
        let colour = (0..palette.len())
            .min_by_key(|&colour| (touches(colour) == (cluster.len() > 2), painted[colour].len()))?;
        painted[colour] |= cluster;
        unpainted -= cluster;
    }
    letters.extend(painted.into_iter().zip(palette.into_iter().map(Colour::name)));

    let letter =
        |cell| letters.iter().find(|(cells, _)| cells.contains(cell)).map_or(".", |&(_, letter)| letter);
    let rows: Vec<String> = (0..brief.rows).map(|row| Cells::row(row).map(letter).collect()).collect();
    let board: Board = rows.join(" ").parse().ok()?;
    (board.colours().count() == brief.colours && filled.lowest_row() == Some(brief.rows - 1)).then_some(board)
}

fn outline(stream: &mut Stream, rows: u8, shape: Shape) -> Cells {
    let mirror = *stream.pick(&[1, -1]);
    let filled = (0..rows)
        .flat_map(Cells::row)
        .filter(|cell| {
            let side = mirror * (cell.centre(0).0 - 180) / 20;
            shape(side.abs(), side, cell.row().into(), (rows - 1 - cell.row()).into())
        })
        .collect();
    Cells::row(0).flood(filled)
}

fn palette(stream: &mut Stream, colours: usize) -> Vec<Colour> {
    let mut unused = Colour::ALL.to_vec();
    (0..colours).map(|_| unused.remove(stream.below(unused.len() as u32) as usize)).collect()
}

fn cluster(stream: &mut Stream, start: Cell, within: Cells) -> Cells {
    let mut cluster = Cells::from(start);
    for _ in 1..4 + stream.below(6) {
        cluster |= any(stream, (cluster.grown() & within) - cluster).map_or(Cells::NONE, Cells::from);
    }
    cluster
}

fn any(stream: &mut Stream, mut cells: Cells) -> Option<Cell> {
    cells.nth(stream.below(cells.len()) as usize)
}

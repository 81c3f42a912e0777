//! The contact sheet: small pictures in a grid, each over its caption.

use font8x8::legacy::BASIC_LEGACY as GLYPHS;
use rgb::RGB8;

use super::picture::Picture;

const TILE_SIDE: usize = 320;
/// Tiles shrink to keep the sheet about this wide, at most.
const MAX_WIDTH: usize = 8000;
const MARGIN: usize = 6;
const GLYPH_SIDE: usize = 8;

/// The longer side of each of this many tiles.
pub fn tile_side(count: usize) -> usize {
    TILE_SIDE.min(MAX_WIDTH / columns(count))
}

fn columns(count: usize) -> usize {
    (count as f64).sqrt().ceil() as usize
}

pub fn draw(tiles: &[Picture], captions: &[String]) -> Picture {
    let greatest = |side: fn(&Picture) -> usize| tiles.iter().map(side).max().unwrap_or(0);
    let text_width = GLYPH_SIDE * captions.iter().map(String::len).max().unwrap_or(1);
    let zoom = (greatest(|tile| tile.width) / text_width).clamp(1, 2);
    let width = greatest(|tile| tile.width).max(text_width) + MARGIN;
    let height = greatest(|tile| tile.height) + zoom * GLYPH_SIDE + 3 * MARGIN;
    let across = columns(tiles.len());
    let down = tiles.len().div_ceil(across);
    let mut sheet = Picture::white(across * width + MARGIN, down * height + MARGIN);
    for (cell, (tile, caption)) in tiles.iter().zip(captions).enumerate() {
        let (left, top) = (MARGIN + cell % across * width, MARGIN + cell / across * height);
        for row in 0..tile.height {
            sheet.row_mut(top + row)[left..][..tile.width].copy_from_slice(tile.row(row));
        }
        write(&mut sheet, caption, [left, top + tile.height + MARGIN], zoom);
    }
    sheet
}

/// Draws ASCII text in black.
fn write(sheet: &mut Picture, text: &str, [left, top]: [usize; 2], zoom: usize) {
    let side = zoom * GLYPH_SIDE;
    for row in 0..side {
        for (col, pixel) in
            sheet.row_mut(top + row)[left..][..side * text.len()].iter_mut().enumerate()
        {
            let glyph = GLYPHS[usize::from(text.as_bytes()[col / side])];
            if glyph[row / zoom] >> (col % side / zoom) & 1 == 1 {
                *pixel = RGB8::default();
            }
        }
    }
}

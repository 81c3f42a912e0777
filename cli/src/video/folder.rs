//! The folder that takes a video's pictures.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use repsel::Run;

use super::{Video, sheet};

pub struct Folder {
    path: PathBuf,
    /// Each name starts with the video's, so that several videos can share a folder.
    stem: String,
    may_overwrite: bool,
}

impl Folder {
    /// Fails at once, before any decoding, if the folder has this video's sheet.
    pub fn new(path: &Path, video: &Path, may_overwrite: bool) -> Result<Self> {
        ensure!(path.is_dir() || !path.exists(), "{} is a file, not a folder", path.display());
        let stem = video.file_stem().unwrap_or_default().to_string_lossy().into();
        let folder = Self { path: path.into(), stem, may_overwrite };
        folder.require_free(&folder.sheet_path())?;
        Ok(folder)
    }

    /// Writes these frames and their sheet, and gives the frames' paths.
    pub fn write(&self, video: &Video, indices: &[usize], run: &Run) -> Result<Vec<String>> {
        let paths: Vec<_> = indices.iter().map(|&index| self.frame_path(index)).collect();
        paths.iter().chain([&self.sheet_path()]).try_for_each(|path| self.require_free(path))?;
        std::fs::create_dir_all(&self.path).with_context(|| self.path.display().to_string())?;
        let tiles = video.stills(indices, run, |index, picture| {
            picture.write_jpeg(&self.frame_path(index))?;
            picture.resized(sheet::tile_side(indices.len()))
        })?;
        let caption = |&index: &usize| format!("{} #{index}", clock(video.seconds(index)));
        let captions: Vec<_> = indices.iter().map(caption).collect();
        sheet::draw(&tiles, &captions).write_jpeg(&self.sheet_path())?;
        Ok(paths.iter().map(|path| path.display().to_string()).collect())
    }

    fn frame_path(&self, index: usize) -> PathBuf {
        self.path.join(format!("{}-{index:06}.jpg", self.stem))
    }

    fn sheet_path(&self) -> PathBuf {
        self.path.join(format!("{}-sheet.jpg", self.stem))
    }

    fn require_free(&self, path: &Path) -> Result<()> {
        ensure!(
            self.may_overwrite || path.symlink_metadata().is_err(),
            "{} exists; choose another folder, or give --force to overwrite",
            path.display()
        );
        Ok(())
    }
}

/// As a player shows a time: 1:05, or 1:00:05.
fn clock(seconds: f64) -> String {
    let whole = seconds as u64;
    match (whole / 3600, whole / 60 % 60, whole % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

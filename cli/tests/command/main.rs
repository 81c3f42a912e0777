//! Runs the built command as a user would, in a scratch folder.

mod csv_files;
mod keyframes;
mod npy_files;
mod verbs;

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

const ROWS: usize = 30;
const COLS: usize = 3;

/// Three clusters, in eighths, so that every float type holds the values exactly.
fn values() -> Vec<f64> {
    let entry = |row: usize, col: usize| {
        let noise = (row * row * (7 + 4 * col) + row * (3 + col)) % 31;
        (if row % COLS == col { 12.0 } else { -1.0 }) + noise as f64 / 8.0
    };
    (0..ROWS * COLS).map(|at| entry(at / COLS, at % COLS)).collect()
}

/// [`values`] as a clean table, with a name for each row.
fn clean_csv() -> String {
    let line = |(row, x): (usize, &[f64])| format!("n{row},{},{},{}\n", x[0], x[1], x[2]);
    "name,a,b,c\n".to_owned() + &values().chunks(COLS).enumerate().map(line).collect::<String>()
}

struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.path().join(name), content).unwrap();
        self
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_repsel"));
        command.args(arguments).current_dir(self.path());
        command
    }

    fn run(&self, line: &str) -> Output {
        self.command(&line.split(' ').collect::<Vec<_>>()).output().unwrap()
    }

    #[track_caller]
    fn stdout(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.stdout(&format!("{line} --json"))).unwrap()
    }

    /// The command must fail with this status and message, and print no result.
    #[track_caller]
    fn fails(&self, line: &str, status: i32, message: &str) {
        let output = self.run(line);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(said.contains(message), "{line}: expected {message:?} in {said:?}");
        assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0), "{line}");
    }
}

fn list<T: TryFrom<u64>>(field: &Value) -> Vec<T> {
    let entries = field.as_array().unwrap().iter();
    entries.map(|entry| entry.as_u64().unwrap().try_into().ok().unwrap()).collect()
}

//! Compiles the programs in tests/c and tests/cpp against the shared library, and runs them: under
//! valgrind if `REPSEL_VALGRIND` is set. For another processor, `CC` and `CXX` name the compilers
//! and `REPSEL_RUNNER` the emulator.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Fails unless the command succeeds, and returns what it printed.
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {}\n{complaints}", output.status);
    assert_eq!(complaints, "", "{command:?} wrote to stderr");
    String::from_utf8(output.stdout).unwrap()
}

fn command<'a>(mut words: impl Iterator<Item = &'a str>) -> Command {
    let mut command = Command::new(words.next().unwrap());
    command.args(words);
    command
}

/// The command that starts a program that was compiled here.
fn start(program: &Path) -> Command {
    let runner = env::var("REPSEL_RUNNER").unwrap_or_default();
    command(runner.split_whitespace().chain(program.to_str()))
}

/// Cargo puts the library beside this test.
fn library() -> PathBuf {
    let name = format!("{}repsel{}", env::consts::DLL_PREFIX, env::consts::DLL_SUFFIX);
    env::current_exe().unwrap().with_file_name(name)
}

fn compile(source: &str) -> PathBuf {
    compile_with(source, library().as_os_str())
}

fn compile_with(source: &str, linked: &OsStr) -> PathBuf {
    let (variable, usual, standard) = match source.ends_with(".cpp") {
        true => ("CXX", "c++", "-std=c++17"),
        false => ("CC", "cc", "-std=c99"),
    };
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(source.replace(['/', '.'], "_"));
    let mut compiler = command(env::var(variable).as_deref().unwrap_or(usual).split_whitespace());
    compiler.args([standard, "-Iinclude", "-Ibindings/cpp"]);
    compiler.args(["-g", "-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wconversion", "-Werror"]);
    output(compiler.arg(source).arg(linked).args(["-lm", "-pthread", "-o"]).arg(&program));
    program
}

fn run(source: &str) -> String {
    let program = compile(&format!("tests/{source}"));
    if env::var_os("REPSEL_VALGRIND").is_none() {
        return output(&mut start(&program));
    }
    output(Command::new("tests/memcheck").arg(program))
}

macro_rules! programs {
    ($($name:ident = $source:literal,)+) => {$(
        #[test]
        fn $name() {
            run($source);
        }
    )+};
}

programs! {
    c_blocks = "c/blocks.c",
    c_fixture = "c/fixture.c",
    c_host = "c/host.c",
    c_layout = "c/layout.c",
    c_select = "c/select.c",
    c_summary = "c/summary.c",
    cpp_blocks = "cpp/blocks.cpp",
    cpp_verbs = "cpp/verbs.cpp",
}

/// These measure or cap the process's own memory, or are too long for valgrind.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod native {
    use super::{compile, compile_with, library, output, start};

    fn run(source: &str) {
        output(&mut start(&compile(&format!("tests/{source}"))));
    }

    programs! {
        c_capped = "c/capped.c",
        c_lifetime = "c/lifetime.c",
        c_overdraft = "c/overdraft.c",
        c_random_calls = "c/random_calls.c",
    }

    #[test]
    fn c_unloading() {
        let host = compile_with("tests/c/unloading.c", "-ldl".as_ref());
        output(start(&host).arg(library()));
    }
}

#[test]
fn error_texts() {
    insta::assert_snapshot!(run("c/errors.c"));
}

#[test]
#[cfg(target_os = "linux")]
fn exported_symbols() {
    let listing = ["--dynamic", "--defined-only", "--format=just-symbols"];
    insta::assert_snapshot!(output(
        Command::new("nm").env("LC_ALL", "C").args(listing).arg(library())
    ));
}

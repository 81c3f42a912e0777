"""Runs the code blocks of one language in README.md and docs/, as a reader would.

    python3 tests/docs.py python|r|matlab|c|cpp|rust|bash

Each page runs in a fresh folder that holds a short video, `clip.mp4`, if the page names it. The
Python, R, MATLAB or Bash blocks of a page form one script. Each C, C++ or Rust block is a program
of its own, and they run in order. The caller makes the installed package findable: through this
Python, R_LIBS, OCTAVE_PATH, PATH, or PKG_CONFIG_PATH with LD_LIBRARY_PATH.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INTERPRETERS = {
    "python": ("page.py", [sys.executable, "-W", "error"]),
    "bash": ("page.sh", ["bash", "-euo", "pipefail"]),
    "r": ("page.R", ["Rscript"]),
    "matlab": ("page.m", ["octave", "--no-gui", "--quiet"]),
}
WARNINGS = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
# Headers that are not repsel's, by the pkg-config name of their library.
LIBRARIES = {"opencv4": "<opencv2/", "eigen3": "<Eigen/"}


def make_clip(path):
    """Four shots of two seconds each, from FFmpeg's test patterns."""
    shots = ["smptebars", "testsrc2", "rgbtestsrc", "mandelbrot"]
    sources = "".join(f"{name}=s=320x240:r=25,trim=duration=2[{name}];" for name in shots)
    graph = sources + "".join(f"[{name}]" for name in shots) + f"concat=n={len(shots)}"
    command = ["ffmpeg", "-v", "error", "-filter_complex", graph, "-pix_fmt", "yuv420p", path]
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)


def library_flags(code):
    names = ["repsel", *(name for name, header in LIBRARIES.items() if header in code)]
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", *names], text=True)
    # Other libraries' headers are not held to our warnings.
    return re.sub(r"-I(\S*(opencv|eigen))", r"-isystem \1", flags).split()


def build_step(language, code):
    """The source file, its text, and the command that compiles it to `program`."""
    if language == "rust":
        if "fn main" not in code:
            code = f"fn main() -> Result<(), Box<dyn std::error::Error>> {{\n{code}\nOk(())\n}}"
        built = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve() / "release/deps"
        crate = ["--extern", f"repsel={built}/librepsel.rlib", "-L", built]
        return "main.rs", code, ["rustc", "--edition=2024", "main.rs", "-o", "program", *crate]
    compiler, standard = {"c": ("cc", "-std=c99"), "cpp": ("c++", "-std=c++17")}[language]
    source = f"main.{language}"
    command = [compiler, standard, *WARNINGS, source, "-o", "program", *library_flags(code), "-lm"]
    return source, code, command


def run_page(language, blocks, folder):
    def run(command):
        subprocess.run(command, cwd=folder, check=True, stdin=subprocess.DEVNULL)

    if language in INTERPRETERS:
        script, interpreter = INTERPRETERS[language]
        (folder / script).write_text("\n".join(blocks), encoding="utf-8")
        run([*interpreter, script])
        return
    for block in blocks:
        source, code, command = build_step(language, block)
        (folder / source).write_text(code, encoding="utf-8")
        run(command)
        run([folder / "program"])


def main(language):
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        if not (blocks := fence.findall(page.read_text(encoding="utf-8"))):
            continue
        print(f"-- {page.relative_to(ROOT)}: {len(blocks)} {language} blocks", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            if any("clip.mp4" in block for block in blocks):
                make_clip(Path(folder) / "clip.mp4")
            run_page(language, blocks, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])

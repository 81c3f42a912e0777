"""Builds the library with cargo and puts it in the wheel; puts the crate in the sdist."""

import json
import re
import shutil
import subprocess
import sysconfig
import tempfile
import tomllib
from pathlib import Path
from typing import Any

import cffi
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

HERE = Path(__file__).resolve().parent
# An sdist carries its own copy of the crate.
CRATE = HERE / "crate" if (HERE / "crate").exists() else HERE.parents[1]
LICENCES = ["LICENSE-APACHE", "LICENSE-MIT"]
CRATE_FILES = ["Cargo.toml", "Cargo.lock", "include", "src", *LICENCES]


def build_library() -> Path:
    """Runs cargo, and returns the path of the shared library."""
    if shutil.which("cargo") is None:
        raise RuntimeError("building repsel needs cargo; install Rust from https://rustup.rs")
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics"]
    output = subprocess.run(command, cwd=CRATE, check=True, stdout=subprocess.PIPE).stdout
    messages = map(json.loads, output.splitlines())
    built = [m for m in messages if "cdylib" in m.get("target", {}).get("kind", [])]
    return next(
        p for p in map(Path, built[-1]["filenames"]) if p.suffix in {".so", ".dylib", ".dll"}
    )


def write_declarations(path: Path) -> None:
    """Compiles the header to a cffi module, so that an import parses no C."""
    header = (CRATE / "include" / "repsel.h").read_text(encoding="utf-8")
    plain_c = re.sub(r"#ifdef __cplusplus.*?#endif", "", header, flags=re.DOTALL)
    ffi = cffi.FFI()
    ffi.cdef(re.sub(r"^#.*", "", plain_c, flags=re.MULTILINE))
    ffi.set_source("repsel._declarations", None)
    ffi.emit_python_code(str(path))


class CrateVersion(MetadataHookInterface):
    """The package has the crate's version."""

    def update(self, metadata: dict[str, Any]) -> None:
        manifest = tomllib.loads((CRATE / "Cargo.toml").read_text(encoding="utf-8"))
        metadata["version"] = manifest["package"]["version"]


class CargoBuild(BuildHookInterface):  # type: ignore[type-arg]
    """Adds the files that come from the crate."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        included = build_data["force_include"]
        if self.target_name == "sdist":
            included.update({str(CRATE / name): f"crate/{name}" for name in CRATE_FILES})
            return
        if version == "editable":
            raise RuntimeError("repsel has no editable install; leave out -e")
        self.scratch = tempfile.TemporaryDirectory()
        declarations = Path(self.scratch.name) / "_declarations.py"
        write_declarations(declarations)
        for path in (declarations, build_library(), *(CRATE / name for name in LICENCES)):
            included[str(path)] = f"repsel/{path.name}"
        # The library does not link to Python, so one wheel serves every version of it.
        platform = re.sub(r"[-.]", "_", sysconfig.get_platform())
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")

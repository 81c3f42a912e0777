"""Builds the library with cargo and puts it in the wheel; puts the crate in the sdist."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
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


# Rust's name for each processor, by Python's.
RUST_ARCHES = {
    "aarch64": "aarch64",
    "amd64": "x86_64",
    "arm64": "aarch64",
    "win32": "i686",
    "x86_64": "x86_64",
}
TARGETS_OF_32_BITS = {
    "aarch64-unknown-linux-gnu": "armv7-unknown-linux-gnueabihf",
    "x86_64-unknown-linux-gnu": "i686-unknown-linux-gnu",
}
# The oldest macOS that Rust builds for, and the oldest glibc.
OLDEST_MACOS = {"aarch64": (11, 0), "x86_64": (10, 12)}
OLDEST_GLIBC_MINOR = 17


def rust_host() -> str:
    """The target that Rust builds for by default."""
    if shutil.which("cargo") is None:
        raise RuntimeError("building repsel needs cargo; install Rust from https://rustup.rs")
    return subprocess.check_output(["cargo", "-vV"], text=True).split("host: ")[1].split()[0]


def rust_target(host: str) -> str:
    """The target whose libraries this Python loads. Any toolchain for its processor will do."""
    if chosen := os.environ.get("CARGO_BUILD_TARGET"):
        return chosen
    arch = sysconfig.get_platform().split("-")[-1]
    if host.endswith("darwin"):
        # A universal Python runs as one processor at a time, under Rosetta too.
        asked = re.findall(r"-arch (\w+)", os.environ.get("ARCHFLAGS", ""))
        arch = asked[0] if len(asked) == 1 else platform.machine()
    elif "linux" in host and sys.maxsize < 2**32:
        # On Linux the platform names the kernel's processor, and Python may have only 32 bits.
        return TARGETS_OF_32_BITS.get(host, host)
    return f"{RUST_ARCHES[arch]}-{host.split('-', 1)[1]}" if arch in RUST_ARCHES else host


def macos_floor(target: str) -> tuple[int, int]:
    """The oldest macOS to build for. From 11 on, pip knows whole versions only."""
    major, minor, *_ = map(int, f"{os.environ.get('MACOSX_DEPLOYMENT_TARGET') or 0}.0".split("."))
    return max((major, minor if major < 11 else 0), OLDEST_MACOS[target.split("-")[0]])


def platform_tag(target: str, libraries: bytes) -> str:
    """The wheel's tag for these libraries' contents, which were built for `target`."""
    arch = target.split("-")[0]
    if "windows" in target:
        return {"aarch64": "win_arm64", "i686": "win32", "x86_64": "win_amd64"}[arch]
    if target.endswith("darwin"):
        return "macosx_{}_{}_{}".format(*macos_floor(target), arch.replace("aarch64", "arm64"))
    if "linux-gnu" in target and arch in {"aarch64", "armv7", "i686", "x86_64"}:
        # The libraries name each version of glibc that they need.
        minors = map(int, re.findall(rb"\0GLIBC_2\.(\d+)", libraries))
        return f"manylinux_2_{max([OLDEST_GLIBC_MINOR, *minors])}_{arch.replace('v7', 'v7l')}"
    return re.sub(r"[-.]", "_", sysconfig.get_platform())


def build_library(crate: Path, target: str, host: str) -> Path:
    """Runs cargo, and returns the path of the shared library that it made."""
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics"]
    # Naming the host as the target would only move the build, and so repeat it.
    command += ["--target", target] if target != host else []
    environment = dict(os.environ)
    if target.endswith("darwin"):
        environment["MACOSX_DEPLOYMENT_TARGET"] = "{}.{}".format(*macos_floor(target))
    done = subprocess.run(command, cwd=crate, env=environment, stdout=subprocess.PIPE)
    if done.returncode:
        hint = f"; this Python needs `rustup target add {target}`" if target != host else ""
        raise RuntimeError(f"cargo could not build repsel{hint}")
    messages = map(json.loads, done.stdout.splitlines())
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
        host = rust_host()
        target = rust_target(host)
        libraries = [build_library(crate, target, host) for crate in (CRATE, HERE / "relay")]
        for path in (declarations, *libraries, *(CRATE / name for name in LICENCES)):
            included[str(path)] = f"repsel/{path.name}"
        # The libraries do not link to Python, so one wheel serves every version of it.
        tag = platform_tag(target, b"".join(map(Path.read_bytes, libraries)))
        build_data.update(pure_python=False, tag=f"py3-none-{tag}")

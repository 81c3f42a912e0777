"""The wheel's target and tag on each kind of host, judged by the tags that pip accepts there."""

import importlib.util
import json
import os
import platform
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from packaging import tags

spec = importlib.util.spec_from_file_location("hook", Path(__file__).parents[1] / "hatch_build.py")
hook = importlib.util.module_from_spec(spec)
spec.loader.exec_module(hook)

ARM_MAC, INTEL_MAC = "aarch64-apple-darwin", "x86_64-apple-darwin"
LINUX, ARM_LINUX = "x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"
MSVC, MINGW = "x86_64-pc-windows-msvc", "x86_64-pc-windows-gnu"
LIBRARY = b"\0GLIBC_2.2.5\0GLIBC_2.28\0GLIBC_2.9\0GCC_4.2.0\0"


@pytest.fixture
def python_on(monkeypatch):
    for name in ("ARCHFLAGS", "CARGO_BUILD_TARGET", "MACOSX_DEPLOYMENT_TARGET"):
        monkeypatch.delenv(name, raising=False)

    def pretend(name, machine="", bits=64, **environment):
        monkeypatch.setattr(sysconfig, "get_platform", lambda: name)
        monkeypatch.setattr(platform, "machine", lambda: machine)
        monkeypatch.setattr(sys, "maxsize", 2 ** (bits - 1) - 1)
        for item in environment.items():
            monkeypatch.setenv(*item)

    return pretend


@pytest.mark.parametrize(
    ("python", "machine", "environment", "host", "target", "tag"),
    [
        ("macosx-15.2-arm64", "arm64", {}, ARM_MAC, ARM_MAC, "macosx_11_0_arm64"),
        ("macosx-10.9-universal2", "arm64", {}, ARM_MAC, ARM_MAC, "macosx_11_0_arm64"),
        ("macosx-10.9-universal2", "x86_64", {}, ARM_MAC, INTEL_MAC, "macosx_10_12_x86_64"),
        ("macosx-11.0-arm64", "arm64", {}, INTEL_MAC, ARM_MAC, "macosx_11_0_arm64"),
        *(
            ("macosx-10.9-universal2", "arm64", environment, ARM_MAC, target, tag)
            for environment, target, tag in [
                ({"ARCHFLAGS": "-arch x86_64"}, INTEL_MAC, "macosx_10_12_x86_64"),
                ({"ARCHFLAGS": "-arch x86_64 -arch arm64"}, ARM_MAC, "macosx_11_0_arm64"),
                ({"MACOSX_DEPLOYMENT_TARGET": "15.2"}, ARM_MAC, "macosx_15_0_arm64"),
                ({"MACOSX_DEPLOYMENT_TARGET": "14"}, ARM_MAC, "macosx_14_0_arm64"),
                ({"MACOSX_DEPLOYMENT_TARGET": "10.15"}, ARM_MAC, "macosx_11_0_arm64"),
            ]
        ),
    ],
)
def test_macs(python_on, python, machine, environment, host, target, tag):
    python_on(python, machine, **environment)
    assert (hook.rust_target(host), hook.platform_tag(target, b"")) == (target, tag)
    arch, other = ("arm64", "x86_64") if target == ARM_MAC else ("x86_64", "arm64")
    assert tag in tags.mac_platforms((15, 2), arch)
    assert tag not in tags.mac_platforms((15, 2), other)


@pytest.mark.parametrize(
    ("python", "host", "target"),
    [
        ("win-amd64", MSVC, MSVC),
        ("win-amd64", MINGW, MINGW),
        ("win-amd64", "aarch64-pc-windows-msvc", MSVC),
        ("win-arm64", MSVC, "aarch64-pc-windows-msvc"),
        ("win32", MSVC, "i686-pc-windows-msvc"),
    ],
)
def test_windows(python_on, monkeypatch, python, host, target):
    python_on(python, bits=32 if python == "win32" else 64)
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    assert hook.rust_target(host) == target
    assert [hook.platform_tag(target, b"")] == list(tags.platform_tags())


@pytest.mark.parametrize(
    ("python", "bits", "host", "target", "tag"),
    [
        ("linux-x86_64", 64, LINUX, LINUX, "manylinux_2_28_x86_64"),
        ("linux-aarch64", 64, ARM_LINUX, ARM_LINUX, "manylinux_2_28_aarch64"),
        ("linux-x86_64", 32, LINUX, "i686-unknown-linux-gnu", "manylinux_2_28_i686"),
        ("linux-aarch64", 32, ARM_LINUX, "armv7-unknown-linux-gnueabihf", "manylinux_2_28_armv7l"),
        ("linux-x86_64", 64, *["x86_64-alpine-linux-musl"] * 2, "linux_x86_64"),
        ("linux-ppc64le", 64, *["powerpc64le-unknown-linux-gnu"] * 2, "linux_ppc64le"),
    ],
)
def test_linux(python_on, python, bits, host, target, tag):
    python_on(python, bits=bits)
    assert (hook.rust_target(host), hook.platform_tag(target, LIBRARY)) == (target, tag)


def test_a_cross_build_is_asked_of_cargo_and_found_where_it_lands(python_on, monkeypatch):
    python_on("linux-x86_64", CARGO_BUILD_TARGET=MINGW)
    made = [f"elsewhere/{MINGW}/release/{name}" for name in ("librepsel.dll.a", "repsel.dll")]
    message = json.dumps({"target": {"kind": ["cdylib", "rlib"]}, "filenames": made})

    def cargo(command, **_):
        return subprocess.CompletedProcess(command, command[-2:] != ["--target", MINGW], message)

    monkeypatch.setattr(subprocess, "run", cargo)
    assert hook.build_library(hook.CRATE, hook.rust_target(LINUX), LINUX) == Path(made[1])
    with pytest.raises(RuntimeError, match=f"rustup target add {MSVC}"):
        hook.build_library(hook.CRATE, MSVC, LINUX)


def test_rust_names_its_host():
    assert f"host: {hook.rust_host()}\n" in subprocess.check_output(["rustc", "-vV"], text=True)


@pytest.mark.skipif(
    "manylinux" not in os.environ.get("REPSEL_WHEEL", ""), reason="tests/run builds the wheel"
)
def test_auditwheel_finds_the_glibc_that_the_wheel_states():
    wheel = os.environ["REPSEL_WHEEL"]
    command = [sys.executable, "-m", "auditwheel", "show", wheel]
    report = " ".join(subprocess.check_output(command, text=True).split())
    assert 'is consistent with the following platform tag: "manylinux_2_' in report
    newest = max(map(int, re.findall(r"GLIBC_2\.(\d+)", report)))
    assert f"-manylinux_2_{max(newest, hook.OLDEST_GLIBC_MINOR)}_" in wheel

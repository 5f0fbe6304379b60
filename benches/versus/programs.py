"""Builds each program when it is first needed, unless the user gave its path."""

import importlib.metadata
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .common import ROOT, output

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
CACHE = TARGET / "versus"
PINOCCHIO_DEFINITIONS = (
    "NDEBUG",
    "BOOST_MPL_LIMIT_LIST_SIZE=30",
    "BOOST_MPL_LIMIT_VECTOR_SIZE=30",
    "BOOST_MPL_CFG_NO_PREPROCESSED_HEADERS",
    "BOOST_FUSION_INVOKE_MAX_ARITY=12",
    "PINOCCHIO_WITH_URDFDOM",
)
# Stiction picks its vector instructions when it runs, so the peers are compiled for this processor.
NATIVE_RUST, NATIVE_C = "-C target-cpu=native", "-march=native"


def cargo(folder: Path, program: str, *flags: str, rustflags: str | None = None) -> Path:
    command = ["cargo", "build", "--locked", "--release", "--target-dir", str(folder), *flags]
    environment = os.environ | ({"RUSTFLAGS": rustflags} if rustflags else {})
    subprocess.run(command, check=True, cwd=ROOT, env=environment, stdout=sys.stderr)
    return folder / "release" / program


@dataclass
class Programs:
    given: dict[str, Path]

    @cached_property
    def stiction(self) -> Path:
        # Without Rerun, and in a folder of its own so as not to replace a build that has it.
        flags = ("-p", "stiction-cli", "--no-default-features")
        return self.given.get("stiction") or cargo(CACHE / "stiction", "stiction", *flags)

    @cached_property
    def benches(self) -> Path:
        return self.given.get("benches") or cargo(TARGET, "stiction-benches", "-p", "stiction-benches")

    @cached_property
    def rapier(self) -> Path:
        flags = ("--manifest-path", "benches/rapier/Cargo.toml")
        return self.given.get("rapier") or cargo(CACHE / "rapier", "stiction-rapier", *flags, rustflags=NATIVE_RUST)

    @cached_property
    def pinocchio(self) -> Path:
        if given := self.given.get("pinocchio"):
            return given
        package, source = importlib.metadata.distribution("libpinocchio"), ROOT / "benches/pinocchio.cpp"
        prefix, program = Path(str(package.locate_file("cmeel.prefix"))), CACHE / f"pinocchio-{package.version}"
        if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
            print(f"Compiling {source}", file=sys.stderr)
            CACHE.mkdir(parents=True, exist_ok=True)
            output(
                os.environ.get("CXX") or shutil.which("c++") or "g++",
                *("-std=c++17", "-O3", "-w", NATIVE_C, source, "-o", program),
                # The wheel's URDF reader fills the model, so both sides must lay it out and allocate it alike.
                *("-DEIGEN_MAX_ALIGN_BYTES=16", "-DEIGEN_MALLOC_ALREADY_ALIGNED=1"),
                *(f"-D{definition}" for definition in PINOCCHIO_DEFINITIONS),
                *(f"-I{prefix / 'include' / folder}" for folder in ("", "eigen3", "urdfdom", "urdfdom_headers")),
                *(f"-L{prefix / 'lib'}", f"-Wl,-rpath,{prefix / 'lib'}", "-lpinocchio_parsers", "-lpinocchio_default"),
            )
        return program

    @cached_property
    def meshes(self) -> Path:
        """The folder of the concave parts' mesh files."""
        output(self.benches, "export", CACHE / "meshes")
        return CACHE / "meshes"

#!/usr/bin/env python3
"""Gathers built programs and their libraries into a folder that runs anywhere: pack.py FOLDER PROGRAM...

A GPU driver is loaded into the program's process, and shares its libraries. An older copy of one can keep the
driver from loading, so the machine's own copy must win wherever the driver might use it.
"""
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MOST_BYTES = 50_000_000

# Every machine has these, in the versions that its driver was built for.
NEVER_COPIED = re.compile(r"ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so")
# These are copied, but serve only where the machine has none.
SHARED_WITH_DRIVERS = re.compile(r"lib(vulkan|z|zstd)\.so")
# These would triple the size, and no GPU test or benchmark calls them. Where the machine has none, a
# placeholder lets the program start, and throws this when it is called.
LEFT_OUT = {"libSDL2": "std::runtime_error", "libopenal": "std::runtime_error",
            "libsndfile": "std::runtime_error", "libembree": "karst::bench::Skipped",
            "libopenvdb": "karst::bench::Skipped"}

README = """Karst, ready to run from wherever this folder is.

./check-gpu.sh [FOLDER] runs `karst gpu`, the GPU tests and the GPU benchmarks, and writes their output there.

The machine needs a Vulkan 1.3 driver, glibc {glibc} or later, and a libstdc++ with GLIBCXX_{glibcxx}.
The tests use the Vulkan validation layer if it is installed, and say so if it is not.
The window needs the machine's own SDL2, and sound its OpenAL and libsndfile.
Benchmarks that call the libraries of Embree or OpenVDB are skipped unless the machine has those.
"""


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def libraries_of(binary: Path) -> dict[str, Path]:
    """Returns the libraries that a file names itself, with their places on this machine."""
    places = dict(re.findall(r"(\S+) => (/.*) \(0x", run("ldd", binary)))
    names = run("patchelf", "--print-needed", binary).split()
    return {name: Path(places[name]) for name in names if not NEVER_COPIED.match(name)}


def symbols_of(binary: Path, *options: str) -> dict[str, tuple[str, str, int]]:
    """Returns the version, the kind and the size of each dynamic symbol."""
    symbols = {}
    for line in run("nm", "--dynamic", "--portability", *options, binary).splitlines():
        full_name, kind, *numbers = line.split()
        name, _, version = full_name.partition("@")
        symbols[name] = (version.lstrip("@"), kind, int(numbers[1], 16) if len(numbers) > 1 else 0)
    return symbols


def write_placeholder(library: Path, users: list[Path], exception: str, output: Path) -> None:
    """Builds a library that has those of the real one's symbols which the users take from it."""
    wanted: set[str] = set()
    for user in users:
        wanted |= symbols_of(user, "--undefined-only").keys()
        wanted |= set(re.findall(r"_COPY +\w+ +(\w+)", run("readelf", "--relocs", "--wide", user)))
    message = f"{output.name} is not installed, and the portable folder leaves it out"
    lines = ['#include "measure.h"', f'static void refuse() {{ throw {exception}("{message}"); }}']
    versions: dict[str, str] = {}
    for name, (version, kind, size) in symbols_of(library, "--defined-only").items():
        if name not in wanted:
            continue
        definition = f"void {name}() {{ refuse(); }}" if kind in "TWi" else f"char {name}[{size}];"
        lines.append(f'extern "C" {{ {definition} }}')
        if version:
            versions[version] = versions.get(version, "") + f"{name};"
    source, script = output.with_suffix(".cpp"), output.with_suffix(".map")
    source.write_text("\n".join(lines))
    script.write_text("".join(f"{version} {{ {names} }};" for version, names in versions.items()))
    run("g++", "-std=c++20", "-shared", "-fPIC", "-s", "-I", ROOT / "bench", source, "-o", output,
        f"-Wl,-soname,{output.name}", *([f"-Wl,--version-script={script}"] if versions else []))
    source.unlink()
    script.unlink()


def copy_binary(source: Path, copy: Path, way_to_lib: str) -> None:
    """Makes a stripped copy that finds libraries in lib/, then on the machine, then in lib/fallback/."""
    run("strip", "--strip-unneeded", "-o", copy, source)
    multiarch = run("g++", "-print-multiarch").strip()
    lib = f"$ORIGIN/{way_to_lib}"
    run("patchelf", "--set-rpath", f"{lib}:/usr/lib/{multiarch}:/usr/lib64:/usr/lib:{lib}/fallback", copy)


def copy_libraries(programs: list[Path], lib: Path) -> None:
    found: dict[str, Path] = {}
    binaries = list(programs)
    for binary in binaries:  # The list grows as libraries are found.
        for name, path in libraries_of(binary).items():
            if name not in found and not name.startswith(tuple(LEFT_OUT)):
                binaries.append(path)
            found[name] = path
    for name, path in found.items():
        if exception := next((LEFT_OUT[start] for start in LEFT_OUT if name.startswith(start)), None):
            users = [binary for binary in binaries if name in libraries_of(binary)]
            write_placeholder(path, users, exception, lib / "fallback" / name)
        elif SHARED_WITH_DRIVERS.match(name):
            copy_binary(path, lib / "fallback" / name, "..")
        else:
            copy_binary(path, lib / name, ".")


def newest_version(binaries: list[Path], prefix: str) -> str:
    """Returns the newest version of glibc's or libstdc++'s symbols that any of the files needs."""
    versions: list[str] = re.findall(rf"\b{prefix}_([\d.]+)", run("objdump", "--private-headers", *binaries))
    return max(versions, key=lambda version: [int(part) for part in version.split(".")])


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    folder, *programs = map(Path, sys.argv[1:])
    (folder / "lib/fallback").mkdir(parents=True)
    for program in programs:
        copy_binary(program, folder / program.name, "lib")
    copy_libraries(programs, folder / "lib")
    binaries = [path for path in folder.rglob("*") if path.is_file()]
    glibc, glibcxx = newest_version(binaries, "GLIBC"), newest_version(binaries, "GLIBCXX")
    (folder / "README.txt").write_text(README.format(glibc=glibc, glibcxx=glibcxx))
    shutil.copy(ROOT / "tools/portable/check-gpu.sh", folder)
    shutil.copy(ROOT / "LICENSE", folder)
    # bench/lab/paths.cpp looks for these beside the program.
    shutil.copytree(ROOT / "bench/lab/scenes", folder / "source/bench/lab/scenes")
    (folder / "source/tools").mkdir()
    shutil.copy(ROOT / "tools/cycles.py", folder / "source/tools")
    size = sum(path.stat().st_size for path in folder.rglob("*"))
    if size >= MOST_BYTES:
        sys.exit(f"{folder} takes {size / 1e6:.1f} MB, and must stay under {MOST_BYTES / 1e6:.0f} MB")
    print(f"{folder} takes {size / 1e6:.1f} MB, and needs glibc {glibc} or later")


if __name__ == "__main__":
    main()

"""Runs clang-tidy on each source or batch of a build folder, but for those that passed as they are now."""
import concurrent.futures
import functools
import hashlib
import json
import os
import pathlib
import re
import shlex
import shutil
import subprocess
import sys
import threading

ROOT = pathlib.Path(__file__).resolve().parent.parent
TIDY = "clang-tidy-19"
# Clang 19 warns of a call inside libstdc++ 12's own stable_sort. The build with g++ finds what is deprecated.
QUIRKS = ["-Wno-deprecated-declarations"]
PLUGIN_SOURCE = ROOT / "tools" / "tidy_scope.cpp"
PLUGIN_COMMAND = ["g++", "-std=c++17", "-isystem", "/usr/lib/llvm-19/include"]
PRECOMPILING = threading.Lock()
PASSED = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache") / "karst" / "tidy"


@functools.cache
def digest(path: pathlib.Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def command_of(entry: dict[str, str]) -> list[str]:
    """The compiler and its flags, without g++'s precompiled header, which clang cannot read."""
    words = shlex.split(entry["command"])
    for flag in ("-o", "-c", "-include"):
        if flag in words:
            del words[words.index(flag):words.index(flag) + 2]
    return words


def build_plugin() -> pathlib.Path:
    plugin = PASSED / f"{digest(PLUGIN_SOURCE)}.so"
    if not plugin.exists():
        subprocess.check_call([*PLUGIN_COMMAND, "-shared", "-fPIC", PLUGIN_SOURCE, "-o", plugin])
    return plugin


@functools.cache
def precompile(header: pathlib.Path, flags: tuple[str, ...]) -> pathlib.Path:
    output = header.with_name(hashlib.sha256(" ".join(flags).encode()).hexdigest()[:16] + ".clang.pch")
    subprocess.check_call(["clang++-19", *flags, "-w", "-fpch-instantiate-templates", "-xc++-header", header,
                           "-o", output])
    return output


def precompiled_flags(entry: dict[str, str]) -> list[str]:
    """The build's precompiled header, made again by clang. It halves the time that a source takes."""
    words = shlex.split(entry["command"])
    if "-include" not in words:
        return []
    shared = [word for word in words if word.startswith(("-f", "-O", "-std", "-DNDEBUG", "-DFMT", "-DGTEST"))]
    header = pathlib.Path(words[words.index("-include") + 1])
    with PRECOMPILING:
        return ["-include-pch", str(precompile(header, tuple(dict.fromkeys(shared))))]


def name_for_analyzer(entry: dict[str, str]) -> dict[str, str]:
    """A batch of sources under a name with "UnifiedSource" in it. In any other, the analyzer skips them."""
    batch = pathlib.Path(entry["file"])
    if batch.parent.name != "Unity":
        return entry
    named = batch.with_name(f"UnifiedSource-{batch.stem}.cpp")
    sources = re.findall(r'#include "(.*\.cpp)"', batch.read_text())
    named.write_text("".join(f'#include "{source}"  // NOLINT\n' for source in sources))
    return {**entry, "file": str(named)}


def fingerprint(entry: dict[str, str], version: str) -> str:
    """Covers the tool, its settings, the compiler's flags, and every file that the source includes."""
    command = command_of(entry)
    rule = subprocess.check_output([*command, entry["file"], "-M"], cwd=entry["directory"], text=True)
    inputs = [pathlib.Path(entry["directory"], name) for name in shlex.split(rule.replace("\\\n", " "))[1:]]
    settings = [folder / ".clang-tidy" for folder in pathlib.Path(entry["file"]).parents]
    inputs += [path for path in settings if path.exists()]
    parts = [version, " ".join(command).replace(str(ROOT), ""), *map(digest, inputs)]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def passes(plugin: pathlib.Path, version: str, entry: dict[str, str]) -> bool:
    stamp = PASSED / fingerprint(entry, version)
    if stamp.exists():
        return True
    flags = [*command_of(entry)[1:], *QUIRKS, *precompiled_flags(entry)]
    done = subprocess.run([TIDY, "--quiet", "--load", plugin, entry["file"], "--", *flags],
                          cwd=entry["directory"], capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> None:
    build = sys.argv[1]
    entries = json.loads(pathlib.Path(build, "compile_commands.json").read_text())
    entries = [entry for entry in map(name_for_analyzer, entries) if entry["file"].endswith(".cpp")]
    # Batches of tests lie in the build folder, and take the tests' settings from there.
    shutil.copy(ROOT / "tests" / ".clang-tidy", pathlib.Path(build, "tests"))
    entries.append({"directory": str(ROOT), "file": str(PLUGIN_SOURCE), "command": " ".join(PLUGIN_COMMAND)})
    version = subprocess.check_output([TIDY, "--version"], text=True).splitlines()[0]
    PASSED.mkdir(parents=True, exist_ok=True)
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(functools.partial(passes, build_plugin(), version), entries))
    print(f"clang-tidy: {sum(results)} of {len(results)} sources and batches are clean")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()

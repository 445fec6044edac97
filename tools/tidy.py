"""Runs clang-tidy on every source of a build folder, skipping those that passed with the same contents."""
import concurrent.futures
import functools
import hashlib
import json
import os
import pathlib
import shlex
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parent.parent
TIDY = "clang-tidy-19"
PASSED = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache") / "karst" / "tidy"


@functools.cache
def digest(path: pathlib.Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def fingerprint(entry: dict[str, str], version: str) -> str:
    """Covers the tool, its settings, the compiler's flags, and every file that the source includes."""
    command = shlex.split(entry["command"])
    del command[command.index("-o"):command.index("-o") + 2]
    rule = subprocess.check_output([*command, "-M"], cwd=entry["directory"], text=True)
    inputs = [pathlib.Path(entry["directory"], name) for name in shlex.split(rule.replace("\\\n", " "))[1:]]
    settings = [folder / ".clang-tidy" for folder in pathlib.Path(entry["file"]).parents]
    inputs += [path for path in settings if path.exists()]
    parts = [version, entry["command"].replace(str(ROOT), ""), *map(digest, inputs)]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def passes(build: str, version: str, entry: dict[str, str]) -> bool:
    stamp = PASSED / fingerprint(entry, version)
    if stamp.exists():
        return True
    done = subprocess.run([TIDY, "--quiet", "-p", build, entry["file"]], capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> None:
    build = sys.argv[1]
    entries = json.loads(pathlib.Path(build, "compile_commands.json").read_text())
    version = subprocess.check_output([TIDY, "--version"], text=True).splitlines()[0]
    PASSED.mkdir(parents=True, exist_ok=True)
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(functools.partial(passes, build, version), entries))
    print(f"clang-tidy: {sum(results)} of {len(results)} sources are clean")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()

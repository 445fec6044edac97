"""Checks that each module includes only those it stands on, and the program only public headers."""
import pathlib
import re
import sys

ROOT = pathlib.Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]((karst/)?(\w+)/[^">]*)', re.MULTILINE)


def read_foundations() -> dict[str, list[str]]:
    """The modules that each stands on directly, from its karst_module() call."""
    foundations = {}
    for path in sorted(ROOT.glob("src/*/CMakeLists.txt")):
        lists = re.findall(r"(?:STANDS_ON|WHERE_BUILT)([a-z\s]+)", path.read_text())
        foundations[path.parent.name] = " ".join(lists).split()
    return foundations


def reachable(module: str, foundations: dict[str, list[str]], above: tuple[str, ...] = ()) -> set[str]:
    if module in above:
        sys.exit(f"modules stand on each other: {' -> '.join((*above, module))}")
    return {module}.union(*(reachable(m, foundations, (*above, module)) for m in foundations[module]))


def offences(folder: str, modules: set[str], allowed: set[str], public_only: bool) -> list[str]:
    found = []
    for path in sorted((ROOT / folder).rglob("*.*")):
        for header, public, module in INCLUDE.findall(path.read_text()):
            if module in modules and module not in allowed:
                found.append(f"{path.relative_to(ROOT)}: includes {header}, but does not stand on {module}")
            elif module in modules and public_only and not public:
                found.append(f"{path.relative_to(ROOT)}: includes {header}, which is private")
    return found


def main() -> None:
    foundations = read_foundations()
    modules = set(foundations)
    found = offences("app", modules, modules, public_only=True)
    found += offences("examples", modules, modules, public_only=True)
    for module in foundations:
        allowed = reachable(module, foundations)
        found += offences(f"include/karst/{module}", modules, allowed, public_only=True)
        found += offences(f"src/{module}", modules, allowed, public_only=False)
    if found:
        sys.exit("\n".join(found))
    print(f"module order: {len(modules)} modules are in order")


if __name__ == "__main__":
    main()

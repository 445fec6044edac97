"""Runs the code and the commands of the manual, and checks its links.

doc_examples.py cpp OUTPUT   writes the C++ as tests, for tests/docs/reader.h
doc_examples.py run KARST    runs the Lua and the karst commands
doc_examples.py python KARST runs the Python, and mypy on it, with the package that is installed
doc_examples.py links        checks that links lead somewhere, and that whole programs are those of examples/
"""
import glob
import os
import pathlib
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import typing

ROOT = pathlib.Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md")),
         *sorted(ROOT.glob("examples/**/README.md"))]
# Added to each `karst render`, where the last of an option wins.
VULKAN_DRIVERS = "/usr/share/vulkan/icd.d/*.json"
QUICK = ["--size", "32x18", "--samples", "1", "--frames", "1", "--view-distance", "64"]
# Copies of one voxel file. Karst tells formats apart by their content.
MODELS = ["castle.vox", "deer.vox", "knight.vox", "builds/house.schem", "builds/tower.schem"]


class Block(typing.NamedTuple):
    page: pathlib.Path
    line: int
    text: str


def blocks_in(language: str) -> list[Block]:
    found = []
    for page in PAGES:
        text = page.read_text()
        for match in re.finditer(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            found.append(Block(page, text.count("\n", 0, match.start(1)) + 1, match[1]))
    return found


def write_cpp(output: pathlib.Path) -> None:
    parts = ['#include "docs/reader.h"\n']
    for page, line, text in blocks_in("cpp"):
        if "int main(" not in text:
            name = f"{page.stem.title().replace('-', '')}Line{line}"
            parts.append(f'TEST_F(Reader, {name}) {{\n#line {line} "{page}"\n{text}}}\n')
    output.write_text("\n".join(parts))


def run_karst(words: list[str], where: str) -> None:
    if words[0] == "render":
        words = words + QUICK
    # With no display, `view` stops once it has read its options.
    environment = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    environment.update(XDG_CONFIG_HOME=os.getcwd(), SDL_VIDEODRIVER="")
    done = subprocess.run([sys.argv[2], *words], env=environment, capture_output=True, text=True)
    lacks_driver = "Vulkan" in done.stderr and "CI" not in os.environ and not glob.glob(VULKAN_DRIVERS)
    if done.returncode != 0 and "there is no display" not in done.stderr and not lacks_driver:
        sys.exit(f"{where}: karst {shlex.join(words)}\n{done.stderr}")
    print(f"{where}: {'skipped, for want of Vulkan' if lacks_driver else 'ran'}")


def run_lua(block: Block) -> None:
    where = f"{block.page.name}:{block.line}"
    if "world:" in block.text:
        pathlib.Path("edit.lua").write_text(block.text)
        run_karst(["edit", "sample.karst", "edit.lua"], where)
        return
    # A first line such as "-- hills.lua" names it, for the commands on the page.
    name = re.match(r"-- (\w+\.lua)", block.text)
    scene = pathlib.Path(name[1] if name else "scene.lua")
    scene.write_text(block.text if "return scene" in block.text else block.text + "return scene{}")
    run_karst(["render", str(scene), "-o", "scene.png"], where)


def run_commands(block: Block) -> None:
    for number, line in enumerate(block.text.splitlines(), block.line):
        command = re.match(r"(?:karst|\./dev run) +([^#].*)", line)
        if command and command[1].strip():
            words = shlex.split(re.sub(r" +# .*", "", command[1]))
            words = [each for word in words for each in (sorted(glob.glob(word)) if "*" in word else [word])]
            if words:
                run_karst(words, f"{block.page.name}:{number}")


def make_readers_files() -> None:
    """Those which a reader is taken to have."""
    pathlib.Path("builds").mkdir()
    pathlib.Path("ball.lua").write_text("return scene{ shape = sphere(5) }")
    pathlib.Path("dawn.hex").write_text("000000\nffffff\n")
    for output in ("ball.vox", "statue.glb", "sample.karst"):
        subprocess.run([sys.argv[2], "convert", "ball.lua", output], check=True, capture_output=True)
    for name in MODELS:
        shutil.copy("ball.vox", name)


def run_python(page: pathlib.Path) -> None:
    """A page's blocks are one program, whose lines have the numbers that they have on the page."""
    program = ""
    for block in blocks_in("python"):
        if block.page == page:
            program += "\n" * (block.line - 1 - program.count("\n")) + block.text
    if not program:
        return
    make_readers_files()
    script = pathlib.Path(f"{page.stem}_examples.py")
    script.write_text(program)
    subprocess.run([sys.executable, "-m", "mypy", "--strict", script], check=True)
    subprocess.run([sys.executable, script], check=True, stdout=subprocess.DEVNULL)
    print(f"{page.name}: ran")


def run_page(page: pathlib.Path) -> None:
    make_readers_files()
    for language, run in (("lua", run_lua), ("sh", run_commands)):
        for block in blocks_in(language):
            if block.page == page:
                run(block)


def anchors_of(page: pathlib.Path) -> set[str]:
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def check_links() -> None:
    faults = []
    for page in PAGES:
        prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            path = page.parent / target if target else page
            if not path.exists() or (anchor and anchor not in anchors_of(path)):
                faults.append(f"{page.name}: {target}#{anchor} leads nowhere")
    programs = [path.read_text() for path in ROOT.glob("examples/*.cpp")]
    for page, line, text in blocks_in("cpp"):
        if "int main(" in text and text not in programs:
            faults.append(f"{page.name}:{line}: this program is not in examples/")
    sys.exit("\n".join(faults) or None)


def main() -> None:
    if sys.argv[1] == "cpp":
        write_cpp(pathlib.Path(sys.argv[2]))
    elif sys.argv[1] == "links":
        check_links()
    else:
        for page in PAGES:
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                (run_python if sys.argv[1] == "python" else run_page)(page)
                os.chdir(ROOT)


if __name__ == "__main__":
    main()

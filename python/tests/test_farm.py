"""karst.farm on one machine: its pictures, resuming, and the rule for outputs."""
import os

import numpy as np
import pytest
from farm_support import (KINDS, QUICK, Stop, files_in, jobs, parts_of, stop_at, write_minecraft_world,
                          write_scene, write_walker)

import karst
from karst import farm
from karst.farm import _inputs, _renderer


@pytest.fixture
def read_png(decode_png):
    return lambda path: decode_png(path.read_bytes())[..., :3].astype(int)


@pytest.fixture
def run_program(command):
    return lambda *words: command("render", "--device", "cpu", *map(str, words))


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def walker(tmp_path):
    return write_walker(tmp_path / "walker.vox")


@pytest.fixture
def drawn(monkeypatch):
    """The numbers of the parts that have been drawn to the end."""
    numbers, draw = [], _renderer.Renderer.draw

    def noting(self, plan, number, *more):
        data = draw(self, plan, number, *more)
        numbers.append(number)
        return data
    monkeypatch.setattr(_renderer.Renderer, "draw", noting)
    return numbers


def test_an_animated_turntable_is_the_programs(walker, out, read_png, run_program):
    farm.render_frames(walker, out / "a.png", turntable=3, animate=True, orbit=(20, 30), **QUICK)
    run_program(walker, "-o", out / "b.png", "--turntable", 3, "--animate", "--orbit", "20,30",
                "--size", "48x32", "--samples", 2)
    for i in range(9):
        assert np.abs(read_png(out / f"a-{i:04}.png") - read_png(out / f"b-{i:04}.png")).max() <= 1


@pytest.mark.parametrize("write", [write_scene, write_minecraft_world])
def test_a_map_is_the_programs(write, tmp_path, out, run_program):
    source = write(tmp_path / "input")
    farm.render_map(source, out / "a.png", scale=1, orbit=farm.ISOMETRIC, samples=2)
    run_program(source, "-o", out / "b.png", "--scale", 1, "--isometric", "--samples", 2)
    assert (out / "a.png").read_bytes() == (out / "b.png").read_bytes()


def test_the_sun_stands_still_in_a_flight(walker, out, read_png):
    front, back = (karst.Camera((0, 25, z), (0, 0, 0)) for z in (30, -30))
    farm.render_frames(walker, out / "a.png", cameras=[front, back], light="day", **QUICK)
    lone = [karst.render(walker, camera=camera, light="day", **QUICK)[..., :3] for camera in (front, back)]
    assert np.array_equal(read_png(out / "a-0000.png"), lone[0])
    assert np.abs(read_png(out / "a-0001.png") - lone[1]).max() > 30


def test_a_poster_is_the_whole_picture_and_has_no_seams(tmp_path, out, read_png):
    scene, options = write_scene(tmp_path / "scene"), {"size": (192, 288), "samples": 8}
    farm.render_poster(scene, out / "poster.png", tile=48, **options)
    whole = np.array(karst.render(scene, **options)[..., :3], int)
    noise = np.abs(karst.render(scene, seed=1, **options)[..., :3] - whole).mean()
    error = read_png(out / "poster.png") - whole
    assert np.abs(error).mean() < noise
    # A seam is a step in the error, from one line of pixels to the next.
    for lines in (error, error.swapaxes(0, 1)):
        steps = np.abs(np.diff(lines, axis=0)).mean(axis=(1, 2))
        assert steps[47::48].mean() < 1.25 * steps.mean()
        assert np.abs(np.diff(lines.mean(axis=(1, 2)))[47::48]).max() < 0.5


def test_a_poster_may_be_larger_than_a_picture(tmp_path, out, read_png):
    scene, options = write_scene(tmp_path / "scene"), {"size": (33000, 2), "samples": 1, "denoise": False}
    with pytest.raises(karst.InvalidArgumentError):
        karst.render(scene, **options)
    assert farm.render_poster(scene, out / "wide.png", tile=4096, **options).rendered == 9
    pixels = read_png(out / "wide.png")
    assert pixels.shape == (2, 33000, 3) and pixels[:, -1].any()
    with pytest.raises(karst.InvalidArgumentError, match="only a .png"):
        farm.render_poster(scene, out / "wide.exr", **options)


@pytest.mark.parametrize("kind", KINDS)
def test_a_stopped_job_resumes(kind, tmp_path, out, drawn):
    job = jobs(tmp_path)[kind]
    with pytest.raises(Stop):
        job(out, progress=stop_at(0.4))
    assert [path.suffix for path in out.iterdir()] == [".parts"]
    kept, shares = len(drawn), []
    report = job(out, progress=shares.append, threads=1)
    assert report.resumed == kept > 0 and report.rendered > 0
    assert len(drawn) == len(set(drawn)) == kept + report.rendered
    assert shares == sorted(shares) and shares[0] > 0.2 and shares[-1] == 1
    (tmp_path / "fresh").mkdir()
    job(tmp_path / "fresh")
    assert files_in(out) == files_in(tmp_path / "fresh")


@pytest.mark.parametrize("change", [{"samples": 3}, {"seed": 1}, {"exposure": 1}, {"light": "dusk"},
                                    {"turntable": 5}, {"denoise": False}, {"background": "#102030"}, "model"])
def test_another_job_does_not_resume(change, tmp_path, out):
    scene, options = write_scene(tmp_path / "scene"), {"turntable": 4, **QUICK}
    with pytest.raises(Stop):
        farm.render_frames(scene, out / "a.gif", progress=stop_at(0.4), **options)
    kept = parts_of(out / "a.gif")
    if change == "model":
        # Neither its size nor its time gives it away.
        model = scene.parent / "models" / "wälker.vox"
        before = model.stat()
        os.utime(write_walker(model, 90), ns=(before.st_atime_ns, before.st_mtime_ns))
        change = {}
    with pytest.warns(karst.KarstWarning, match="other jobs"):
        assert farm.render_frames(scene, out / "a.gif", **(options | change)).resumed == 0
    assert parts_of(out / "a.gif") == kept != []


@pytest.mark.parametrize("most_sent", [0, 1 << 20])
def test_a_world_that_changes_stops_its_job(most_sent, tmp_path, out, monkeypatch):
    monkeypatch.setattr(_inputs, "MOST_BYTES_SENT", most_sent)
    world, options = write_minecraft_world(tmp_path / "world"), {"scale": 1, "samples": 1, "tile": 32}

    def play(done):
        if done > 0.4:
            os.utime(write_minecraft_world(world, 2) / "region" / "r.0.0.mca", (1e9, 1e9))
    with pytest.raises(farm.InputChangedError, match="r.0.0.mca"):
        farm.render_map(world, out / "a.png", progress=play, **options)
    assert parts_of(out / "a.png") and not (out / "a.png").exists()
    with pytest.warns(karst.KarstWarning, match="other jobs"):
        assert farm.render_map(world, out / "a.png", **options).resumed == 0


def test_damaged_and_misplaced_parts_are_drawn_again(walker, out, drawn):
    with pytest.raises(Stop):
        farm.render_frames(walker, out / "a.gif", turntable=5, progress=stop_at(0.96), **QUICK)
    assert [path.name for path in out.iterdir()] == ["a.gif.parts"]
    parts = parts_of(out / "a.gif")
    parts[0].write_bytes(parts[0].read_bytes()[:-1])
    parts[3].write_bytes(parts[2].read_bytes())
    (parts[0].parent / "notes.txt").write_text("mine")
    drawn.clear()
    farm.render_frames(walker, out / "a.gif", turntable=5, **QUICK)
    assert drawn == [0, 3]
    assert [path.name for path in parts_of(out / "a.gif")] == ["notes.txt"]


@pytest.mark.parametrize("render, name", [(farm.render_poster, "a.png"), (farm.render_map, "a.png"),
                                          (farm.render_frames, "a-0000.png")])
def test_only_a_render_is_replaced_unasked(render, name, walker, out, drawn):
    (out / name).write_text("mine")
    with pytest.raises(FileExistsError, match="replace=True"):
        render(walker, out / "a.png", **QUICK)
    assert files_in(out) == {name: b"mine"} and not drawn
    render(walker, out / "a.png", replace=True, **QUICK)
    first = files_in(out)
    render(walker, out / "a.png", exposure=1, **QUICK)
    assert files_in(out).keys() == {name} and files_in(out) != first


def test_a_file_that_appears_meanwhile_is_kept_and_so_is_the_work(walker, out):
    with pytest.raises(FileExistsError):
        farm.render_poster(walker, out / "a.png", progress=lambda _: (out / "a.png").write_text("mine"),
                           **QUICK)
    assert (out / "a.png").read_text() == "mine"
    assert farm.render_poster(walker, out / "a.png", replace=True, **QUICK).rendered == 0


def test_nothing_is_written_into_the_input(tmp_path, out):
    world = write_minecraft_world(tmp_path / "world")
    for output, folder in ((world / "a.png", out), (out / "a.png", world / "parts")):
        with pytest.raises(karst.KarstError):
            farm.render_map(world, output, parts_folder=folder, replace=True, **QUICK)
    assert os.listdir(world) == ["region"] and not files_in(out)


@pytest.mark.parametrize("options, error, words", [
    ({"turntable": 0}, ValueError, "turns"), ({"cameras": []}, ValueError, "camera"),
    ({"animate": True, "frame": 1}, ValueError, "every frame"), ({"smaples": 3}, TypeError, "smaples"),
    ({"size": (40000, 10)}, ValueError, "size"), ({"light": "noon"}, ValueError, "studio"),
    ({"fps": 0}, ValueError, "0.01"), ({"samples": 0}, ValueError, "samples"),
    ({"floor": (2, 0, 0)}, ValueError, "floor"),
])
def test_a_bad_option_is_named_and_leaves_nothing(options, error, words, walker, out):
    with pytest.raises(error, match=words):
        farm.render_frames(walker, out / "a.gif", **(QUICK | options))
    assert not files_in(out)


def test_bad_names_are_refused(walker, out):
    with pytest.raises(FileNotFoundError):
        farm.render_poster(out / "none.vox", out / "a.png")
    with pytest.raises(karst.KarstError):
        farm.render_poster(walker, out / "none" / "a.png")
    with pytest.raises(ValueError, match="must end in"):
        farm.render_poster(walker, out / "a.gif")
    with pytest.raises(TypeError, match=".karst"):
        farm.render_poster(karst.read(walker), out / "a.png")
    assert not files_in(out)


def test_files_are_whole_after_travelling_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(_inputs, "PIECE_BYTES", 7)
    contents = {"a": b"0123456789" * 3, "empty": b"", "z": b"xyz"}
    (tmp_path / "in").mkdir()
    for name, data in contents.items():
        (tmp_path / "in" / name).write_bytes(data)
    manifest = _inputs.Manifest.of(_inputs.ReadLog([tmp_path / "in"]))
    manifest.unpack(manifest.pieces(), tmp_path / "copy")
    assert files_in(tmp_path / "copy" / "in") == contents


def test_it_needs_no_dask(out, read_png, run_python):
    shown = run_python("""
import sys
sys.modules["distributed"] = sys.modules["dask"] = None
sys.stderr = sys.stdout
from karst import farm
farm.render_poster("spheres", "out/a.png", size=(8, 8), samples=1, progress=True)""")
    assert "Rendering 100%" in shown and read_png(out / "a.png").shape == (8, 8, 3)

import dataclasses
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import karst

QUICK = {"size": (40, 24), "samples": 2}


@pytest.fixture
def inputs(tmp_path):
    dark = karst.sphere(6) - karst.box(4, 4, 30) | karst.box(14, 2, 3).made_of(2)
    karst.from_shape(dark, ["#402010", "#102040"]).write("a.vox")
    (tmp_path / "smooth.lua").write_text("return scene{ shape = sphere(9), smooth = true }")
    (tmp_path / "endless.lua").write_text("return scene{ shape = union(plane(0), sphere(9)) }")
    karst.open("room").write("room.karst")


@pytest.mark.parametrize("name, options, words", [
    ("a.vox", {}, ""),
    ("a.vox", {"orbit": (200, 10), "orthographic": True}, "--orbit 200,10 --ortho"),
    ("a.vox", {"light": "dusk", "exposure": 1, "seed": 3}, "--preset dusk --exposure 1 --seed 3"),
    ("a.vox", {"transparent": True, "denoise": False}, "--transparent --no-denoise"),
    ("a.vox", {"background": "#2040ff"}, "--background #2040ff"),
    ("a.vox", {"floor": "#a02020"}, "--floor #a02020"),
    ("a.vox", {"floor": False, "frame": 0}, "--no-floor --frame 0"),
    ("a.vox", {"region": ((0, 0, 0), (5, 9, 9))}, "--region 0,0,0,5,9,9"),
    ("a.vox", {"camera": karst.Camera((20, 30, 40), (1, 2, 3), fov=45)},
     "--eye 20,30,40 --target 1,2,3 --fov 45"),
    ("room.karst", {}, ""),
    ("spheres", {"orbit": (10, 50), "light": "night"}, "--orbit 10,50 --preset night"),
    ("smooth.lua", {}, ""),
    ("endless.lua", {"view_distance": 128}, "--view-distance 128"),
    ("demo", {"view_distance": 64}, "--view-distance 64")])
def test_pixels_are_those_of_the_command(inputs, command, decode_png, tmp_path, name, options, words):
    command("render", name, "-o", "a.png", "--size", "40x24", "--samples", "2", "--device", "cpu",
            *words.split())
    assert_array_equal(karst.render(name, **QUICK, **options), decode_png((tmp_path / "a.png").read_bytes()))


@pytest.mark.parametrize("options, words", [
    ({}, ""), ({"yaw": 100, "pitch": 40, "scale": 3, "outline": True}, "--orbit 100,40 --scale 3 --outline")])
def test_sprites_are_those_of_the_command(inputs, command, decode_png, tmp_path, options, words):
    command("render", "a.vox", "-o", "a.png", "--renderer", "sprites", *words.split())
    pixels = karst.sprite(karst.read("a.vox"), **options)
    assert_array_equal(pixels, decode_png((tmp_path / "a.png").read_bytes()))


def test_rows_columns_and_channels():
    ids = np.zeros((2, 2, 1), int)
    ids[0, 1], ids[1, 0] = 1, 2
    pixels = karst.render(karst.from_numpy(ids, ["#ff0000", "#0000ff"]), size=(16, 12), samples=4,
                          orbit=(0, 0), orthographic=True, transparent=True)
    assert isinstance(pixels, np.ndarray) and pixels.dtype == np.uint8 and pixels.shape == (12, 16, 4)
    assert (pixels[3, 5, :3].argmax(), pixels[9, 11, :3].argmax()) == (0, 2)
    assert (pixels[3, 5, 3], pixels[3, 11, 3]) == (255, 0)


def test_the_framed_camera_repeats_the_view(asset):
    camera = karst.framed_camera(asset, size=QUICK["size"], orbit=(90, 0))
    assert np.subtract(camera.eye, camera.target)[1:] == pytest.approx((0, 0), abs=1e-6)
    assert_array_equal(karst.render(asset, **QUICK, camera=camera, frame=0, threads=1),
                       karst.render(asset, **QUICK, orbit=(90, 0), frame=0, threads=3))
    with pytest.raises(ValueError):
        dataclasses.replace(camera, eye=camera.target)


def test_a_picture_shows_and_saves_itself(asset, decode_png, tmp_path):
    pixels = karst.render(asset, **QUICK, transparent=True)
    assert_array_equal(decode_png(pixels._repr_png_()), pixels)
    assert_array_equal(decode_png(pixels[::-2, 3:]._repr_png_()), pixels[::-2, 3:])
    for _ in range(2):
        pixels.save(tmp_path / "a.png")
    assert_array_equal(decode_png((tmp_path / "a.png").read_bytes()), pixels)
    assert_array_equal(pickle.loads(pickle.dumps(pixels)), pixels)
    (tmp_path / "mine.png").write_text("mine")
    with pytest.raises(FileExistsError):
        pixels.save("mine.png")


def test_parts_of_a_picture_are_plain(asset):
    pixels = karst.render(asset, **QUICK)
    assert pixels[0]._repr_png_() is None
    assert type(pixels.max()) is np.uint8 and type(pixels / 255) is np.ndarray
    with pytest.raises(ValueError, match="shape"):
        pixels[..., :2].save("a.png")


def test_an_asset_shows_itself(decode_png):
    pixels = decode_png(karst.from_numpy([[[1]]], ["#00ff00"])._repr_png_())
    assert pixels[len(pixels) // 2, pixels.shape[1] // 2, :3].argmax() == 1


@pytest.mark.parametrize("options", [
    {"size": (0, 5)}, {"size": (10**6, 10**6)}, {"size": (1, 2, 3)}, {"samples": 0}, {"light": "noon"},
    {"orbit": (0, 100)}, {"exposure": float("nan")}, {"threads": -1}, {"seed": -1}, {"floor": (2, 0, 0)},
    {"background": "#000000", "transparent": True}, {"region": ((1, 1, 1), (0, 0, 0))}])
def test_bad_options(asset, options):
    with pytest.raises(karst.InvalidArgumentError):
        karst.render(asset, **{**QUICK, **options})

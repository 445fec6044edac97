import copy
import dataclasses
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import karst


@pytest.mark.parametrize("layout", [
    np.ascontiguousarray, np.asfortranarray, np.ndarray.tolist, lambda a: a[::-1, ::13, ::-1],
    lambda a: a.transpose(2, 0, 1), lambda a: a.astype(">i8"), lambda a: a.astype(np.uint8), lambda a: a > 0,
    lambda a: np.broadcast_to(a[:1, :1, :1], (3, 4, 5))])
def test_any_layout_comes_back(ids, colors, layout):
    back = karst.from_numpy(layout(ids), colors).to_numpy()
    assert back.dtype == np.uint16
    assert_array_equal(back, layout(ids))


@pytest.mark.parametrize("origin", [(-5, -70, -33), (2**30 - 9, -2**30, 2**30 - 70)])
def test_an_array_stands_at_its_origin(ids, colors, origin):
    asset = karst.from_numpy(ids, colors, origin=origin)
    assert asset.bounds() == (origin, tuple(np.add(origin, ids.shape)))
    assert_array_equal(asset.to_numpy(), ids)


def test_the_box_is_tight_unless_a_region_is_given(ids, colors):
    asset = karst.from_numpy(np.pad(ids, 3), colors)
    assert asset.bounds().min == (3, 3, 3)
    assert_array_equal(asset.to_numpy(), ids)
    assert_array_equal(asset.to_numpy(((1, 4, 60), (8, 9, 75))), np.pad(ids, 3)[1:8, 4:9, 60:75])


@pytest.mark.parametrize("shape", [(2, 3, 4), (0, 3, 4)])
def test_no_voxels(shape):
    empty = karst.from_numpy(np.zeros(shape, int))
    assert empty.to_numpy().shape == (0, 0, 0)
    assert empty.mesh().triangles.shape == (0, 3)
    assert not empty.raycast((0, 0, 0), (1, 0, 0)).hit
    assert karst.render(empty, size=(4, 2), samples=1).shape == (2, 4, 4)


def test_arrays_are_copies(ids, asset):
    before = ids.copy()
    ids[:] = 0
    asset.to_numpy()[:] = 0
    assert_array_equal(asset.to_numpy(), before)


def test_counts(ids, asset):
    assert asset.counts() == {value: np.sum(ids == value) for value in (1, 2, 3)}


@pytest.mark.parametrize("values, error, words", [
    ([[[1.0]]], TypeError, "float64"), ([[1]], ValueError, r"\(1, 1\)"), ([[[-1]]], ValueError, "-1"),
    ([[[65537]]], ValueError, "65537"), ([[[2]]], ValueError, "id 2"), (None, TypeError, "object")])
def test_bad_ids(values, error, words):
    with pytest.raises(error, match=words):
        karst.from_numpy(values)


def test_an_array_may_not_leave_the_world():
    with pytest.raises(ValueError, match="outside the world"):
        karst.from_numpy(np.ones((2, 2, 2), int), origin=(0, 2**30 - 1, 0))


def test_too_large_an_array(asset):
    with pytest.raises(MemoryError):
        asset.to_numpy(((-2**30,) * 3, (2**30,) * 3))


def test_colours_follow_the_srgb_curve():
    assert karst.linear_color("#ff8005") == pytest.approx(
        (1, ((128 / 255 + 0.055) / 1.055) ** 2.4, 5 / 255 / 12.92), rel=1e-5)
    assert karst.Material("a", "#ff8005").srgb == (255, 128, 5)


def test_materials_are_values():
    glass = karst.Material("glass", (0.1, 0.2, 0.3), opacity="translucent", ior=1.33, emission="#010203")
    air, kept = karst.from_numpy([[[1]]], [glass]).materials
    assert air.name == "air"
    assert kept == glass == pickle.loads(pickle.dumps(kept)) == copy.deepcopy(kept)
    assert dataclasses.replace(kept, ior=2) != glass
    assert "ior=1.33" in repr(kept)
    with pytest.raises(dataclasses.FrozenInstanceError):
        kept.ior = 2


@pytest.mark.parametrize("make, words", [
    (lambda: [karst.Material("a", metallic=2)], "metal"), (lambda: [karst.Material("a")] * 2, "'a'"),
    (lambda: ["red"], "red"), (lambda: [karst.Material("a", opacity="clear")], "translucent")])
def test_bad_materials(make, words):
    with pytest.raises(karst.InvalidArgumentError, match=words):
        karst.from_numpy([[[1]]], make())


def test_a_material_keeps_the_texture_of_its_file(tmp_path):
    np.full((2, 2, 4), (255, 0, 0, 255), np.uint8).view(karst.Picture).save("red.png")
    (tmp_path / "scene.lua").write_text(
        'return scene{ shape = box(4, 4, 4):as(material{ name = "a", color = "#ffffff", '
        'texture = "red.png" }) }')
    source = karst.read("scene.lua")
    changed = [dataclasses.replace(material, density=5) for material in source.materials]
    pixels = karst.render(karst.from_numpy(source.to_numpy(), changed), size=(9, 9), samples=4)
    red, green, _, _ = pixels[4, 4].tolist()
    assert red > 2 * green + 50

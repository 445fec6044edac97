import errno
import json
import os
import pathlib
import pickle
import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import karst


def colors_of(asset):
    return np.array([(0, 0, 0)] + [material.srgb for material in asset.materials[1:]])[asset.to_numpy()]


def chunk(name, body, children=b""):
    return name + struct.pack("<II", len(body), len(children)) + body + children


def test_a_vox_file_has_z_up(tmp_path):
    voxels = [(0, 0, 0, 1), (1, 0, 0, 2), (0, 2, 0, 3), (0, 0, 3, 4)]
    palette = b"".join(bytes([number, 0, 0, 255]) for number in range(1, 256)) + bytes(4)
    (tmp_path / "a.vox").write_bytes(b"VOX " + struct.pack("<I", 150) + chunk(b"MAIN", b"", (
        chunk(b"SIZE", struct.pack("<III", 2, 3, 4))
        + chunk(b"XYZI", struct.pack("<I", 4) + b"".join(map(bytes, voxels))) + chunk(b"RGBA", palette))))
    expected = np.zeros((2, 4, 3), int)
    for x, y, z, index in voxels:
        expected[x, z, 2 - y] = index
    asset = karst.read(tmp_path / "a.vox")
    assert_array_equal(colors_of(asset)[..., 0], expected)
    assert asset.frames == range(1)


@pytest.mark.parametrize("name", ["a.vox", "a.karst", "größe 城.vox"])
def test_round_trip(asset, name):
    asset.write(pathlib.Path(name))
    first = karst.read(name)
    karst.from_numpy(first.to_numpy(), first.materials).write("copy.vox")
    assert_array_equal(colors_of(karst.read("copy.vox")), colors_of(asset))


def test_the_command_reads_what_was_written(ids, asset, command):
    asset.write("a.vox")
    assert json.loads(command("info", "a.vox", "--json"))["voxels"] == np.count_nonzero(ids)


@pytest.mark.filterwarnings("ignore::karst.KarstWarning")
@pytest.mark.parametrize("extension", ["schem", "glb", "obj", "ply", "stl"])
def test_outputs_are_those_of_the_command(asset, command, tmp_path, extension):
    asset.write("a.vox")
    (tmp_path / "theirs").mkdir()
    command("convert", "a.vox", f"theirs/a.{extension}")
    karst.read("a.vox").write(f"a.{extension}")
    assert (tmp_path / f"a.{extension}").read_bytes() == (tmp_path / f"theirs/a.{extension}").read_bytes()


def test_a_mesh_is_voxelized():
    karst.from_numpy(np.ones((4, 4, 4), bool)).write("cube.stl")
    assert sum(karst.read("cube.stl", resolution=10, fill=True).counts().values()) == 1000
    assert sum(karst.read("cube.stl", resolution=10).counts().values()) == 1000 - 8**3


def test_a_region_is_read(ids, asset):
    asset.write("a.karst")
    region = ((1, 2, 3), (7, 9, 66))
    assert_array_equal(karst.read("a.karst", region=region).to_numpy(region), ids[1:7, 2:9, 3:66])
    asset.write("a.vox")
    assert karst.read("a.vox", region=((0, 0, 0), (2, 3, 20))).bounds().shape == (2, 3, 20)


def test_a_file_is_replaced_only_on_request(asset, tmp_path):
    (tmp_path / "a.vox").write_text("mine")
    with pytest.raises(FileExistsError, match="replace=True"):
        asset.write("a.vox")
    assert (tmp_path / "a.vox").read_text() == "mine"
    asset.write("a.vox", replace=True)
    assert (tmp_path / "a.vox").read_bytes().startswith(b"VOX ")
    (tmp_path / "a.vox").chmod(0o444)
    with pytest.raises(PermissionError):
        asset.write("a.vox", replace=True)


@pytest.mark.parametrize("name", ["missing.vox", "missing.karst", "missing.lua", os.fsdecode(b"\xff.vox")])
def test_a_missing_file(name):
    with pytest.raises(FileNotFoundError) as caught:
        karst.read(name)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert isinstance(error, karst.KarstError)
        assert (error.errno, error.code, error.filename) == (errno.ENOENT, "not_found", name)
        assert name[-4:] in str(error)


def test_bad_files(asset, tmp_path):
    asset.write("a.vox")
    (tmp_path / "cut.vox").write_bytes((tmp_path / "a.vox").read_bytes()[:30])
    (tmp_path / "text.vox").write_text("not a model at all")
    for name, code in (("cut.vox", "damaged"), ("text.vox", "wrong_format")):
        with pytest.raises(ValueError, match=name) as caught:
            karst.read(name)
        assert caught.value.code == code
    with pytest.raises(karst.FormatError, match=r"\.glb"):
        asset.write("a.txt")


def test_a_script_error_has_its_line(tmp_path):
    (tmp_path / "a.lua").write_text("\n\nerror('oh')")
    with pytest.raises(karst.ScriptError, match="oh") as caught:
        karst.open("a.lua")
    assert caught.value.line == 3


def test_a_loss_is_a_warning_at_the_callers_line():
    with pytest.warns(karst.KarstWarning, match="keeps no light") as caught:
        karst.World(karst.sphere(3)).write("a.vox")
    assert {warning.filename for warning in caught} == {__file__}


def test_an_endless_world_needs_a_region():
    with pytest.raises(ValueError, match="region"):
        karst.read("demo")

import gc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import karst

REGION = ((-12, -12, -12), (12, 12, 12))
x, y, z = np.indices((24, 24, 24)) - 11.5
in_ball = x * x + y * y + z * z < 36
ground = (y < 0).astype(int)


@pytest.fixture
def world():
    with karst.World(karst.plane(), [karst.Material("stone"), karst.Material("gold", "#ffc35a")]) as made:
        yield made


@pytest.mark.parametrize("brush, expected", [
    (lambda edit: edit.carve(karst.sphere(6)), ground * ~in_ball),
    (lambda edit: edit.carve(karst.sphere(6), only="gold"), ground),
    (lambda edit: edit.add(karst.sphere(6), "gold"), np.where(in_ball, 2, ground)),
    (lambda edit: edit.add(karst.sphere(6), 2, only=["air"]), np.where(in_ball & (y > 0), 2, ground)),
    (lambda edit: edit.paint(karst.sphere(6), 2), ground * (1 + in_ball)),
    (lambda edit: edit.flood((0, -1, 0), 2, REGION), ground * 2),
    (lambda edit: edit.paste(in_ball * 2, REGION[0]), np.where(in_ball, 2, ground)),
    (lambda edit: edit.paste(in_ball * 2, REGION[0], with_air=True), in_ball * 2)])
def test_brushes_and_undo(world, brush, expected):
    with world.edit() as edit:
        changes = brush(edit)
        assert_array_equal(world.to_numpy(REGION), ground)
    assert_array_equal(world.to_numpy(REGION), expected)
    for counts, side in ((changes.added, expected), (changes.removed, ground)):
        changed = side[(expected != ground) & (side > 0)]
        assert counts == dict(zip(*np.unique(changed, return_counts=True)))
    assert world.undo() and not world.undo()
    assert_array_equal(world.to_numpy(REGION), ground)
    assert world.redo() and not world.redo()
    assert_array_equal(world.to_numpy(REGION), expected)


def test_a_region_that_takes_several_steps():
    ids = karst.World(karst.heightfield(karst.X / 64 + 0.1)).to_numpy(((-300, -6, -3), (290, 6, 2)))
    xs, ys, _ = np.indices(ids.shape) + 0.5
    assert_array_equal(ids, ys - 6 < (xs - 300) / 64 + 0.1)


def test_smoothing_takes_a_spike(world):
    with world.edit() as edit:
        edit[0, 0, 0] = edit[0, 1, 0] = 1
        edit.smooth(karst.sphere(8))
    assert (world[0, 1, 0], world[0, -3, 0]) == (0, 1)


def test_an_exception_discards_the_edit(world):
    with pytest.raises(ZeroDivisionError), world.edit() as edit:
        edit[5, 5, 5] = "gold"
        assert edit[5, 5, 5] == 2
        raise ZeroDivisionError
    assert world[5, 5, 5] == 0 and not world.undo()
    with pytest.raises(ValueError, match="discarded"):
        edit[5, 5, 5] = 1


def test_a_material_added_during_an_edit(world):
    with world.edit() as edit:
        moss = world.add_material(karst.Material("moss", "#20a020"))
        edit[1, 2, 3] = "moss"
    assert world[1, 2, 3] == moss == world.material_id("moss")
    assert world.materials[moss].srgb == (32, 160, 32)


def test_unknown_materials(world):
    with world.edit() as edit:
        for call in (lambda: edit.add(karst.sphere(2), "iron"), lambda: edit.add(karst.sphere(2), 3),
                     lambda: edit.paste([[[3]]]), lambda: edit.paint(karst.sphere(2), -1)):
            with pytest.raises(karst.InvalidArgumentError):
                call()
    assert_array_equal(world.to_numpy(REGION), ground)


def test_saves(world):
    with pytest.raises(ValueError):
        world.save()
    world.save("a.karst")
    with pytest.raises(karst.BusyError):
        karst.open("a.karst", writable=True)
    with world.edit() as edit:
        edit[0, 9, 0] = 2
    assert world.unsaved and world.path.name == "a.karst"
    assert karst.open("a.karst")[0, 9, 0] == 0
    world.save()
    assert not world.unsaved
    with karst.open("a.karst") as reader:
        assert (reader[0, 9, 0], reader[10**9, -1, 0]) == (2, 1)
        with pytest.raises(PermissionError):
            reader.save()
    with pytest.raises(FileExistsError):
        karst.World().save("a.karst")


@pytest.mark.filterwarnings("ignore::karst.KarstWarning")
@pytest.mark.parametrize("ending, kept", [("w.close()", 1), ("", 1), ("w.close(discard=True)", 0)])
def test_unsaved_work_outlives_the_interpreter(run_python, ending, kept):
    run_python(f"w = karst.World(); w.save('a.karst')\nwith w.edit() as e: e[1, 2, 3] = 1\n{ending}")
    with karst.open("a.karst", writable=True) as world:
        assert world[1, 2, 3] == kept


def test_the_command_edits_a_save(world, command, tmp_path):
    world.save("a.karst")
    world.close()
    (tmp_path / "edit.lua").write_text("world:carve(sphere(6)) world:commit()")
    command("edit", "a.karst", "edit.lua")
    assert_array_equal(karst.open("a.karst").to_numpy(REGION), ground * ~in_ball)


def test_assets_and_worlds_convert(ids, asset):
    world = karst.World(asset)
    before = world.to_asset()
    with world.edit() as edit:
        edit.carve(karst.box(999, 999, 999))
    assert world.counts() == {}
    assert before.materials == asset.materials
    assert_array_equal(before.to_numpy(), ids)


def test_a_closed_world_refuses_calls(world):
    edit = world.edit()
    world.close()
    for call in (world.undo, world.edit, edit.commit, lambda: world[0, 0, 0], lambda: karst.render(world),
                 lambda: world.raycast((0, 1, 0), (0, -1, 0), region=REGION)):
        with pytest.raises(ValueError, match="closed"):
            call()
    assert "closed" in repr(world) and world._repr_png_() is None


def test_an_edit_keeps_its_world():
    edit = karst.World(karst.plane()).edit()
    gc.collect()
    assert edit[0, -1, 0] == 1

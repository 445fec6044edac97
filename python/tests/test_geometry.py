import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import karst


def volume_of(mesh):
    return np.linalg.det(mesh.vertices[mesh.triangles].astype(float)).sum() / 6


def test_a_mesh_of_blocks(ids, colors):
    far = (10**9, -70, -3)
    mesh = karst.from_numpy(ids, colors, origin=far).mesh(origin=far)
    assert volume_of(mesh) == pytest.approx(np.count_nonzero(ids))
    a, b, c = mesh.vertices[mesh.triangles].transpose(1, 0, 2)
    doubled = np.cross(b - a, c - a)
    faces = sum(np.count_nonzero(np.diff(np.pad(ids > 0, 1), axis=axis)) for axis in range(3))
    assert np.linalg.norm(doubled, axis=1).sum() / 2 == faces
    first = mesh.triangles[:, 0]
    assert_array_equal(np.sign(doubled), mesh.normals[first])
    behind = np.floor((a + b + c) / 3 - mesh.normals[first] / 2).astype(int)
    assert_array_equal(ids[tuple(behind.T)], mesh.materials[first])


def test_a_smooth_world_has_a_round_surface():
    world = karst.World(karst.sphere(20), smooth=True)
    mesh = world.mesh()
    assert_allclose(np.linalg.norm(mesh.vertices, axis=1), 20, atol=0.1)
    assert volume_of(mesh) == pytest.approx(4 / 3 * np.pi * 20**3, rel=0.01)
    assert volume_of(world.mesh(smooth=False)) == pytest.approx(world.counts()[1])
    directions = np.random.default_rng(0).normal(size=(50, 3))
    starts = -30 * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    assert_allclose(world.raycast(starts, directions).distance, 10, atol=0.1)


def test_rays_against_every_voxel(ids, asset):
    random = np.random.default_rng(2)
    origins = random.uniform((-9, 15, -9), (18, 30, 80), (300, 3))
    directions = random.uniform((-3, 0, -3), (12, 14, 73), (300, 3)) - origins
    units = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    voxels = np.argwhere(ids)
    low, high = ((voxels + side - origins[:, None]) / units[:, None] for side in (0, 1))
    entry = np.minimum(low, high).max(axis=2)
    entry[entry > np.maximum(low, high).min(axis=2)] = np.inf
    met = np.isfinite(entry.min(axis=1))
    assert 0 < met.sum() < len(met)
    hits = asset.raycast(origins, directions)
    assert_array_equal(hits.hit, met)
    assert_allclose(hits.distance, entry.min(axis=1), rtol=1e-4)
    assert_array_equal(hits.voxel[met], voxels[entry.argmin(axis=1)][met])
    assert_array_equal(hits.material, np.where(met, ids[tuple(hits.voxel.T)], 0))
    assert_array_equal(np.floor(hits.position - hits.normal / 2)[met], hits.voxel[met])
    assert np.isnan(hits.position[~met]).all() and not hits.normal[~met].any() and not hits.instance.any()


def test_rays_broadcast_over_several_steps(ids, asset):
    xs, zs = np.meshgrid((np.arange(90) + 0.5) / 10, (np.arange(1400) + 0.5) / 20, indexing="ij")
    hits = asset.raycast(np.stack([xs, np.full_like(xs, 20), zs], axis=-1), (0, -3, 0), 8.5)
    tops = np.max((ids > 0) * np.arange(1, 15)[:, None], axis=1)[xs.astype(int), zs.astype(int)]
    assert_array_equal(hits.distance, np.where(tops >= 12, 20 - tops, np.inf))


def test_odd_rays(asset):
    assert not asset.raycast([(np.nan, 0, 0), (0.5, -1, 0.5)], [(0, 1, 0), (0, 0, 0)]).hit.any()
    assert asset.raycast(np.zeros((0, 3)), (0, 1, 0)).position.shape == (0, 3)
    for origins, directions in (((0, 0), (0, 1, 0)), (np.zeros((2, 3)), np.ones((3, 3))), (0, 1)):
        with pytest.raises(ValueError, match="shape"):
            asset.raycast(origins, directions)


def test_rays_follow_edits_and_undo():
    world = karst.World(karst.box(8, 8, 8))

    def depth():
        return world.raycast((0.5, 10, 0.5), (0, -1, 0)).distance
    assert depth() == 6
    with world.edit() as edit:
        edit[0, 3, 0] = 0
    assert depth() == 7
    world.undo()
    assert depth() == 6
    world.redo()
    assert depth() == 7

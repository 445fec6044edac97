import numpy as np
import pytest
from numpy.testing import assert_array_equal

import karst
from karst import X, Y, Z

REGION = ((-12, -12, -12), (12, 12, 12))
x, y, z = np.indices((24, 24, 24)) - 11.5
radius = np.sqrt(x * x + y * y + z * z)
across = np.hypot(x, z)
ball = karst.sphere(7)
brick = karst.box(20, 4, 8)
in_brick = (abs(x) < 10) & (abs(y) < 2) & (abs(z) < 4)


@pytest.mark.parametrize("shape, expected", [
    (karst.Shape(), x > 99),
    (ball, radius < 7),
    (brick, in_brick),
    (karst.cylinder(5, 8), (across < 5) & (abs(y) < 4)),
    (karst.capsule(3, 14), np.hypot(across, np.maximum(abs(y) - 4, 0)) < 3),
    (karst.cone(8, 16), (across < (8 - y) / 2) & (y > -8)),
    (karst.torus(7, 2), np.hypot(across - 7, y) < 2),
    (karst.plane(3), y < 3),
    (karst.heightfield(X / 2 + 0.1), y < x / 2 + 0.1),
    (ball | brick.made_of(2), np.where(in_brick, 2, radius < 7)),
    (ball & brick, (radius < 7) & in_brick),
    (ball - brick, (radius < 7) & ~in_brick),
    (ball.shell(2), (radius < 7) & (radius > 5)),
    (ball.displace(2), radius < 9),
    (ball.translate(1, 2, 3), np.roll(radius < 7, (1, 2, 3), (0, 1, 2))),
    (ball.scale(1, 0.5, 1.5), x * x + (2 * y) ** 2 + (z / 1.5) ** 2 < 49),
    (brick.rotate(y=90), in_brick.transpose(2, 1, 0)),
    (karst.sphere(3).translate(x=6).mirror(x=True), np.hypot(abs(x) - 6, np.hypot(y, z)) < 3),
    (karst.box(2, 2, 2).tile(z=6), (abs(x) < 1) & (abs(y) < 1) & ((z + 1) % 6 < 2)),
    (ball.paint(2, above=1, where=X), (radius < 7) * (1 + ((y > 1) & (x > 0)))),
    (ball.paint(2, below=0, inside=brick), (radius < 7) * (1 + ((y < 0) & in_brick))),
    (karst.plane().paint(2, depth=2), (y < 0) * (1 + (y > -2))),
    (karst.implicit(abs(X).max(abs(Y)).min((Z * Z).sqrt() + 3) - 5),
     np.minimum(np.maximum(abs(x), abs(y)), abs(z) + 3) < 5),
    (karst.implicit(np.float64(2) * X.sin() + Z.cos() - (0.3 - Y.floor())),
     2 * np.sin(x) + np.cos(z) < 0.3 - np.floor(y)),
    (karst.implicit(1 + -(3 / X)), (x > 0) & (x < 3))])
def test_closed_forms(shape, expected):
    asset = karst.from_shape(shape, ["#ff0000", "#00ff00"], region=REGION)
    assert_array_equal(asset.to_numpy(REGION), expected)


def test_a_blend_fills_the_seam():
    plain, blended = (karst.from_shape(shape).to_numpy(REGION)
                      for shape in (ball | brick, ball.blend(brick, 4)))
    assert np.all(blended >= plain) and blended.sum() > plain.sum()


@pytest.mark.parametrize("name", ["noise2", "noise3"])
def test_noise_is_that_of_scenes(tmp_path, name):
    (tmp_path / "a.lua").write_text(
        f"return scene{{ shape = sphere(7):displace(3 * {name}{{ size = 9, octaves = 2, gain = 0.7, "
        "lacunarity = 3, ridged = true, seed = 5 }) }")
    noise = getattr(karst, name)(9, octaves=2, gain=0.7, lacunarity=3, ridged=True, seed=5)
    ours = karst.from_shape(ball.displace(3 * noise), seed=8).to_numpy(REGION)
    assert_array_equal(ours, karst.read("a.lua", seed=8).to_numpy(REGION))
    assert np.any(ours != karst.from_shape(ball.displace(3 * noise)).to_numpy(REGION))


@pytest.mark.parametrize("make", [
    lambda: karst.sphere(-1), lambda: karst.box(1, float("nan"), 1), lambda: ball.scale(0),
    lambda: X + float("inf"), lambda: karst.noise2(octaves=99), lambda: karst.from_shape(karst.plane()),
    lambda: karst.from_shape(ball.made_of(7))])
def test_bad_values_fail_at_once(make):
    with pytest.raises(karst.InvalidArgumentError):
        make()

"""Gives each argument of each public call odd values in turn, and prints how many calls that made.

A call may succeed, or raise one of the exceptions that the manual names.
"""
import inspect
import warnings

import numpy as np

import karst

LIMIT = 2**30
ODD = [None, -1, 0, 2**31 - 1, 2**70, 1e300, float("nan"), "", "a\0", "\udcff", b"b", object(), [], [None],
       (0, 0), (0, 0, 0), (LIMIT,) * 3, (-LIMIT,) * 3, (1e300,) * 3, (float("nan"),) * 3, (-2**31, 2**31 - 1),
       ((0, 0, 0), (0, 0, 0)), ((LIMIT - 2,) * 3, (LIMIT,) * 3), ((-LIMIT,) * 3, (LIMIT,) * 3),
       np.zeros((0, 0, 0), int), np.ones((2, 2, 2), int), karst.Shape(), karst.plane(), karst.X]
ball = karst.sphere(2)
asset = karst.from_shape(ball)
asset.write("in.vox")
USUAL = dict(shape=ball, other=ball, shapes=[ball], subject=asset, terrain=ball, ids=[[[1]]],
             samples=1, origins=(0, 9, 0), directions=(0, -1, 0), material=1, start=(0, 0, 0), name="a",
             voxel=(0, 0, 0), color="#ffffff", eye=(0, 0, 9), target=(0, 0, 0), distance=karst.Y,
             replace=True)


def try_odd_values(make_call, **usual):
    parameters = {name: parameter for name, parameter in inspect.signature(make_call()).parameters.items()
                  if name[0] != "_"}
    usual = {**USUAL, **usual}
    base = {name: usual.get(name, 1) for name, parameter in parameters.items()
            if name in usual or parameter.default is parameter.empty}
    for name in parameters:
        for value in ODD:
            if value is None and name in ("size", "samples"):
                continue  # The defaults take long.
            try:
                result = make_call()(**{**base, name: value})
                if isinstance(result, karst.Shape):
                    karst.from_shape(result, region=((0, 0, 0), (2, 2, 2)))
            except (karst.KarstError, TypeError, OverflowError):
                pass
            except ValueError:
                # NumPy's own refusals.
                assert isinstance(value, np.ndarray) or name in ("origins", "directions", "max_distance")
    return len(parameters) * len(ODD)


def methods_of(make):
    kind = type(make())
    return [lambda name=name: getattr(make(), name) for name in dir(kind)
            if (name[0] != "_" or name.endswith("item__")) and inspect.isfunction(getattr(kind, name))]


warnings.simplefilter("ignore")
functions = [item for item in map(vars(karst).get, karst.__all__)
             if inspect.isfunction(item) and item.__module__.startswith("karst._")]
count = 0
for function in (*functions, karst.World, karst.Material, karst.Camera, karst.Field):
    size = 9 if "noise" in function.__name__ else (2, 2)
    count += try_odd_values(lambda: function, path="in.vox", size=size)
for make in (lambda: asset, lambda: karst.World(ball), lambda: ball, lambda: karst.World(ball).edit()):
    count += sum(try_odd_values(method, path="out.stl") for method in methods_of(make))
print(count)

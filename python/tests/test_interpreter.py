"""Threads, signals, forks, shutdown and misuse: all that could hang or crash the interpreter."""
import concurrent.futures
import inspect
import os
import pathlib
import subprocess
import sys
import threading

import numpy as np
import pytest

import karst

# It would take hours, so a test that uses it ends only if the render is stopped.
ENDLESS_RENDER = "karst.render(karst.from_shape(karst.sphere(9)), size=(99, 99), samples=2**20, progress={})"


def test_progress_rises_to_one_on_the_callers_thread(asset):
    calls = []
    karst.render(asset, size=(64, 64), samples=16,
                 progress=lambda done: calls.append((done, threading.get_ident())))
    shares, threads = zip(*calls)
    assert list(shares) == sorted(shares) and 0 <= shares[0] < shares[-1] == 1
    assert set(threads) == {threading.get_ident()}


def test_progress_is_shown_on_request(asset, capsys):
    karst.render(asset, size=(8, 8), samples=1)
    assert capsys.readouterr().err == ""
    karst.render(asset, size=(8, 8), samples=1, progress=True)
    assert "Rendering 100%" in capsys.readouterr().err


@pytest.mark.parametrize("call", [
    ENDLESS_RENDER.format(None),
    "karst.from_shape(karst.implicit(sum(karst.noise3(2, octaves=8, seed=i) for i in range(4)) + 2),"
    " region=((0, 0, 0), (4096, 4096, 4096)))"])
def test_ctrl_c_from_another_thread_stops_a_call(run_python, call):
    # The other thread can only send it if the call has released the interpreter's lock.
    assert run_python(f"""
import signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
try: {call}
except KeyboardInterrupt: print("stopped")""") == "stopped\n"


def test_a_callback_may_stop_a_load_and_use_its_world():
    world = karst.open("demo")

    def stop(done):
        raise ZeroDivisionError
    with pytest.raises(ZeroDivisionError):
        karst.render(world, size=(8, 8), progress=stop)
    pixels = karst.render(world, size=(8, 8), samples=1, view_distance=64,
                          progress=lambda done: done > 0 and world.close())
    assert pixels.shape == (8, 8, 4)


def test_threads_share_a_world():
    world = karst.World(karst.box(16, 2, 16))

    def build(x):
        for y in range(1, 21):
            with world.edit() as edit:
                edit[x, y, 0] = 1
            assert world.raycast((x + 0.5, 99, 0.5), (0, -1, 0)).voxel[1] == y
        karst.render(world, size=(4, 4), samples=1)
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(build, range(4)))
    assert np.all(world.to_numpy(((0, 1, 0), (4, 21, 1))) == 1)
    assert world.counts() == {1: 16 * 2 * 16 + 80}


def test_the_interpreter_ends_under_daemon_threads(run_python):
    run_python(f"""
import threading
started = threading.Event()
world = karst.World(karst.sphere(30))
def read():
    while True: world.to_numpy(), world[0, 0, 0]
def draw(): {ENDLESS_RENDER.format("lambda done: done > 0.125 and started.set()")}
for work in (read, draw): threading.Thread(target=work, daemon=True).start()
started.wait()""")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_forked_child_has_assets_but_no_worlds(run_python):
    assert run_python("""
import os
world, asset = karst.World(karst.sphere(3)), karst.from_numpy([[[1]]])
world.save("a.karst")
if os.fork() == 0:
    print(karst.render(asset, size=(2, 1), samples=1).shape, karst.World(asset)[0, 0, 0])
    try: world.undo()
    except ValueError as error: print("fork" in str(error))
else:
    assert os.wait()[1] == 0
    world.save()""") == "(1, 2, 4) 1\nTrue\n"


@pytest.mark.parametrize("start, step", [
    ("karst.X", "it + karst.Y"), ("karst.sphere(2)", "it | karst.box(1, 2, 3)"),
    ("karst.sphere(2)", "it.translate(x=1).paint(1, above=0)")])
def test_very_deep_shapes_are_refused(run_python, start, step):
    assert run_python(f"""
it = {start}
try:
    for _ in range(300000): it = {step}
    karst.World(it if isinstance(it, karst.Shape) else karst.implicit(it))
except ValueError: print("refused")""") == "refused\n"


def test_no_argument_crashes_a_call(run_python):
    assert int(run_python(pathlib.Path(__file__).with_name("odd_arguments.py").read_text())) > 2000


def test_all_that_is_public_has_a_docstring():
    for name in karst.__all__:
        item = getattr(karst, name)
        if inspect.isclass(item) or inspect.isfunction(item):
            members = [member for key, member in vars(item).items()
                       if key[0] != "_" and (inspect.isfunction(member) or isinstance(member, property))]
            assert all(each.__doc__ for each in (item, *members)), name


def test_the_stub_matches_the_module(tmp_path):
    folder = pathlib.Path(karst.__file__).parent
    assert (folder / "py.typed").exists()
    stubgen = pytest.importorskip("nanobind.stubgen")
    subprocess.run([sys.executable, stubgen.__file__, "--import", folder, "--module", "_native",
                    "--output-file", tmp_path / "new.pyi"], check=True)
    assert (tmp_path / "new.pyi").read_text() == (folder / "_native.pyi").read_text()

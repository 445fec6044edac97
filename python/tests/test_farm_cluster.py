"""karst.farm on two worker processes, over loopback."""
import gc
import os
import pathlib
import shutil
import signal
import threading
import time

import pytest
from farm_support import (KINDS, QUICK, Stop, files_in, jobs, parts_of, stop_at, write_minecraft_world,
                          write_scene, write_walker)

import karst
from karst import farm
from karst.farm import _inputs

distributed = pytest.importorskip("distributed")

DEADLINE_SECONDS = 120


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    import dask
    folder = tmp_path_factory.mktemp("workers")
    with pytest.MonkeyPatch.context() as patch, dask.config.set({"temporary-directory": str(folder)}):
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
        with distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", memory_limit=0,
                                      dashboard_address=None, local_directory=str(folder),
                                      scheduler_kwargs=scheduler) as started:
            yield started


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster, set_as_default=False) as connected:
        connected.wait_for_workers(2, timeout=DEADLINE_SECONDS)
        yield connected


@pytest.fixture
def folders(tmp_path):
    for name in ("here", "there"):
        (tmp_path / name).mkdir()
    return tmp_path / "here", tmp_path / "there"


def wait_until(condition):
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def executing(client):
    return client.run(lambda dask_worker: len(dask_worker.state.executing))


def executed(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def copies_on_workers(client):
    client.run(gc.collect)
    folders = client.run(lambda dask_worker: dask_worker.local_directory).values()
    return [path for folder in folders for path in pathlib.Path(folder).glob("karst-*")]


def before_workers_begin(client, action):
    """Occupies both workers. Gives a `progress` that calls `action` and then frees them."""
    event = distributed.Event(client=client)
    busy = [client.submit(lambda gate: gate.wait(120), event, workers=[worker], pure=False)
            for worker in client.nthreads()]
    wait_until(lambda: all(executing(client).values()))

    def progress(_done):
        if busy:
            action()
            event.set()
            client.gather(busy)
            busy.clear()
    return progress


@pytest.mark.parametrize("kind", KINDS)
def test_two_workers_give_the_pixels_of_one_machine(kind, client, tmp_path, folders):
    job, (here, there) = jobs(tmp_path)[kind], folders
    before = executed(client)
    assert job(there, client=client) == job(here)
    assert files_in(there) == files_in(here)
    assert all(count > before[worker] for worker, count in executed(client).items())
    wait_until(lambda: not copies_on_workers(client))


@pytest.mark.parametrize("kind", ["turntable", "poster", "minecraft"])
def test_also_when_a_worker_is_killed(kind, client, tmp_path, folders):
    job, (here, there) = jobs(tmp_path)[kind], folders
    victims = list(client.run(os.getpid).values())[:1]

    def kill(done):
        if 0 < done < 0.9 and victims:
            os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))
    job(there, client=client, progress=kill)
    job(here)
    assert not victims and files_in(there) == files_in(here)


def test_workers_need_no_shared_disk(client, tmp_path, folders):
    scene, (here, there) = write_scene(tmp_path / "scene"), folders
    farm.render_frames(scene, here / "a.gif", turntable=4, **QUICK)
    progress = before_workers_begin(client, lambda: shutil.rmtree(scene.parent))
    farm.render_frames(scene, there / "a.gif", turntable=4, client=client, progress=progress, **QUICK)
    assert files_in(there) == files_in(here)


@pytest.mark.parametrize("fault", ["missing", "older"])
def test_a_large_world_must_be_on_the_workers(fault, client, tmp_path, folders, monkeypatch):
    monkeypatch.setattr(_inputs, "MOST_BYTES_SENT", 0)
    world, (here, there) = write_minecraft_world(tmp_path / "world"), folders
    farm.render_map(world, here / "a.png", **QUICK)
    farm.render_map(world, there / "a.png", client=client, **QUICK)
    assert files_in(there) == files_in(here)
    region = world / "region" / "r.0.0.mca"
    progress = before_workers_begin(client, region.unlink if fault == "missing" else
                                    lambda: os.utime(region, (1e9, 1e9)))
    with pytest.raises(farm.InputChangedError, match="r.0.0.mca: a worker does not have"):
        farm.render_map(world, there / "b.png", client=client, progress=progress, **QUICK)
    assert files_in(there) == files_in(here)


def test_a_job_moves_between_one_machine_and_a_cluster(client, tmp_path, folders):
    job, (here, there) = jobs(tmp_path)["poster"], folders
    with pytest.raises(Stop):
        job(there, progress=stop_at(0.2))
    at_first = {path: path.stat().st_ino for path in parts_of(there / "poster.png")}
    with pytest.raises(Stop):
        job(there, client=client, progress=stop_at(0.4))
    kept = {path: path.stat().st_ino for path in parts_of(there / "poster.png")}
    assert kept.items() > at_first.items() != set()
    assert job(there, client=client).resumed == len(kept)
    job(here)
    assert files_in(there) == files_in(here)


def test_ctrl_c_stops_the_workers(client, tmp_path):
    ended = threading.Event()

    def interrupt():
        try:
            wait_until(lambda: ended.is_set() or len(copies_on_workers(client)) == 2)
        finally:
            if not ended.is_set():
                signal.raise_signal(signal.SIGINT)
    thread = threading.Thread(target=interrupt)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            thread.start()
            # Each frame would take hours.
            farm.render_frames("spheres", tmp_path / "a.gif", turntable=8, size=(256, 256), samples=1 << 20,
                               client=client)
    finally:
        ended.set()
        thread.join()
        signal.signal(signal.SIGINT, handler)
    wait_until(lambda: not any(executing(client).values()) and not copies_on_workers(client))
    assert not files_in(tmp_path)


def test_an_error_on_a_worker_comes_back_as_it_is(client, tmp_path):
    walker = write_walker(tmp_path / "walker.vox")
    with pytest.raises(karst.InvalidArgumentError, match="floor"):
        farm.render_poster(walker, tmp_path / "a.png", floor=(2, 0, 0), client=client, **QUICK)
    with pytest.raises(TypeError, match="distributed.Client"):
        farm.render_poster("spheres", tmp_path / "a.png", client="a cluster")

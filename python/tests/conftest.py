import os
import pathlib
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest

import karst

COLORS = ["#c83232", "#32c832", "#3232c8"]
PROGRAM = os.environ.get("KARST_PROGRAM") and pathlib.Path(os.environ["KARST_PROGRAM"]).resolve()
PACKAGE_FOLDER = pathlib.Path(karst.__file__).resolve().parent


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def ids():
    """Random voxels that reach all the sides of their box, and span more than one chunk."""
    values = np.random.default_rng(1).choice(4, (9, 14, 70), p=[0.7, 0.1, 0.1, 0.1]).astype(np.uint16)
    values[0, 0, 0] = values[-1, -1, -1] = 1
    return values


@pytest.fixture
def colors():
    return COLORS


@pytest.fixture
def asset(ids):
    return karst.from_numpy(ids, COLORS)


@pytest.fixture
def command():
    """Runs the karst program, and returns its output."""
    if not PROGRAM:
        pytest.skip("KARST_PROGRAM does not name the karst program")
    return lambda *words: subprocess.run([PROGRAM, *words], check=True, capture_output=True, text=True).stdout


@pytest.fixture
def run_python():
    """Runs a program in an interpreter of its own, which must end well. Returns its output."""
    def run(program):
        done = subprocess.run([sys.executable, "-c", "import karst\n" + program], capture_output=True,
                              text=True, timeout=300, env={**os.environ, "PYTHONPATH": PACKAGE_FOLDER.parent})
        assert done.returncode == 0, done.stderr
        return done.stdout
    return run


def predicted(kind, left, up, corner):
    paeth = min((left, up, corner), key=lambda value: abs(left + up - corner - value))
    return (0, left, up, (left + up) // 2, paeth)[kind]


@pytest.fixture
def decode_png():
    """Decodes an 8-bit RGB or RGBA file to RGBA, without Karst."""
    def decode(data):
        assert data[:8] == b"\x89PNG\r\n\x1a\n"
        width, height, _, color_type = struct.unpack(">IIBB", data[16:26])
        packed, at = b"", 8
        while at < len(data):
            length, name = struct.unpack(">I4s", data[at:at + 8])
            packed += data[at + 8:at + 8 + length] if name == b"IDAT" else b""
            at += length + 12
        step = {2: 3, 6: 4}[color_type]
        rows = [[0] * (step * (width + 1))]
        for kind, *line in np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, -1).tolist():
            row = [0] * step
            for i, value in enumerate(line):
                row.append((value + predicted(kind, row[i], rows[-1][i + step], rows[-1][i])) % 256)
            rows.append(row)
        pixels = np.full((height, width, 4), 255, np.uint8)
        pixels[..., :step] = np.reshape(rows, (height + 1, width + 1, step))[1:, 1:]
        return pixels
    return decode

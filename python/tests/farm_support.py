"""Inputs and jobs for the tests of karst.farm."""
import struct
import zlib

import karst
from karst import farm

QUICK = {"size": (48, 32), "samples": 2}


class Stop(Exception):
    pass


def stop_at(share):
    def progress(done):
        if done >= share:
            raise Stop
    return progress


def parts_of(output):
    return sorted(output.with_name(output.name + ".parts").glob("*/*"))


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def write_walker(path, color=1):
    """A .vox of three frames, in each of which a block is taller and reaches lower."""
    def chunk(name, content):
        return name + struct.pack("<II", len(content), 0) + content

    body, frames = b"", b""
    for frame, tall in enumerate((4, 10, 20)):
        cells = [(x, y, z) for x in range(6) for y in range(3) for z in range(tall) if x < 3 or z < 2]
        body += chunk(b"SIZE", struct.pack("<3i", 6, 3, tall))
        body += chunk(b"XYZI", struct.pack("<i", len(cells)) + b"".join(bytes((*p, color)) for p in cells))
        frames += struct.pack("<iii2si1s", frame, 1, 2, b"_f", 1, str(frame).encode())
    body += chunk(b"nTRN", struct.pack("<7i", 0, 0, 1, -1, -1, 1, 0))
    body += chunk(b"nSHP", struct.pack("<3i", 1, 0, 3) + frames)
    path.write_bytes(b"VOX " + struct.pack("<i4sII", 150, b"MAIN", 0, len(body)) + body)
    return path


def write_scene(folder):
    """A yard with a lamp, and a model in a folder of its own."""
    (folder / "models").mkdir(parents=True)
    write_walker(folder / "models" / "wälker.vox", 30)
    path = folder / "yard.lua"
    path.write_text("""
        local stone = material{ name = "stone", color = "#b0a890" }
        local lamp = material{ name = "lamp", emission = {30, 20, 8} }
        return scene{
          shape = union(box(60, 4, 60):as(stone), sphere(9):as(stone), box(2, 26, 2):as(lamp)),
          models = { { model = model("models/wälker.vox"), position = {15, 6, 12} } },
          camera = { eye = {40, 45, 60}, target = {0, 2, 0} },
          finish = { bloom = 0.05, vignette = 0.5 },
        }""", encoding="utf-8")
    return path


def write_minecraft_world(folder, block=1):
    """Six by six chunks of steps, in the format of Minecraft 1.12."""
    def tag(kind, name, payload):
        return struct.pack(">BH", kind, len(name)) + name + payload

    table, sectors = bytearray(8192), b""
    for number in range(36):
        x, z = divmod(number, 6)
        blocks = bytes([block + (x + z) % 3]) * (256 * (2 + 2 * x)) + bytes(256 * (14 - 2 * x))
        section = (tag(1, b"Y", b"\0") + tag(7, b"Blocks", struct.pack(">i", 4096) + blocks)
                   + tag(7, b"Data", struct.pack(">i", 2048) + bytes(2048)) + b"\0")
        level = (tag(3, b"xPos", struct.pack(">i", x)) + tag(3, b"zPos", struct.pack(">i", z))
                 + tag(1, b"TerrainPopulated", b"\1")
                 + tag(9, b"Sections", struct.pack(">Bi", 10, 1) + section) + b"\0")
        packed = zlib.compress(tag(10, b"", tag(10, b"Level", level) + b"\0"))
        struct.pack_into(">I", table, 4 * (x + 32 * z), (2 + number) << 8 | 1)
        sectors += (struct.pack(">IB", len(packed) + 1, 2) + packed).ljust(4096, b"\0")
    (folder / "region").mkdir(parents=True, exist_ok=True)
    (folder / "region" / "r.0.0.mca").write_bytes(table + sectors)
    return folder


def jobs(folder):
    """Each kind of job, as a function of the output's folder and more options. Each has 6 parts or more."""
    walker, scene = write_walker(folder / "walker.vox"), write_scene(folder / "scene")
    world = write_minecraft_world(folder / "world")
    hills = folder / "hills.lua"
    hills.write_text("return scene{ shape = heightfield(20 * noise2{ size = 60 }) }")
    save = folder / "yard.karst"
    with karst.open(scene) as opened:
        opened.write(save)
    flight = [karst.Camera((70 * i, 40, 0), (70 * i + 50, 10, -80)) for i in range(6)]

    def job(render, source, name, **own):
        return lambda out, **more: render(source, out / name, **(own | more))
    return {
        "turntable": job(farm.render_frames, walker, "spin.gif", turntable=8, **QUICK),
        "animation": job(farm.render_frames, scene, "walk.exr", animate=True, turntable=2, **QUICK),
        "flight": job(farm.render_frames, hills, "fly.png", cameras=flight, view_distance=96, **QUICK),
        "poster": job(farm.render_poster, scene, "poster.png", size=(120, 70), samples=8, tile=32),
        "map": job(farm.render_map, save, "map.png", orbit=farm.ISOMETRIC, scale=1.5, samples=2, tile=32),
        "minecraft": job(farm.render_map, world, "world.png", scale=1, samples=2, tile=32),
    }


KINDS = ["turntable", "animation", "flight", "poster", "map", "minecraft"]

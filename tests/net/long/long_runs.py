#!/usr/bin/env python3
"""The multiplayer checks that take minutes, with real processes in network namespaces of their own.

storm: 8 clients edit, undo, blast and flood at 100 ms and 5% packet loss. They and a late joiner must end with
       the hashes of the saved world.
soak:  64 clients walk and edit. The server's memory must be level by the end of a run of 8 minutes or more.
"""
import argparse
import collections
import contextlib
import os
import pathlib
import subprocess
import sys
import tempfile
import time

sys.dont_write_bytecode = True
from lossy_link import LossyLink  # noqa: E402

SERVER_ADDRESS, CLIENT_ADDRESS = "10.27.0.1", "10.27.0.2"


class Run(contextlib.ExitStack):
    """A new world in a scratch folder, and the processes that use it. They end with it."""

    def __init__(self, build):
        super().__init__()
        self.karst, self.bot = build / "karst", build / "tests" / "karst-bot"
        self.folder = pathlib.Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.world = self.folder / "arena.karst"
        self.names = {}
        scene = pathlib.Path(__file__).with_name("arena.lua")
        subprocess.run([self.karst, "convert", scene, self.world], check=True)

    def start(self, name, *command):
        with open(self.folder / f"{name}.out", "w") as out, open(self.folder / f"{name}.err", "w") as err:
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=out, stderr=err)
        self.callback(process.wait)
        self.callback(process.kill)
        self.names[process] = name
        return process

    def lines(self, process, stream="out"):
        """The whole lines that it has printed."""
        return (self.folder / f"{self.names[process]}.{stream}").read_text().split("\n")[:-1]

    def fail(self, message):
        for process, name in self.names.items():
            for line in self.lines(process, "err")[-8:]:
                print(f"  {name}: {line}", file=sys.stderr)
        sys.exit(f"FAILED: {message}")

    def wait_for(self, what, condition, seconds):
        """Fails if any process does meanwhile."""
        end = time.monotonic() + seconds
        while not condition():
            for process, name in self.names.items():
                if process.poll():
                    self.fail(f"{name} ended with status {process.returncode}")
            if time.monotonic() > end:
                self.fail(f"{seconds} s passed without {what}")
            time.sleep(0.2)

    def invitation(self, server):
        def printed():
            return [line for line in self.lines(server) if line.startswith("karst://")]
        self.wait_for("an invitation", printed, 60)
        return printed()[0]

    def stop(self, server):
        server.terminate()
        if server.wait(120) != 0:
            self.fail("the server did not stop cleanly")
        if any(" problem: " in line for line in self.lines(server, "err")):
            self.fail("the server logged a problem")


def serve_behind(run, link):
    """Starts a server in a second namespace, which only the link reaches."""
    def bring_up(device, own, peer):
        return f"ip address add {own} peer {peer} dev {device} && ip link set {device} up"
    server = run.start("server", "unshare", "--net", "sh", "-c",
                       f'echo apart && read -r go && {bring_up("far", SERVER_ADDRESS, CLIENT_ADDRESS)} && '
                       'exec "$@"', "sh", run.karst, "serve", run.world, "--listen", f"{SERVER_ADDRESS}:0")
    run.wait_for("a namespace for the server", lambda: run.lines(server), 60)
    subprocess.run(f"ip link set far netns {server.pid} && {bring_up('near', CLIENT_ADDRESS, SERVER_ADDRESS)}",
                   shell=True, check=True)
    server.stdin.write(b"\n")
    server.stdin.close()
    invitation = run.invitation(server)
    link.start()
    return server, invitation


def storm(run, options):
    link = LossyLink(("near", "far"), delay=0.05, loss=0.05, seed=options.seed)
    server, invitation = serve_behind(run, link)

    def start_bot(number, steps):
        return run.start(f"bot{number}", run.bot, "storm", invitation, str(100 * options.seed + number), str(steps))

    def hashes(bot):
        return [line.split()[0] for line in run.lines(bot)]

    def all_agree_and_rest():
        latest = [hashes(bot)[-10:] for bot in bots]
        return all(len(ten) == 10 for ten in latest) and len({value for ten in latest for value in ten}) == 1

    bots = [start_bot(number, options.steps // 8) for number in range(8)]
    run.wait_for("every step confirmed", lambda: all(map(hashes, bots)), 1800)
    run.wait_for("the clients agreeing", all_agree_and_rest, 600)
    bots.append(start_bot(8, 0))
    run.wait_for("the late joiner agreeing", all_agree_and_rest, 300)
    run.stop(server)
    saved, revision = subprocess.check_output([run.bot, "hash", run.world], text=True).split()
    ends = [run.lines(bot)[-1].split() for bot in bots]
    confirmed, refused, mended, dropped = (sum(int(end[column]) for end in ends) for column in range(1, 5))
    print(f"storm: seed {options.seed}, {options.steps} steps, {confirmed} requests, {refused} refused, "
          f"{mended} chunks mended, {dropped} connections lost, {revision} commits on the server, "
          f"{link.lost} of {link.lost + link.passed} packets lost")
    for reason, count in collections.Counter(line for bot in bots for line in run.lines(bot, "err")).items():
        print(f"storm: {count} times: {reason}")
    if {end[0] for end in ends} != {saved}:
        run.fail(f"the saved world has the hash {saved}, and the clients {[end[0] for end in ends]}")
    if confirmed - refused < 0.8 * options.steps:
        run.fail("too few of the steps reached the world")
    print(f"storm: all 9 clients have the saved world's hash, {saved}")


def resident_mib(process):
    pages = int(pathlib.Path(f"/proc/{process.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") / 2**20


def soak(run, options):
    # Memory rises until the budget for undo is full, and these small edits would not fill the default in time.
    server = run.start("server", run.karst, "serve", run.world, "--listen", "127.0.0.1:0", "--undo-memory", "2")
    invitation = run.invitation(server)
    crowds = [run.start(f"crowd{n}", run.bot, "crowd", invitation, str(n), str(options.seconds)) for n in range(4)]
    run.wait_for("64 clients joining", lambda: all(map(run.lines, crowds)), 600)
    samples = []

    def sample_until_done():
        samples.append(resident_mib(server))
        return all(crowd.poll() == 0 for crowd in crowds)

    run.wait_for("the crowd finishing", sample_until_done, options.seconds + 120)
    run.stop(server)
    columns = list(zip(*(map(int, run.lines(crowd)[-1].split()) for crowd in crowds)))
    up, down, rate = (sum(column) // len(crowds) for column in columns[:3])
    refused, mended, dropped = map(sum, columns[3:])
    tenths = [max(samples[len(samples) * i // 10:len(samples) * (i + 1) // 10 + 1]) for i in range(10)]
    print(f"soak: 64 clients for {options.seconds} s at {rate} frames a second, {refused} requests refused, "
          f"{mended} chunks mended, {dropped} connections lost")
    print(f"soak: each sent {up} and received {down} bytes a second, without the headers of TLS and TCP")
    print("soak: the server's resident MiB in each tenth of the run:", *(f"{mib:.0f}" for mib in tenths))
    if dropped > 0:
        run.fail("a client lost its connection")
    if rate < 20:
        run.fail("this machine is too slow or too busy for the bots to play at a real pace")
    if options.seconds < 480:
        print("soak: this run is too short to judge the memory")
    elif tenths[-1] > 1.05 * max(tenths[:7]):
        run.fail("the server's memory grew by more than 5% in the last three tenths")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=pathlib.Path, help="the folder with karst and tests/karst-bot")
    parser.add_argument("only", nargs="?", choices=["storm", "soak"])
    parser.add_argument("--seconds", type=int, default=600, help="of the soak")
    parser.add_argument("--steps", type=int, default=10000, help="of the storm")
    parser.add_argument("--seed", type=int, default=1, help="of the storm")
    parser.add_argument("--apart", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    if not options.apart:
        as_root = ["--map-root-user"] if os.geteuid() != 0 else []
        os.execvp("unshare", ["unshare", "--net", *as_root, sys.executable, *sys.argv, "--apart"])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for check in (storm, soak):
        if options.only in (None, check.__name__):
            with Run(options.build.resolve()) as run:
                check(run, options)


if __name__ == "__main__":
    main()

"""A relay of IP packets between two TUN devices, with delay and loss. It needs no netem in the kernel."""
import collections
import fcntl
import os
import random
import select
import struct
import threading
import time

# From <linux/if_tun.h>.
TUNSETIFF, IFF_TUN, IFF_NO_PI = 0x400454CA, 0x0001, 0x1000


def make_device(name):
    device = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH22x", name.encode(), IFF_TUN | IFF_NO_PI))
    return device


class LossyLink:
    """Makes two devices in this network namespace. Each way, a packet takes `delay` seconds, or is lost."""

    def __init__(self, names, delay, loss, seed):
        first, second = (make_device(name) for name in names)
        self.other_end = {first: second, second: first}
        self.delay, self.loss, self.random = delay, loss, random.Random(seed)
        self.passed = self.lost = 0

    def start(self):
        """Call it once both devices are up."""
        threading.Thread(target=self.relay, daemon=True).start()

    def relay(self):
        in_flight = collections.deque()
        while True:
            wait = max(0, in_flight[0][0] - time.monotonic()) if in_flight else None
            try:
                for device in select.select(list(self.other_end), [], [], wait)[0]:
                    packet = os.read(device, 65536)
                    if self.random.random() < self.loss:
                        self.lost += 1
                    else:
                        in_flight.append((time.monotonic() + self.delay, self.other_end[device], packet))
                while in_flight and in_flight[0][0] <= time.monotonic():
                    os.write(*in_flight.popleft()[1:])
                    self.passed += 1
            except OSError:
                return  # A device has gone with its namespace.

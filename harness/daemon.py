"""Runs the real daemon on a free loopback port, with its files in a temporary folder."""

import ctypes
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness.client import Client, Reply

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("POGD", ROOT / "build/pogd")).resolve()
SANITIZED = BINARY.exists() and b"san_init" in BINARY.read_bytes()


class Daemon:
    """Use it in a `with`, which demands a clean exit. `api` is a client."""

    def __init__(
        self,
        *flags: str,
        env: dict[str, str] | None = None,
        check: Callable[[str, str, Reply], None] | None = None,
    ) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="pogd-")
        self.db = Path(self.folder.name, "pogd.db")
        self.log = Path(self.folder.name, "log")
        self.flags = list(flags)
        self.env = env or {}
        self.api = Client("http://127.0.0.1", check)
        self.start()

    def start(self) -> None:
        command = [str(BINARY), "--db", str(self.db), "--listen", "127.0.0.1:0", *self.flags]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stderr=log, env=os.environ | self.env)
        while not (found := re.search(r"https?://[^\"]+:\d+", self.log.read_text())):
            if self.process.poll() is not None:
                raise RuntimeError(f"pogd did not start: {self.log.read_text()}")
            time.sleep(0.005)
        self.url = self.api.url = found.group()
        self.api.connection = self.api.connect()

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        self.api.connection.close()
        self.process.send_signal(how)
        try:
            code = self.process.wait(60)
        finally:
            self.process.kill()
        if code != (-how if how == signal.SIGKILL else 0):
            raise RuntimeError(f"pogd exited with {code}:\n{self.log.read_text()[-6000:]}")

    def restart(self, how: signal.Signals = signal.SIGTERM) -> None:
        self.stop(how)
        self.start()

    def client(self) -> Client:
        """Another connection, for another thread."""
        client = Client(self.url, self.api.check)
        client.headers = dict(self.api.headers)
        return client

    def memory(self, field: str = "VmRSS") -> int:
        """Resident bytes now, or at their peak with "VmHWM"."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(status.split(f"{field}:")[1].split()[0])

    def cpu_seconds(self) -> float:
        """Of all its threads, ended ones too."""
        clock = ctypes.c_int()
        if error := ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(clock)):
            raise OSError(error, os.strerror(error))
        return time.clock_gettime(clock.value)

    def __enter__(self) -> "Daemon":
        return self

    def __exit__(self, *_: object) -> None:
        with self.folder:
            if self.process.returncode is None:
                self.stop()

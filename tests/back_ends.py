"""A real OpenSearch and a real Chroma server, on loopback."""

import getpass
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from serving import eventually


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class BackEnd:
    """It is started at once, and waited for when its `url` is first wanted."""

    def __init__(self):
        self.folder, self._port = Path(tempfile.mkdtemp(prefix="mathcite-back-end-")), free_port()
        self._address = f"http://127.0.0.1:{self._port}"

    def _run(self, command, **options):
        with (self.folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                command, cwd=self.folder, stdout=log, stderr=log, start_new_session=True, **options
            )

    def _is_up(self):
        assert self._process.poll() is None, (self.folder / "log").read_text()[-3000:]
        with suppress(httpx.HTTPError):
            return httpx.get(self._address + self.health, trust_env=False).is_success
        return False

    @property
    def url(self):
        eventually(self._is_up, 240)
        return self._address

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


class Chroma(BackEnd):
    health = "/api/v2/heartbeat"

    def start(self):
        program = Path(sys.executable).with_name("chroma")
        self._run([program, "run", "--path", "data", "--host", "127.0.0.1", "--port", str(self._port)])


class OpenSearch(BackEnd):
    """From the conda-forge environment that `OPENSEARCH_PREFIX` names."""

    health = "/_cluster/health?wait_for_status=yellow&timeout=1s"

    def __init__(self, options="-Xms512m -Xmx512m -XX:TieredStopAtLevel=1"):
        super().__init__()
        self._prefix, self._options = Path(os.environ["OPENSEARCH_PREFIX"]), options
        (self.folder / "config").mkdir()
        own = self._prefix / "libexec" / "opensearch" / "config"
        for name in ("plugins", "extensions"):  # which it would make, as a user who may not
            own.with_name(name).mkdir(exist_ok=True)
        for name in ("log4j2.properties", "jvm.options"):
            lines = (own / name).read_text().splitlines(keepends=True)
            (self.folder / "config" / name).write_text("".join(line for line in lines if "gc.log" not in line))
        settings = {
            "discovery.type": "single-node",
            "http.port": self._port,
            "transport.port": free_port(),
            "path.data": self.folder / "data",
            "path.logs": self.folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        (self.folder / "config" / "opensearch.yml").write_text("".join(f"{a}: {b}\n" for a, b in settings.items()))
        self._user = pwd.getpwnam("nobody" if os.geteuid() == 0 else getpass.getuser())  # it won't run as root
        for path in (self.folder, *self.folder.rglob("*")):
            os.chown(path, self._user.pw_uid, -1)

    def start(self):
        environment = {
            "PATH": os.defpath,
            "OPENSEARCH_JAVA_HOME": self._prefix / "lib" / "jvm",
            "OPENSEARCH_PATH_CONF": self.folder / "config",
            "OPENSEARCH_TMPDIR": self.folder,
            "OPENSEARCH_JAVA_OPTS": self._options,
        }
        program = self._prefix / "libexec" / "opensearch" / "bin" / "opensearch"
        self._run([program], env=environment, user=self._user.pw_uid)


class Relay:
    """A port that leads to a server until it is cut, which is an outage without the wait for a restart."""

    def __init__(self, url):
        self._target, self._port, self._open = httpx.URL(url).port, free_port(), []
        self.url = f"http://127.0.0.1:{self._port}"
        self._listen()

    def _listen(self):
        self._open = [listener := socket.create_server(("127.0.0.1", self._port))]
        threading.Thread(target=self._accept, args=[listener], daemon=True).start()

    def _accept(self, listener):
        with suppress(OSError):
            while True:
                pair = listener.accept()[0], socket.create_connection(("127.0.0.1", self._target))
                self._open += pair
                for ends in (pair, pair[::-1]):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    @staticmethod
    def _pass_on(source, sink):
        with suppress(OSError):
            while data := source.recv(2**16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def close(self):
        for each in self._open:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    @contextmanager
    def cut(self):
        self.close()
        try:
            yield
        finally:
            self._listen()

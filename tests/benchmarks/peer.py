"""changedetection.io, on the Python that runs the benchmark, so that both sides have the same OpenSSL."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

from pagewatch.domain.ids import fingerprint

PEER = "changedetection.io==0.60.10"
ENVIRONMENT = user_cache_path("pagewatch") / f"peer-{fingerprint(sys.base_prefix)}"


def install_peer():
    """Call this while the network can still be reached."""
    subprocess.run(
        ["uv", "venv", "--quiet", "--no-project", "--allow-existing", "-p", sys.executable, ENVIRONMENT], check=True
    )
    subprocess.run(["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", ENVIRONMENT, PEER], check=True)


class PeerChecks:
    def __init__(self, process, urls):
        self._process, self._urls = process, urls
        self.baselines = [self._check(url) for url in urls]
        self.cpu = self.processing_cpu = 0

    def check(self, numbers):
        reports = [self._check(self._urls[number]) for number in numbers]
        self.cpu += sum(report["cpu"] for report in reports)
        self.processing_cpu += sum(report["processing_cpu"] for report in reports)
        return reports

    def _check(self, url):
        print(url, file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


@contextlib.contextmanager
def peer_checks(urls, processor="text_json_diff"):
    command = [ENVIRONMENT / "bin" / "python", "-P", Path(__file__).with_name("peer_worker.py"), processor]
    variables = os.environ | {
        "ALLOW_IANA_RESTRICTED_ADDRESSES": "true",
        "LOGURU_LEVEL": "ERROR",
        "PYTHONWARNINGS": "ignore",
    }
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=variables) as process:
        yield PeerChecks(process, urls)

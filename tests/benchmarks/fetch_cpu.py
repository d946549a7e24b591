"""The CPU time of a fetch over a new connection, from nginx on loopback, beside that of another checkout.

Usage: python -m tests.benchmarks.fetch_cpu FOLDER_OF_HTML_FILES OTHER_CHECKOUT [ROUNDS]

It needs root, for a network namespace, and nginx on the PATH. The other checkout needs its own .venv. If pycurl is
installed, a bare libcurl transfer is timed too: it has no address guard, and does not look for refreshes or frames.
"""

import gzip
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import trustme

from tests.browser.namespace import loopback_only
from tests.support.pages import saved_pages

PAGES = 60
SITES = {
    "Plain HTTP": "http://localhost:8080",
    "TLS, HTTP/1.1 only": "https://localhost:8441",
    "TLS, HTTP/2 offered": "https://localhost:8442",
}
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {
        listen 127.0.0.1:8080; listen 127.0.0.1:8441 ssl; listen 127.0.0.1:8442 ssl http2;
        ssl_protocols TLSv1.2 TLSv1.3; ssl_certificate site.pem; ssl_certificate_key site.pem;
        root .; default_type text/html; gzip_static always;
        add_header Cache-Control "public, max-age=0, must-revalidate";
        add_header Strict-Transport-Security "max-age=31536000; includeSubDomains";
        add_header Content-Security-Policy "default-src 'self'; img-src *; frame-ancestors 'none'";
        add_header Vary Accept-Encoding; add_header X-Content-Type-Options nosniff;
    }
}
"""
PAGEWATCH = """
from ipaddress import ip_network
from pagewatch.domain.document import PageRequest
from pagewatch.fetch.http import transport
from pagewatch.fetch.http.http_client import HttpClient
transport.MAX_IDLE_SECONDS = 0  # Checks are further apart than connections last.
client = HttpClient([ip_network("127.0.0.1")])
def fetch(url):
    return client.fetch(PageRequest(url), 20).body
"""
LIBCURL = """
import os, pycurl
curl = pycurl.Curl()
curl.setopt(curl.CAINFO, os.environ["SSL_CERT_FILE"])
curl.unsetopt(curl.CAPATH)
curl.setopt(curl.FORBID_REUSE, 1)
curl.setopt(curl.DNS_CACHE_TIMEOUT, 0)
curl.setopt(curl.ACCEPT_ENCODING, "")
curl.setopt(curl.PROXY, "")
def fetch(url):
    curl.setopt(curl.URL, url)
    return curl.perform_rb()
"""
TIMER = """
import sys, time
for line in sys.stdin:
    start = time.process_time()
    size = len(fetch(line.strip()))
    print(time.process_time() - start, size, flush=True)
"""


@contextmanager
def nginx(folder, pages):
    root = trustme.CA(key_type=trustme.KeyType.RSA)
    root.cert_pem.write_to_path(folder / "root.pem")
    site = root.create_child_ca(key_type=trustme.KeyType.RSA).issue_cert("localhost", key_type=trustme.KeyType.RSA)
    site.private_key_and_cert_chain_pem.write_to_path(folder / "site.pem")
    for number, page in enumerate(pages):
        (folder / f"{number}.gz").write_bytes(gzip.compress(page, 5))
    (folder / "nginx.conf").write_text(NGINX)
    with subprocess.Popen(["nginx", "-e", "stderr", "-p", folder, "-c", "nginx.conf"]) as server:
        try:
            while server.poll() is None and not (folder / "nginx.pid").exists():
                time.sleep(0.05)
            yield
        finally:
            server.terminate()


def start_worker(python, code, folder):
    environment = {**os.environ, "SSL_CERT_FILE": str(folder / "root.pem"), "SSL_CERT_DIR": ""}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([python, "-c", code + TIMER], env=environment, cwd=folder, text=True, bufsize=1, **pipes)


def seconds_for(worker, url, page):
    print(url, file=worker.stdin)
    seconds, size = worker.stdout.readline().split()
    assert int(size) == len(page), url
    return float(seconds)


def compare(workers, site, pages, rounds):
    """For each worker, the mean over the pages of the median round, in ms. The workers take turns at each fetch."""
    times = {name: [[] for _ in pages] for name in workers}
    for turn in range(rounds):
        for number, page in enumerate(pages):
            for name in sorted(workers, reverse=bool(turn % 2)):
                times[name][number].append(seconds_for(workers[name], f"{site}/{number}", page))
    return {name: statistics.mean(map(statistics.median, found)) * 1000 for name, found in times.items()}


def main(pages_folder, other, rounds="7"):
    # A page that leads elsewhere would cost more than one request.
    pages = [page for page in saved_pages(Path(pages_folder)).values() if b"refresh" not in page[:32_768].lower()]
    pages = pages[:: max(len(pages) // PAGES, 1)][:PAGES]
    print(f"{len(pages)} pages of {statistics.mean(map(len, pages)) / 1000:.0f} kB on average, sent with gzip")
    programs = {"this": (sys.executable, PAGEWATCH), "other": (Path(other).absolute() / ".venv/bin/python", PAGEWATCH)}
    if importlib.util.find_spec("pycurl"):
        programs["libcurl"] = (sys.executable, LIBCURL)
    with tempfile.TemporaryDirectory() as name, loopback_only(), nginx(Path(name), pages), ExitStack() as stack:
        workers = {key: stack.enter_context(start_worker(*program, Path(name))) for key, program in programs.items()}
        for label, site in SITES.items():
            costs = compare(workers, site, pages, int(rounds))
            figures = ", ".join(f"{key} {cost:.2f} ms" for key, cost in costs.items())
            print(f"{label}: {figures}; this / other = {costs['this'] / costs['other']:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""A real Gitea on loopback, filled through its own API."""

import base64
import json
import os
import socket
import subprocess
from contextlib import contextmanager
from urllib.request import Request, urlopen

from conftest import wait_for

USER, PASSWORD = "loader", "gitea-password-71c4"
SETTINGS = """
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[api]
MAX_RESPONSE_ITEMS = 4
DEFAULT_PAGING_NUM = 4
"""


class Gitea:
    def __init__(self, url):
        self.url = url
        self.authorization = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        self.token = self.call("POST", f"users/{USER}/tokens", name="tests", scopes=["all"])["sha1"]
        self.authorization = f"token {self.token}"

    def call(self, method, path, **fields):
        headers = {"Authorization": self.authorization, "Content-Type": "application/json"}
        with urlopen(Request(f"{self.url}/{path}", json.dumps(fields).encode(), headers, method=method)) as response:
            return json.loads(response.read() or "null")


@contextmanager
def gitea_server(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    folder.mkdir()
    (folder / "app.ini").write_text(SETTINGS.format(port=port, folder=folder))
    command = ["gitea", "--work-path", folder, "--config", folder / "app.ini"]
    run = {"env": os.environ | {"HOME": str(folder)}, "stdout": subprocess.DEVNULL}
    if os.geteuid() == 0:
        # Gitea refuses to run as root unless its settings say so.
        (folder / "app.ini").write_text("I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true\n" + (folder / "app.ini").read_text())
    subprocess.run([*command, "migrate"], check=True, **run)
    account = ["--username", USER, "--password", PASSWORD, "--email", "loader@example.com", "--admin"]
    subprocess.run([*command, "admin", "user", "create", *account, "--must-change-password=false"], check=True, **run)

    def listening():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([*command, "web"], stderr=subprocess.DEVNULL, **run) as server:
        try:
            wait_for(listening, server)
            yield Gitea(f"http://127.0.0.1:{port}/api/v1")
        finally:
            server.kill()

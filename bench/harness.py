"""What the benchmarks and the fault campaign share: the demo API, cold processes, and the check of a table."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.request import urlopen

ROOT = Path(__file__).resolve().parent.parent
LAUNCHER = ROOT / "bin" / "saltworks"
ASSET = "events:1.0:1:/"
TABLE = "events/1.0/1/data"
CONNECTIONS = 32
QUARTER = {"from": "2024-01-01", "to": "2024-04-01"}
CHECKSUM = "id * clicks + crc32(landingPage)"

Command = Sequence[str | Path]


def get(url: str, body: Any = None) -> Any:
    with urlopen(url, None if body is None else json.dumps(body).encode()) as response:
        return json.load(response)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def classpath() -> str:
    return subprocess.check_output([LAUNCHER, "classpath"], text=True).strip()


@contextmanager
def demo_api() -> Iterator[str]:
    """Its address. Saltworks is built by then."""
    subprocess.run([LAUNCHER, "--version"], check=True, stdout=subprocess.DEVNULL)
    port = free_port()
    with subprocess.Popen([str(LAUNCHER), "demo", "--api", str(port)], stderr=subprocess.PIPE, text=True) as server:
        try:
            if not server.stderr or not any("Serving" in line for line in server.stderr):
                raise SystemExit("The demo API did not start. Try: bin/saltworks demo --api")
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


@dataclass(frozen=True)
class Load:
    """Seeded events on the demo API, as dev.saltworks.demo.Loads describes them."""

    url: str
    records: int
    customers: int

    @staticmethod
    def on(api: str, **shape: int) -> "Load":
        return Load(f"{api}/loads/{get(f'{api}/loads', shape)['load']}", shape["records"], shape.get("customers", 1))

    def checksum(self) -> int:
        return int(get(f"{self.url}/checksum"))

    def job(self, route: str = "events", page: int = 1000) -> dict[str, Any]:
        offsets = {"ms.pagination": {"initialvalues": [0, page]}}
        paging: dict[str, dict[str, Any]] = {
            "events": offsets | {"ms.total.count.field": "total", "sw.time.field": "occurredAt"},
            "feed": {"ms.session.key.field": {"name": "next"}, "sw.time.field": "occurredAt"},
            "pages": offsets,
        }
        position = {"name": "cursor", "type": "session"} if route == "feed" else {"name": "offset", "type": "pagestart"}
        return (
            customers_job(self.customers, position, {"name": "limit", "value": str(page)})
            | paging[route]
            | {
                "ms.source.uri": f"{self.url}/customers/{{{{customerId}}}}/{route}",
                "ms.data.field": "results",
                "sw.connections": CONNECTIONS,
            }
        )


def source_file(load: Load, streams: dict[str, Any]) -> dict[str, Any]:
    """Streams of the load's customers, whose paths start with the customer's number."""
    defaults = {"records": "results", "key": "id", "params": {"limit": 1000}}
    url = f"{load.url}/customers"
    return {"source": "bench", "url": url, "connections": CONNECTIONS, "defaults": defaults, "streams": streams}


def customers_job(customers: int, *parameters: dict[str, str]) -> dict[str, Any]:
    bounds = [
        {"name": name, "type": "watermark", "value": value, "format": "datetime", "pattern": "yyyy-MM-dd'T'HH:mm:ss'Z'"}
        for name, value in (("from", "low"), ("to", "high"))
    ]
    return {
        "sw.asset": ASSET,
        "ms.watermark": [
            {"name": "system", "type": "datetime", "range": QUARTER},
            {"name": "customerId", "type": "unit", "units": list(range(1000, 1000 + customers))},
        ],
        "ms.parameters": [*bounds, *parameters],
        "extract.primary.key.fields": "id",
    }


def timed(command: Command, heap: str = "") -> tuple[float, str]:
    """The seconds of a whole process, and what it printed."""
    environment = os.environ | ({"SALTWORKS_JAVA_OPTS": f"-Xmx{heap}"} if heap else {})
    began = time.monotonic()
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{command[1]} failed:\n{done.stderr[-4000:]}")
    return time.monotonic() - began, done.stdout


def saltworks(verb: str, job: dict[str, Any], lake: Path, heap: str = "") -> tuple[float, Any]:
    """The seconds of a job's verb, and its result."""
    file = lake.with_suffix(".json")
    file.write_text(json.dumps(job))
    seconds, out = timed([LAUNCHER, verb, file, "--lake", lake, "--json"], heap)
    return seconds, json.loads(out)


def require_rows(lake: Path, records: int, checksum: int, table: str = "events") -> None:
    """Ends the program unless the table, as SQL names it, has exactly the source's rows."""
    query = f"SELECT count(*) n, count(DISTINCT id) ids, sum({CHECKSUM}) checksum FROM {table}"
    [found] = json.loads(timed([LAUNCHER, "sql", query, "--lake", lake, "--json"])[1])["rows"]
    wanted = {"n": records, "ids": records, "checksum": checksum}
    if found != wanted:
        raise SystemExit(f"{table} in {lake} has {found}, and the source {wanted}.")

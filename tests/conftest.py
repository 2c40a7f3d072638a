"""What the end-to-end tests share: the real launcher on a lake of its own, and servers on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest
from customers import CustomersApi, table_rows

ROOT = Path(__file__).parent.parent
LAUNCHER = ROOT / "bin" / "saltworks"
TOOLS = ROOT / ".tools"
NODE_MODULES = TOOLS / "npm" / "node_modules"
# These runs are short: neither the optimizing compiler nor verifying Spark's classes would pay for itself.
QUICK_JVM = (
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m"
    " -XX:+UnlockDiagnosticVMOptions -XX:-PrintWarnings -XX:-BytecodeVerificationRemote"
)
ASSET = "events:1.0:1:/"
DELTA = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
}
# A worker takes a whole file. One of these, begun last, would run alone for minutes.
SLOWEST_FILES = ("test_clusters.py", "test_pipelines.py", "test_packaging.py", "test_emr.py", "test_local_tables.py")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name not in SLOWEST_FILES)


class Saltworks:
    """Runs bin/saltworks from a folder outside the checkout."""

    def __init__(self, folder):
        self.folder = folder
        self.lake = folder / "lake"
        self.table = self.lake / "events" / "1.0" / "1" / "data"
        self.environment = os.environ | {
            "SALTWORKS_LAKE": str(self.lake),
            "SALTWORKS_LOG": str(folder / "spark.log"),
            "SALTWORKS_JAVA_OPTS": f"{QUICK_JVM} -Xmx2g",
            "MAVEN_OPTS": QUICK_JVM,
        }
        self.started = []

    def without_archive(self):
        """For another copy of Saltworks, which would take a minute to make its own."""
        self.environment["SALTWORKS_ARCHIVE"] = "off"

    def job(self, properties, name="job.json"):
        (self.folder / name).write_text(json.dumps({"sw.asset": ASSET} | properties))
        return name

    def start(self, *words, launcher=LAUNCHER, stderr=subprocess.PIPE):
        process = subprocess.Popen(
            [launcher, *words], cwd=self.folder, env=self.environment, stdout=subprocess.PIPE, stderr=stderr, text=True
        )
        self.started.append(process)
        return process

    def run(self, *words, code=0, launcher=LAUNCHER):
        return self.finish(self.start(*words, launcher=launcher), code)

    def finish(self, process, code=0):
        out, err = process.communicate(timeout=600)
        assert process.returncode == code, out + err
        return out, err

    def ingest(self, job, *words):
        return json.loads(self.run("ingest", job, "--json", *words)[0])

    def rows(self, fields):
        return table_rows(self.lake, "events", fields)


class Etl(Saltworks):
    """Runs etl.py from a folder outside the checkout, with a Spark that is set up for short runs and no cloud."""

    def __init__(self, folder):
        super().__init__(folder)
        self.command = [sys.executable, ROOT / "etl.py"]
        foreign = ("AWS_", "DATABRICKS_", "SPARK_", "PYSPARK_", "HADOOP_", "SALTWORKS_HOME", "PYTHONPATH")
        self.environment = {key: value for key, value in self.environment.items() if not key.startswith(foreign)} | {
            "SPARK_HOME": str(Path(find_spec("pyspark").origin).parent),
            "SPARK_CONF_DIR": str(folder / "conf"),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_SCALA_VERSION": "2.12",
            "PYSPARK_PYTHON": sys.executable,
            "JAVA_TOOL_OPTIONS": QUICK_JVM,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "DATABRICKS_CONFIG_FILE": os.devnull,
        }
        self.spark_defaults({})

    def spark_defaults(self, settings):
        quick = {
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": 2,
            "spark.databricks.delta.snapshotPartitions": 1,
        }
        self.write("conf/spark-defaults.conf", "".join(f"{key} {value}\n" for key, value in (quick | settings).items()))

    def write(self, name, content):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))
        return name

    def profile(self, name, **options):
        """One of the shipped profiles with other job_run_options, of which None takes one out."""
        profile = json.loads((ROOT / "config" / "profiles" / f"{name}.json").read_text())
        merged = profile.get("job_run_options", {}) | options
        profile["job_run_options"] = {key: value for key, value in merged.items() if value is not None}
        self.write(f".profiles/{name}.json", profile)

    def python_app(self, name, code, version="1.0"):
        self.write(f"apps/{name}/manifest.json", {"name": name, "version": version})
        self.write(f"apps/{name}/main.py", code)

    def begin(self, action, app, *words):
        return self.start(*self.command[1:], "-a", action, "-p", app, *words, launcher=self.command[0])

    def text(self, action, app, *words, code=0):
        out, self.err = self.finish(self.begin(action, app, *words), code)
        return out

    def result(self, action, app, *words, code=0):
        return json.loads(self.text(action, app, *words, code=code))

    def refusal(self, action, app, *words):
        [error] = self.result(action, app, *words, code=2)["errors"]
        assert error in self.err
        assert "Traceback" not in self.err
        return error

    def deploy(self, app, *words):
        self.result("build", app)
        return self.result("deploy", app, *words)


@pytest.fixture
def saltworks(tmp_path):
    runner = Saltworks(tmp_path)
    yield runner
    end(*runner.started)


@pytest.fixture
def etl(tmp_path):
    runner = Etl(tmp_path)
    yield runner
    end(*runner.started)


@pytest.fixture
def api():
    with CustomersApi() as server:
        yield server


@pytest.fixture(scope="session")
def ads():
    """The demo API's address."""
    with serving([LAUNCHER, "demo", "--api", "PORT"]) as address:
        yield address


def project(folder):
    """A user's folder with the example pipelines in it."""
    for part in ("config", "sql"):
        shutil.copytree(ROOT / part, folder / part)
    return Saltworks(folder)


def end(*processes):
    """Kills those that are left, with all that they started."""
    for process in processes:
        if process.poll() is None:
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            process.kill()
        process.communicate()


def delta_jars():
    """Those of the embedded Spark, which fit any Spark 3.5."""
    jars = subprocess.check_output([LAUNCHER, "classpath"], text=True).strip().split(":")
    return [jar for jar in jars if Path(jar).name.startswith("delta-")]


def tool_jars(folder):
    jars = sorted(map(str, (TOOLS / folder).glob("*.jar")))
    assert jars, "bin/test installs them"
    return jars


def wait_for(condition, process):
    deadline = time.monotonic() + 180
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline, "it never came to pass"
        time.sleep(0.02)


@contextmanager
def serving(command, folder=None):
    """Starts a server's command on a free port, which stands in it as PORT, and gives its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def listening():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    words = [str(port) if word == "PORT" else word for word in command]
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(listening, server)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()

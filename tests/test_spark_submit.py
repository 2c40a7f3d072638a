"""One jar on real Spark distributions."""

import json
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from clouds import spark4_environment
from conftest import DELTA, LAUNCHER, delta_jars, tool_jars, wait_for
from customers import table_rows

CONNECTIONS = 4


def executors_of(run):
    found = []
    for child in psutil.Process(run.pid).children(recursive=True):
        # spark-submit's scripts leave a child that has ended.
        with suppress(psutil.NoSuchProcess):
            found += [child] if any(word.endswith("ExecutorBackend") for word in child.cmdline()) else []
    return found


def test_two_executors_share_the_huge_unit_and_the_connections_and_one_may_die(etl, api):
    both = {"spark.cores.max": 2, "spark.scheduler.minRegisteredResourcesRatio": 1, "spark.executor.memory": "600m"}
    etl.profile("spark-submit", master="local-cluster[2,1,1024]", packages=None, jars=delta_jars(), conf=DELTA | both)
    etl.deploy("ingest", "-f", "spark-submit")
    api.sizes["huge"] = 1200
    job = etl.write("calls.json", api.job() | {"sw.connections": CONNECTIONS})
    pages, killed = Counter(), threading.Event()

    def during_request(request):
        """Until both executors are well into the huge unit, notes whose request it is and answers slowly."""
        if request.query["customer"] == "huge" and not killed.is_set():
            for executor in executors_of(run):
                if any(link.laddr.port == request.client_address[1] for link in executor.net_connections("tcp")):
                    pages[executor] += 1
            time.sleep(0.2)
        time.sleep(0.02)

    api.during_request = during_request
    run = etl.begin("run", "ingest", "-f", "spark-submit", "--run-args", job)
    wait_for(lambda: len(pages) == 2 and min(pages.values()) >= 8, run)
    killed.set()
    next(iter(pages)).kill()
    assert pages.total() < 120, "the fetch was over"
    result = json.loads(etl.finish(run)[0])

    assert api.most_in_flight == CONNECTIONS
    assert (result["status"], result["skew"]["splitUnits"]) == ("succeeded", 1)
    assert api.asked > result["requests"], "the dead executor's pages were read again"
    assert table_rows(etl.lake) == api.rows()


def test_plain_spark_submit_on_spark_4_needs_only_the_jar(etl, api):
    etl.spark_defaults(DELTA)
    etl.environment = spark4_environment(etl)
    jar = subprocess.check_output([LAUNCHER, "jar"], text=True).strip()
    job = api.job() | {"job.name": "calls"}
    flags = ["--master", "local[2]", "--jars", ",".join(tool_jars("delta4"))]
    words = ["--app", "ingest", "--input", json.dumps(job), "--output", "result.json", "--lake", "lake"]

    out, err = etl.run(*flags, jar, *words, launcher=Path(etl.environment["SPARK_HOME"], "bin", "spark-submit"))

    assert "Spark version 4.1.2" in err
    assert json.loads(out) == json.loads((etl.folder / "result.json").read_text())
    assert table_rows(etl.lake) == api.rows()


def test_the_local_engine_under_spark_submit_commits_by_spark(etl, api):
    etl.spark_defaults({"spark.master": "local[2]", "spark.driver.extraClassPath": ":".join(delta_jars())})
    jar = subprocess.check_output([LAUNCHER, "jar"], text=True).strip()
    words = ["--app", "ingest", "--input", etl.write("calls.json", api.job() | {"sw.engine": "local"})]

    result = json.loads(etl.run(jar, *words, launcher=Path(etl.environment["SPARK_HOME"], "bin", "spark-submit"))[0])

    assert (result["engine"], result["handedToSpark"]) == ("local", "the clusters' jar has no local writer")
    assert table_rows(etl.lake) == api.rows()

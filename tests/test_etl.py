"""etl.py without Spark: its files, its dry runs and its refusals."""

import json
import os
import shlex
import threading
import zipfile
from datetime import date
from pathlib import Path

import pytest
from conftest import LAUNCHER, QUICK_JVM

import saltworks
from saltworks.display import redacted
from saltworks.errors import RefusedError
from saltworks.jsonfile import read_object
from saltworks.run_input import input_files
from saltworks.storage import Hadoop


def command(etl, app, *words):
    return shlex.split(etl.text("run", app, "--dry-run", *words))


def after(flag, words):
    return words[words.index(flag) + 1]


def test_versions_are_deployed_side_by_side_and_run_takes_the_builds_unless_told(etl):
    etl.write("elsewhere.json", {"builds_dir": "out", "profiles_dir": "mine"})
    etl.write("mine/shared.json", {"platform": "local", "deploy_base": "base"})
    flags = ("-c", "elsewhere.json", "-f", "shared")
    etl.write("apps/hello/.env", "SECRET=1")
    for version in ("1.0", "2.0"):
        etl.python_app("hello", f"# {version}", version)
        etl.result("build", "hello", *flags)
        etl.result("deploy", "hello", *flags)

    base = etl.folder / "base" / "hello"
    assert sorted(os.listdir(base / "1.0")) == ["app.zip", "job_loader.py", "lib.zip", "manifest.json"]
    with zipfile.ZipFile(base / "1.0" / "app.zip") as app:
        assert (app.namelist(), app.read("main.py")) == (["main.py", "manifest.json"], b"# 1.0")
    assert after("--deployment", command(etl, "hello", *flags)) == str(base / "2.0")
    assert after("--deployment", command(etl, "hello", *flags, "-v", "1.0")) == str(base / "1.0")
    assert "hello 3.0 is not deployed" in etl.refusal("run", "hello", *flags, "-v", "3.0")


def test_a_dry_run_writes_nothing(etl):
    before = set(etl.folder.rglob("*"))
    assert "write .builds/count-rows/app.jar" in etl.text("build", "count-rows", "--dry-run")
    assert ".deployments/count-rows/1.0.0/app.jar" in etl.text("deploy", "count-rows", "--dry-run")
    assert command(etl, "ingest")[:3] == [str(LAUNCHER.resolve()), "run", "ingest"]
    assert set(etl.folder.rglob("*")) == before


def test_the_local_lake_is_the_flags_then_the_environments_then_the_configs(etl):
    def lake(*words):
        return Path(after("--lake", command(etl, "ingest", *words))).relative_to(etl.folder).name

    etl.environment["SALTWORKS_LAKE"] = "set"
    etl.write("config/config.json", {"lake": "configured"})
    assert (lake("--lake", "flagged"), lake()) == ("flagged", "set")
    del etl.environment["SALTWORKS_LAKE"]
    assert lake() == "configured"
    etl.write("config/config.json", {})
    assert lake() == "lake"


def test_cluster_mode_waits_for_its_driver_and_a_users_text_stays_one_word(etl):
    etl.environment["NOTE"] = odd = "a \"b\"; $(touch c) 'd' {{e}}"
    conf = {"spark.note": "${env:NOTE}", "spark.jars": "/x.jar", "spark.hadoop.fs.s3a.secret.key": "hunter2"}
    etl.profile("spark-submit", master="spark://example.com:7077", deploy_mode="cluster", conf=conf)

    words = command(etl, "count-rows", "-f", "spark-submit")

    assert (after("--deploy-mode", words), after("--app", words)) == ("cluster", "com.example.CountRows")
    assert after("--jars", words) == f"{etl.folder}/.deployments/count-rows/1.0.0/app.jar,/x.jar"
    assert {f"spark.note={odd}", "spark.standalone.submit.waitAppCompletion=true"} <= set(words)
    assert "spark.hadoop.fs.s3a.secret.key=***" in words
    assert any(word.startswith("spark.driver.extraJavaOptions=--add-opens=") for word in words)


def test_secrets_are_hidden_by_their_names_and_in_urls():
    shown = redacted({"API_TOKEN": "a", "db": "postgres://me:b@host/db", "words": ["x=-Dpassword=c", "spark.n=1"]})
    assert shown == {"API_TOKEN": "***", "db": "postgres://me:***@host/db", "words": ["x=-Dpassword=***", "spark.n=1"]}


@pytest.mark.parametrize(
    ("file", "content", "words", "fault"),
    [
        ("config.json", '{"apps_dir": }', [], "config.json is not valid JSON at line 1, column 14"),
        ("config.json", {"app_dir": "x"}, [], 'Did you mean "apps_dir"?'),
        ("config.json", {"apps_dir": 7}, [], "apps_dir must be one line of text"),
        ("x", "", ["-c", "absent.json"], "There is no file absent.json"),
        ("x", "", ["-f", "emrr"], 'Did you mean "emr"?'),
        ("x", "", ["-f", "emr"], "needs SALTWORKS_BUCKET, SALTWORKS_EMR_CLUSTER from the environment"),
        ("x", "", ["-f", "spark-submit"], "hello 1.0 is not deployed"),
        ("x", "", ["-v", "../other"], "cannot be used"),
        ("x", "", ["-p", "ingets"], 'Did you mean "ingest"?'),
        ("x", "", ["-p", "ingest", "-v", "9"], "has ingest only as"),
        ("x", "", ["-a", "deploy"], "Run first: etl.py -a build -p hello"),
        ("x", "", ["-a", "bundle"], "A bundle is for Databricks"),
        ("x", "", ["--cli-mode"], "Unrecognized arguments: --cli-mode"),
        ("p.json", {"platform": "EMR"}, ["-f", "p.json"], 'Did you mean "emr"?'),
        ("p.json", {"platform": "emr"}, ["-f", "p.json"], "deploy_base must be on S3"),
        ("p.json", {"platform": "local", "job_run_options": {"conff": {}}}, ["-f", "p.json"], "job_run_options.conff"),
        ("p.json", '{"platform": {{ "a" | file }}}', ["-f", "p.json"], "Jinja is not rendered"),
        ("p.json", {"deployer": {"class": "a.B"}, "job_submitter": {}}, ["-f", "p.json"], "is not supported"),
        ("in.json", "[1]", ["--run-args", "in.json"], "is not a JSON object"),
        ("in.json", '{"a": 1, "a": 2}', ["--run-args", "in.json"], '"a" is set twice'),
        ("apps/hello/manifest.json", {"version": 1.0}, [], "version must be one line of text"),
        ("apps/hello/manifest.json", {"version": "1", "class": "a.B"}, [], "has no Java file"),
    ],
)
def test_bad_input_is_refused_with_its_cause(etl, file, content, words, fault):
    etl.python_app("hello", "")
    etl.write(file, content)
    assert fault in etl.refusal("run", "hello", *words)


def test_a_build_that_fails_leaves_the_last_one(etl):
    etl.python_app("hello", "# good")
    etl.result("build", "hello")
    built = (etl.folder / ".builds" / "hello" / "app.zip").read_bytes()
    etl.write("apps/hello/requirements.txt", "./no-such-folder")
    etl.environment["PIP_NO_INDEX"] = "1"
    assert "pip could not install" in etl.result("build", "hello", code=1)["errors"][0]
    assert (etl.folder / ".builds" / "hello" / "app.zip").read_bytes() == built


def test_a_missing_spark_or_sdk_says_what_to_install(etl):
    etl.python_app("hello", "")
    etl.result("build", "hello")
    etl.command.insert(1, "-S")
    etl.environment |= {"SPARK_HOME": str(etl.folder), "SALTWORKS_BUCKET": "b", "SALTWORKS_EMR_CLUSTER": "j-1"}
    assert "pip install pyspark" in etl.refusal("run", "hello")
    assert "pip install boto3" in etl.refusal("deploy", "hello", "-f", "emr")


@pytest.mark.parametrize("encoding", ["utf-16", "windows-1252"])
def test_only_a_job_may_be_in_another_encoding_than_utf8(tmp_path, encoding):
    file = tmp_path / "a.json"
    file.write_bytes('{"job": {"job.name": "crème"}}'.encode(encoding))
    assert json.loads(input_files(file, True, "/run", True)["input.json"]) == {"job": {"job.name": "crème"}}
    with pytest.raises(RefusedError, match=r"a\.json is not UTF-8 text"):
        read_object(file)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_json_may_have_comments_and_trailing_commas(tmp_path, encoding):
    text = '// note\r\n{"url": "s3://crème/#a,]", /* b */ "list": [1,],\r\n}'
    (tmp_path / "a.json").write_bytes(text.encode(encoding))
    assert read_object(tmp_path / "a.json") == {"url": "s3://crème/#a,]", "list": [1]}


def test_an_input_keeps_its_numbers_and_a_job_travels_under_its_own_name(tmp_path):
    exact = tmp_path / "exact.json"
    exact.write_text('{"n": 0.12345678901234567890123}')
    assert input_files(exact, False, "s3://b/run", False) == {"input.json": exact.read_bytes()}

    job = tmp_path / "calls.pull"
    job.write_text("ms.source.uri=https://example.com/#x")
    for arguments in (job, {"job": str(job)}):
        assert input_files(arguments, True, "s3://b/run", False) == {
            "job/calls.pull": job.read_bytes(),
            "input.json": b'{"job": "s3://b/run/job/calls.pull"}',
        }
        assert json.loads(input_files(arguments, True, "/run", True)["input.json"]) == {"job": str(job)}


def test_other_file_systems_go_through_hadoops_own_shell(etl, monkeypatch):
    etl.write("conf/core-site.xml", "<configuration/>")
    java = f'java {QUICK_JVM} -cp "{etl.folder}/conf:{etl.environment["SPARK_HOME"]}/jars/*"'
    etl.write("bin/hadoop", f'#!/bin/sh\nshift\nexec {java} org.apache.hadoop.fs.FsShell "$@"')
    (etl.folder / "bin" / "hadoop").chmod(0o755)
    monkeypatch.setenv("PATH", str(etl.folder / "bin"), prepend=":")
    file = (etl.folder / "runs" / "1" / "input.json").as_uri()
    assert Hadoop().read(file) is None
    Hadoop().write(file, b"{}")
    assert Hadoop().read(file) == b"{}"


def test_submit_returns_the_applications_result_and_every_refusal_as_a_dict(etl, monkeypatch):
    monkeypatch.chdir(etl.folder)
    monkeypatch.setattr(os, "environ", etl.environment)
    result = saltworks.submit("ingest", {"job.name": "calls", "ms.source.uri": "example.com"})
    assert (result["status"], result["errors"][0].split(":")[0]) == ("refused", "ms.source.uri")
    assert "is not JSON" in saltworks.submit("ingest", {"now": date(2024, 6, 1)})["errors"][0]
    assert saltworks.submit("ingest", profile="nonesuch")["status"] == "refused"

    stop = threading.Event()
    stop.set()
    assert saltworks.submit("ingest", stop=stop)["errors"] == ["The run was stopped before it began."]

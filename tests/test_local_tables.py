"""What the local engine writes, as other engines read it."""

import json
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import boto3
import pyarrow.dataset
import pyarrow.parquet
import pytest
from clouds import spark4_environment
from conftest import ASSET, DELTA, ROOT, Saltworks, delta_jars, end, serving, tool_jars
from deltalake import DeltaTable, QueryBuilder
from loopback import Loopback

sys.path.append(str(ROOT / "bench"))
import postgres

LONG_TEXT = "\U0001f600" * 31
TYPES = f"""
CREATE TABLE t AS SELECT
  n::bigint id, n * 0.1::float8 ratio, n % 2 = 0 flag, ((n - 150) * 0.01)::numeric(5, 2) small,
  (n - 150 + 1e-8)::numeric(18, 8) medium, (n - 150 + 1e25 + 1e-10)::numeric(38, 10) AS large,
  '{LONG_TEXT}' || chr(97 + n / 100) || lpad(n::text, 3, '0') AS text, date '1500-01-01' + n * 1000 AS day,
  timestamptz '1969-12-31 23:58:00.000001Z' + n * interval '1.000001 s' AS instant,
  timestamp '1500-06-01 00:00:00.9995' + n * interval '1 day' AS clock,
  int4send(n) AS bytes, CASE WHEN n % 3 > 0 THEN ARRAY[n, NULL] END AS list
FROM generate_series(0, 299) n
"""
BOUNDED = ["id", "ratio", "small", "medium", "large", "text", "day", "instant", "clock"]
NESTED = {"a": {"b": {"n": -1}, "items": [{"tags": ["x", None]}, None, {"tags": []}]}}


def scalars(n):
    return {
        "id": n,
        "ratio": n * 0.1,
        "flag": n % 2 == 0,
        "small": Decimal(n - 150) / 100,
        "medium": n - 150 + Decimal("1e-8"),
        "large": Decimal(f"{n - 150 + 10**25}.0000000001"),
        "text": f"{LONG_TEXT}{chr(97 + n // 100)}{n:03}",
        "day": date(1500, 1, 1) + timedelta(days=n * 1000),
        "instant": datetime(1969, 12, 31, 23, 58, 0, 1, UTC) + timedelta(seconds=n, microseconds=n),
        "clock": datetime(1500, 6, 1, 0, 0, 0, 999_500) + timedelta(days=n),
        "bytes": n.to_bytes(4),
        "list": [n, None] if n % 3 else None,
    }


EXPECTED = [scalars(n) | {"a": None} for n in range(300)] + [dict.fromkeys(scalars(0)) | {"id": 1000} | NESTED]
# The lowest and the highest value of the first file, with the id of their row.
PROBES = [(column, str(scalars(n)[column]), n) for column in BOUNDED for n in (0, 99)] + [("a.b.n", "-1", 1000)]


class Nested(Loopback):
    n = -1

    def answer(self, request):
        return 200, [{"id": 1000, "a": NESTED["a"] | {"b": {"n": self.n}}}]


def load_nested(saltworks, times, *settings):
    """Each run after the first changes the row and the retention, and so makes two commits."""
    with Nested() as api:
        job = saltworks.job({"ms.source.uri": api.url, "extract.primary.key.fields": "id"}, "nested.json")
        for days in range(times):
            api.n = days - times
            words = ["ingest", job, "--json", f"--now={2020 + days}-01-01", f"--set=sw.retention.days={days + 1}"]
            assert json.loads(saltworks.run(*settings, *words)[0])["handedToSpark"] is None


def content(arrow):
    return sorted(arrow.select(list(EXPECTED[0])).to_pylist(), key=lambda row: row["id"])


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Of every type, in four files. The commits before its checkpoint are gone."""
    saltworks = Saltworks(tmp_path_factory.mktemp("types"))
    load_nested(saltworks, 5)
    with postgres.database(TYPES) as url:
        job = {"ms.source.uri": url, "ms.jdbc.statement": "select * from t order by id", "sw.file.rows": 100}
        assert saltworks.ingest(saltworks.job(job | {"extract.primary.key.fields": "id"}))["handedToSpark"] is None
    for version in range(10):
        (saltworks.table / "_delta_log" / f"{version:020}.json").unlink()
    yield saltworks.table
    end(*saltworks.started)


def file_of(table, row):
    names = [Path(uri).name for uri in DeltaTable(table).file_uris()]
    return next(name for name in names if row in pyarrow.parquet.read_table(table / name)["id"].to_pylist())


def test_delta_rs_reads_every_type_and_skips_files_without_missing_a_row(table):
    delta = DeltaTable(table)
    query = QueryBuilder().register("t", delta)

    assert content(delta.to_pyarrow_table()) == EXPECTED
    for column, _, row in PROBES[:-1]:
        matches = pyarrow.dataset.field(column) == pyarrow.scalar(
            EXPECTED[row][column], delta.to_pyarrow_dataset().schema.field(column).type
        )
        assert delta.to_pyarrow_dataset().to_table(filter=matches)["id"].to_pylist() == [row], column
        assert len(list(delta.to_pyarrow_dataset().get_fragments(matches))) <= 2, column
    for condition, rows in {"a.b.n = -1": 1, "day IS NULL": 1, "id >= 99 AND id <= 100": 2}.items():
        assert query.execute(f"SELECT id FROM t WHERE {condition}").read_all().num_rows == rows


@pytest.mark.parametrize("version", [3, 4])
def test_spark_reads_every_type_and_skips_files_without_missing_a_row(table, etl, version):
    etl.spark_defaults(DELTA | {"spark.master": "local[2]", "spark.sql.codegen.wholeStage": "false"})
    etl.environment = spark4_environment(etl) if version == 4 else etl.environment
    jars = ",".join(tool_jars("delta4") if version == 4 else delta_jars())
    words = [Path(__file__).with_name("delta_reader.py"), table, "copy", json.dumps([probe[:2] for probe in PROBES])]

    out, _ = etl.run("--jars", jars, *words, launcher=Path(etl.environment["SPARK_HOME"], "bin", "spark-submit"))

    assert content(pyarrow.parquet.read_table(etl.folder / "copy")) == EXPECTED
    read = json.loads(next(line for line in out.splitlines() if line.startswith("[[")))
    for (column, _, row), files in zip(PROBES, read, strict=True):
        assert file_of(table, row) in files, column
        assert len(files) <= 2, column


def test_a_lake_on_s3_is_merged_checkpointed_and_read_without_spark(saltworks):
    with serving(["moto_server", "--host", "127.0.0.1", "--port", "PORT"]) as moto:
        s3 = boto3.client("s3", "us-east-1", endpoint_url=moto, aws_access_key_id="a", aws_secret_access_key="b")
        s3.create_bucket(Bucket="lake")
        saltworks.environment |= {
            "SALTWORKS_LAKE": "s3a://lake/my lake",
            "SALTWORKS_CLASSPATH": ":".join(tool_jars("s3")),
        }
        hadoop = {"endpoint": moto, "path.style.access": "true", "access.key": "a", "secret.key": "b"}
        settings = [f"-Dspark.hadoop.fs.s3a.{key}={value}" for key, value in hadoop.items()]
        load_nested(saltworks, 6, *settings)
        saltworks.environment["SALTWORKS_JAVA_OPTS"] += " -Xlog:class+load:classes.log"

        out, _ = saltworks.run(*settings, "cat", ASSET)

        for key in (each["Key"] for each in s3.list_objects_v2(Bucket="lake")["Contents"]):
            if key.endswith((".parquet", "_last_checkpoint", f"{10:020}.json")):
                (saltworks.folder / key).parent.mkdir(parents=True, exist_ok=True)
                s3.download_file("lake", key, saltworks.folder / key)

    assert json.loads(out)["a"] == NESTED["a"]
    assert "org.apache.spark.SparkContext " not in (saltworks.folder / "classes.log").read_text()
    copy = DeltaTable(saltworks.folder / "my lake/events/1.0/1/data")
    assert copy.to_pyarrow_table()["a"].to_pylist() == [NESTED["a"]]

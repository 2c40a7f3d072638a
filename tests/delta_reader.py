"""For spark-submit: copies a Delta table to Parquet, and prints the files that are read for each probe's value."""

import json
import sys

from pyspark.sql import SparkSession, functions

table, copy, probes = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
spark = SparkSession.builder.config("spark.sql.session.timeZone", "UTC").getOrCreate()
spark.conf.set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED")
rows = spark.read.format("delta").load(table)
rows.write.parquet(copy)


def files(column, text):
    value = functions.lit(text).cast(rows.select(column).schema[0].dataType)
    return [name.split("/")[-1] for name in rows.where(functions.col(column) == value).inputFiles()]


print(json.dumps([files(*probe) for probe in probes]))

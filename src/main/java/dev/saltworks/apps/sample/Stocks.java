package dev.saltworks.apps.sample;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** Stock-like tables, in which every value follows from the seed and the row's number. */
record Stocks(SparkSession spark, long seed, int days) {
    static final String HOT = "AB";
    static final String RIGHT_HOT = "CD";
    static final String FIRST_DAY = "2024-01-01";

    private static final int SYMBOLS = 275;
    /** Quotes per day. The first symbols get two, which is a mild skew. */
    private static final int QUOTES = 500;

    Dataset<Row> symbols() {
        return spark.range(SYMBOLS)
                .selectExpr(
                        symbol("id") + " AS symbol",
                        "element_at(array('Energy', 'Finance', 'Health', 'Industry', 'Technology'), int("
                                + random("sector", 5) + ") + 1) AS sector",
                        "date_add(DATE '1990-01-01', int(" + random("listed", 10_000) + ")) AS listed");
    }

    Dataset<Row> prices() {
        return quotes(spark.range((long) days * QUOTES).selectExpr("id", "id AS source"));
    }

    /** The prices with five more columns, and one symbol's first day many times over. */
    Dataset<Row> features(long hotRows) {
        long count = (long) days * QUOTES;
        Dataset<Row> rows = quotes(spark.range(count + hotRows)
                .selectExpr("id", "IF(id < " + count + ", id, " + number(HOT) + ") AS source"));
        for (int i = 1; i <= 5; i++) {
            rows = rows.withColumn("f" + i, functions.expr(random("f" + i, 1000) + " / 1000d"));
        }
        return rows;
    }

    /** One row for each symbol and day, and another symbol's first day many times over. */
    Dataset<Row> daily(long hotRows) {
        long count = (long) days * SYMBOLS;
        return spark.range(count + hotRows)
                .selectExpr("IF(id < " + count + ", id, " + number(RIGHT_HOT) + ") AS id")
                .selectExpr(
                        symbol("id % " + SYMBOLS) + " AS symbol",
                        day("id div " + SYMBOLS) + " AS day",
                        price("average") + " AS average",
                        random("trades", 100_000) + " AS trades");
    }

    private Dataset<Row> quotes(Dataset<Row> numbered) {
        return numbered.selectExpr(
                "id",
                symbol("source % " + QUOTES + " % " + SYMBOLS) + " AS symbol",
                day("source div " + QUOTES) + " AS day",
                price("open") + " AS open",
                price("close") + " AS close",
                random("volume", 1_000_000) + " AS volume");
    }

    private static int number(String symbol) {
        return (symbol.charAt(0) - 'A') * 26 + symbol.charAt(1) - 'A';
    }

    private static String symbol(String number) {
        return "concat(chr(65 + (" + number + ") div 26), chr(65 + (" + number + ") % 26))";
    }

    private static String day(String number) {
        return "date_add(DATE '" + FIRST_DAY + "', int(" + number + "))";
    }

    private String price(String column) {
        return "CAST(10 + " + random(column, 20_000) + " / 100 AS DECIMAL(8, 2))";
    }

    private String random(String column, int bound) {
        return "pmod(xxhash64(" + seed + "L, '" + column + "', id), " + bound + ")";
    }
}

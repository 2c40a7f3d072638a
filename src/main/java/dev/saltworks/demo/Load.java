package dev.saltworks.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.Json;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.zip.CRC32;

/** A seeded benchmark dataset of any size, generated on demand. Ids increase by customer, and then by time. */
final class Load {
    private static final int FIRST_CUSTOMER = 1000;
    private static final long START = Instant.parse("2024-01-01T00:00:00Z").getEpochSecond();
    private static final long DAY = 86_400;
    private static final long SPAN = 91 * DAY;
    private static final long BURST_DAY = START + 30 * DAY;
    private static final List<String> DEVICES = List.of("MOBILE", "DESKTOP", "TABLET");
    private static final List<String> COUNTRIES = List.of("US", "DE", "JP", "BR", "IN", "FR", "GB");

    private final long records;
    private final long firstId;
    private final long seed;
    private final long extraColumns;
    private final boolean uuids;
    private final List<Customer> customers = new ArrayList<>();

    /** A customer's events are spread evenly over the quarter, except for {@code burst} events that fall on one day. */
    record Customer(int id, long firstId, long size, long burst) {
        /** The number of the customer's events before this epoch second. */
        long before(long second) {
            return share(size - burst, second - START, SPAN) + share(burst, second - BURST_DAY, DAY);
        }

        private static long share(long count, long elapsed, long of) {
            return count * Math.max(0, Math.min(of, elapsed)) / of;
        }

        long second(long index) {
            long low = START;
            for (long high = START + SPAN; high - low > 1; ) {
                long middle = (low + high) / 2;
                if (before(middle) <= index) {
                    low = middle;
                } else {
                    high = middle;
                }
            }
            return low;
        }
    }

    /** From {@code records}, {@code customers}, {@code hotPercent}, {@code burstPercent}, {@code firstId}, {@code seed}, {@code extraColumns} and {@code uuids}, which is 1 to add a random key. */
    Load(Json shape) {
        records = shape.get("records").number(0);
        firstId = shape.get("firstId").number(1);
        seed = shape.get("seed").number(1);
        extraColumns = shape.get("extraColumns").number(0);
        uuids = shape.get("uuids").number(0) > 0;
        long count = shape.get("customers").number(1);
        long hot = records * shape.get("hotPercent").number(0) / 100;
        long given = 0;
        for (int i = 0; i < count; i++) {
            long size = i == 0 && hot > 0 ? hot : (records - given) / (count - i);
            long burst = i == 0 ? size * shape.get("burstPercent").number(0) / 100 : 0;
            customers.add(new Customer(FIRST_CUSTOMER + i, firstId + given, size, burst));
            given += size;
        }
    }

    Optional<Customer> customer(int id) {
        return customers.stream().filter(customer -> customer.id() == id).findFirst();
    }

    private long bits(long id) {
        return new SplittableRandom(seed << 40 | id).nextLong() >>> 2;
    }

    private static String landingPage(long bits) {
        return "https://shop.example/p/" + Long.toHexString(bits);
    }

    void render(Customer customer, long index, StringBuilder out) {
        long id = customer.firstId() + index;
        long bits = bits(id);
        long cents = bits % 99_991;
        out.append("{\"id\":")
                .append(id)
                .append(",\"customerId\":\"")
                .append(customer.id())
                .append("\",\"occurredAt\":\"")
                .append(Instant.ofEpochSecond(customer.second(index)))
                .append("\",\"campaign\":\"campaign-")
                .append(bits % 500)
                .append("\",\"device\":\"")
                .append(DEVICES.get((int) (bits % 3)))
                .append("\",\"country\":\"")
                .append(COUNTRIES.get((int) (bits % 7)))
                .append("\",\"impressions\":")
                .append(bits % 10_007)
                .append(",\"clicks\":")
                .append(bits % 97)
                .append(",\"cost\":")
                .append(BigDecimal.valueOf(cents, 2))
                .append(",\"converted\":")
                .append(bits % 11 == 0)
                .append(",\"landingPage\":\"")
                .append(landingPage(bits))
                .append('"');
        if (uuids) {
            SplittableRandom random = new SplittableRandom(id);
            out.append(",\"uuid\":\"")
                    .append(new UUID(random.nextLong(), random.nextLong()))
                    .append('"');
        }
        for (int column = 0; column < extraColumns; column++) {
            out.append(",\"c").append(column).append("\":").append(bits % (column + 2));
        }
        out.append('}');
    }

    /** The expected value of {@code sum(id * clicks + crc32(landingPage))} over a correctly ingested table. */
    long checksum() {
        return LongStream.range(firstId, firstId + records)
                .map(id -> {
                    CRC32 crc = new CRC32();
                    crc.update(landingPage(bits(id)).getBytes(UTF_8));
                    return id * (bits(id) % 97) + crc.getValue();
                })
                .sum();
    }
}

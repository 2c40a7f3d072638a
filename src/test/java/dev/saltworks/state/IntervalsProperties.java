package dev.saltworks.state;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.BitSet;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class IntervalsProperties {
    @Provide
    Arbitrary<Intervals> sets() {
        return Arbitraries.integers()
                .between(0, 40)
                .tuple2()
                .map(ends -> new Interval(ends.get1(), ends.get2()))
                .list()
                .ofMaxSize(5)
                .map(Intervals::new);
    }

    private static BitSet bits(Intervals intervals) {
        BitSet bits = new BitSet();
        intervals.parts().forEach(part -> bits.set((int) part.low(), (int) part.high()));
        return bits;
    }

    @Property(seed = "1")
    void theyBehaveAsSetsOfInstants(@ForAll("sets") Intervals one, @ForAll("sets") Intervals other) {
        BitSet union = bits(one);
        union.or(bits(other));
        BitSet difference = bits(one);
        difference.andNot(bits(other));
        BitSet common = bits(one);
        common.and(bits(other));
        assertEquals(union, bits(one.plus(other)));
        assertEquals(difference, bits(one.minus(other)));
        assertEquals(common, bits(one.intersect(other)));
        assertEquals(one, Intervals.fromJson(one.toJson()));
    }
}

package dev.saltworks.fetch;

/** A set of hashes by open addressing, in which 0 stands for a free slot. The hashes are mixed already. */
final class LongHashSet {
    private final long[] slots;
    private boolean zero;

    /** It holds up to twice as many. */
    LongHashSet(long expected) {
        slots = new long[(int) (2 * expected + 2)];
    }

    /** Whether the hash is new. */
    boolean add(long hash) {
        int at = (int) (((hash >>> 32) * slots.length) >>> 32);
        while (slots[at] != 0 && slots[at] != hash) {
            at = at + 1 == slots.length ? 0 : at + 1;
        }
        boolean isNew = hash == 0 ? !zero : slots[at] == 0;
        zero |= hash == 0;
        slots[at] = hash;
        return isNew;
    }
}

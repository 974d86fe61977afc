package dev.baton.controller.simulator;

import java.math.BigInteger;
import java.util.stream.IntStream;

/**
 * A set of client writes. Each has a number, and sets a key of its own.
 *
 * @param offset for a server's data, its place in the replication stream; it also rises when keys leave
 */
record Writes(BigInteger numbers, int offset) {
    static final Writes NONE = new Writes(BigInteger.ZERO, 0);

    Writes with(int number) {
        return new Writes(numbers.setBit(number), offset + 1);
    }

    Writes plus(Writes other) {
        return become(numbers.or(other.numbers));
    }

    Writes minus(Writes other) {
        return become(numbers.andNot(other.numbers));
    }

    Writes within(Writes other) {
        return become(numbers.and(other.numbers));
    }

    IntStream stream() {
        return IntStream.range(0, numbers.bitLength()).filter(numbers::testBit);
    }

    int count() {
        return numbers.bitCount();
    }

    boolean isEmpty() {
        return numbers.signum() == 0;
    }

    private Writes become(BigInteger next) {
        return next.equals(numbers) ? this : new Writes(next, offset + 1);
    }
}

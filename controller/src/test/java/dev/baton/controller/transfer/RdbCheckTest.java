package dev.baton.controller.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class RdbCheckTest {

    @Property(seed = "1")
    void aFilePassesUnchangedHoweverItIsSplit(@ForAll byte[] body, @ForAll @IntRange(min = 1, max = 40) int step)
            throws IOException {
        assertThat(pass(file(body), step)).isEqualTo(file(body));
    }

    @Property(seed = "2")
    void anyBitThatFlipsIsFound(@ForAll byte[] body, @ForAll @IntRange(min = 0, max = 100_000) int bit) {
        byte[] file = file(body);
        file[bit / 8 % file.length] ^= (byte) (1 << (bit % 8));

        assertThatThrownBy(() -> pass(file, 17)).isInstanceOf(IOException.class);
    }

    private static byte[] pass(byte[] file, int step) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        RdbCheck check = new RdbCheck(out);
        for (int at = 0; at < file.length; at += step) {
            check.write(file, at, Math.min(step, file.length - at));
        }
        check.verify("file");
        return out.toByteArray();
    }

    // Bit by bit. TransferTest holds the same code to a real server's files.
    private static byte[] file(byte[] body) {
        ByteBuffer file = ByteBuffer.allocate(body.length + 18)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put("VALKEY080".getBytes(UTF_8))
                .put(body)
                .put((byte) 0xFF);
        long crc = 0;
        for (int bit = 0; bit < file.position() * 8; bit++) {
            crc = (crc >>> 1) ^ (((crc ^ (file.get(bit / 8) >> (bit % 8))) & 1) * 0x95AC9329AC4BC9B5L);
        }
        return file.putLong(crc).array();
    }
}

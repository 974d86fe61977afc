package dev.baton.controller.valkey;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a server answered, in the shapes that the catalogue's commands use. A string holds one character per byte. */
public record Reply(@Nullable Object value) {
    public String text() {
        return new String(bytes(), UTF_8);
    }

    byte[] bytes() {
        return String.valueOf(value).getBytes(ISO_8859_1);
    }

    /** An integer; zero for no value. */
    public long number() {
        return value instanceof Number number ? number.longValue() : 0;
    }

    public List<Reply> items() {
        return value instanceof Collection<?> items
                ? items.stream().map(Reply::new).toList()
                : List.of();
    }

    public Reply field(String name) {
        return new Reply(value instanceof Map<?, ?> fields ? fields.get(name) : null);
    }
}

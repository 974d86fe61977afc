package dev.baton.controller.render.pod;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lays part of a spec over what Baton renders, much as a strategic merge patch would. */
final class Overlay {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Map<String, String> MERGE_KEYS =
            Map.of("env", "name", "ports", "containerPort", "volumeMounts", "mountPath");

    private Overlay() {}

    static <T> T of(T base, @Nullable T top, Class<T> type) {
        return top == null ? base : JSON.convertValue(merge(JSON.valueToTree(base), JSON.valueToTree(top), ""), type);
    }

    private static JsonNode merge(@Nullable JsonNode base, JsonNode top, String field) {
        if (base instanceof ObjectNode object && top.isObject()) {
            top.forEachEntry((name, value) -> object.set(name, merge(object.get(name), value, name)));
            return object;
        }
        String key = MERGE_KEYS.get(field);
        if (base instanceof ArrayNode list && key != null) {
            for (JsonNode item : top) {
                list.removeIf(existing -> existing.path(key).equals(item.path(key)));
                list.add(item);
            }
            return list;
        }
        return top;
    }
}

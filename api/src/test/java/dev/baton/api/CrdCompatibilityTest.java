package dev.baton.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever the released schema admitted must still be admitted, and mean the same. */
class CrdCompatibilityTest {
    private static final ObjectMapper YAML = new YAMLMapper();
    private static final List<String> FIXED = List.of(
            "type",
            "default",
            "pattern",
            "format",
            "x-kubernetes-int-or-string",
            "x-kubernetes-preserve-unknown-fields");

    @Test
    void theCrdAdmitsAllThatTheReleasedOneDid() throws IOException {
        JsonNode released = new ObjectMapper()
                .readTree(Path.of("src/test/resources/released-schema.json").toFile());

        assertThat(breaks("", released, current())).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /properties/spec/properties                               | image                    |                    | is gone
            /properties/spec/properties/shards                        | type                     | string             | type
            /properties/spec/properties/shards                        | maximum                  | 50                 | maximum
            /properties/spec/properties/replicas                      | minimum                  | 1                  | minimum
            /properties/spec/properties/replicas                      | default                  | 2                  | default
            /properties/spec/properties                               | colour                   | {default: red}     | fills in
            /properties/spec                                          | required                 | [restartedAt]      | required
            /properties/spec/properties/rollout/properties/strategy   | enum                     | [InPlace]          | enum
            /properties/spec/properties/users/items                   | x-kubernetes-validations | [{rule: 'false'}]  | rule
            """)
    void theCheckNamesABreak(String pointer, String keyword, String value, String named) throws IOException {
        JsonNode changed = current();
        ObjectNode node = (ObjectNode) changed.at(pointer);
        if (value == null) {
            node.remove(keyword);
        } else {
            node.set(keyword, YAML.readTree(value));
        }

        assertThat(breaks("", current(), changed)).singleElement().asString().contains(named);
    }

    private static JsonNode current() throws IOException {
        return YAML.readTree(Path.of("target/crds/valkeyclusters.valkey.baton.dev-v1.yml")
                        .toFile())
                .at("/spec/versions/0/schema/openAPIV3Schema");
    }

    private static List<String> breaks(String path, JsonNode old, JsonNode now) {
        if (now.isMissingNode()) {
            return List.of(path + " is gone");
        }
        List<String> breaks = new ArrayList<>();
        // An object's default may gain fields. An image's follows its fixes: each resource keeps the one that it was
        // given.
        FIXED.stream()
                .filter(keyword -> !(keyword.equals("default") && path.endsWith(".image")))
                .filter(keyword -> !old.path(keyword).isObject()
                        && !old.path(keyword)
                                .toString()
                                .equals(now.path(keyword).toString()))
                .forEach(keyword -> breaks.add(path + " has another " + keyword));
        Stream.of("maximum", "maxLength", "maxItems", "maxProperties")
                .filter(limit -> now.path(limit).asDouble(Double.MAX_VALUE)
                        < old.path(limit).asDouble(Double.MAX_VALUE))
                .forEach(limit -> breaks.add(path + " has a lower " + limit));
        Stream.of("minimum", "minLength", "minItems")
                .filter(limit -> now.path(limit).asDouble(-Double.MAX_VALUE)
                        > old.path(limit).asDouble(-Double.MAX_VALUE))
                .forEach(limit -> breaks.add(path + " has a higher " + limit));
        if (!values(old, "required").containsAll(values(now, "required"))) {
            breaks.add(path + " has a new required field");
        }
        if (now.has("enum") && (!old.has("enum") || !values(now, "enum").containsAll(values(old, "enum")))) {
            breaks.add(path + " has a narrower enum");
        }
        if (!old.path("x-kubernetes-validations").findValuesAsText("rule").containsAll(rulesForOldFields(old, now))) {
            breaks.add(path + " has a new or changed rule");
        }
        old.path("properties")
                .properties()
                .forEach(field -> breaks.addAll(breaks(
                        path + "." + field.getKey(),
                        field.getValue(),
                        now.path("properties").path(field.getKey()))));
        // The CRD is installed first, and the released operator refuses a spec with a field that it does not know.
        now.path("properties")
                .propertyStream()
                .filter(field -> field.getValue().has("default")
                        && !old.path("properties").has(field.getKey()))
                .forEach(field -> breaks.add(path + " fills in the new field " + field.getKey()));
        Stream.of("items", "additionalProperties")
                .filter(old::has)
                .forEach(inner -> breaks.addAll(breaks(path + "[]", old.get(inner), now.path(inner))));
        return breaks;
    }

    private static List<String> values(JsonNode schema, String keyword) {
        return schema.path(keyword).valueStream().map(JsonNode::asText).toList();
    }

    // A rule that holds whenever a released one does, or some new field is absent, refuses nothing that was admitted.
    private static List<String> rulesForOldFields(JsonNode old, JsonNode now) {
        return now.path("x-kubernetes-validations").findValuesAsText("rule").stream()
                .filter(rule -> old.path("x-kubernetes-validations").findValuesAsText("rule").stream()
                        .noneMatch(released -> rule.startsWith(released + " || ")))
                .filter(rule -> now.path("properties")
                        .propertyStream()
                        .map(Map.Entry::getKey)
                        .noneMatch(field -> !old.path("properties").has(field)
                                && rule.matches("!has\\((self|oldSelf)\\." + field + "\\) \\|\\| .*")))
                .toList();
    }
}

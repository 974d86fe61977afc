package dev.baton.api;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Prints docs/api-reference.md from the CRD, which is itself generated from the types. */
public final class ApiReference {
    private ApiReference() {}

    public static void main(String[] args) throws IOException {
        StringBuilder page = new StringBuilder("""
        # API reference

        The kinds of `valkey.baton.dev/v1alpha1`. Generated from the types in `api/` by `make generate`.
        Fields that are as in a Pod are not listed further: see `kubectl explain pod.spec`.
        """);
        for (String file : args) {
            JsonNode crd = new YAMLMapper().readTree(Path.of(file).toFile());
            for (String part : List.of("spec", "status")) {
                page.append("\n## " + crd.at("/spec/names/kind").asText() + " `" + part
                        + "`\n\n| Field | Type | Default | Meaning |\n|---|---|---|---|\n");
                rows(
                        "",
                        crd.at("/spec/versions/0/schema/openAPIV3Schema/properties")
                                .get(part),
                        page);
            }
        }
        System.out.print(page);
    }

    private static void rows(String prefix, JsonNode object, StringBuilder page) {
        for (var field : object.path("properties").properties()) {
            JsonNode schema = field.getValue();
            if (schema.has("description")) {
                boolean required = object.path("required")
                        .valueStream()
                        .anyMatch(name -> name.asText().equals(field.getKey()));
                JsonNode usual = schema.path("default");
                page.append("| `%s` | %s | %s | %s |\n"
                        .formatted(
                                prefix + field.getKey(),
                                type(schema),
                                required ? "required" : usual.isValueNode() ? "`" + usual.asText() + "`" : "",
                                schema.get("description")
                                        .asText()
                                        .replace("|", "\\|")
                                        .replace("<", "&lt;")
                                        .replace("*", "\\*")));
                rows(
                        prefix + field.getKey() + (schema.has("items") ? "[]." : "."),
                        schema.has("items") ? schema.get("items") : schema,
                        page);
            }
        }
    }

    private static String type(JsonNode schema) {
        if (schema.has("enum")) {
            return schema.get("enum")
                    .valueStream()
                    .map(value -> "`" + value.asText() + "`")
                    .collect(joining(", "));
        }
        if (schema.has("maximum")) {
            return schema.get("minimum").asInt() + " to "
                    + schema.get("maximum").asInt();
        }
        return schema.has("items")
                ? "list of " + type(schema.get("items"))
                : schema.has("additionalProperties")
                        ? "map"
                        : schema.path("type").asText();
    }
}

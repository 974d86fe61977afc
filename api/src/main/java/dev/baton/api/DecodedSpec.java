package dev.baton.api;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import java.io.IOException;

/** A stored spec, or the reason why it cannot be read. */
@JsonDeserialize(using = DecodedSpec.Decoder.class)
sealed interface DecodedSpec {

    record Valid(ValkeyClusterSpec spec) implements DecodedSpec {}

    record Broken(String problem) implements DecodedSpec {}

    final class Decoder extends JsonDeserializer<DecodedSpec> {
        @Override
        public DecodedSpec deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            JsonNode tree = context.readTree(parser);
            try {
                return new Valid(context.readTreeAsValue(tree, ValkeyClusterSpec.class));
            } catch (JsonMappingException e) {
                String field = e.getPath().stream()
                        .map(step ->
                                step.getFieldName() == null ? "[" + step.getIndex() + "]" : "." + step.getFieldName())
                        .collect(joining("", "spec", ""));
                return new Broken(field + " cannot be decoded: " + e.getOriginalMessage());
            }
        }
    }
}

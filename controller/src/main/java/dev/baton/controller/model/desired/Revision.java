package dev.baton.controller.model.desired;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.baton.acl.Sha256;
import dev.baton.api.Scheduling;
import io.fabric8.kubernetes.api.model.Quantity;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a spec that a pod can only take up by restarting. It holds the user's inputs and nothing that Baton
 * adds, so neither a new operator nor an injected sidecar changes its id.
 *
 * @param config the directives that need a restart, with one value per line of the config file
 * @param restartedAt empty if not set
 */
public record Revision(
        String image,
        List<String> imagePullSecrets,
        Map<String, String> requests,
        Map<String, String> limits,
        Map<String, List<String>> config,
        boolean persistent,
        Scheduling scheduling,
        PodOptions pod,
        String restartedAt) {

    // Sorted, so that the order in which a library declares its fields is no part of the id.
    private static final ObjectMapper CANONICAL =
            JsonMapper.builder().enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED).build();

    /** The resources that Kubernetes can change in a running pod. */
    public static final List<String> RESIZABLE = List.of("cpu", "memory");

    /** Only mode Replication has this among its {@code config}. */
    public static final String CLUSTER_ENABLED = "cluster-enabled";

    // Other repositories number their images as they like.
    private static final Pattern VALKEY_TAG = Pattern.compile("(?:.*/)?valkey:v?([7-9]|[1-9]\\d)([.-][^/]*)?");

    public String id() {
        StringBuilder canonical = new StringBuilder();
        fields().forEach((field, values) -> {
            canonical.append(field);
            values.forEach(value ->
                    canonical.append(' ').append(value.length()).append(':').append(value));
            canonical.append('\n');
        });
        return Sha256.hex(canonical.toString()).substring(0, 10);
    }

    /** The spec's fields that differ between the two, such as {@code config.io-threads}. */
    public List<String> changesFrom(Revision other) {
        var ours = fields();
        var theirs = other.fields();
        return Stream.concat(ours.keySet().stream(), theirs.keySet().stream())
                .distinct()
                .filter(field -> !Objects.equals(ours.get(field), theirs.get(field)))
                .sorted()
                .toList();
    }

    public Revision withVolume() {
        return new Revision(image, imagePullSecrets, requests, limits, config, true, scheduling, pod, restartedAt);
    }

    /** Whether a pod of this revision fits wherever one of the other has just left. */
    public boolean fitsInPlaceOf(Revision other) {
        return requests.equals(other.requests)
                && limits.equals(other.limits)
                && scheduling.equals(other.scheduling)
                && pod.equals(other.pod);
    }

    /** What a pod requests of a resource, which is its limit unless the spec says otherwise. */
    public Optional<String> request(String resource) {
        return Optional.ofNullable(requests.getOrDefault(resource, limits.get(resource)));
    }

    /** The class of a pod with no other container. */
    public String qosClass() {
        if (RESIZABLE.stream().allMatch(name -> request(name).isEmpty())) {
            return "BestEffort";
        }
        return RESIZABLE.stream()
                        .allMatch(name -> limits.containsKey(name)
                                && new Quantity(limits.get(name))
                                        .equals(new Quantity(request(name).orElseThrow())))
                ? "Guaranteed"
                : "Burstable";
    }

    /** The limits that it asks for. */
    public Limits serverLimits() {
        return new Limits(bytes("memory"), bytes("ephemeral-storage"));
    }

    /** Which Valkey it is, if the image's name says so. */
    public OptionalInt majorVersion() {
        Matcher tag = VALKEY_TAG.matcher(image.replaceFirst("@.*", ""));
        return tag.matches() ? OptionalInt.of(Integer.parseInt(tag.group(1))) : OptionalInt.empty();
    }

    /** How many I/O threads its servers start with. */
    public Optional<String> ioThreads() {
        return Optional.ofNullable(config.get("io-threads")).map(List::getLast);
    }

    private OptionalLong bytes(String resource) {
        String limit = limits.get(resource);
        return limit == null
                ? OptionalLong.empty()
                : OptionalLong.of(new Quantity(limit).getNumericalAmount().longValue());
    }

    // A field at its default is left out, so that adding one to the spec keeps every existing id.
    private SortedMap<String, List<String>> fields() {
        SortedMap<String, List<String>> fields = new TreeMap<>();
        fields.put("image", List.of(image));
        requests.forEach((name, amount) -> fields.put("resources.requests." + name, List.of(amount)));
        limits.forEach((name, amount) -> fields.put("resources.limits." + name, List.of(amount)));
        config.forEach((name, values) -> fields.put("config." + name, values));
        if (!imagePullSecrets.isEmpty()) {
            fields.put("imagePullSecrets", imagePullSecrets);
        }
        if (persistent) {
            fields.put("persistence", List.of());
        }
        if (!restartedAt.isEmpty()) {
            fields.put("restartedAt", List.of(restartedAt));
        }
        Map<String, Function<Scheduling, @Nullable Object>> placement = Map.of(
                "scheduling.nodeSelector", Scheduling::nodeSelector,
                "scheduling.tolerations", Scheduling::tolerations,
                "scheduling.affinity", Scheduling::affinity,
                "scheduling.topologySpreadConstraints", Scheduling::topologySpreadConstraints,
                "scheduling.priorityClassName", Scheduling::priorityClassName,
                "scheduling.node.spread", it -> it.node().spread(),
                "scheduling.zone.spread", it -> it.zone().spread(),
                "scheduling.zone.pinning", it -> it.zone().pinning());
        Map<String, Function<PodOptions, @Nullable Object>> options = Map.of(
                "networking.tls", PodOptions::tls,
                "exporter", PodOptions::exporter,
                "containers", PodOptions::containers,
                "initContainers", PodOptions::initContainers,
                "volumes", PodOptions::volumes,
                "podMetadata.annotations", PodOptions::annotations,
                "podSecurityContext", PodOptions::securityContext,
                "serviceAccountName", PodOptions::serviceAccountName,
                "terminationGracePeriodSeconds", PodOptions::graceSeconds);
        placement.forEach((field, part) ->
                putUnlessDefault(fields, field, part.apply(scheduling), part.apply(Scheduling.DEFAULT)));
        options.forEach(
                (field, part) -> putUnlessDefault(fields, field, part.apply(pod), part.apply(PodOptions.DEFAULT)));
        return fields;
    }

    private static void putUnlessDefault(
            Map<String, List<String>> fields, String field, @Nullable Object value, @Nullable Object usual) {
        if (!Objects.equals(value, usual)) {
            try {
                fields.put(field, List.of(CANONICAL.writeValueAsString(CANONICAL.valueToTree(value))));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}

package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.baton.chaos.harness.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every example manifest becomes Ready. To save time each runs with one shard, and with the sandbox's exporter. */
class ExampleScenarios {
    @RegisterExtension
    static final Stage stage = new Stage();

    static List<String> examples() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("manifests/examples"))) {
            return files.map(file -> file.getFileName().toString().replace(".yaml", ""))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest(name = "example {0}")
    @MethodSource("examples")
    void becomesReady(String example) throws IOException {
        stage.needsSandbox();
        TestCluster cluster = stage.unborn(example);
        Authority authority = new Authority();
        Authority.Issued issued = authority.issue(2, "*." + cluster.namespace() + ".svc");
        cluster.putSecret(
                "valkey-tls",
                Map.of("tls.crt", issued.certificate(), "tls.key", issued.key(), "ca.crt", authority.certificate()));

        for (String document : Files.readString(Path.of("manifests/examples", example + ".yaml"))
                .split("\n---\n", -1)) {
            ObjectNode object = cluster.client().getKubernetesSerialization().unmarshal(document, ObjectNode.class);
            if (object.has("spec")) {
                cluster.client()
                        .raw(
                                "/apis/valkey.baton.dev/v1alpha1/namespaces/" + cluster.namespace()
                                        + "/valkeyclusters?dryRun=All&fieldValidation=Strict",
                                "POST",
                                object);
                object.withObject("/spec").put("shards", 1);
                if (object.path("spec").has("exporter")) {
                    object.withObject("/spec/exporter").put("image", "redis-exporter:debian");
                }
                cluster.create(object.get("spec").toString());
            } else {
                cluster.client()
                        .resource(document)
                        .inNamespace(cluster.namespace())
                        .create();
            }
        }

        cluster.awaitReady();
        assertThat(cluster.primary(0).call("SET", "key", "value")).isEqualTo("OK");
    }
}

package dev.baton.chaos.scenarios;

import static dev.baton.api.ConditionType.READY;
import static dev.baton.chaos.scenarios.RollChecks.assertNoPodTouched;
import static dev.baton.chaos.scenarios.RollChecks.assertOldIdsForgotten;
import static dev.baton.chaos.scenarios.RollChecks.isTrue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Waiting;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Volumes that are copied while their cluster runs, as snapshots are to fill a staging namespace. */
class CopyScenarios {
    private static final String SPEC = "{shards: 1, replicas: 1, persistence: {size: 1Gi}}";

    @RegisterExtension
    static final Stage stage = new Stage();

    @Test
    void aCopyIsAClusterOfItsOwn(@TempDir Path directory) {
        stage.needsSandbox();
        TestCluster original = stage.fresh(SPEC);
        Keys.FEW.write(original);
        Keys.awaitCopied(original, 0);
        original.members().forEach(member -> member.call("SAVE"));
        List<String> ids = original.members().stream().map(Member::id).toList();
        List<String> syncs = syncs(original);
        TestCluster copy = stage.unborn("c");
        for (PersistentVolumeClaim claim : Lifecycle.objects(original, PersistentVolumeClaim.class)) {
            String node = original.member(claim.getMetadata().getName()).node();
            PersistentVolumeClaim twin = provisionTwin(claim, copy, node);
            new Shell(directory).run("cp", "-a", path(original, claim) + "/.", path(copy, twin));
        }
        Run run = stage.underWrites(original);

        copy.create(SPEC);
        copy.awaitReady();

        Keys.FEW.assertKept(copy);
        Keys.awaitCopied(copy, 0);
        assertThat(copy.members()).extracting(Member::id).doesNotContainAnyElementsOf(ids);
        assertOldIdsForgotten(copy);

        run.assertNothingLost();
        run.assertLedgerSawNoError();
        assertThat(run.story().statuses()).allMatch(status -> isTrue(status, READY), "is Ready");
        assertNoPodTouched(run.story());
        assertOldIdsForgotten(original);
        assertThat(original.replica(0).info("master_link_status")).isEqualTo("up");
        assertThat(syncs(original)).as("full and partial syncs").isEqualTo(syncs);
    }

    private static List<String> syncs(TestCluster cluster) {
        return Stream.of("sync_full", "sync_partial_ok")
                .map(cluster.primary(0)::info)
                .toList();
    }

    // Naming the node, as the scheduler would, gets the claim a volume before it has a pod.
    private static PersistentVolumeClaim provisionTwin(PersistentVolumeClaim claim, TestCluster copy, String node) {
        var twin = copy.client()
                .resource(new PersistentVolumeClaimBuilder()
                        .withNewMetadata()
                        .withNamespace(copy.namespace())
                        .withName(claim.getMetadata().getName())
                        .withLabels(claim.getMetadata().getLabels())
                        .addToAnnotations("volume.kubernetes.io/selected-node", node)
                        .endMetadata()
                        .withNewSpecLike(claim.getSpec())
                        .withVolumeName(null)
                        .endSpec()
                        .build());
        twin.create();
        return Waiting.upTo(Duration.ofMinutes(1), "the copy's volume")
                .until(twin::require, it -> it.getSpec().getVolumeName() != null);
    }

    private static String path(TestCluster cluster, PersistentVolumeClaim claim) {
        return cluster.client()
                .persistentVolumes()
                .withName(claim.getSpec().getVolumeName())
                .require()
                .getSpec()
                .getLocal()
                .getPath();
    }
}

package dev.baton.chaos.scenarios;

import static dev.baton.api.ConditionType.AVAILABLE;
import static dev.baton.api.ConditionType.DEGRADED;
import static dev.baton.api.ConditionType.PROGRESSING;
import static dev.baton.api.ConditionType.READY;
import static dev.baton.api.ConditionType.STALLED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyClusterSpec;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.PodState;
import dev.baton.chaos.harness.Story;
import dev.baton.chaos.harness.TestCluster;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What a finished roll must have done, and never have done. */
final class RollChecks {

    private RollChecks() {}

    /** Each server was restarted, with at most one member of a shard down at a time, and the status said so. */
    static void assertRolledSafely(Run run) {
        Story story = run.story();
        ValkeyClusterSpec spec = run.cluster().resource().require().getSpec();
        assertEveryPodReplaced(run.cluster(), story);
        assertEachShardKept(Math.max(1, spec.replicas()), story);
        assertConditionsDidNotFlap(story);
        assertThat(story.messages("FailedOver")).isEmpty();
        assertOldIdsForgotten(run.cluster());
    }

    static void assertEveryPodReplaced(TestCluster cluster, Story story) {
        String revision = cluster.status().revision();
        assertThat(cluster.pods().stream().map(PodState::of))
                .hasSameSizeAs(story.originals())
                .noneMatch(story::isOriginal)
                .allMatch(pod -> pod.serving() && pod.revision().equals(revision), "serves on " + revision);
    }

    /** Every member kept its pod, and no server ended unasked. */
    static void assertKeptTheirPods(Run run) {
        Story story = run.story();
        assertThat(run.cluster().pods())
                .extracting(pod -> pod.getMetadata().getUid())
                .containsExactlyInAnyOrderElementsOf(
                        story.originals().stream().map(PodState::uid).toList());
        assertThat(story.messages("ServerEnded")).isEmpty();
    }

    /** How many full syncs the running servers have begun. */
    static long fullSyncs(TestCluster cluster) {
        return cluster.members().stream()
                .mapToLong(member -> Long.parseLong(member.info("sync_full")))
                .sum();
    }

    static void assertEachShardKept(int members, Story story) {
        for (ValkeyClusterStatus.Shard shard : story.before().shards()) {
            assertThat(story.fewestServing(pod -> pod.shard() == shard.index()))
                    .as("the fewest members of shard %d that served at once", shard.index())
                    .isGreaterThanOrEqualTo(members);
        }
    }

    static void assertReplicasWentFirst(Story story) {
        for (ValkeyClusterStatus.Shard shard : story.before().shards()) {
            int primaryLeft =
                    story.when(shard.primary() + " left", pod -> pod.name().equals(shard.primary()) && pod.leaving());
            assertThat(shard.replicas()).isNotEmpty();
            for (String replica : shard.replicas()) {
                int replicaBack = story.when(
                        replica + " came back",
                        pod -> pod.name().equals(replica) && !story.isOriginal(pod) && pod.serving());
                assertThat(replicaBack)
                        .as("%s came back before %s left", replica, shard.primary())
                        .isLessThan(primaryLeft);
            }
        }
    }

    /**
     * For three shards with one replica each. Every primary hands over once. Where the scheduler has put two of their
     * successors on one node, shards then hand back, each at most once, and only if that leaves fewer together.
     */
    static void assertHandedOverNoMoreThanNeeded(Run run) {
        TestCluster cluster = run.cluster();
        List<ValkeyClusterStatus.Shard> before = run.story().before().shards();
        List<String> expected = new ArrayList<>();
        Set<String> successorNodes = new HashSet<>();
        Set<String> primaryNodes = new HashSet<>();
        for (ValkeyClusterStatus.Shard shard : before) {
            String successor = shard.replicas().getFirst();
            Member primary = cluster.primary(shard.index());
            successorNodes.add(cluster.member(successor).node());
            primaryNodes.add(primary.node());
            expected.add(handOver(shard, shard.primary(), successor));
            if (!primary.pod().equals(successor)) {
                expected.add(handOver(shard, successor, shard.primary()));
            }
        }
        assertThat(run.awaitEvents("HandedOver", expected.size())).containsExactlyInAnyOrderElementsOf(expected);
        if (expected.size() > before.size()) {
            assertThat(primaryNodes)
                    .as("the primaries' nodes after handing back")
                    .hasSizeGreaterThan(successorNodes.size());
        }
    }

    private static String handOver(ValkeyClusterStatus.Shard shard, String from, String to) {
        return "shard %d: %s handed over to %s".formatted(shard.index(), from, to);
    }

    static void assertEachPodLeftItsServiceFirst(Story story) {
        assertThat(story.pods().stream().filter(PodState::withdrawn).map(PodState::uid))
                .as("the pods that left their Service while they still ran")
                .containsAll(story.originals().stream().map(PodState::uid).toList());
    }

    /** From the edit the status shows a roll and nothing else, until it shows Ready for good. */
    static void assertConditionsDidNotFlap(Story story) {
        List<ValkeyClusterStatus> sinceEdit = story.statuses().stream()
                .filter(status -> status.observedGeneration() > story.before().observedGeneration())
                .toList();
        List<ValkeyClusterStatus> rolling =
                sinceEdit.stream().takeWhile(status -> !isTrue(status, READY)).toList();
        assertOnlyTrue(rolling, AVAILABLE, PROGRESSING);
        assertOnlyTrue(sinceEdit.subList(rolling.size(), sinceEdit.size()), READY, AVAILABLE);
    }

    static void assertOnlyTrue(ValkeyClusterStatus status, ConditionType... expected) {
        for (ConditionType type : List.of(READY, AVAILABLE, PROGRESSING, DEGRADED, STALLED)) {
            assertThat(status.condition(type).orElseThrow().getStatus())
                    .as("%s in %s", type.text(), Story.describe(status))
                    .isEqualTo(Stream.of(expected).anyMatch(type::equals) ? "True" : "False");
        }
    }

    // One at a time, so that a failure shows the status at fault and not all the others.
    private static void assertOnlyTrue(List<ValkeyClusterStatus> statuses, ConditionType... expected) {
        assertThat(statuses).as("statuses with only %s", List.of(expected)).isNotEmpty();
        statuses.forEach(status -> assertOnlyTrue(status, expected));
    }

    static boolean isTrue(ValkeyClusterStatus status, ConditionType type) {
        return status.condition(type).orElseThrow().getStatus().equals("True");
    }

    static void assertOldIdsForgotten(TestCluster cluster) {
        List<Member> members = cluster.members();
        List<String> ids = members.stream().map(Member::id).toList();
        for (Member member : members) {
            assertThat(member.knownIds())
                    .as("ids that %s knows", member.pod())
                    .containsExactlyInAnyOrderElementsOf(ids);
        }
    }

    static void assertRefused(ThrowingCallable apply, String... messageParts) {
        assertThatThrownBy(apply)
                .isInstanceOfSatisfying(
                        KubernetesClientException.class,
                        e -> assertThat(e.getStatus().getMessage()).contains(messageParts));
    }

    static void assertNoPodTouched(Story story) {
        assertThat(story.originals()).isNotEmpty().containsAll(story.pods());
    }

    static void assertLive(TestCluster cluster, String key, String value) {
        assertThat(cluster.members())
                .isNotEmpty()
                .allSatisfy(member -> assertThat(member.config(key)).as(key).isEqualTo(value));
    }

    /** The replica was the shard's next primary. Baton may have handed back since, to spread the primaries. */
    static void assertTookOver(Run run, int shard, Member replica) {
        Story story = run.story();
        String former = story.before().shards().get(shard).runId();
        assertThat(story.statuses().stream()
                        .map(status -> status.shards().get(shard))
                        .filter(it -> !former.equals(it.runId()))
                        .map(ValkeyClusterStatus.Shard::primary)
                        .findFirst())
                .contains(replica.pod());
    }
}

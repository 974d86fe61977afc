package dev.baton.controller.cli;

import dev.baton.api.ValkeyCluster;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.desired.Requests;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.plan.steps.roll.FailoverRequest;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code baton failover}. */
@Command(
        name = "failover",
        description = "Has a replica take over, or a primary hand over to its best replica. No write is lost.")
public final class FailoverCommand implements Runnable {
    private static final Pattern POD = Pattern.compile("(.+)-valkey-(\\d{1,3})-\\d+");

    @Mixin
    private Kubectl kubectl = new Kubectl();

    @Parameters(paramLabel = "POD")
    private String pod = "";

    @Override
    public void run() {
        Matcher name = POD.matcher(pod);
        if (!name.matches()) {
            throw new UsageException(pod + " is not a member's pod, whose name is like CLUSTER-valkey-0-1");
        }
        try (KubernetesClient client = kubectl.connect()) {
            ValkeyCluster cluster = Kubectl.cluster(client, name.group(1));
            ValkeyClusterStatus.Shard shard = cluster.getStatus().shards().stream()
                    .filter(it -> pod.equals(it.primary()) || it.replicas().contains(pod))
                    .findFirst()
                    .orElseThrow(() -> new UsageException(
                            pod + " is neither a primary nor a synced replica. See: baton status " + name.group(1)));
            if (shard.replicas().isEmpty() || shard.runId() == null) {
                throw new UsageException("shard " + shard.index() + " has no synced replica to hand over to");
            }
            String pending = cluster.getMetadata().getAnnotations().getOrDefault(Requests.FAILOVERS, "");
            Set<String> requests = new HashSet<>(Annotation.names(pending));
            requests.add(FailoverRequest.token(pod, shard.runId()));
            Map<String, String> annotations = Map.of(Requests.FAILOVERS, Annotation.list(requests));
            Kubectl.patch(client, cluster, Map.of("metadata", Map.of("annotations", annotations)));
            String successor = pod.equals(shard.primary()) ? "its best replica" : pod;
            String text = "shard " + shard.index() + ": asked " + shard.primary() + " to hand over to " + successor;
            kubectl.print(Map.of("cluster", name.group(1), "shard", shard.index(), "pod", pod), text);
        }
    }
}

package dev.baton.controller.status;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import dev.baton.api.ConditionType;
import dev.baton.api.ValkeyCluster;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Drift;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.query.Drain;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Each cluster's metrics. Whatever status records is read from there, and so survives the operator. */
public final class Metrics {
    private static final List<String> REPAIRS = List.of("pod", "object", "promotion", "slots", "replication");

    private final MeterRegistry registry;
    private final InstantSource clock;
    private final Map<String, Series> clusters = new ConcurrentHashMap<>();

    public Metrics(MeterRegistry registry, InstantSource clock) {
        this.registry = registry;
        this.clock = clock;
    }

    void record(ValkeyCluster resource, ValkeyClusterStatus status, Optional<Report> report, List<Failover> failovers) {
        ClusterId cluster = ClusterId.of(resource);
        Series series =
                clusters.computeIfAbsent(cluster.toString(), key -> new Series(tags(cluster), resource.getStatus()));
        series.status = status;
        ValkeyClusterStatus.Roll roll = resource.getStatus().roll();
        if (roll != null && status.roll() == null) {
            series.rolls.record(Duration.between(Instant.parse(roll.startTime()), clock.instant()));
        }
        report.ifPresent(series::count);
        series.failovers.increment(failovers.size());
    }

    public void forget(ClusterId cluster) {
        if (clusters.remove(cluster.toString()) != null) {
            registry.getMeters().stream()
                    .filter(meter -> meter.getId()
                            .getTags()
                            .containsAll(tags(cluster).stream().toList()))
                    .forEach(registry::remove);
        }
    }

    private static Tags tags(ClusterId cluster) {
        return Tags.of("namespace", cluster.namespace(), "valkeycluster", cluster.name());
    }

    /** The kind of repair that an action is, unless it is part of forming, scaling or rolling. */
    private static Optional<String> repair(Action action, Snapshot snapshot) {
        return Optional.ofNullable(
                switch (action) {
                    case Action.CreatePod create
                    when create.member().pendingStart().isEmpty() -> "pod";
                    case Action.RestoreService restore -> "object";
                    case Action.Apply(Drift drift)
                    when drift.missing()
                            && !drift.name().contains("-rev-")
                            && snapshot.revisions().lastProven().isPresent() -> "object";
                    case Action.Promote promote -> "promotion";
                    case Action.AssignSlots assign
                    when !snapshot.shardOf(assign.member()).lastSeen().slots().isEmpty() -> "slots";
                    case Action.FinishSlot finish -> "slots";
                    case Action.Replicate replicate
                    when replicate.member().pendingStart().isEmpty() -> "replication";
                    default -> null;
                });
    }

    /** Every series exists from the first pass, so that its first increase shows. */
    private final class Series {
        private final Tags tags;
        private final Timer rolls;
        private final Timer handOvers;
        private final Counter failedHandOvers;
        private final Counter failovers;
        private final Counter refusals;
        private final Counter losses;
        private volatile ValkeyClusterStatus status;
        private volatile long deferred;
        private Set<Wait> refused = Set.of();

        Series(Tags tags, ValkeyClusterStatus first) {
            this.tags = tags;
            status = first;
            rolls = Timer.builder("baton.roll.duration")
                    .description("From a roll's start until Ready")
                    .tags(tags)
                    .register(registry);
            handOvers = Timer.builder("baton.handover.duration")
                    .description("From CLUSTER FAILOVER until Baton saw it done")
                    .tags(tags)
                    .register(registry);
            failedHandOvers = Counter.builder("baton.handovers.failed")
                    .description("Hand-overs that had to be tried again")
                    .tags(tags)
                    .register(registry);
            failovers = Counter.builder("baton.failovers")
                    .description("Times that a shard changed its primary without a hand-over")
                    .tags(tags)
                    .register(registry);
            refusals = Counter.builder("baton.commands.refused")
                    .description("Times that a server began to refuse a system user")
                    .tags(tags)
                    .register(registry);
            REPAIRS.forEach(this::repairs);
            for (ConditionType type : ConditionType.values()) {
                Gauge.builder(
                                "baton.cluster.condition",
                                () -> since(type, "True").isPresent() ? 1 : 0)
                        .description("1 while the condition is True")
                        .tags(tags)
                        .tag("type", type.text())
                        .register(registry);
            }
            gauge(
                    "baton.cluster.outdated.pods",
                    "Pods that the roll has yet to replace",
                    () -> Optional.ofNullable(status.roll())
                            .map(ValkeyClusterStatus.Roll::outdated)
                            .orElse(0));
            gauge("baton.cluster.deferred.primaries", "Primaries that wait for a synced replica", () -> deferred);
            gauge(
                    "baton.cluster.unhealthy.seconds",
                    "Time since it was last Available and not Degraded",
                    this::unhealthySeconds);
            gauge(
                    "baton.cluster.last.data.loss.timestamp.seconds",
                    "When a shard last lost every copy; 0 if never",
                    () -> status.dataLosses().isEmpty()
                            ? 0
                            : Instant.parse(status.dataLosses().getLast().time())
                                    .getEpochSecond());
            losses = Counter.builder("baton.data.loss.events")
                    .description("Times that a shard lost every copy")
                    .tags(tags)
                    .register(registry);
            losses.increment(first.dataLosses().size());
        }

        private void gauge(String name, String description, Supplier<Number> value) {
            Gauge.builder(name, value).description(description).tags(tags).register(registry);
        }

        private Counter repairs(String kind) {
            return Counter.builder("baton.repairs")
                    .description("Repairs, by kind")
                    .tags(tags)
                    .tag("kind", kind)
                    .register(registry);
        }

        private Optional<Instant> since(ConditionType type, String state) {
            return status.condition(type)
                    .filter(it -> it.getStatus().equals(state))
                    .map(it -> Instant.parse(it.getLastTransitionTime()));
        }

        private long unhealthySeconds() {
            return Stream.of(since(ConditionType.AVAILABLE, "False"), since(ConditionType.DEGRADED, "True"))
                    .flatMap(Optional::stream)
                    .mapToLong(start -> Duration.between(start, clock.instant()).toSeconds())
                    .max()
                    .orElse(0);
        }

        void count(Report report) {
            deferred = report.waits().stream()
                    .filter(wait -> wait.reason() == Reason.PRIMARY_DEFERRED)
                    .count();
            Set<Wait> now = report.waits().stream()
                    .filter(wait -> wait.reason() == Reason.COMMAND_REFUSED)
                    .collect(toSet());
            refusals.increment(
                    (double) now.stream().filter(not(refused::contains)).count());
            refused = now;
            for (Action action : report.plan().actions()) {
                if (action instanceof Action.HandOver handOver
                        && handOver.attempt().attempts() > 1) {
                    failedHandOvers.increment();
                }
            }
            for (Action action : report.outcome().done()) {
                repair(action, report.snapshot())
                        .ifPresent(kind -> repairs(kind).increment());
                if (action instanceof Action.RecordLoss) {
                    losses.increment();
                }
                if (action instanceof Action.Annotate count && Drain.begins(count)) {
                    handOvers.record(Duration.between(
                            count.member().handOver().orElseThrow().at(),
                            report.snapshot().now()));
                }
            }
        }
    }
}

package dev.baton.controller.runtime;

import dev.baton.api.ValkeyCluster;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.act.Actor;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.Timings;
import dev.baton.controller.observe.Observation;
import dev.baton.controller.observe.Observer;
import dev.baton.controller.plan.Plan;
import dev.baton.controller.plan.Planner;
import dev.baton.controller.plan.action.Action.Meet;
import dev.baton.controller.render.DriftDetection;
import dev.baton.controller.status.Metrics;
import dev.baton.controller.status.Publisher;
import dev.baton.controller.status.Report;
import dev.baton.controller.status.Statuses;
import dev.baton.controller.valkey.Connections;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.retry.GradualRetry;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** One pass over one cluster: observe, plan, act, report. Nothing that a pass needs is kept from the one before. */
@ControllerConfiguration(
        name = "valkeycluster",
        generationAwareEventProcessing = false,
        triggerReconcilerOnAllEvents = true)
@GradualRetry(maxAttempts = Integer.MAX_VALUE, initialInterval = 250, maxInterval = 5000)
final class ClusterReconciler implements Reconciler<ValkeyCluster> {

    private final KubernetesClient client;
    private final Watches watches;
    private final Metrics metrics;
    private final BooleanSupplier mayAct;
    private final Observer observer;
    private final Planner planner = new Planner();
    private final Publisher publisher;
    private final RollTurns turns;
    private final Optional<String> image;

    ClusterReconciler(
            KubernetesClient client,
            Watches watches,
            RollTurns turns,
            Metrics metrics,
            BooleanSupplier mayAct,
            Optional<String> image) {
        this.image = image;
        this.client = client;
        this.watches = watches;
        this.turns = turns;
        this.metrics = metrics;
        this.mayAct = mayAct;
        InstantSource clock = InstantSource.system();
        Connections connections = new Connections(watches::wake);
        observer = new Observer(
                client,
                watches.recent(),
                connections,
                watches::location,
                watches::nodeAddresses,
                DriftDetection::render,
                clock);
        publisher = new Publisher(client, metrics, clock);
    }

    @Override
    public List<EventSource<?, ValkeyCluster>> prepareEventSources(EventSourceContext<ValkeyCluster> context) {
        return watches.start(context);
    }

    @Override
    public UpdateControl<ValkeyCluster> reconcile(ValkeyCluster cached, Context<ValkeyCluster> context) {
        if (!mayAct.getAsBoolean()) {
            forget(ClusterId.of(cached));
            return context.isPrimaryResourceDeleted() ? UpdateControl.noUpdate() : again(Timings.PASS_ON_STANDBY);
        }
        // The cache may not have the status that the last pass wrote.
        ValkeyCluster resource = client.resource(cached).get();
        if (resource == null || (resource.isMarkedForDeletion() && !Deletions.isStillLookedAfter(client, resource))) {
            forget(ClusterId.of(cached));
            Optional.ofNullable(resource).ifPresent(publisher::publishDeleted);
            return UpdateControl.noUpdate();
        }
        return again(pass(resource));
    }

    private void forget(ClusterId cluster) {
        observer.forget(cluster);
        turns.forget(cluster);
        metrics.forget(cluster);
    }

    private static UpdateControl<ValkeyCluster> again(Duration after) {
        return UpdateControl.<ValkeyCluster>noUpdate().rescheduleAfter(after);
    }

    private Duration pass(ValkeyCluster resource) {
        return switch (observer.observe(resource)) {
            case Observation.NothingAccepted(String specError) -> {
                publisher.publishNothingAccepted(resource, specError);
                yield Timings.PASS_AT_REST;
            }
            case Observation.Seen seen -> {
                Snapshot snapshot = seen.snapshot();
                Plan plan = planner.plan(snapshot.with(turns.request(snapshot, resource.getStatus())));
                if (!plan.actions().isEmpty() || plan.isSettled()) {
                    watches.recent().discard(snapshot.cluster());
                }
                Actor actor = new Actor(client, seen, image);
                Report report = new Report(snapshot, plan, actor.carryOut(plan.actions(), mayAct));
                if (mayAct.getAsBoolean()) {
                    ValkeyClusterStatus status = Statuses.of(resource, report);
                    publisher.publish(resource, status, report);
                    // Only now, so that a loss which is on record has also been announced.
                    if (actor.remember(status)) {
                        watches.recent().discard(seen.snapshot().cluster());
                    }
                }
                yield untilNextPass(report);
            }
        };
    }

    private static Duration untilNextPass(Report report) {
        // Servers act on a MEET at their next tick, and another before then would only drop a link.
        if (!report.outcome().done().stream().allMatch(Meet.class::isInstance)) {
            return Timings.PASS_AFTER_ACTING;
        }
        if (report.plan().isSettled()) {
            return Timings.PASS_AT_REST;
        }
        boolean moving = report.stalls().isEmpty() && report.hold().isEmpty();
        return moving ? Timings.PASS_WHILE_WAITING : Timings.PASS_WHILE_STALLED;
    }
}

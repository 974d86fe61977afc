package dev.baton.controller.observe;

import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;

import dev.baton.controller.kube.Labels;
import dev.baton.controller.kube.Metadata;
import dev.baton.controller.kube.ServerContainer;
import dev.baton.controller.model.Redaction;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Location;
import dev.baton.controller.model.member.MemberPod;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what Kubernetes says of a member's pod. */
record PodReader(Pod pod, Instant now) {
    private static final Set<String> IMAGE_ERRORS =
            Set.of("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName");

    private static final int KILLED = 137;

    MemberPod read(Function<String, Location> locations) {
        ObjectMeta metadata = pod.getMetadata();
        return new MemberPod(
                metadata.getUid(),
                metadata.getLabels().getOrDefault(Labels.REVISION, ""),
                Metadata.read(Annotation.ADDRESS, pod).orElse(""),
                Optional.ofNullable(pod.getStatus().getPodIP()),
                stage(),
                since(),
                unreadySince(),
                time(metadata.getDeletionTimestamp()),
                trouble(),
                exitsAtStart(),
                lastExit(),
                ServerContainer.limits(pod),
                pod.getSpec().getNodeName() == null
                        ? Location.UNKNOWN
                        : locations.apply(pod.getSpec().getNodeName()),
                condition("Ready")
                        .filter(it -> it.getStatus().equals("True"))
                        .flatMap(it -> time(it.getLastTransitionTime())),
                "true".equals(metadata.getLabels().get(Labels.ROUTED)),
                labelsFromSpec());
    }

    private Map<String, String> labelsFromSpec() {
        Map<String, String> labels = new HashMap<>(pod.getMetadata().getLabels());
        labels.keySet()
                .retainAll(
                        Annotation.names(Metadata.read(Annotation.LABELS, pod).orElse("")));
        return labels;
    }

    private MemberPod.Stage stage() {
        if (List.of("Failed", "Succeeded")
                .contains(String.valueOf(pod.getStatus().getPhase()))) {
            return MemberPod.Stage.FINISHED;
        }
        if (pod.getSpec().getNodeName() == null) {
            return MemberPod.Stage.UNSCHEDULED;
        }
        return state().map(ContainerState::getRunning).isPresent() ? MemberPod.Stage.RUNNING : MemberPod.Stage.WAITING;
    }

    private Instant since() {
        return state().map(ContainerState::getRunning)
                .flatMap(running -> time(running.getStartedAt()))
                .orElseGet(this::created);
    }

    private Optional<Instant> unreadySince() {
        Optional<PodCondition> ready = condition("Ready");
        return ready.filter(it -> it.getStatus().equals("True")).isPresent()
                ? Optional.empty()
                : ready.flatMap(it -> time(it.getLastTransitionTime())).or(() -> Optional.of(created()));
    }

    private Optional<String> trouble() {
        if (stage() == MemberPod.Stage.UNSCHEDULED) {
            return condition("PodScheduled")
                    .filter(it -> hasLasted(Timings.SCHEDULING))
                    .map(PodCondition::getMessage);
        }
        return Stream.concat(
                        pod.getStatus().getInitContainerStatuses().stream(),
                        pod.getStatus().getContainerStatuses().stream())
                .flatMap(container -> trouble(container).stream())
                .findFirst();
    }

    private Optional<String> trouble(ContainerStatus container) {
        Optional<ContainerStateWaiting> waiting =
                Optional.ofNullable(container.getState()).map(ContainerState::getWaiting);
        String reason = waiting.map(ContainerStateWaiting::getReason).orElse("");
        String message = waiting.map(ContainerStateWaiting::getMessage).orElse(reason);
        if (IMAGE_ERRORS.contains(reason)) {
            return Optional.of("image " + container.getImage() + " cannot be pulled: " + message);
        }
        if (reason.endsWith("Error")) {
            return Optional.of(message);
        }
        if (reason.equals("ContainerCreating") && hasLasted(Timings.CREATING_CONTAINER)) {
            return Optional.of("its container is still being created; the pod's events say why");
        }
        String who = container.getName().equals(ServerContainer.NAME)
                ? "its server"
                : "its container " + container.getName();
        return crash(container, isBackingOff(container)).map(end -> who + describe(end));
    }

    private Optional<MemberPod.Exit> lastExit() {
        return state().map(ContainerState::getTerminated)
                .filter(end -> !pod.isMarkedForDeletion())
                .or(() -> server().map(ContainerStatus::getLastState).map(ContainerState::getTerminated))
                .map(end -> new MemberPod.Exit(
                        time(end.getFinishedAt()).orElseGet(this::created),
                        "OOMKilled".equals(end.getReason())
                                ? "was killed for using too much memory"
                                : end.getExitCode() == KILLED
                                        ? "was killed"
                                        : "exited with code " + end.getExitCode()));
    }

    private boolean exitsAtStart() {
        return server().flatMap(server -> crash(server, isBackingOff(server)))
                .filter(end -> !"OOMKilled".equals(end.getReason()))
                .isPresent();
    }

    private static boolean isBackingOff(ContainerStatus container) {
        return Optional.ofNullable(container.getState())
                .map(ContainerState::getWaiting)
                .filter(waiting -> "CrashLoopBackOff".equals(waiting.getReason()))
                .isPresent();
    }

    // A server that was killed, or that ran for a while, will probably start again. One that gives up at once will not.
    private Optional<ContainerStateTerminated> crash(ContainerStatus container, boolean backingOff) {
        Optional<ContainerState> state = Optional.ofNullable(container.getState());
        boolean settled = state.map(ContainerState::getRunning)
                .flatMap(running -> time(running.getStartedAt()))
                .filter(start -> now.isAfter(start.plus(Timings.BRIEF_RUN)))
                .isPresent();
        return state.map(ContainerState::getTerminated)
                .or(() -> Optional.ofNullable(container.getLastState()).map(ContainerState::getTerminated))
                .filter(end -> !settled)
                .filter(end -> "OOMKilled".equals(end.getReason())
                        ? backingOff
                        : end.getExitCode() != 0 && end.getExitCode() != KILLED && (backingOff || wasBrief(end)));
    }

    private static boolean wasBrief(ContainerStateTerminated run) {
        Instant started = time(run.getStartedAt()).orElse(Instant.EPOCH);
        return time(run.getFinishedAt())
                .filter(end -> end.isBefore(started.plus(Timings.BRIEF_RUN)))
                .isPresent();
    }

    private static String describe(ContainerStateTerminated end) {
        if ("OOMKilled".equals(end.getReason())) {
            return " runs out of memory";
        }
        List<String> lines = Redaction.of(requireNonNullElse(end.getMessage(), ""))
                .lines()
                .filter(not(String::isBlank))
                .toList();
        return " exits with code " + end.getExitCode() + ": "
                + String.join(" ", lines.subList(Math.max(0, lines.size() - 2), lines.size()));
    }

    private boolean hasLasted(Duration time) {
        return now.isAfter(created().plus(time));
    }

    private Instant created() {
        return Instant.parse(pod.getMetadata().getCreationTimestamp());
    }

    private Optional<ContainerStatus> server() {
        return pod.getStatus().getContainerStatuses().stream()
                .filter(container -> container.getName().equals(ServerContainer.NAME))
                .findFirst();
    }

    private Optional<ContainerState> state() {
        return server().map(ContainerStatus::getState);
    }

    private Optional<PodCondition> condition(String type) {
        return pod.getStatus().getConditions().stream()
                .filter(it -> it.getType().equals(type))
                .findFirst();
    }

    private static Optional<Instant> time(@Nullable String text) {
        return Optional.ofNullable(text).map(Instant::parse);
    }
}

package dev.baton.controller.model.member;

import dev.baton.controller.model.Timings;
import dev.baton.controller.model.desired.Limits;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * A member's pod.
 *
 * @param announces the address that its server gives to clients
 * @param since when its server's container started or, if that does not run, when the pod was made
 * @param unreadySince absent while it is ready
 * @param deadline when its grace period ends, if it is being deleted
 * @param trouble why it will not come up by itself
 * @param exitsAtStart that trouble is a server which gives up by itself
 * @param lastExit how its server last ended, if it has in this pod
 * @param readySince absent while it is not ready
 * @param limits those that its server really has
 * @param routed it has the label that its Service selects
 * @param labels those that came from the spec
 */
public record MemberPod(
        String uid,
        String revision,
        String announces,
        Optional<String> ip,
        Stage stage,
        Instant since,
        Optional<Instant> unreadySince,
        Optional<Instant> deadline,
        Optional<String> trouble,
        boolean exitsAtStart,
        Optional<Exit> lastExit,
        Limits limits,
        Sizing sizing,
        Location location,
        Optional<Instant> readySince,
        boolean routed,
        Map<String, String> labels,
        Optional<Warning> warning) {
    /**
     * The last warning event about a pod that has not started, or about its claim.
     *
     * @param isFinal no new node would help
     */
    public record Warning(String text, boolean isFinal) {}

    /** What keeps it from starting, with any warning. */
    public Optional<String> troubleInFull() {
        return trouble.map(it -> it + warning.map(last -> "; " + last.text).orElse(""));
    }

    /** Whether Kubernetes has a cause to give for its not running yet. */
    public boolean isDelayed() {
        return stage == Stage.UNSCHEDULED || warning.isPresent();
    }

    /** Whether it lacks only a node, which an autoscaler may be about to bring. */
    public boolean mayGetNode(Instant now) {
        return stage == Stage.UNSCHEDULED
                && warning.filter(Warning::isFinal).isEmpty()
                && now.isBefore(since.plus(Timings.NEW_NODE));
    }

    /** The end of a server that nobody had asked to stop. The cause follows "its server", as in "was killed". */
    public record Exit(Instant at, String cause) {}

    /** How far the server's container has come. */
    public enum Stage {
        UNSCHEDULED,
        /** Not started yet, or between two runs. */
        WAITING,
        RUNNING,
        /** Failed or evicted: the kubelet will not start it again. */
        FINISHED
    }

    /** A pod's status lags behind its container, so one that shows as waiting may have a server already. */
    public boolean mayListen() {
        return stage == Stage.RUNNING || (stage == Stage.WAITING && ip.isPresent() && !terminating());
    }

    /** Whether it is ready, or was until its server ended. What ended in another may have been only its start script. */
    public boolean servedUntilItEnded() {
        return ready()
                || lastExit.filter(exit -> !exit.at().isAfter(unreadySince.orElseThrow()))
                        .isPresent();
    }

    public boolean nodeLeaving() {
        return location.leaving();
    }

    public boolean ready() {
        return unreadySince.isEmpty();
    }

    public boolean terminating() {
        return deadline.isPresent();
    }
}

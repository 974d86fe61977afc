package dev.baton.controller.model.member;

import dev.baton.controller.model.desired.Limits;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * A member's pod.
 *
 * @param announces the address that its server gives to clients
 * @param since when it entered its stage
 * @param unreadySince absent while it is ready
 * @param deadline when its grace period ends, if it is being deleted
 * @param trouble why it will not come up by itself
 * @param exitsAtStart that trouble is a server which gives up by itself
 * @param readySince absent while it is not ready
 * @param limits those that its server really has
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
        Limits limits,
        Location location,
        Optional<Instant> readySince,
        Notes notes) {

    /** How far the server's container has come. */
    public enum Stage {
        UNSCHEDULED,
        /** Not started yet, or between two runs. */
        WAITING,
        RUNNING,
        /** Failed or evicted: the kubelet will not start it again. */
        FINISHED
    }

    /**
     * What Baton has written on the pod.
     *
     * @param aclVersion the last ACL that the kubelet was prompted to deliver
     * @param releasedRun the start time of the run that the start script may stop holding back
     * @param leads its new shard is to form around it
     * @param routed it has the label that its Service selects
     * @param listedAt when its Service was first seen to list it
     * @param labels its labels that came from the spec
     * @param setsAside the request to set its volume's files aside that it was created with
     */
    public record Notes(
            String aclVersion,
            Optional<HandOverRecord> handOver,
            Optional<Instant> releasedRun,
            boolean leads,
            boolean routed,
            Optional<Instant> listedAt,
            Map<String, String> labels,
            AppliedSettings settings,
            Optional<SyncBaseline> syncBaseline,
            Optional<SlotSizes> slotSizes,
            Optional<String> setsAside) {}

    /** A pod's status lags behind its container, so one that shows as waiting may have a server already. */
    public boolean mayListen() {
        return stage == Stage.RUNNING || (stage == Stage.WAITING && ip.isPresent() && !terminating());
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

package dev.baton.controller.plan.rules;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Wait;
import java.util.List;
import java.util.Optional;

/**
 * Every rule that can hold an action back, whichever step proposed it. The first to object is the one that status
 * shows. The simulator switches each off in turn, and must then find harm.
 */
public enum SafetyRule {
    /** A pod that owns slots is never taken down. It hands over first. */
    PRIMARY_HANDS_OVER_FIRST(TakeDownRules::primaryHandsOverFirst),
    /** While a shard has no steady primary, none of its copies is given up. */
    KEEP_THE_LAST_COPY(TakeDownRules::keepTheLastCopy),
    /** A shard gives up a member only while all its others are synced. */
    ONE_MEMBER_AT_A_TIME(TakeDownRules::oneMemberAtATime),
    /** One member tries a new revision, and the rest wait until it has synced. */
    CANARY_FIRST(TakeDownRules::canaryFirst),
    /** A pod that the canary cannot speak for, because of its size, must have a node before the next one goes. */
    ONE_PLACEMENT_AT_A_TIME(TakeDownRules::onePlacementAtATime),
    /** A former primary keeps redirecting while clients still call it. */
    CLIENTS_LEAVE_FIRST(TakeDownRules::clientsLeaveFirst),

    /** A primary waits until its successor is synced, however long that takes. */
    SUCCESSOR_IS_SYNCED(HandOverRules::successorIsSynced),
    /** It also waits until a majority of primaries would vote for the successor. */
    SUCCESSOR_IS_KNOWN(HandOverRules::successorIsKnown),
    /** And until clients can reach the successor. */
    SUCCESSOR_IS_REACHABLE(HandOverRules::successorIsReachable),
    /** Elections that run side by side collide, and each one keeps its shard's writes paused. */
    ONE_HAND_OVER_AT_A_TIME(HandOverRules::oneAtATime),

    /** Slots move only between shards that have all their copies, and that clients can reach. */
    SLOTS_MOVE_BETWEEN_WHOLE_SHARDS(MigrationRules::betweenWholeShards),
    /** A shard never rolls and migrates at once. */
    NO_ROLL_WHILE_SLOTS_MOVE(MigrationRules::noRollWhileSlotsMove),

    /** A shard gets a new primary only when the old one is known to be gone, and no better copy may exist. */
    BEST_COPY_INHERITS(RepairRules::bestCopyInherits),
    /** Slots that nobody claims are given out only when no silent member could own them. */
    NO_SECOND_BOOTSTRAP(RepairRules::noSecondBootstrap),
    /** A restarted primary is let go only when no replica may hold more than it does. */
    REPLICAS_BEFORE_RESTARTED_PRIMARY(RepairRules::replicasBeforeRestartedPrimary),
    /** A server is not made to sync, which empties it, while it may hold the best copy of anything. */
    NEVER_OVERWRITE_THE_BEST_COPY(RepairRules::neverOverwriteTheBestCopy),
    /** A primary's epoch is raised only while every server answers and hears it, and no role or slot is moving. */
    EPOCH_RISES_ONLY_AT_REST(EpochRules::risesOnlyAtRest),
    /** An id is forgotten only when it can never come back, and nothing depends on it. */
    FORGET_ONLY_THE_DEAD(RepairRules::forgetOnlyTheDead);

    /** Judges one action, given those that are already planned for this pass. */
    @FunctionalInterface
    interface Check {
        Optional<Wait> veto(Action action, Snapshot snapshot, List<Action> planned);
    }

    @SuppressWarnings("ImmutableEnumChecker") // Each is a static method.
    private final Check check;

    SafetyRule(Check check) {
        this.check = check;
    }

    public Optional<Wait> veto(Action action, Snapshot snapshot, List<Action> planned) {
        return check.veto(action, snapshot, planned);
    }
}

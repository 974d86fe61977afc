package dev.baton.controller.plan.rules;

import dev.baton.controller.plan.action.Effect;
import dev.baton.controller.plan.action.Wait;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Every rule that can hold an action back, with the kinds of {@link Effect} that it judges. The first to object is the
 * one that status shows. The simulator switches each off in turn, and must then find harm.
 */
public enum SafetyRule {
    /** A pod that owns slots is never taken down. It hands over first. */
    PRIMARY_HANDS_OVER_FIRST(on(Effect.EndsServer.class, TakeDownRules::primaryHandsOverFirst)),
    /** While a shard has no steady primary, none of its copies is given up. */
    KEEP_THE_LAST_COPY(
            on(Effect.EndsServer.class, TakeDownRules::keepTheLastProcess),
            on(Effect.GivesUpFiles.class, TakeDownRules::keepTheLastFiles)),
    /** A shard gives up a member only while all its others are synced. */
    ONE_MEMBER_AT_A_TIME(on(Effect.EndsServer.class, TakeDownRules::oneMemberAtATime)),
    /** One member tries a new revision, and the rest wait until it has synced. */
    CANARY_FIRST(on(Effect.StartsRevision.class, RevisionRules::canaryFirst)),
    /** A pod that the canary cannot speak for, because of its size, must have a node before the next one goes. */
    ONE_PLACEMENT_AT_A_TIME(on(Effect.StartsRevision.class, RevisionRules::onePlacementAtATime)),
    /** A former primary keeps redirecting while clients still call it. */
    CLIENTS_LEAVE_FIRST(on(Effect.EndsServer.class, TakeDownRules::clientsLeaveFirst)),

    /** One that cannot redirect, as in mode Replication, holds its clients until their Service leads to its successor. */
    SERVICE_MOVES_FIRST(
            on(Effect.EmptiesServer.class, ServiceRules::beforeFollowing),
            on(Effect.EndsServer.class, ServiceRules::beforeEnding)),

    /** A primary waits until its successor is synced, however long that takes. */
    SUCCESSOR_IS_SYNCED(on(Effect.PausesWrites.class, HandOverRules::successorIsSynced)),
    /** It also waits until a majority of primaries would vote for the successor, and no server could report it as failed. */
    SUCCESSOR_IS_KNOWN(
            on(Effect.PausesWrites.class, HandOverRules::successorIsKnown),
            on(Effect.PausesWrites.class, HandOverRules::nobodyIsWakingUp)),
    /** And until clients can reach the successor, and it can feed the primary in turn. */
    SUCCESSOR_IS_REACHABLE(on(Effect.PausesWrites.class, HandOverRules::successorIsReachable)),
    /** Elections that run side by side collide, and each one keeps its shard's writes paused. */
    ONE_HAND_OVER_AT_A_TIME(on(Effect.PausesWrites.class, HandOverRules::oneAtATime)),

    /** Slots move only between shards that have all their copies, and that clients can reach. */
    SLOTS_MOVE_BETWEEN_WHOLE_SHARDS(on(Effect.MovesSlots.class, MigrationRules::betweenWholeShards)),
    /** A shard never rolls and migrates at once. */
    NO_ROLL_WHILE_SLOTS_MOVE(
            on(Effect.EndsServer.class, MigrationRules::podStays),
            on(Effect.GivesUpFiles.class, MigrationRules::filesStay),
            on(Effect.PausesWrites.class, MigrationRules::primaryStays)),

    /** While a backup is taken, no slot moves, no primary hands over, and no healthy pod goes. */
    NOTHING_MOVES_DURING_A_BACKUP(
            on(Effect.EndsServer.class, BackupRules::podStays),
            on(Effect.PausesWrites.class, BackupRules::primaryStays),
            on(Effect.MovesSlots.class, BackupRules::slotsStay)),

    /** A shard gets a new primary only when the old one is known to be gone, and no better copy may exist. */
    BEST_COPY_INHERITS(on(Effect.ChoosesCopy.class, RepairRules::bestCopyInherits)),
    /** Slots that nobody claims are given out only when no silent member could own them. */
    NO_SECOND_BOOTSTRAP(on(Effect.ClaimsSlots.class, RepairRules::noSecondBootstrap)),
    /** A restarted primary is let go only when no other copy, running or on a volume, may hold more than its files. */
    REPLICAS_BEFORE_RESTARTED_PRIMARY(on(Effect.ResumesPrimary.class, RepairRules::replicasBeforeRestartedPrimary)),
    /** A server is not made to sync, which empties it, while it may hold the best copy of anything. */
    NEVER_OVERWRITE_THE_BEST_COPY(on(Effect.EmptiesServer.class, RepairRules::neverOverwriteTheBestCopy)),
    /** A primary's epoch is raised only while every server answers and hears it, and no role or slot is moving. */
    EPOCH_RISES_ONLY_AT_REST(
            on(Effect.RaisesEpoch.class, EpochRules::risesOnlyAtRest),
            on(Effect.PausesWrites.class, EpochRules::beforeHandOver),
            on(Effect.MovesSlots.class, EpochRules::beforeMigration)),
    /** An id is forgotten only when it can never come back, and nothing depends on it. */
    FORGET_ONLY_THE_DEAD(on(Effect.ForgetsNode.class, RepairRules::forgetOnlyTheDead));

    @FunctionalInterface
    private interface Check {
        Optional<Wait> veto(Effect effect, Pass pass);
    }

    @SuppressWarnings("ImmutableEnumChecker") // Each calls a static method.
    private final List<Check> checks;

    SafetyRule(Check... checks) {
        this.checks = List.of(checks);
    }

    private static <E extends Effect> Check on(Class<E> kind, BiFunction<E, Pass, Optional<Wait>> rule) {
        return (effect, pass) -> kind.isInstance(effect) ? rule.apply(kind.cast(effect), pass) : Optional.empty();
    }

    /** Why an action with these effects must wait; empty if this rule has nothing against it. */
    public Optional<Wait> veto(List<Effect> effects, Pass pass) {
        for (Effect effect : effects) {
            for (Check check : checks) {
                Optional<Wait> veto = check.veto(effect, pass);
                if (veto.isPresent()) {
                    return veto;
                }
            }
        }
        return Optional.empty();
    }
}

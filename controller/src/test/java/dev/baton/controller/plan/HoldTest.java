package dev.baton.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.api.Rollout;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.SyncBaseline;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Transfers;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each row is a situation in which the planner does nothing, and the reason that status gives. */
class HoldTest {
    record Row(String name, Reason reason, Consumer<Sketch> given) {
        @Override
        public String toString() {
            return name;
        }
    }

    @ParameterizedTest
    @MethodSource({"gates", "slots", "others"})
    void doesNothingAndSaysWhy(Row row) {
        Plan plan = new Planner().plan(Sketch.of(row.given()));

        assertThat(Sketch.actions(plan)).isEmpty();
        assertThat(plan.waits()).extracting(Wait::reason).contains(row.reason());
    }

    @ParameterizedTest
    @MethodSource("gates")
    void noGateHoldsBackARepair(Row row) {
        Plan plan = new Planner().plan(Sketch.of(row.given().andThen(it -> {
            it.member(1, 0).terminating = true;
            it.member(2, 1).podGone();
        })));

        assertThat(Sketch.actions(plan)).contains("HandOver 1-0", "CreatePod 2-1");
    }

    static List<Row> gates() {
        return List.of(
                new Row("paused", Reason.PAUSED, it -> {
                    it.rolledReplicasOf(0);
                    it.paused = true;
                }),
                new Row("outside the window", Reason.OUTSIDE_WINDOW, it -> {
                    it.rolledReplicasOf(0);
                    it.windows = List.of(new Rollout.Window(List.of(), "02:00", "04:00", "UTC"));
                }),
                new Row("other clusters roll", Reason.WAITING_FOR_TURN, it -> {
                    it.rolledReplicasOf(0);
                    it.turn = Snapshot.Turn.WITHHELD;
                }),
                new Row("the canary is a second too young", Reason.WATCHING_CANARY, it -> {
                    it.target = Sketch.NEW;
                    it.member(0, 1).revision = Sketch.NEW;
                    it.canarySeconds = 61;
                }),
                new Row("an older major version", Reason.DOWNGRADE_HELD, it -> it.target = Sketch.EIGHT),
                new Row("a limit below the data", Reason.MEMORY_TOO_SMALL, it -> it.target = Sketch.SMALLER));
    }

    static List<Row> slots() {
        return List.of(
                new Row("Valkey 8 gets no new shard", Reason.RESHARDING_UNSUPPORTED, it -> {
                    it.shards = 4;
                    it.member(1, 1).majorVersion = 8;
                }),
                new Row("nor loses one", Reason.RESHARDING_UNSUPPORTED, it -> {
                    it.shards = 2;
                    it.member(1, 1).majorVersion = 8;
                }),
                new Row("the data would not fit", Reason.DATA_DOES_NOT_FIT, it -> {
                    it.shards = 2;
                    it.member(1, 0).maxBytes = 140 << 20;
                }),
                new Row("one migration at a time", Reason.RESHARDING, it -> {
                    it.shards = 2;
                    it.member(2, 0).migrated(Transfers.State.RUNNING, 1, Duration.ZERO);
                }),
                new Row("a failing migration backs off", Reason.MIGRATION_FAILING, it -> {
                    it.shards = 2;
                    it.member(2, 0).migrated(Transfers.State.FAILED, 3, Duration.ofSeconds(8));
                }),
                new Row("a silent target of a migration is not retired", Reason.HELD_BY_RULE, it -> {
                    it.scaledOut();
                    it.shards = 3;
                    it.member(0, 0).migrated(Transfers.State.RUNNING, 1, Duration.ZERO);
                    it.member(3, 0).silent(Server.Silence.NO_ANSWER);
                }),
                new Row("every member of a new shard follows another's primary", Reason.TOPOLOGY_UNCLEAR, it -> {
                    it.scaledOut();
                    it.member(3, 0).follow(it.member(0, 0));
                    it.member(3, 1).follow(it.member(0, 0));
                }),
                new Row(
                        "a slot is half-migrated to a stranger",
                        Reason.TOPOLOGY_UNCLEAR,
                        it -> it.member(0, 0).transfers = new Transfers(List.of(), Map.of(7, "stranger"), Set.of())));
    }

    static List<Row> others() {
        return List.of(
                new Row("rejected settings reach nobody", Reason.CONFIG_REJECTED, it -> {
                    it.settings = Sketch.SETTINGS;
                    it.rejected(Duration.ofSeconds(59));
                }),
                new Row("rotation waits for a server that lags", Reason.CONVERGING, it -> {
                    it.rotating();
                    it.member(1, 1).aclVersion = "former";
                }),
                new Row("and for one that is starting", Reason.CONVERGING, it -> {
                    it.rotating();
                    it.member(1, 1).starting();
                }),
                new Row("a replica would take moved slots back", Reason.HELD_BY_RULE, it -> {
                    it.member(0, 0).starting();
                    it.member(0, 0).slots = it.member(0, 0)
                            .slots
                            .plus(it.member(1, 0).slots.ranges().getFirst().head(10));
                    it.member(0, 1).link = Replication.Link.DOWN;
                }),
                new Row("a lost shard's slots may have moved to a server that hangs", Reason.APPROVAL_NEEDED, it -> {
                    it.scaledOut();
                    it.lastSeen.put(
                            1, new Shard.LastSeen(it.member(1, 0).slots, Optional.of("former run"), Optional.empty()));
                    it.member(1, 0).blank();
                    it.member(1, 1).blank();
                    it.member(3, 0).silent(Server.Silence.NO_ANSWER);
                    it.member(3, 0).unreadyFor = Duration.ofSeconds(30);
                }),
                new Row("a primary hangs, and its replica follows another shard's", Reason.POD_STUCK, it -> {
                    it.member(0, 0).silent(Server.Silence.NO_ANSWER);
                    it.member(0, 0).unreadyFor = Duration.ofSeconds(30);
                    it.member(0, 1).follow(it.member(1, 0));
                }),
                new Row("a member that seems down is still heard", Reason.HELD_BY_RULE, it -> {
                    it.member(0, 0).starting();
                    it.member(0, 1).link = Replication.Link.DOWN;
                    it.member(0, 2).follow(it.member(0, 0));
                    it.member(0, 2).starting();
                    it.member(0, 2).stillHeard = true;
                }),
                new Row("a full sync keeps restarting", Reason.SYNC_FAILING, it -> {
                    it.member(0, 1).link = Replication.Link.SYNCING;
                    it.member(0, 1).syncBaseline =
                            Optional.of(new SyncBaseline("run-c-valkey-0-0@" + Sketch.NOW.minusSeconds(60), 1, 0));
                    it.member(0, 0).fullSyncs = 4;
                }));
    }
}

package dev.baton.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.acl.UserLine;
import dev.baton.api.Rollout;
import dev.baton.api.ValkeyClusterStatus;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Requests;
import dev.baton.controller.model.desired.Security;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.AppliedSettings;
import dev.baton.controller.model.member.HandOverRecord;
import dev.baton.controller.model.member.PendingStart;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.server.Transfers;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import dev.baton.controller.plan.steps.roll.FailoverRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each row is a situation, and every action that the planner takes in it, in order. */
class PlannerTest {
    record Row(String name, Consumer<Sketch> given, List<String> actions) {
        @Override
        public String toString() {
            return name;
        }
    }

    @Test
    void aHealthyClusterPlansNothing() {
        assertThat(plan(new Sketch().build())).isEqualTo(new Plan(List.of(), List.of()));
    }

    @ParameterizedTest
    @MethodSource({"roll", "surge", "addresses", "repair", "gates", "shards", "live"})
    void plans(Row row) {
        assertThat(Sketch.actions(plan(Sketch.of(row.given())))).isEqualTo(row.actions());
    }

    static List<Row> roll() {
        return List.of(
                row("one replica is the canary", it -> it.target = Sketch.NEW, "Restart 0-1"),
                row(
                        "a synced canary proves the revision",
                        it -> {
                            it.target = Sketch.NEW;
                            it.member(0, 1).revision = Sketch.NEW;
                            it.member(0, 1).listed = false;
                        },
                        "Prove"),
                row(
                        "then replicas go side by side",
                        it -> it.rolledReplicasOf(),
                        "Restart 0-1",
                        "Restart 1-1",
                        "Restart 2-1"),
                row(
                        "in no more shards than allowed",
                        it -> {
                            it.rolledReplicasOf();
                            it.maxConcurrentShards = 2;
                        },
                        "Restart 0-1",
                        "Restart 1-1"),
                row(
                        "a primary hands over while other shards' replicas go",
                        it -> it.rolledReplicasOf(0, 1),
                        "HandOver 0-0",
                        "Restart 2-1"),
                row("a failed hand-over is not repeated at once", it -> {
                    it.lastPrimaryToRoll();
                    it.member(0, 0).handOver = Optional.of(
                            new HandOverRecord(1, Sketch.NOW.minusSeconds(3), 2, Optional.empty(), Optional.empty()));
                }),
                row("nor as soon as its pause has ended", it -> {
                    it.lastPrimaryToRoll();
                    it.member(0, 0).handOver = Optional.of(
                            new HandOverRecord(1, Sketch.NOW.minusSeconds(6), 1, Optional.empty(), Optional.empty()));
                }),
                row(
                        "one that was refused paused nothing, and is repeated sooner",
                        it -> {
                            it.lastPrimaryToRoll();
                            it.member(0, 0).handOver = Optional.of(new HandOverRecord(
                                    1, Sketch.NOW.minusSeconds(3), 1, Optional.of("ERR"), Optional.empty()));
                        },
                        "HandOver 0-0"),
                row(
                        "a former primary goes once clients have left it",
                        it -> it.handedOver(Duration.ofSeconds(5)),
                        "Restart 0-0"),
                row("one lost reply does not cut its clients off", it -> {
                    it.handedOver(Duration.ZERO);
                    it.member(0, 0).silent(Server.Silence.NO_ANSWER);
                }),
                row("a member that has just gone silent may have taken over, and stays", it -> {
                    it.rolledReplicasOf(1, 2);
                    it.member(1, 0).revision = Sketch.NEW;
                    it.member(2, 0).revision = Sketch.NEW;
                    it.member(0, 1).silent(Server.Silence.NO_ANSWER);
                    it.member(0, 1).unreadyFor = Duration.ofSeconds(1);
                }),
                row("so does one that has long been silent beside a primary of an earlier term", it -> {
                    it.rolledReplicasOf(1, 2);
                    it.member(1, 0).revision = Sketch.NEW;
                    it.member(2, 0).revision = Sketch.NEW;
                    it.member(0, 1).silent(Server.Silence.NO_ANSWER);
                    it.member(0, 1).unreadyFor = Duration.ofMinutes(5);
                    it.lastSeen.put(
                            0,
                            new Shard.LastSeen(
                                    it.member(0, 0).slots,
                                    Optional.of("run"),
                                    Optional.of(new Shard.Term(99, "later"))));
                }),
                row(
                        "a silent one goes if its peers hear it, and it claims nothing",
                        it -> {
                            it.rolledReplicasOf(1, 2);
                            it.member(1, 0).revision = Sketch.NEW;
                            it.member(2, 0).revision = Sketch.NEW;
                            it.member(0, 1).silent(Server.Silence.NO_ANSWER);
                            it.member(0, 1).unreadyFor = Duration.ofSeconds(1);
                            it.member(0, 1).stillHeard = true;
                        },
                        "Restart 0-1"),
                row(
                        "a revert replaces the stuck canary",
                        it -> {
                            it.member(0, 1).restartedOnto(Sketch.BROKEN);
                            it.member(0, 1).stuck("ImagePullBackOff");
                        },
                        "Restart 0-1"),
                row(
                        "a stuck pod does not wait for its shard's turn",
                        it -> {
                            it.maxConcurrentShards = 1;
                            it.member(0, 1).restartedOnto(Sketch.OLD);
                            it.member(2, 1).revision = Sketch.BROKEN;
                            it.member(2, 1).stuck("ImagePullBackOff");
                        },
                        "Restart 2-1"),
                row("a second edit lets a starting pod answer first", it -> {
                    it.target = Sketch.LARGER;
                    it.member(0, 1).restartedOnto(Sketch.NEW);
                }),
                row(
                        "an old note is cleared before a restart writes the new one",
                        it -> {
                            it.target = Sketch.NEW;
                            it.member(0, 1).pendingStart =
                                    Optional.of(new PendingStart(Sketch.OLD.id(), Optional.empty()));
                        },
                        "Clear arrival 0-1",
                        "Restart 0-1"));
    }

    static List<Row> surge() {
        return List.of(
                row(
                        "the canary is a new member",
                        it -> {
                            it.strategy = Rollout.Strategy.SURGE;
                            it.target = Sketch.NEW;
                        },
                        "AddMember 0-2"),
                row("the member that it found is restarted, and keeps its address", Sketch::surged, "Restart 0-0"),
                row(
                        "then the temporary one hands back",
                        it -> {
                            it.surged();
                            it.member(0, 0).revision = Sketch.NEW;
                        },
                        "HandOver 0-1"),
                row("but not while the roll is paused", it -> {
                    it.surged();
                    it.member(0, 0).revision = Sketch.NEW;
                    it.paused = true;
                }),
                row(
                        "and is retired",
                        it -> {
                            it.surged();
                            it.member(0, 0).revision = Sketch.NEW;
                            it.member(0, 0).slots = Slots.ALL;
                            it.member(0, 0).follows = Optional.empty();
                            it.member(0, 1).follow(it.member(0, 0));
                        },
                        "Retire 0-1"),
                row(
                        "a member that cannot start again is waited for",
                        it -> it.surgedAndStuckFor(Duration.ofMinutes(1))),
                row(
                        "and goes instead after some minutes",
                        it -> it.surgedAndStuckFor(Duration.ofMinutes(5)),
                        "Retire 0-0"),
                row(
                        "also if it has a volume",
                        it -> {
                            it.surgedAndStuckFor(Duration.ofMinutes(5));
                            it.persistent = true;
                        },
                        "Retire 0-0"),
                row(
                        "also if the temporary one's node is being emptied",
                        it -> {
                            it.surgedAndStuckFor(Duration.ofMinutes(5));
                            it.member(0, 1).nodeLeaving = true;
                        },
                        "Retire 0-0"),
                row("and the temporary one then stays", it -> it.member(0, 1).temporary = true, "Clear temporary 0-1"),
                row(
                        "a member on a node that is being emptied goes at once",
                        it -> {
                            it.surged();
                            it.member(0, 0).nodeLeaving = true;
                        },
                        "Retire 0-0"),
                row(
                        "a retired member's pod goes",
                        it -> {
                            it.member(0, 2).follow(it.member(0, 0));
                            it.member(0, 2).retired = true;
                        },
                        "DeletePod 0-2"),
                row(
                        "unless a failover has made it the owner",
                        it -> {
                            it.persistent = true;
                            it.member(0, 0).retired = true;
                            it.member(0, 0).starting();
                            it.member(0, 1).blank();
                        },
                        "AddMember 0-2"),
                row(
                        "a shard shrinks before it surges",
                        it -> {
                            it.target = Sketch.NEW;
                            it.replicas = 0;
                        },
                        "Retire 0-1",
                        "Retire 1-1",
                        "Retire 2-1"),
                row(
                        "and keeps its primary, even beside a replica that is up to date",
                        it -> {
                            it.rolledReplicasOf(0, 1, 2);
                            it.replicas = 0;
                        },
                        "Retire 0-1",
                        "Retire 1-1",
                        "Retire 2-1"),
                row(
                        "unless that primary's outdated pod stays unready",
                        it -> {
                            it.rolledReplicasOf(0, 1, 2);
                            it.replicas = 0;
                            it.member(0, 0).sidecarUnready = true;
                            it.member(0, 0).unreadyFor = Duration.ofSeconds(30);
                        },
                        "HandOver 0-0",
                        "Retire 1-1",
                        "Retire 2-1"),
                row(
                        "but a replica that does not serve goes first, as the hand-over would wait for it",
                        it -> {
                            it.rolledReplicasOf(0, 1, 2);
                            it.replicas = 0;
                            it.member(0, 0).sidecarUnready = true;
                            it.member(0, 0).unreadyFor = Duration.ofSeconds(30);
                            it.member(0, 1).stuck("no node has room");
                        },
                        "Retire 0-1",
                        "Retire 1-1",
                        "Retire 2-1"),
                row(
                        "a shard grows before it rolls",
                        it -> {
                            it.rolledReplicasOf();
                            it.replicas = 2;
                        },
                        "AddMember 0-2",
                        "AddMember 1-2",
                        "AddMember 2-2"));
    }

    static List<Row> addresses() {
        Duration anHour = Duration.ofHours(1);
        return List.of(
                row(
                        "a surge does not take a retired address",
                        it -> {
                            it.strategy = Rollout.Strategy.SURGE;
                            it.target = Sketch.NEW;
                            it.member(0, 2).removed(anHour);
                        },
                        "AddMember 0-3"),
                row("nor does a new replica", it -> it.member(0, 1).removed(anHour), "AddMember 0-2"),
                row(
                        "nor a shard that comes back",
                        it -> {
                            it.shards = 4;
                            it.member(3, 0).removed(anHour);
                            it.member(3, 1).removed(anHour);
                        },
                        "AddMember 3-2",
                        "AddMember 3-3"),
                row("it goes after a day", it -> it.member(0, 2).removed(Duration.ofDays(1)), "DeleteService 0-2"),
                row(
                        "or when its shard has eight newer ones",
                        it -> IntStream.rangeClosed(2, 10)
                                .forEach(index -> it.member(0, index).removed(Duration.ofHours(index))),
                        "DeleteService 0-10"));
    }

    static List<Row> repair() {
        return List.of(
                row("a blank server joins its shard", it -> it.member(1, 1).blank(), "Replicate 1-1"),
                row(
                        "a new pod's listing is noted",
                        it -> it.member(1, 1).listedAt = Optional.empty(),
                        "Set listed-at 1-1"),
                row("and it takes over no sooner than the nodes can route to it", it -> {
                    it.member(1, 0).terminating = true;
                    it.member(1, 1).listedAt = Optional.of(Sketch.NOW.minusSeconds(1));
                }),
                row(
                        "a replica that is taken for a later primary has its primary's epoch raised",
                        it -> it.member(0, 1).seenAsPrimaryAtEpoch = 9,
                        "RaiseEpoch 0-0"),
                row("but not if gossip can mend that", it -> it.member(0, 1).seenAsPrimaryAtEpoch = 1),
                row("nor while that primary's peers have lost touch with it", it -> {
                    it.member(0, 1).seenAsPrimaryAtEpoch = 9;
                    it.member(0, 0).cutOffTheBus = true;
                }),
                row(
                        "a hand-over waits for the next pass",
                        it -> {
                            it.member(0, 1).seenAsPrimaryAtEpoch = 9;
                            it.member(1, 0).nodeLeaving = true;
                        },
                        "RaiseEpoch 0-0"),
                row(
                        "a hand-over that has failed does not prevent that",
                        it -> {
                            it.member(0, 1).seenAsPrimaryAtEpoch = 9;
                            it.member(0, 0).handOver = Optional.of(new HandOverRecord(
                                    1, Sketch.NOW.minusSeconds(3), 2, Optional.empty(), Optional.empty()));
                        },
                        "RaiseEpoch 0-0"),
                row("a terminating primary hands over", it -> it.member(1, 0).terminating = true, "HandOver 1-0"),
                row("so does one on a cordoned node", it -> it.member(1, 0).nodeLeaving = true, "HandOver 1-0"),
                row(
                        "a replica is elected once its primary's pod is gone",
                        it -> {
                            it.member(0, 0).podGone();
                            it.member(0, 1).link = Replication.Link.DOWN;
                        },
                        "CreatePod 0-0",
                        "Promote 0-1 FORCE"),
                row(
                        "with most primaries gone for the node timeout, replicas take over",
                        it -> IntStream.of(0, 1).forEach(shard -> {
                            it.member(shard, 0).starting();
                            it.member(shard, 0).failing = true;
                            it.member(shard, 1).link = Replication.Link.DOWN;
                        }),
                        "Promote 0-1 TAKEOVER",
                        "Promote 1-1 TAKEOVER"),
                row(
                        "a loss is recorded before the slots are served again",
                        it -> {
                            it.lastSeen.put(
                                    0,
                                    new Shard.LastSeen(
                                            it.member(0, 0).slots, Optional.of("former run"), Optional.empty()));
                            it.member(0, 0).blank();
                            it.member(0, 1).blank();
                        },
                        "RecordLoss 0-0"),
                row(
                        "once, whichever member starts first",
                        it -> {
                            Slots slots = it.member(0, 0).slots;
                            it.lastSeen.put(0, new Shard.LastSeen(slots, Optional.of("former run"), Optional.empty()));
                            it.member(0, 0).blank();
                            it.member(0, 1).blank();
                            it.losses.add(new ValkeyClusterStatus.DataLoss(
                                    "", 0, slots.toString(), slots.size(), "run-c-valkey-0-1"));
                        },
                        "AssignSlots 0-1"),
                row("but not while a stray replica holds the keys", it -> {
                    it.lastSeen.put(
                            0, new Shard.LastSeen(it.member(0, 0).slots, Optional.of("former run"), Optional.empty()));
                    it.member(0, 0).blank();
                    it.member(0, 1).follow(it.member(1, 0));
                }));
    }

    static List<Row> gates() {
        return List.of(
                row(
                        "a canary that is old enough is proof",
                        it -> {
                            it.target = Sketch.NEW;
                            it.member(0, 1).revision = Sketch.NEW;
                            it.canarySeconds = 60;
                        },
                        "HandOver 0-0",
                        "Prove"),
                row(
                        "a roll begins in its window",
                        it -> {
                            it.target = Sketch.NEW;
                            it.windows = List.of(new Rollout.Window(List.of(), "23:00", "01:00", "UTC"));
                        },
                        "Restart 0-1"),
                row(
                        "a check can be skipped",
                        it -> {
                            it.target = Sketch.EIGHT;
                            it.skipChecks = List.of(Rollout.Check.DOWNGRADE);
                        },
                        "Restart 0-1"),
                row("but one does not skip the other", it -> {
                    it.target = Sketch.SMALLER;
                    it.skipChecks = List.of(Rollout.Check.DOWNGRADE);
                }),
                row(
                        "a paused roll still replaces a pod that cannot start",
                        it -> {
                            it.paused = true;
                            it.member(0, 1).restartedOnto(Sketch.BROKEN);
                            it.member(0, 1).stuck("ImagePullBackOff");
                        },
                        "Restart 0-1"));
    }

    static List<Row> shards() {
        return List.of(
                row("a new shard gets its members first", it -> it.shards = 4, "AddMember 3-0", "AddMember 3-1"),
                row(
                        "then a leader",
                        it -> {
                            it.scaledOut();
                            it.member(3, 1).blank();
                            it.member(3, 0).acceptsReplicas = false;
                        },
                        "Set leads 3-0"),
                row(
                        "then its replica",
                        it -> {
                            it.scaledOut();
                            it.member(3, 1).blank();
                        },
                        "Replicate 3-1"),
                row("then slots", Sketch::scaledOut, "Migrate 0-0"),
                row(
                        "a shard that is to go gives its slots away",
                        it -> {
                            it.shards = 2;
                            it.member(1, 0).maxBytes = 230 << 20;
                        },
                        "Migrate 2-0"),
                row(
                        "a failed migration is tried again",
                        it -> {
                            it.shards = 2;
                            it.member(2, 0).migrated(Transfers.State.FAILED, 3, Duration.ofSeconds(9));
                        },
                        "Migrate 2-0"),
                row(
                        "a shard that owns nothing goes whole",
                        it -> {
                            it.scaledOut();
                            it.shards = 3;
                        },
                        "Retire 3-0",
                        "Retire 3-1"),
                row(
                        "a half-migrated slot goes on",
                        it -> it.member(1, 0).transfers = new Transfers(List.of(), Map.of(), Set.of(7)),
                        "FinishSlot 0-0"),
                row(
                        "a mark on its new owner is cleared",
                        it -> it.member(0, 0).transfers = new Transfers(List.of(), Map.of(), Set.of(7)),
                        "CloseSlot 0-0"));
    }

    static List<Row> live() {
        return List.of(
                row("one replica tries new settings", it -> it.settings = Sketch.SETTINGS, "TrySettings 0-1"),
                row(
                        "and tries rejected ones again later",
                        it -> {
                            it.settings = Sketch.SETTINGS;
                            it.rejected(Duration.ofMinutes(1));
                        },
                        "TrySettings 0-1"),
                row(
                        "accepted settings reach every other server",
                        it -> {
                            it.settings = Sketch.SETTINGS;
                            it.accepted = Sketch.SETTINGS;
                            IntStream.range(0, 3)
                                    .forEach(shard -> it.member(shard, 1).given(Sketch.SETTINGS));
                        },
                        "ApplySettings 0-0",
                        "ApplySettings 1-0",
                        "ApplySettings 2-0"),
                row(
                        "a removed setting is reset again after a restart",
                        it -> it.member(1, 1).settings = AppliedSettings.NONE
                                .taken("former run", Sketch.SETTINGS)
                                .taken("former run", Settings.NONE),
                        "ApplySettings 1-1"),
                row(
                        "no setting is removed until every pod has noted it",
                        it -> {
                            it.accepted = Sketch.SETTINGS;
                            IntStream.range(0, 5)
                                    .forEach(i -> it.member(i / 2, i % 2).settings =
                                            AppliedSettings.NONE.aboutToTake(Sketch.SETTINGS));
                            it.member(2, 1).starting();
                        },
                        "Set settings 2-1"),
                row(
                        "one replica tries new users",
                        it -> it.security = new Security(
                                List.of(new UserLine("app", List.of("on"), List.of("+get"))), List.of(), false),
                        "TryUsers 0-1"),
                row("passwords rotate once all servers are in step", Sketch::rotating, "RotatePasswords"),
                row(
                        "a small volume grows",
                        it -> {
                            it.persistent = true;
                            it.member(2, 1).requestedBytes /= 2;
                        },
                        "GrowVolume 2-1"),
                row(
                        "labels change with no restart",
                        it -> it.labels = Map.of("team", "a"),
                        "Relabel 0-0",
                        "Relabel 0-1",
                        "Relabel 1-0",
                        "Relabel 1-1",
                        "Relabel 2-0",
                        "Relabel 2-1"));
    }

    @ParameterizedTest
    @CsvSource({"a, x, b, x, 2", "b, x, a, x, 1", "b, x, c, y, 2", "b, y, c, x, 1"})
    void theSuccessorIsTheReplicaAwayFromOtherPrimaries(
            String firstNode, String firstZone, String secondNode, String secondZone, int successor) {
        Sketch sketch = new Sketch(2, 2);
        sketch.member(0, 0).terminating = true;
        sketch.member(1, 0).node = "a";
        sketch.member(1, 0).zone = "x";
        sketch.member(0, 1).node = firstNode;
        sketch.member(0, 1).zone = firstZone;
        sketch.member(0, 2).node = secondNode;
        sketch.member(0, 2).zone = secondZone;

        assertThat(plan(sketch.build()).actions())
                .singleElement()
                .isInstanceOfSatisfying(
                        Action.HandOver.class,
                        handOver -> assertThat(handOver.replica().id().index()).isEqualTo(successor));
    }

    @Test
    void aRetiredVolumeStaysIfThePrimaryHasRestartedSince() {
        Sketch sketch = new Sketch();
        sketch.leftAVolume();
        assertThat(Sketch.actions(plan(sketch.build()))).contains("DeleteVolume 0-2");

        sketch.member(0, 0).justStarted = true;
        assertThat(Sketch.actions(plan(sketch.build()))).doesNotContain("DeleteVolume 0-2");
    }

    @Test
    void aPodThatIsLostBeforeTheCanaryServesComesBackOnTheProvenRevision() {
        Plan plan = plan(Sketch.of(it -> {
            it.target = Sketch.NEW;
            it.member(0, 1).restartedOnto(Sketch.NEW);
            it.persistent = true;
            it.member(1, 1).podGone();
        }));

        assertThat(plan.actions())
                .singleElement()
                .isInstanceOfSatisfying(
                        Action.CreatePod.class,
                        create -> assertThat(create.revision()).isEqualTo(Sketch.OLD.id()));
    }

    @Test
    void aShardWhoseVolumesAllStayClosedSaysThatTheyMayHoldData() {
        Sketch sketch = new Sketch();
        sketch.persistent = true;
        sketch.lastSeen.put(
                0, new Shard.LastSeen(sketch.member(0, 0).slots, Optional.of("former run"), Optional.empty()));
        sketch.member(0, 0).stuck("no node fits");
        sketch.member(0, 1).stuck("no node fits");

        assertThat(plan(sketch.build()).waits())
                .extracting(Wait::reason)
                .contains(Reason.VOLUME_MAY_HOLD_DATA)
                .doesNotContain(Reason.POD_STUCK);
    }

    @Test
    void aStaleClaimBeatsALiveCopyOnlyIfItsShardWasGivenUp() {
        Sketch sketch = new Sketch();
        Slots slots = sketch.member(0, 0).slots;
        sketch.replaced(sketch.member(0, 0));
        sketch.member(0, 0).slots = slots;
        sketch.member(0, 0).keys = 5;
        sketch.member(0, 1).link = Replication.Link.DOWN;

        assertThat(Sketch.actions(plan(sketch.build()))).containsExactly("Promote 0-1 TAKEOVER");

        sketch.losses.add(new ValkeyClusterStatus.DataLoss("", 0, slots.toString(), slots.size(), "run-c-valkey-0-0"));
        sketch.lastSeen.put(0, new Shard.LastSeen(slots, Optional.of("run-c-valkey-0-0"), Optional.empty()));
        assertThat(Sketch.actions(plan(sketch.build()))).containsExactly("AssignSlots 0-0");

        sketch.lastSeen.put(0, new Shard.LastSeen(slots, Optional.of("a later primary's run"), Optional.empty()));
        assertThat(Sketch.actions(plan(sketch.build()))).containsExactly("Promote 0-1 TAKEOVER");
    }

    @Test
    void aNewShardWhoseSlotsCannotMoveIsRolledWithoutThem() {
        Snapshot snapshot = Sketch.of(it -> {
            it.allOn(Sketch.NEW);
            it.target = Sketch.NEW;
            it.proven = Sketch.NEW;
            it.scaledOut();
            it.member(3, 1).revision = Sketch.NEW;
            it.member(1, 1).majorVersion = 8;
        });

        assertThat(Sketch.actions(new Planner().plan(snapshot))).containsExactly("Restart 3-0");
    }

    @Test
    void anHeirDropsEveryLostOwnerThatItLists() {
        Sketch sketch = new Sketch(3, 0);
        MemberSketch heir = sketch.member(0, 0);
        Slots slots = heir.slots;
        sketch.replaced(heir);
        heir.slots = slots;
        sketch.replaced(heir);
        sketch.losses.add(new ValkeyClusterStatus.DataLoss("", 0, slots.toString(), slots.size(), "run-c-valkey-0-0"));

        assertThat(plan(sketch.build()).actions())
                .singleElement()
                .isInstanceOfSatisfying(
                        Action.AssignSlots.class,
                        assign -> assertThat(assign.lostOwners())
                                .map(ClusterNode::id)
                                .containsExactly("node-0-0", "node-0-0-again"));
    }

    @Test
    void aSpentRequestIsRemovedAndAnApprovalInUseStays() {
        Sketch sketch = new Sketch();
        sketch.member(0, 0).silent(Server.Silence.NO_ANSWER);
        sketch.member(0, 1).link = Replication.Link.DOWN;
        sketch.approvals.add(ApprovalTest.offeredToken(sketch));
        sketch.failovers.add(FailoverRequest.token("c-valkey-1-1", "former run"));

        assertThat(plan(sketch.build()).actions())
                .filteredOn(Action.ClearRequest.class::isInstance)
                .containsExactly(new Action.ClearRequest(Requests.FAILOVERS, Set.of()));
    }

    @Test
    void aShardWhoseServersAllHangAsksForAPerson() {
        Plan plan = plan(Sketch.of(
                it -> IntStream.of(0, 1).forEach(index -> it.member(0, index).silent(Server.Silence.NO_ANSWER))));

        assertThat(plan.actions()).isEmpty();
        assertThat(plan.waits()).extracting(Wait::reason).contains(Reason.POD_STUCK);
    }

    private static Plan plan(Snapshot snapshot) {
        return new Planner().plan(snapshot);
    }

    private static Row row(String name, Consumer<Sketch> given, String... actions) {
        return new Row(name, given, List.of(actions));
    }
}

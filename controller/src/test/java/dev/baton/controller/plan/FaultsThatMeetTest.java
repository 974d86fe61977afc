package dev.baton.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.member.PendingResize;
import dev.baton.controller.model.member.PendingRestart;
import dev.baton.controller.model.member.PendingStart;
import dev.baton.controller.model.member.ServerStart;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.HeldServer;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.server.Transfers;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Faults that do harm only within seconds of each other, which the simulator meets too seldom to be relied on. */
class FaultsThatMeetTest {
    @Test
    void aPrimaryThatReportsFewerSlotsHasItsReplicaCorrectedFirst() {
        List<String> actions = Sketch.actionsFor(it -> {
            MemberSketch giver = it.member(0, 0);
            Slots before = giver.slots;
            giver.slots = before.minus(Slots.range(0, 99));
            giver.held(HeldServer.Extent.NONE, 0);
            giver.slots = before;
            it.member(0, 1).link = Replication.Link.DOWN;
        });
        assertThat(actions).contains("ForgetSlots 0-1").noneMatch(action -> action.startsWith("Promote"));
    }

    @ParameterizedTest
    @CsvSource({"false, false", "true, true"})
    void oneOfTwoCrashedPrimariesIsAwaitedPastTheNodeTimeoutUnlessItCannotStart(boolean cannotStart, boolean promotes) {
        List<String> actions = Sketch.actionsFor(it -> {
            it.member(0, 0).held(HeldServer.Extent.NONE, 0);
            it.member(1, 0).crashed();
            it.member(1, 0).starting();
            it.member(1, 0).failing = true;
            it.member(1, 0).exitsAtStart = cannotStart;
            it.member(0, 1).link = Replication.Link.DOWN;
            it.member(1, 1).link = Replication.Link.DOWN;
        });
        assertThat(actions.contains("Promote 0-1 TAKEOVER")).isEqualTo(promotes);
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, true"})
    void slotsThatNobodyKnowsOfWaitForAServerThatHasAnsweredBefore(boolean hasAnswered, boolean assigns) {
        List<String> actions = Sketch.actionsFor(it -> {
            it.withoutReplicas();
            it.forEachMember(MemberSketch::blank);
            it.member(0, 0).starting();
            it.member(0, 0).routed = hasAnswered;
        });
        assertThat(actions.contains("AssignSlots 1-0")).isEqualTo(assigns);
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, true"})
    void slotsThatNobodyKnowsOfWaitForARetiredMemberThatOpensItsVolume(boolean hasPod, boolean assigns) {
        List<String> actions = Sketch.actionsFor(it -> {
            it.persistent = true;
            it.forEachMember(MemberSketch::blank);
            it.member(0, 1).retired = true;
            it.member(0, 1).silent(Server.Silence.LOADING);
            if (!hasPod) {
                it.member(0, 1).podGone();
            }
        });
        assertThat(actions.contains("AssignSlots 1-0")).isEqualTo(assigns);
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, true"})
    void aForceDeletedPrimaryKeepsItsSlotsWhileItsProcessIsHeard(boolean heard, boolean givesUp) {
        List<String> actions = Sketch.actionsFor(it -> {
            it.withoutReplicas();
            it.member(0, 0).stillHeard = heard;
            it.replaced(it.member(0, 0));
        });
        assertThat(actions.contains("RecordLoss 0-0")).isEqualTo(givesUp);
    }

    @ParameterizedTest
    @CsvSource({"false, false", "true, true"})
    void aVolumeThatMayKnowOfAMoveIsAwaitedBetweenPodsUntilTheNodeTimeout(boolean timedOut, boolean promotes) {
        List<String> actions = Sketch.actionsFor(it -> {
            it.persistent = true;
            it.member(0, 0).held(HeldServer.Extent.NONE, 0);
            it.member(0, 0).lastExit = Optional.of(new MemberPod.Exit(Sketch.NOW, "was killed"));
            it.member(0, 0).failing = true;
            it.member(1, 0).podGone();
            it.member(1, 0).failing = timedOut;
            it.member(0, 1).link = Replication.Link.DOWN;
            it.member(1, 1).link = Replication.Link.DOWN;
        });
        assertThat(actions.contains("Promote 0-1 TAKEOVER")).isEqualTo(promotes);
    }

    @ParameterizedTest
    @CsvSource({"RUNNING, false", "FAILED, true"})
    void aProcessThatOutlastsItsPodIsNotForgottenWhileSlotsMayMoveToIt(Transfers.State move, boolean forgets) {
        List<String> actions = Sketch.actionsFor(it -> {
            it.withoutReplicas();
            it.member(0, 0).migrated(move, 1, Duration.ZERO);
            it.shards = 4;
            it.member(3, 0).blank();
            it.member(3, 0).unmet = false;
            it.member(3, 0).stillHeard = true;
            it.member(3, 0).podGone();
        });
        assertThat(actions.stream().anyMatch(action -> action.startsWith("Forget")))
                .isEqualTo(forgets);
    }

    @ParameterizedTest
    @CsvSource({"UNSCHEDULED, false", "WAITING, true"})
    void aLargerPodWhoseNoteIsLostStillGetsItsPlaceFirst(MemberPod.Stage stage, boolean restarts) {
        List<String> actions = Sketch.actionsFor(it -> {
            it.target = Sketch.LARGER;
            it.proven = Sketch.LARGER;
            it.member(0, 1).starting();
            it.member(0, 1).revision = Sketch.LARGER;
            it.member(0, 1).stage = stage;
        });
        assertThat(actions.contains("Restart 1-1")).isEqualTo(restarts);
    }

    @Test
    void aPodThatStopsForARevertedEditGetsItsPlaceFirst() {
        List<String> actions = Sketch.actionsFor(it -> {
            it.target = Sketch.LARGER;
            it.proven = Sketch.LARGER;
            it.member(0, 1).terminating = true;
            it.member(0, 1).pendingStart =
                    Optional.of(new PendingStart(Sketch.NEW.id(), Optional.of("uid-c-valkey-0-1")));
        });
        assertThat(actions).noneMatch(action -> action.startsWith("Restart"));
    }

    @Test
    void slotsThatOnlyARestartedPrimaryKnowsOfGoToItsShard() {
        Sketch sketch = new Sketch(2, 1);
        sketch.shards = 1;
        MemberSketch former = sketch.member(1, 0);
        former.held(HeldServer.Extent.NONE, 0);
        former.slots = Slots.NONE;
        sketch.member(1, 1).follows = Optional.empty();

        assertThat(Sketch.actions(new Planner().plan(sketch.build()))).contains("AssignSlots 1-1");
    }

    @Test
    void aReplicaThatKnowsOfNoOwnerWaitsForTheOtherVolumes() {
        Plan plan = new Planner().plan(Sketch.of(it -> {
            it.persistent = true;
            MemberSketch former = it.member(0, 0);
            it.lastSeen.put(0, new Shard.LastSeen(former.slots, Optional.of("run"), Optional.empty()));
            former.slots = Slots.NONE;
            former.podGone();
            it.member(0, 1).link = Replication.Link.DOWN;
        }));
        assertThat(Sketch.actions(plan)).noneMatch(action -> action.startsWith("Promote"));
        assertThat(plan.waits()).anyMatch(wait -> wait.message().contains("c-valkey-0-0, which may hold data"));
    }

    @Test
    void aNewShardThatWaitsForSlotsLeavesTheTurnToOthers() {
        List<String> actions = Sketch.actionsFor(it -> {
            it.scaledOut();
            it.target = Sketch.NEW;
            it.maxConcurrentShards = 1;
            it.member(1, 1).majorVersion = 8;
            it.member(3, 0).pendingStart = Optional.of(new PendingStart(Sketch.OLD.id(), Optional.empty()));
        });
        assertThat(actions.stream().anyMatch(action -> action.startsWith("Restart")))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({"UP, false", "DOWN, true"})
    void aSpareThatIsFedUnderAFormerPrimarysNameCountsAsACopy(Replication.Link link, boolean retires) {
        List<String> actions = Sketch.actionsFor(it -> {
            it.member(0, 1).link = Replication.Link.DOWN;
            it.member(0, 2).follows = Optional.of("a-former-primary");
            it.member(0, 2).link = link;
        });
        assertThat(actions.contains("Retire 0-2")).isEqualTo(retires);
    }

    @Test
    void aStuckPodOfANewShardDoesNotWaitForTheCanaryThatWaitsForIt() {
        List<String> actions = Sketch.actionsFor(it -> {
            it.scaledOut();
            it.target = Sketch.NEW;
            it.member(3, 0).revision = Sketch.NEW;
            it.member(3, 1).stuck("its volume claim is being deleted");
        });
        assertThat(actions).contains("Restart 3-1");
    }

    @Test
    void ofTwoThatClaimAShardTheOtherStartsFirstToBeComparedAndNoneIsRemoved() {
        List<String> actions = Sketch.actionsFor(it -> {
            it.persistent = true;
            it.replicas = 0;
            it.member(0, 1).follows = Optional.empty();
            it.member(0, 1).slots = it.member(0, 0).slots;
            it.member(0, 0).held(HeldServer.Extent.COMPLETE, 100);
            it.member(0, 1).held(HeldServer.Extent.COMPLETE, 101);
        });
        assertThat(actions)
                .filteredOn(action -> action.contains(" 0-") && !action.startsWith("Withdraw"))
                .containsExactly("Release 0-1 as a replica");
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, true"})
    void aHandOverDoesNotBeginBesideAClaimThatAddsAVoter(boolean claim, boolean handsOver) {
        List<String> actions = Sketch.actionsFor(it -> {
            it.lastPrimaryToRoll();
            if (claim) {
                it.member(2, 0).blank();
                it.member(2, 1).blank();
            }
        });
        assertThat(actions.stream().anyMatch(action -> action.startsWith("AssignSlots")))
                .isEqualTo(claim);
        assertThat(actions.contains("HandOver 0-0")).isEqualTo(handsOver);
    }

    @Test
    void theOnlySuccessorOfARetiredPrimaryIsNotRestartedForOneLostReply() {
        List<String> actions = Sketch.actionsFor(it -> {
            it.withoutReplicas();
            it.allOn(Sketch.NEW);
            it.member(0, 0).retired = true;
            it.member(0, 1).follow(it.member(0, 0));
            it.member(0, 1).silent(Server.Silence.LOADING);
            it.member(0, 1).unreadyFor = Duration.ZERO;
        });
        assertThat(actions).noneMatch(action -> action.startsWith("Restart"));
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, true"})
    void anOutbidPrimaryIsAwaitedWhileItsProcessIsHeard(boolean heard, boolean givesUp) {
        List<String> actions = Sketch.actionsFor(it -> {
            MemberSketch later = it.member(0, 1);
            later.nodeId = "first-in-a-tie";
            later.follows = Optional.empty();
            later.slots = it.member(0, 0).slots;
            it.member(0, 0).stillHeard = heard;
            it.replaced(it.member(0, 0));
            it.replaced(later);
        });
        assertThat(actions.contains("RecordLoss 0-0")).isEqualTo(givesUp);
    }

    @Test
    void slotsThatAPrimaryHasGivenAwayWaitForTheVolumeOfTheOnlyOneThatCanHaveThem() {
        Plan plan = new Planner().plan(Sketch.of(it -> {
            it.persistent = true;
            MemberSketch giver = it.member(0, 0);
            it.lastSeen.put(0, new Shard.LastSeen(giver.slots, Optional.of("run"), Optional.empty()));
            giver.slots = giver.slots.minus(Slots.range(0, 99));
            giver.held(HeldServer.Extent.NONE, 0);
            it.member(1, 0).crashesAtStart();
            it.member(1, 0).failing = true;
            it.member(0, 1).link = Replication.Link.DOWN;
            it.member(1, 1).link = Replication.Link.DOWN;
        }));
        assertThat(Sketch.actions(plan)).noneMatch(action -> action.startsWith("Promote"));
        assertThat(plan.waits()).extracting(Wait::reason).contains(Reason.VOLUME_MAY_HOLD_DATA);
    }

    @ParameterizedTest
    @CsvSource({"appendonly, yes, false", "save, 60 1, false", "hz, 20, true"})
    void aContainerThatWillLoadAFileIsAwaitedAlsoWithNoVolume(String setting, String value, boolean promotes) {
        List<String> actions = Sketch.actionsFor(it -> {
            it.member(0, 2).follow(it.member(0, 0));
            it.configured(new Settings(Map.of(setting, value)));
            it.member(0, 0).podGone();
            it.member(0, 1).link = Replication.Link.DOWN;
            it.member(0, 1).linkedSinceStart = false;
            it.member(0, 2).starting();
        });
        assertThat(actions.contains("Promote 0-1 FORCE")).isEqualTo(promotes);
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, true"})
    void aSilentMemberOnALostNodeMayHaveTakenOverHoweverLongAgo(boolean lost, boolean restarts) {
        List<String> actions = Sketch.actionsFor(it -> {
            it.rolledReplicasOf(1, 2);
            it.member(0, 1).silent(Server.Silence.NO_ANSWER);
            it.member(0, 1).nodeLost = lost;
        });
        assertThat(actions.contains("Restart 0-1")).isEqualTo(restarts);
    }

    @Test
    void shardsWhoseHeldPrimariesHaveReportedDoNotWaitForEachOther() {
        List<String> actions = Sketch.actionsFor(it -> IntStream.of(0, 1).forEach(shard -> {
            it.member(shard, 0).held(HeldServer.Extent.NONE, 0);
            it.member(shard, 1).follows = Optional.empty();
        }));
        assertThat(actions).contains("AssignSlots 0-1", "AssignSlots 1-1");
    }

    @ParameterizedTest
    @CsvSource({"true, 9", "false, 1"})
    void aLaterTermStaysOnRecordWhileAVolumeThatMayHoldItIsClosed(boolean hasVolume, long recorded) {
        Shard shard = Sketch.of(it -> {
                    it.persistent = hasVolume;
                    it.member(0, 1).podGone();
                    var later = new Shard.Term(9, "later");
                    it.lastSeen.put(
                            0, new Shard.LastSeen(it.member(0, 0).slots, Optional.of("run"), Optional.of(later)));
                })
                .shard(0);

        assertThat(shard.seenNow(Slots.NONE, List.of()).term().map(Shard.Term::epoch))
                .contains(recorded);
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, true"})
    void anOwnerThatNobodyKnowsIsNotGivenUpWhileAServerThatMayHearItLoads(boolean loads, boolean givesUp) {
        List<String> actions = Sketch.actionsFor(it -> {
            it.lastSeen.put(0, new Shard.LastSeen(it.member(0, 0).slots, Optional.of("run"), Optional.empty()));
            it.member(0, 0).blank();
            it.member(0, 1).blank();
            if (loads) {
                it.member(1, 1).silent(Server.Silence.LOADING);
            }
        });
        assertThat(actions.contains("RecordLoss 0-0")).isEqualTo(givesUp);
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, true"})
    void aReplicaThatMayBePromotedGetsNoMaxmemoryBelowItsData(boolean primaryCrashed, boolean lowers) {
        List<String> actions = Sketch.actionsFor(it -> {
            it.member(0, 0).usedBytes = 1;
            it.member(0, 1).notes.add(Annotation.RESIZE.to(new PendingResize(Sketch.SMALLER.id(), false, 1)));
            if (primaryCrashed) {
                it.member(0, 0).crashed();
            }
        });
        assertThat(actions.contains("ApplySettings 0-1")).isEqualTo(lowers);
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, true"})
    void theCanaryIsWatchedForTheSakeOfServersThatHaveOnlyJustStarted(boolean othersStart, boolean proves) {
        List<String> actions = Sketch.actionsFor(it -> {
            it.withoutReplicas();
            it.target = Sketch.NEW;
            it.canarySeconds = 3600;
            it.member(0, 0).revision = Sketch.NEW;
            IntStream.of(1, 2).forEach(shard -> {
                it.member(shard, 0).blank();
                it.member(shard, 0).revision = othersStart ? Sketch.OLD : Sketch.NEW;
            });
        });
        assertThat(actions.contains("Prove")).isEqualTo(proves);
    }

    @Test
    void aRevertReachesEveryShardThatIsDownWhateverTheLimitOnShards() {
        List<String> actions = Sketch.actionsFor(it -> {
            it.withoutReplicas();
            it.persistent = true;
            it.maxConcurrentShards = 1;
            IntStream.of(0, 1).forEach(shard -> {
                it.member(shard, 0).revision = Sketch.BROKEN;
                it.member(shard, 0).stuck("no such image");
            });
        });
        assertThat(actions).contains("Restart 0-0", "Restart 1-0");
    }

    @Test
    void aShardThatIsDownLeavesTheTurnToTheCanaryThatItWaitsFor() {
        List<String> actions = Sketch.actionsFor(it -> {
            it.persistent = true;
            it.maxConcurrentShards = 1;
            it.target = Sketch.NEW;
            it.member(0, 0).stuck("no node fits");
            it.member(0, 1).stuck("no node fits");
            it.member(1, 1).restartedOnto(Sketch.BROKEN);
            it.member(1, 1).stuck("no such image");
        });
        assertThat(actions).contains("Restart 1-1");
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, true"})
    void aMemberWithNeitherAPodNorANoteHasItsPlaceToFindFirst(boolean podGone, boolean goesOn) {
        List<String> actions = Sketch.actionsFor(it -> {
            it.target = Sketch.LARGER;
            it.proven = Sketch.LARGER;
            if (podGone) {
                it.member(1, 1).podGone();
            }
        });
        assertThat(actions.contains("Restart 0-1")).isEqualTo(goesOn);
    }

    @Test
    void withNoProvenRevisionAStuckRestartGoesBackToThatOfAHeldPrimary() {
        Snapshot snapshot = Sketch.of(it -> {
            it.inPlaceTo(Sketch.BROKEN);
            it.hasProof = false;
            it.forEachMember(member -> member.held(HeldServer.Extent.NONE, 0));
            it.member(0, 0).revision = Sketch.BROKEN;
            MemberSketch stuck = it.member(0, 1);
            stuck.revision = Sketch.BROKEN;
            stuck.stuck("no such image");
            stuck.notes.add(Annotation.START.to(new ServerStart(1, Sketch.BROKEN.image())));
            stuck.notes.add(Annotation.RESTART.to(new PendingRestart(Sketch.BROKEN.id(), 1)));
        });
        assertThat(Sketch.actions(new Planner().plan(snapshot))).contains("StartServer 0-1");
    }

    @ParameterizedTest
    @CsvSource({"2, false", "1, true"})
    void filesOfALaterEpochAreNotGivenUpForAPrimaryThatHasComeBack(long epoch, boolean follows) {
        List<String> actions = Sketch.actionsFor(it -> {
            MemberSketch returned = it.member(0, 0);
            MemberSketch held = it.member(0, 1);
            held.held(HeldServer.Extent.COMPLETE, 200);
            ClusterNode claim = new ClusterNode(
                    held.nodeId,
                    held.node().address(),
                    ClusterNode.Role.PRIMARY,
                    Optional.empty(),
                    epoch,
                    returned.slots,
                    ClusterNode.Contact.DISCONNECTED);
            held.absence = Optional.of(
                    new Server.Silent(new HeldServer("token", HeldServer.Extent.COMPLETE, "later", 200, claim)));
        });
        assertThat(actions.contains("Release 0-1 as a replica")).isEqualTo(follows);
    }
}

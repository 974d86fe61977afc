package dev.baton.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.model.desired.Requests;
import dev.baton.controller.model.member.StartSignal;
import dev.baton.controller.model.server.HeldServer;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.plan.action.Wait;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ApprovalTest {

    @Test
    void theTokenThatStatusOffersApprovesATakeover() {
        Sketch sketch = new Sketch();
        sketch.member(0, 0).silent(Server.Silence.NO_ANSWER);
        sketch.member(0, 1).link = Replication.Link.DOWN;

        sketch.approvals.add(offeredToken(sketch));

        assertThat(actions(sketch)).containsExactly("Promote 0-1 FORCE");
    }

    @Test
    void aPrimaryThatOnlyWaitsToStartIsReleasedAndNotGivenUp() {
        assertThat(actions(approvedWhileItsPrimaryIsHeld())).containsExactly("Release 0-0");
    }

    @ParameterizedTest
    @EnumSource(names = {"LOADING", "WRONG_PASSWORD", "COMMAND_REFUSED"})
    void aServerThatShowsLifeIsNotGivenUp(Server.Silence silence) {
        Sketch sketch = approvedWhileItsPrimaryIsHeld();

        sketch.member(0, 0).silent(silence);

        assertThat(actions(sketch)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aServerThatShowedLifeIsNotGivenUpForOneMissedReply(boolean released) {
        Sketch sketch = approvedWhileItsPrimaryIsHeld();

        sketch.member(0, 0).startSignal =
                Optional.of(released ? new StartSignal("token", Optional.empty()) : StartSignal.REPORT);
        sketch.member(0, 0).silent(Server.Silence.NO_ANSWER);

        assertThat(actions(sketch)).isEmpty();
    }

    @Test
    void norIsOneThatIsEvictedWhileItWaitsToStart() {
        Sketch sketch = approvedWhileItsPrimaryIsHeld();

        sketch.member(0, 0).terminating = true;

        assertThat(actions(sketch)).noneMatch(action -> action.startsWith("RecordLoss"));
    }

    @Test
    void theBestReplicaIsNotPassedOverForOneMissedReply() {
        Sketch sketch = new Sketch(3, 2);
        sketch.member(0, 0).silent(Server.Silence.NO_ANSWER);
        sketch.member(0, 1).link = Replication.Link.DOWN;
        sketch.member(0, 2).link = Replication.Link.DOWN;
        sketch.member(0, 2).keys = 1;
        sketch.approvals.add(offeredToken(sketch));

        sketch.member(0, 1).silent(Server.Silence.NO_ANSWER);

        assertThat(actions(sketch)).isEmpty();
    }

    @Test
    void aTokenDoesNotCoverTheServersNextRun() {
        Sketch sketch = approvedWhileItsPrimaryIsHeld();

        sketch.member(0, 1).justStarted = true;

        assertThat(actions(sketch)).containsExactly("ClearRequest");
    }

    @Test
    void aSpentTokenIsRemovedWhileAnotherIsStillInUse() {
        Sketch sketch = new Sketch();
        for (int shard : List.of(0, 1)) {
            sketch.member(shard, 0).silent(Server.Silence.NO_ANSWER);
            sketch.member(shard, 1).link = Replication.Link.DOWN;
        }
        List<String> tokens = List.of(offeredToken(sketch).split(","));
        sketch.approvals.addAll(tokens);

        sketch.member(0, 0).silent(Server.Silence.LOADING);

        assertThat(plan(sketch).actions()).contains(new Action.ClearRequest(Requests.TAKEOVERS, Set.of(tokens.get(1))));
    }

    @Test
    void aReleasedServerThatHangsIsGivenUpByASecondApproval() {
        Sketch sketch = approvedWhileItsPrimaryIsHeld();
        sketch.member(0, 0).startSignal = Optional.of(new StartSignal("token", Optional.empty()));
        sketch.member(0, 0).silent(Server.Silence.NO_ANSWER);

        sketch.approvals.addAll(List.of(offeredToken(sketch).split(",")));

        assertThat(actions(sketch)).singleElement().asString().startsWith("RecordLoss 0-2");
    }

    @Test
    void theRequestNamesEveryServerThatItsCommandGivesUp() {
        Sketch sketch = new Sketch(100, 1);
        for (int shard = 0; shard < 100; shard++) {
            sketch.member(shard, 0).silent(Server.Silence.NO_ANSWER);
            sketch.member(shard, 1).link = Replication.Link.DOWN;
        }

        assertThat(offeredToken(sketch).split(",")).hasSize(100);
        assertThat(request(sketch))
                .contains(IntStream.range(0, 100)
                        .mapToObj(shard -> "c-valkey-" + shard + "-0")
                        .toList());
    }

    @Test
    void noneIsAskedForWhileAServerLoads() {
        Sketch sketch = new Sketch(3, 2);
        sketch.member(0, 0).silent(Server.Silence.NO_ANSWER);
        sketch.member(0, 1).silent(Server.Silence.LOADING);
        sketch.member(0, 2).blank();

        assertThat(plan(sketch).waits())
                .extracting(Wait::reason)
                .contains(Reason.HELD_BY_RULE)
                .doesNotContain(Reason.APPROVAL_NEEDED);
    }

    private static Sketch approvedWhileItsPrimaryIsHeld() {
        Sketch sketch = new Sketch(3, 2);
        sketch.member(0, 0).held(HeldServer.Extent.NONE, 0);
        sketch.member(0, 0).routed = false;
        sketch.member(0, 1).silent(Server.Silence.NO_ANSWER);
        sketch.member(0, 2).blank();
        sketch.approvals.add(offeredToken(sketch));
        return sketch;
    }

    static String offeredToken(Sketch sketch) {
        String request = request(sketch);
        return request.substring(request.lastIndexOf('=') + 1);
    }

    private static String request(Sketch sketch) {
        return plan(sketch).waits().stream()
                .filter(wait -> wait.reason() == Reason.APPROVAL_NEEDED)
                .findFirst()
                .orElseThrow()
                .message();
    }

    private static List<String> actions(Sketch sketch) {
        return Sketch.actions(plan(sketch));
    }

    private static Plan plan(Sketch sketch) {
        return new Planner().plan(sketch.build());
    }
}

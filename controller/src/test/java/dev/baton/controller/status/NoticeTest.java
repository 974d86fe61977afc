package dev.baton.controller.status;

import static dev.baton.controller.fixture.Snapshots.PRIMARY;
import static dev.baton.controller.fixture.Snapshots.REPLICA;
import static dev.baton.controller.fixture.Snapshots.after;
import static dev.baton.controller.fixture.Snapshots.stopping;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.controller.act.Outcome;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.Plan;
import java.util.List;
import org.junit.jupiter.api.Test;

class NoticeTest {
    @Test
    void aHandOverByTheStopScriptGetsItsEvent() {
        assertThat(notices(after(REPLICA, PRIMARY, stopping(REPLICA))))
                .containsExactly("HandedOver: shard 0: " + REPLICA + " handed over to " + PRIMARY);
    }

    @Test
    void aStoppingMemberThatHasKeptItsRoleGetsNone() {
        assertThat(notices(after(PRIMARY, PRIMARY, stopping(REPLICA)))).isEmpty();
        assertThat(notices(after(PRIMARY, stopping(PRIMARY), REPLICA))).isEmpty();
    }

    @Test
    void norDoesAPrimaryThatWasDeposed() {
        assertThat(notices(after(REPLICA, PRIMARY, REPLICA))).isEmpty();
    }

    private static List<String> notices(Snapshot snapshot) {
        return Notice.of(new Report(snapshot, new Plan(List.of(), List.of()), new Outcome(List.of(), List.of())))
                .stream()
                .map(notice -> notice.reason() + ": " + notice.message())
                .toList();
    }
}

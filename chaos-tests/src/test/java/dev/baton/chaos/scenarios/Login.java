package dev.baton.chaos.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.harness.Member;
import dev.baton.chaos.harness.TestCluster;
import java.util.stream.Stream;

/** A user to send commands as, for clusters whose {@code default} may not. */
record Login(String user, String password) {

    static Login generated(TestCluster cluster) {
        return new Login("default", cluster.password());
    }

    /** Sends the command, and fails unless the server accepts it. */
    String call(Member member, String... command) {
        Member.Reply reply = member.attempt(
                password,
                Stream.concat(Stream.of("--user", user), Stream.of(command)).toArray(String[]::new));
        assertThat(reply.ok())
                .as("%s: %s: %s", member.pod(), command[0], reply.text())
                .isTrue();
        return reply.text();
    }
}

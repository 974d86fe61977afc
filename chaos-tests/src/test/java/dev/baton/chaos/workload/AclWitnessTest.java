package dev.baton.chaos.workload;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AclWitnessTest {
    private static final String NODES = """
            %s 10.79.0.1:6379@20351,c-valkey-0-0.shop.svc myself,master - 0 0 1 connected 0-16383
            %s 10.78.1.14:6379@20351 master - 0 0 0 connected
            """.formatted("a".repeat(40), "b".repeat(40));

    @Test
    void callsAMemberThatHasNoNameAtItsIp() {
        assertThat(AclWitness.members(seed(false), NODES))
                .extracting(Target::host)
                .containsExactly("c-valkey-0-0.shop.svc", "10.78.1.14");
    }

    @Test
    void waitsForTheNameWhereACertificateMustMatchIt() {
        assertThat(AclWitness.members(seed(true), NODES))
                .extracting(Target::host)
                .containsExactly("c-valkey-0-0.shop.svc");
    }

    private static Target seed(boolean tls) {
        return new Target("c-valkey.shop.svc", 6379, "default", "password", tls, Target.Kind.CLUSTER);
    }
}

package dev.baton.acl;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CredentialsTest {
    private final Credentials before = Credentials.generate("first");
    private final List<Credentials> steps =
            Stream.iterate(before, last -> last.step("second")).limit(4).toList();

    @ParameterizedTest
    @EnumSource
    void serversThatAreOneStepApartAcceptEachOther(SystemUser user) {
        for (int i = 1; i < steps.size(); i++) {
            assertThat(steps.get(i).rules(user))
                    .contains(steps.get(i - 1).of(user).rule());
            assertThat(steps.get(i - 1).rules(user))
                    .contains(steps.get(i).of(user).rule());
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRotationEndsWithOnlyANewPassword(SystemUser user) {
        Credentials after = steps.getLast();

        assertThat(after.rules(user)).isEqualTo(after.of(user).rule()).isNotEqualTo(before.rules(user));
    }

    @Test
    void aRequestTakesThreeSteps() {
        assertThat(before.needsStep("first")).isFalse();
        assertThat(steps).map(step -> step.needsStep("second")).containsExactly(true, true, true, false);
    }

    @Test
    void aRequestDuringARotationGetsOneOfItsOwnAfterwards() {
        Credentials settled = steps.get(1).step("third").step("third");

        assertThat(settled).isEqualTo(steps.getLast());
        assertThat(settled.needsStep("third")).isTrue();
    }
}

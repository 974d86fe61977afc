package dev.baton.controller.act;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.controller.plan.action.Reason;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class AddressReleaseTest {
    private static final String TAKEN = "failed to allocate IP 10.96.0.1: provided IP is already allocated";

    @Test
    void anAddressThatIsStillBeingFreedIsKept() throws ActionException {
        assertThat(AddressRelease.await(refused(2, TAKEN))).isTrue();
    }

    @Test
    void oneThatStaysTakenIsGivenUp() throws ActionException {
        assertThat(AddressRelease.await(refused(Integer.MAX_VALUE, TAKEN))).isFalse();
    }

    @Test
    void anyOtherRefusalIsReportedAtOnce() {
        assertThatThrownBy(() -> AddressRelease.await(refused(1, "exceeded quota")))
                .hasMessage("exceeded quota");
    }

    private static AddressRelease.Claim refused(int times, String why) {
        AtomicInteger made = new AtomicInteger();
        return () -> {
            if (made.getAndIncrement() < times) {
                throw new ActionException(Reason.ADMISSION_REFUSED, why);
            }
        };
    }
}

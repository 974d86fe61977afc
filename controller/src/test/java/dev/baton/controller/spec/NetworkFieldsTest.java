package dev.baton.controller.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.controller.fixture.Specs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NetworkFieldsTest {

    private static final String CERTIFICATE = "certificates: {server: {secretName: tls}}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            networking: {peerTls: Disabled, tls: {%s}}                         | remove one
            networking: {tls: {%s, clientAuth: {certificateUser: CN}}}         | set mode to Optional or Required
            networking: {allowFrom: [{}]}                                      | is no peer
            networking: {external: {hostname: cache.example.com}}              | put {member} in it
            networking: {external: {}, tls: {%s}}                              | no certificate covers
            networking: {external: {annotations: {valkey.baton.dev/retired: x}}} | is Baton's own
            {networking: {external: {}}, users: [{name: a, nopass: true}]}       | anyone in as user a
            {networking: {external: {}}, users: [{name: b, permissions: NOPASS}]} | anyone in as user b
            """)
    void refused(String spec, String message) {
        assertThatThrownBy(() -> Validation.asked(Specs.of("---\n" + spec.replace("%s", CERTIFICATE))))
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "networking: {peerTls: Disabled}",
                "networking: {allowFrom: [{podSelector: {}}, {ipBlock: {cidr: 10.0.0.0/8}}]}",
                "networking: {external: {type: NodePort, hostname: cache.example.com}}",
                "networking: {tls: {%s, plaintext: Allowed, clientAuth: {mode: Optional, certificateUser: URI}}}",
                "{networking: {external: {}}, users: [{name: a, nopass: true, enabled: false}]}"
            })
    void acceptedWithNoRoll(String spec) {
        assertThat(Specs.desired(Specs.of("---\n" + spec.replace("%s", CERTIFICATE)))
                        .revision())
                .isEqualTo(Specs.desired(Specs.of("")).revision());
    }
}

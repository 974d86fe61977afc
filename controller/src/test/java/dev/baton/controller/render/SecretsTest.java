package dev.baton.controller.render;

import static dev.baton.controller.fixture.Specs.CLUSTER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.acl.Credentials;
import dev.baton.acl.FullSync;
import dev.baton.acl.Password;
import dev.baton.acl.SystemUser;
import dev.baton.acl.UserLine;
import dev.baton.api.ValkeyClusterSpec;
import dev.baton.controller.fixture.Authority;
import dev.baton.controller.fixture.Rendered;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.fixture.Texts;
import dev.baton.controller.kube.SecretData;
import dev.baton.controller.model.network.Certificate;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.net.URI;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class SecretsTest {
    private final Credentials credentials = Credentials.generate("");

    @Property(seed = "1")
    void anyPasswordSurvivesTheUri(@ForAll("passwords") Password password) {
        URI uri = URI.create(text(app(password), "uri"));

        assertThat(uri.getUserInfo()).isEqualTo("default:" + password.reveal());
        assertThat(uri.getHost()).isEqualTo("c-valkey.shop.svc");
        assertThat(uri.getPort()).isEqualTo(6379);
    }

    @Property(seed = "1")
    void anyPasswordChangesOnlyHashesInTheAcl(@ForAll("passwords") Password password) {
        Credentials same = new Credentials(
                Credentials.passwordOwners().stream().collect(toMap(user -> user, user -> password)),
                Map.of(),
                "",
                Credentials.Phase.SETTLED);

        assertThat(aclWithoutHashes(same, password)).isEqualTo(aclWithoutHashes(credentials, Rendered.APP));
    }

    @Property(seed = "1")
    void anEditToTheAppSecretWins(@ForAll("passwords") Password password) {
        assertThat(SecretData.appPassword(system(credentials), Optional.of(app(password))))
                .isEqualTo(password);
    }

    @Test
    void aDeletedOrEmptiedAppSecretKeepsItsPassword() {
        assertThat(SecretData.appPassword(system(credentials), Optional.empty()))
                .isEqualTo(Rendered.APP);
        assertThat(SecretData.appPassword(system(credentials), Optional.of(app(new Password("")))))
                .isEqualTo(Rendered.APP);
    }

    @Test
    void everyStepOfARotationIsReadAsItWasStored() {
        Stream.iterate(credentials, last -> last.step("now"))
                .limit(4)
                .forEach(step -> assertThat(SecretData.credentials(system(step), "later"))
                        .isEqualTo(step));
    }

    @Test
    void aUserThatAnOlderOperatorLackedGetsAPasswordAndTheOthersKeepTheirs() {
        Optional<Secret> stored = system(credentials);
        stored.orElseThrow().getData().remove(SystemUser.MAINTAINER.username());

        Credentials read = SecretData.credentials(stored, "");

        assertThat(Credentials.passwordOwners())
                .filteredOn(user -> !read.of(user).equals(credentials.of(user)))
                .containsExactly(SystemUser.MAINTAINER);
    }

    @Test
    void podsMountNeitherTheOperatorsNorTheApplicationsPassword() {
        Secret mounted = Rendered.mounted(Rendered.podSecret(credentials));

        assertThat(mounted.getData().keySet().stream()
                        .map(key -> text(mounted, key))
                        .collect(joining()))
                .contains(credentials.of(SystemUser.POD).reveal())
                .doesNotContain(
                        credentials.of(SystemUser.OPERATOR).reveal(),
                        credentials.of(SystemUser.MAINTAINER).reveal(),
                        Rendered.APP.reveal());
    }

    @Test
    void onlySecretsHoldPasswordsOrThePrivateKey() {
        ValkeyClusterSpec spec =
                Specs.of("exporter: {enabled: true}\nnetworking: {tls: {certificates: {server: {secretName: tls}}}}");
        Certificate certificate = new Authority().issue();
        PodSecret secret = Rendered.podSecret(credentials, certificate);
        List<HasMetadata> objects = new ArrayList<>(Rendered.supporting(spec, secret));
        objects.removeIf(Secret.class::isInstance);
        objects.add(Rendered.pod(spec, CLUSTER.member(0, 0), "10.96.0.7", secret.version()));
        KubernetesSerialization json = new KubernetesSerialization();

        Stream.concat(credentials.inUse().values().stream(), Stream.of(Rendered.APP, new Password(certificate.key())))
                .forEach(password -> assertThat(json.asJson(objects))
                        .doesNotContain(json.asJson(password.reveal()).replaceAll("^\"|\"$", ""), password.rule()));
    }

    @Provide
    Arbitrary<Password> passwords() {
        return Texts.any().map(Password::new);
    }

    private static Secret app(Password password) {
        return Secrets.app(CLUSTER, Optional.of(password), Rendered.PLAIN);
    }

    private static Optional<Secret> system(Credentials credentials) {
        return Optional.of(Secrets.system(CLUSTER, credentials, Rendered.APP, List.of()));
    }

    private static String aclWithoutHashes(Credentials credentials, Password app) {
        PodSecret secret = new PodSecret(
                credentials,
                List.of(UserLine.unrestricted(app)),
                1,
                FullSync.SINGLE_CHANNEL,
                CLUSTER,
                Rendered.PLAIN,
                Map.of());
        return text(secret.render(), "users.acl").replaceAll("#[0-9a-f]{64}|_acl-[0-9a-f]{12}", "");
    }

    private static String text(Secret secret, String key) {
        return new String(Base64.getDecoder().decode(secret.getData().get(key)), UTF_8);
    }
}

package dev.baton.acl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class AclFileTest {
    private final Credentials credentials = Credentials.generate("");
    private final Password app = Password.generate();
    private final List<UserLine> users = List.of(UserLine.unrestricted(app));
    private final AclFile file = new AclFile(credentials, users, 2, FullSync.SINGLE_CHANNEL, "");
    private final String text = file.text(Dialect.VALKEY_9);

    @ParameterizedTest
    @EnumSource
    void itsVersionAndEditionCanBeReadBackFromItsUsers(Dialect dialect) {
        List<String> names =
                file.text(dialect).lines().map(line -> line.split(" ", 3)[1]).toList();

        assertThat(AclFile.versionAmong(names)).contains(file.version());
        assertThat(AclFile.editionAmong(names)).isEqualTo(Command.latestEdition());
        assertThat(AclFile.versionAmong(names.subList(1, names.size()))).isEmpty();
        assertThat(AclFile.editionAmong(names.subList(2, names.size()))).isEqualTo(1);
    }

    @Test
    void itsVersionChangesWithEachPartAndNothingElse() {
        List<AclFile> files = new ArrayList<>(List.of(
                file,
                new AclFile(
                        credentials,
                        List.of(UserLine.unrestricted(Password.generate())),
                        2,
                        FullSync.SINGLE_CHANNEL,
                        ""),
                new AclFile(credentials, users, 2, FullSync.DUAL_CHANNEL, ""),
                new AclFile(credentials, users, 3, FullSync.SINGLE_CHANNEL, ""),
                new AclFile(credentials, users, 2, FullSync.SINGLE_CHANNEL, "a certificate")));
        for (SystemUser user : Credentials.passwordOwners()) {
            Map<SystemUser, Password> changed = new HashMap<>(credentials.inUse());
            changed.put(user, Password.generate());
            files.add(new AclFile(
                    new Credentials(changed, Map.of(), "", Credentials.Phase.SETTLED),
                    users,
                    2,
                    FullSync.SINGLE_CHANNEL,
                    ""));
        }
        Credentials same =
                new Credentials(new TreeMap<>(credentials.inUse()), Map.of(), "later", Credentials.Phase.SETTLED);

        assertThat(files).map(AclFile::version).doesNotHaveDuplicates();
        assertThat(new AclFile(same, users, 2, FullSync.SINGLE_CHANNEL, "").version())
                .isEqualTo(file.version());
    }

    @Test
    void eachSystemUserHasAPasswordOfItsOwnButServersShareOne() {
        for (SystemUser user : Credentials.passwordOwners()) {
            assertThat(text.lines()
                            .filter(line ->
                                    line.contains(" on " + credentials.of(user).rule())))
                    .map(line -> line.split(" ", 3)[1])
                    .isEqualTo(
                            user == SystemUser.REPLICATION
                                    ? List.of("_replication", "_migration-0", "_migration-1")
                                    : List.of(user.username()));
        }
    }

    @Test
    void noPasswordIsWrittenOrPrinted() {
        assertThat(text + file + credentials)
                .doesNotContain(app.reveal())
                .doesNotContain(credentials.inUse().values().stream()
                        .map(Password::reveal)
                        .toList());
    }

    @Test
    void theDefaultUserIsOffUnlessItIsGiven() {
        assertThat(new AclFile(credentials, List.of(), 1, FullSync.SINGLE_CHANNEL, "")
                        .text(Dialect.VALKEY_9)
                        .lines())
                .contains("user default off");
        assertThat(text).containsOnlyOnce("user default ").contains("user default on ");
    }

    @Test
    void onlyTheClustersOwnUsersAreReadBack() {
        assertThat(AclFile.usersIn(text)).isEqualTo(users);
        assertThat(AclFile.usersIn("user " + AclFile.replicationUser(7) + " on\n"))
                .isEmpty();
    }

    @Test
    void aUserWithVeryManyRulesIsReadBack() {
        List<String> rules = IntStream.range(0, 20_000).mapToObj(i -> "~" + i).toList();
        List<UserLine> large = List.of(new UserLine("default", List.of("on"), rules));

        assertThat(AclFile.usersIn(
                        new AclFile(credentials, large, 1, FullSync.SINGLE_CHANNEL, "").text(Dialect.VALKEY_9)))
                .isEqualTo(large);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a b", "a\tb", "a\nuser b", "a\r", "a\0"})
    void textThatWouldBeginAnotherRuleIsNoPartOfAUser(String word) {
        assertThatThrownBy(() -> new UserLine(word, List.of(), List.of())).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> new UserLine("a", List.of(word), List.of()))
                .isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> new UserLine("a", List.of(), List.of(word)))
                .isInstanceOf(IllegalArgumentException.class);
    }
}

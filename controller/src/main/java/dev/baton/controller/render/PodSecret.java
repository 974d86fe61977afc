package dev.baton.controller.render;

import dev.baton.acl.AclFile;
import dev.baton.acl.Credentials;
import dev.baton.acl.Dialect;
import dev.baton.acl.FullSync;
import dev.baton.acl.SystemUser;
import dev.baton.acl.UserLine;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.spec.Certificate;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What pods mount, and load again whenever its version changes: the ACL, their own passwords, and the certificate. */
public record PodSecret(
        Credentials credentials,
        List<UserLine> users,
        int shards,
        FullSync fullSync,
        Optional<Certificate> certificate) {
    static final String EXPORTER_PASSWORD = "exporter-password";
    static final String AUTHORITIES = "ca.crt";

    private static final String USERS = "users.acl";
    private static final String CHAIN = "tls.crt";
    private static final String KEY = "tls.key";

    public String version() {
        return acl().version();
    }

    Secret render(ClusterId cluster) {
        String replication = credentials.of(SystemUser.REPLICATION).reveal();
        Map<String, String> files = new HashMap<>(Map.of(
                USERS,
                acl().text(Dialect.VALKEY_9),
                "users-8.acl",
                acl().text(Dialect.VALKEY_8),
                "pod-password",
                credentials.of(SystemUser.POD).reveal() + "\n",
                EXPORTER_PASSWORD,
                credentials.of(SystemUser.EXPORTER).reveal(),
                "replication-password",
                replication,
                "replication.conf",
                ValkeyConf.line("primaryauth", replication)));
        certificate.ifPresent(
                it -> files.putAll(Map.of(CHAIN, it.chain(), KEY, it.key(), AUTHORITIES, it.authorities())));
        return Secrets.secret(cluster, cluster.aclSecret(), files);
    }

    /** The users as pods last got them. */
    public static List<UserLine> usersIn(Secret stored) {
        return AclFile.usersIn(Secrets.text(stored, USERS).orElse(""));
    }

    /** The certificate as pods last got it. */
    public static Optional<Certificate> certificateIn(Secret stored) {
        return Secrets.text(stored, CHAIN)
                .map(chain -> new Certificate(
                        chain,
                        Secrets.text(stored, KEY).orElse(""),
                        Secrets.text(stored, AUTHORITIES).orElse("")));
    }

    private AclFile acl() {
        return new AclFile(
                credentials,
                users,
                shards,
                fullSync,
                certificate.map(it -> it.chain() + it.key() + it.authorities()).orElse(""));
    }
}

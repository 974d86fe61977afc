package dev.baton.controller.render;

import dev.baton.acl.AclFile;
import dev.baton.acl.Credentials;
import dev.baton.acl.Dialect;
import dev.baton.acl.FullSync;
import dev.baton.acl.SystemUser;
import dev.baton.acl.UserLine;
import dev.baton.controller.kube.SecretData;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.render.pod.ValkeyConf;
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

    public String version() {
        return acl().version();
    }

    Secret render(ClusterId cluster) {
        String replication = credentials.of(SystemUser.REPLICATION).reveal();
        String exporter = credentials.of(SystemUser.EXPORTER).reveal();
        Map<String, String> files = new HashMap<>();
        files.put(SecretData.USERS, acl().text(Dialect.VALKEY_9));
        files.put("users-8.acl", acl().text(Dialect.VALKEY_8));
        files.put("pod-password", credentials.of(SystemUser.POD).reveal() + "\n");
        files.put(SecretData.EXPORTER_PASSWORD, exporter);
        files.put("replication-password", replication);
        files.put(SecretData.BACKUP_PASSWORD, credentials.of(SystemUser.BACKUP).reveal());
        files.put("replication.conf", ValkeyConf.line("primaryauth", replication));
        certificate.ifPresent(it -> files.putAll(Map.of(
                SecretData.CHAIN, it.chain(), SecretData.KEY, it.key(), SecretData.AUTHORITIES, it.authorities())));
        return Secrets.secret(cluster, cluster.aclSecret(), files);
    }

    private AclFile acl() {
        Optional<String> tls = certificate.map(it -> it.chain() + it.key() + it.authorities());
        return new AclFile(credentials, users, shards, fullSync, tls.orElse(""));
    }
}

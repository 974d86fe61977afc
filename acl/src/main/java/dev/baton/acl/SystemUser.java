package dev.baton.acl;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;

/** The users that Baton keeps on every server. Each may run its entries in {@link Command} and nothing else. */
public enum SystemUser {
    OPERATOR("_operator", "The operator", ""),
    MAINTAINER(
            "_maintainer",
            "The operator, on a connection of its own, for the few jobs that reach keys, settings or users",
            "~* "),
    POD("_pod", "The start, readiness and stop scripts in each pod", ""),
    REPLICATION("_replication", "A replica, when it connects to its primary", ""),
    // It replays whatever its source replicates. That includes commands outside @write, and those of modules.
    MIGRATION(
            "_migration",
            "A primary of another shard, when it sends slots",
            "~* &* +@all -@admin +@write -flushall -flushdb "),
    EXPORTER("_exporter", "The redis_exporter sidecar", ""),
    BACKUP("_backup", "A backup's Job", "");

    private final String username;
    private final String sender;
    private final String dataRules;

    SystemUser(String username, String sender, String dataRules) {
        this.username = username;
        this.sender = sender;
        this.dataRules = dataRules;
    }

    public String username() {
        return username;
    }

    /** Who signs in as this user. */
    public String sender() {
        return sender;
    }

    /** The user whose password this one has. A server sends slots with the password that it replicates with. */
    public SystemUser passwordOwner() {
        return this == MIGRATION ? REPLICATION : this;
    }

    public List<Command> commands() {
        return Arrays.stream(Command.values())
                .filter(command -> command.isSentBy(this))
                .toList();
    }

    /** The user's ACL rules. A rule that names a command which the server lacks would keep it from starting. */
    public String rules(Dialect dialect, FullSync fullSync) {
        return commands().stream()
                .filter(dialect::has)
                .filter(fullSync::allows)
                .map(command -> "+" + command.aclName())
                .collect(joining(" ", "resetkeys resetchannels -@all " + dataRules, ""));
    }
}

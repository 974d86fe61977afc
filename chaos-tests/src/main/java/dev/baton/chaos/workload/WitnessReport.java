package dev.baton.chaos.workload;

import java.util.List;

/** The servers whose ACL LOG the witness read, and what it found there. */
public record WitnessReport(List<Server> servers, List<Refusal> refusals) {

    /** One run of a server's process. */
    public record Server(String podIp, String runId) {}

    /**
     * An entry of a server's ACL LOG.
     *
     * @param reason command, key, channel or auth
     * @param object what was refused, such as {@code cluster|failover}
     */
    public record Refusal(Server server, String username, String reason, String object) {}

    public List<Refusal> refusalsOfSystemUsers() {
        return refusals.stream()
                .filter(refusal -> refusal.username().startsWith("_"))
                .toList();
    }
}

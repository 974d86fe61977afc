package dev.baton.controller.observe;

import dev.baton.acl.Command;
import dev.baton.controller.model.Ports;
import dev.baton.controller.model.network.Listeners;
import dev.baton.controller.model.network.Network;
import dev.baton.controller.valkey.Connection;
import dev.baton.controller.valkey.Request;
import dev.baton.controller.valkey.ValkeyException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Asks servers, on the port that they are about to use, whether gossip has brought them what a step relies on. */
final class Hearsay {

    private Hearsay() {}

    static boolean isNeededFor(Network.Needs needs) {
        return needs == Network.Needs.NAMES_HEARD || needs == Network.Needs.REST;
    }

    /** What is still lacking, given a connection to each member that answers. */
    static Optional<String> unheard(
            Map<String, Connection> members, Network.Needs needs, Listeners listeners, boolean gossips) {
        Predicate<List<String>> heard = needs == Network.Needs.NAMES_HEARD
                ? line -> line.get(1).endsWith(".svc") || line.get(2).contains("fail")
                : line -> line.get(7).equals("connected")
                        && (!listeners.peers().masks() || line.get(1).contains(":" + Ports.CLIENTS + "@"));
        return Concurrently.map(List.copyOf(members.entrySet()), it -> ask(it.getKey(), it.getValue(), heard, gossips))
                .stream()
                .flatMap(Optional::stream)
                .findFirst();
    }

    private static Optional<String> ask(
            String member, Connection connection, Predicate<List<String>> heard, boolean gossips) {
        try {
            connection.open();
            boolean all = !gossips
                    || connection
                            .send(Request.of(Command.CLUSTER_NODES))
                            .text()
                            .lines()
                            .filter(line -> !line.isBlank())
                            .allMatch(line -> heard.test(List.of(line.split(" "))));
            return all ? Optional.empty() : Optional.of(member + " has heard from all its peers");
        } catch (ValkeyException e) {
            return Optional.of(member + " can be reached on port " + Ports.TLS + " (" + e.reply()
                    + "). A NetworkPolicy must open that port to the operator and to the cluster's pods");
        }
    }
}

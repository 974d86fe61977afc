package dev.baton.controller.observe;

import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.HeldServer;
import dev.baton.controller.model.server.Slots;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Reads the report that a start script gives as a user's name:
 * {@code _held/ADDRESS/TOKEN/EXTENT/HISTORY/OFFSET/ID/EPOCH/SLOTS}.
 */
public final class HeldReport {
    private static final Pattern NAME = Pattern.compile(
            "_held/([^/]+)/(\\w+)/(none|partial|appended|complete)/(\\w*)/(\\d{1,18})/(\\w+)/(\\d{1,18})/([\\d,-]*)");

    private HeldReport() {}

    /** The report of the member with this address, given a server's reply to {@code ACL USERS}. */
    public static Optional<HeldServer> among(List<String> usernames, String address) {
        return usernames.stream()
                .map(NAME::matcher)
                .filter(name -> name.matches() && name.group(1).equals(address))
                .findFirst()
                .map(name -> new HeldServer(
                        name.group(2),
                        HeldServer.Extent.valueOf(name.group(3).toUpperCase(Locale.ROOT)),
                        name.group(4),
                        Long.parseLong(name.group(5)),
                        new ClusterNode(
                                name.group(6),
                                address,
                                ClusterNode.Role.PRIMARY,
                                Optional.empty(),
                                Long.parseLong(name.group(7)),
                                Slots.parse(name.group(8)),
                                ClusterNode.Contact.DISCONNECTED)));
    }
}

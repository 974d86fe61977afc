package dev.baton.controller.observe;

import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.HeldServer;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.server.Standalone;
import dev.baton.controller.model.server.Transfers;
import java.util.Map;
import java.util.Optional;

/** A server with cluster mode off, by its own word. {@code Appointments} then says what that counts for. */
final class StandaloneReply {

    private StandaloneReply() {}

    static Server.Up read(String address, InfoReply first, InfoReply info, HeldServer files, Server.Access access) {
        boolean primary = info.isPrimary();
        String run = info.text("run_id");
        ClusterNode self = new ClusterNode(
                run,
                address,
                primary ? ClusterNode.Role.PRIMARY : ClusterNode.Role.REPLICA,
                Optional.empty(),
                0,
                primary ? Slots.ALL : Slots.NONE,
                ClusterNode.Contact.CONNECTED);
        Optional<Standalone> facts = Optional.of(new Standalone(
                primary ? Optional.empty() : Optional.of(info.text("master_host") + " " + info.text("master_port")),
                Math.max(
                        0,
                        info.number(
                                info.link() == Replication.Link.UP
                                        ? "master_last_io_seconds_ago"
                                        : "master_link_down_since_seconds")),
                files,
                !info.text("min_slaves_good_slaves").isEmpty(),
                primary && info.number("second_repl_offset") == info.number("master_repl_offset") + 1
                        ? Optional.of(info.text("master_replid2"))
                        : Optional.empty()));
        Replication replication = primary
                ? new Replication(
                        info.text("master_replid"),
                        first.number("master_repl_offset"),
                        Replication.Link.NONE,
                        false,
                        Replication.Gap.NONE,
                        facts)
                : new Replication(
                        info.text("master_replid"),
                        info.number("slave_repl_offset"),
                        info.link(),
                        info.hasBeenLinked(),
                        info.knownGap(),
                        facts);
        var vitals = new Server.Vitals(
                run,
                0,
                info.keys(),
                info.count("errorstat_READONLY"),
                false,
                true,
                false,
                info.is("slave_priority", "0"));
        return new Server.Up(self, Map.of(), replication, vitals, access, info.usage(), Transfers.NONE);
    }
}

package dev.baton.controller.model.topology;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Appointment;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberAddress;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.member.RoleLabel;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.HeldServer;
import dev.baton.controller.model.server.Replication;
import dev.baton.controller.model.server.Server;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.server.Standalone;
import dev.baton.controller.model.server.Transfers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Mode Replication, shown to the planner as a cluster of one shard, so that the same steps and rules serve it.
 *
 * <p>Its servers remember no role and do not gossip. Each starts as a replica of nobody, and only an {@link Appointment}
 * makes one the owner of all slots. So:
 *
 * <ul>
 *   <li>The appointed run is the primary. Any other server that takes itself for one counts as a replica with no link.
 *   <li>The appointed member, once it has restarted with files, counts as held: it serves nobody, and is no source.
 *   <li>What gossip would say of the primary follows from its replicas' links.
 *   <li>A primary that must have stopped its own writes, because it is cut off from everyone, counts as down.
 * </ul>
 */
public final class Appointments {

    public static final String NO_FENCE = "fence";

    private final List<Member> members;
    private final int port;
    private final Optional<Appointment> last;
    private final Optional<Member> appointed;
    private final Optional<Member> primary;
    private final String ownerId;
    private final Set<String> histories;

    private Appointments(List<Member> members, Shard.LastSeen seen, int port) {
        this.members = members;
        this.port = port;
        // The shard's record stands in for an appointment that went with its member's objects.
        Optional<Appointment> remembered = seen.term()
                .map(term -> new Appointment(term.epoch(), seen.runId().orElse(""), term.history(), false, false));
        last = Stream.concat(members.stream().flatMap(member -> member.appointment().stream()), remembered.stream())
                .max(comparingLong(Appointment::term));
        appointed = last.flatMap(it -> members.stream()
                .filter(member -> member.appointment().equals(last)
                        || member.serverIs(up -> up.runId().equals(it.runId())))
                .findFirst());
        primary = appointed.filter(member ->
                member.serverIs(up -> up.runId().equals(last.orElseThrow().runId()) && !up.isReplica()));
        ownerId = appointed.map(Member::toString).orElse("gone");
        // A primary that has never had a replica takes a new replication id for its first.
        histories = Stream.concat(last.stream(), remembered.stream())
                .filter(it -> it.term() == last.orElseThrow().term())
                .map(Appointment::history)
                .collect(toSet());
    }

    /** The members, with their servers as a cluster's would be. Replicas are to call their primary at this port. */
    public static List<Member> asOneShard(List<Member> members, Shard.LastSeen seen, int port) {
        return new Appointments(members, seen, port).translate();
    }

    /** The appointment that makes this member its shard's next primary, given what its server says once it is promoted. */
    public static Appointment next(Shard shard, Member member, String runId, String history, List<String> lacks) {
        long term = member.up()
                .map(up -> up.vitals().currentEpoch())
                .orElseGet(() -> member.held().orElseThrow().self().epoch());
        boolean afterLoss = shard.hasServed()
                && (member.serverIs(up -> up.vitals().startedEmpty())
                        || member.held()
                                .filter(files -> files.extent() == HeldServer.Extent.NONE)
                                .isPresent());
        return new Appointment(term + 1, runId, history, afterLoss, !lacks.contains(NO_FENCE));
    }

    private List<Member> translate() {
        Map<String, ClusterNode> nodes = new HashMap<>();
        last.ifPresent(any -> nodes.put(ownerId, owner()));
        members.stream()
                .filter(member -> member.isUp() && !isHeld(member))
                .map(this::node)
                .forEach(node -> nodes.put(node.id(), node));
        return members.stream()
                .map(member -> member.with(server(member, nodes)))
                .toList();
    }

    private Server server(Member member, Map<String, ClusterNode> nodes) {
        // A primary never loads, so this one has restarted, and a replica need not wait for it.
        if (is(appointed, member) && member.isSilent(Server.Silence.LOADING) && !member.isBeingRestored()) {
            return new Server.Silent(Server.Silence.NOT_LISTENING, "it has restarted, and loads its files");
        }
        if (!(member.server() instanceof Server.Up up)) {
            return is(appointed, member) && hasFencedItself(member) ? new Server.Down() : member.server();
        }
        if (isHeld(member)) {
            HeldServer files = facts(up).files();
            return new Server.Silent(new HeldServer(up.runId(), extent(up), files.history(), files.offset(), owner()));
        }
        Server.Vitals own = up.vitals();
        boolean startedEmpty = is(primary, member)
                ? keepsALossApart()
                : !up.hasKeys() && !up.replication().linkedSinceStart();
        return new Server.Up(
                node(member),
                nodes,
                is(primary, member) ? up.replication() : asReplica(member),
                new Server.Vitals(
                        own.runId(),
                        last.map(Appointment::term).orElse(0L),
                        own.keys(),
                        own.redirects(),
                        startedEmpty,
                        true,
                        false,
                        own.dismissed()),
                up.access(),
                up.usage(),
                Transfers.NONE);
    }

    private ClusterNode owner() {
        String address = appointed
                .flatMap(member -> member.pod()
                        .map(MemberPod::announces)
                        .or(() -> member.address().map(MemberAddress::ip)))
                .orElse("");
        return new ClusterNode(
                ownerId,
                address,
                ClusterNode.Role.PRIMARY,
                Optional.empty(),
                last.orElseThrow().term(),
                Slots.ALL,
                contact());
    }

    private ClusterNode node(Member member) {
        if (is(primary, member)) {
            return owner();
        }
        Server.Up up = member.answer();
        boolean follows = primary.isPresent() ? callsThePrimary(up) : isOfLastTerm(up);
        boolean blank = !follows
                && (member.isBeingRestored()
                        || (!up.hasKeys() && !up.replication().linkedSinceStart()));
        return new ClusterNode(
                is(appointed, member) ? member + "-anew" : member.toString(),
                up.self().address(),
                blank ? ClusterNode.Role.PRIMARY : ClusterNode.Role.REPLICA,
                Optional.of(ownerId).filter(any -> follows),
                0,
                Slots.NONE,
                ClusterNode.Contact.CONNECTED);
    }

    private boolean callsThePrimary(Server.Up up) {
        return facts(up)
                .upstream()
                .equals(primary.flatMap(Member::pod).flatMap(MemberPod::ip).map(ip -> ip + " " + port));
    }

    private boolean isOfLastTerm(Server.Up up) {
        return histories.contains(historyOf(up));
    }

    // A promotion that was never followed by an appointment has changed nothing in its copy.
    private String historyOf(Server.Up up) {
        return last.filter(it -> it.runId().equals(up.runId())).isPresent()
                ? up.history()
                : facts(up).stillIn().orElse(up.history());
    }

    private Replication asReplica(Member member) {
        Server.Up up = member.answer();
        Replication own = up.replication();
        // A copy of an earlier term may have a higher offset, for writes that a promotion has lost.
        boolean outranked = !isOfLastTerm(up)
                && members.stream()
                        .anyMatch(other -> other.serverIs(
                                it -> isOfLastTerm(it) && it.replication().linkedSinceStart()));
        boolean live = (up.isReplica()
                        ? own.linkedSinceStart()
                        : member.isLabelled(RoleLabel.REPLICA)
                                || member.appointment()
                                        .filter(it -> it.runId().equals(up.runId()))
                                        .isPresent())
                && !outranked;
        boolean linked = own.link() == Replication.Link.UP && (primary.isPresent() || hearsThePrimary(up));
        Replication.Link link = own.link() == Replication.Link.SYNCING
                ? own.link()
                : linked ? Replication.Link.UP : Replication.Link.DOWN;
        Replication.Gap gap = own.gap() == Replication.Gap.NONE && live && !linked && !keptUp(member)
                ? Replication.Gap.FELL_BEHIND
                : own.gap();
        return new Replication(historyOf(up), own.offset(), link, live, gap, own.standalone());
    }

    // Nothing says when a primary ended. A link that broke earlier than just now may have broken first, so the
    // primary's files are compared, unless they stay out of reach. A promoted server forgets when its link broke.
    private boolean keptUp(Member member) {
        Server.Up up = member.answer();
        boolean justBroke = up.isReplica() && facts(up).unheardSeconds() < Timings.LINK_JUST_BROKE.toSeconds();
        boolean outOfReach = contact() == ClusterNode.Contact.FAILING
                && appointed.filter(this::isHeld).isEmpty()
                && (up.isReplica()
                        || appointed.filter(Appointments::cannotComeBack).isPresent());
        return member.isLabelled(RoleLabel.REPLICA) && isOfLastTerm(up) && (justBroke || outOfReach);
    }

    private static boolean cannotComeBack(Member member) {
        return member.podIs(pod -> pod.location().lost()) || member.trouble().isPresent();
    }

    private boolean hearsThePrimary(Server.Up up) {
        return up.replication().link() == Replication.Link.UP
                && isOfLastTerm(up)
                && facts(up).unheardSeconds() < Timings.PRIMARY_UNHEARD.toSeconds();
    }

    private ClusterNode.Contact contact() {
        List<Server.Up> replicas = members.stream()
                .flatMap(member -> member.up().stream())
                .filter(up -> up.isReplica() && up.replication().linkedSinceStart())
                .toList();
        if (primary.isPresent() || replicas.stream().anyMatch(this::hearsThePrimary)) {
            return ClusterNode.Contact.CONNECTED;
        }
        return replicas.stream().allMatch(up -> facts(up).unheardSeconds() >= Timings.PRIMARY_UNHEARD.toSeconds())
                ? ClusterNode.Contact.FAILING
                : ClusterNode.Contact.DISCONNECTED;
    }

    // Its pod stops its writes when it reaches neither a replica nor Kubernetes. Both must show from this side too.
    // And only a replica that was in sync until then is worth giving it up for.
    private boolean hasFencedItself(Member member) {
        return last.orElseThrow().fences()
                && member.isSilent(Server.Silence.NO_ANSWER)
                && member.podIs(pod -> pod.location().lost())
                && contact() == ClusterNode.Contact.FAILING
                && members.stream()
                        .anyMatch(other -> other.isLabelled(RoleLabel.REPLICA)
                                && other.serverIs(up ->
                                        isOfLastTerm(up) && up.replication().linkedSinceStart()))
                && members.stream().noneMatch(other -> !other.is(member) && other.isSilent());
    }

    private boolean isHeld(Member member) {
        return is(appointed, member)
                && !member.isBeingRestored()
                && member.serverIs(up -> !up.runId().equals(last.orElseThrow().runId())
                        && !up.replication().linkedSinceStart()
                        && (extent(up) != HeldServer.Extent.NONE || member.has(Annotation.VOLUME_APPOINTED)));
    }

    // A copy from before a loss is not overwritten. One that has followed this primary since is no such copy.
    private boolean keepsALossApart() {
        Appointment term = last.orElseThrow();
        List<Member> unlinked = members.stream()
                .filter(member -> !is(primary, member) && member.serverIs(up -> up.hasKeys() && !callsThePrimary(up)))
                .toList();
        return term.afterLoss()
                && (unlinked.isEmpty()
                        || unlinked.stream()
                                .anyMatch(member ->
                                        member.recorded(Annotation.FOLLOWED).orElse(0L) < term.term()));
    }

    // Files with no key may be of a run that had restarted empty, and never served.
    private static HeldServer.Extent extent(Server.Up up) {
        HeldServer.Extent found = facts(up).files().extent();
        return up.hasKeys() || found == HeldServer.Extent.COMPLETE ? found : HeldServer.Extent.NONE;
    }

    private static Standalone facts(Server.Up up) {
        return up.replication().standalone().orElseThrow();
    }

    private static boolean is(Optional<Member> one, Member other) {
        return one.filter(other::is).isPresent();
    }
}

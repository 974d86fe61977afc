package dev.baton.controller.observe;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.ClusterNode.Contact;
import dev.baton.controller.model.server.ClusterNode.Role;
import dev.baton.controller.model.server.Slots;
import dev.baton.controller.model.server.Transfers;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class ViewTest {
    private static final String SELF = "me 10.0.0.1:6379@16379 myself,master - 0 0 1 connected";

    @Test
    void readsEachKindOfLine() {
        View view = parse("""
                a 10.0.0.1:6379@16379,host-a myself,master - 0 0 7 connected 0-99 200 [200->-b] [300-<-b]
                b fd00::2:6379@16379 master,fail? - 1 2 8 connected 300-16383
                c 10.0.0.3:6379@16379 slave,nofailover a 0 2 7 connected
                d :0@0 master,fail,noaddr - 1 2 3 disconnected
                e 10.0.0.5:6379@16379 slave - 0 2 0 disconnected
                f 10.0.0.6:6379@16379 handshake - 0 0 0 disconnected
                """);

        assertThat(view.self())
                .isEqualTo(new ClusterNode(
                        "a",
                        "10.0.0.1",
                        Role.PRIMARY,
                        Optional.empty(),
                        7,
                        Slots.parse("0-99,200"),
                        Contact.CONNECTED));
        assertThat(view.marks()).isEqualTo(new Transfers(List.of(), Map.of(200, "b"), Set.of(300)));
        assertThat(view.nodes().values())
                .containsExactlyInAnyOrder(
                        view.self(),
                        new ClusterNode(
                                "b",
                                "fd00::2",
                                Role.PRIMARY,
                                Optional.empty(),
                                8,
                                Slots.range(300, 16383),
                                Contact.FAILING),
                        new ClusterNode(
                                "c", "10.0.0.3", Role.REPLICA, Optional.of("a"), 7, Slots.NONE, Contact.CONNECTED),
                        new ClusterNode("d", "", Role.PRIMARY, Optional.empty(), 3, Slots.NONE, Contact.FAILING),
                        new ClusterNode(
                                "e", "10.0.0.5", Role.REPLICA, Optional.empty(), 0, Slots.NONE, Contact.DISCONNECTED));
    }

    @Test
    void aReplyWithoutTheServerItselfIsNoView() {
        assertThatThrownBy(() -> parse("")).hasMessageContaining("no line for the server itself");
    }

    @Property(seed = "1")
    void readsBackAnyPeersInAnyOrder(@ForAll("peers") List<ClusterNode> peers, @ForAll Random random) {
        List<String> lines = new ArrayList<>(peers.stream().map(ViewTest::line).toList());
        lines.add(SELF);
        Collections.shuffle(lines, random);

        View view = parse(String.join("\n", lines) + "\n");

        assertThat(view.self().id()).isEqualTo("me");
        assertThat(view.nodes())
                .isEqualTo(Stream.concat(Stream.of(view.self()), peers.stream())
                        .collect(toMap(ClusterNode::id, node -> node)));
    }

    @Provide
    Arbitrary<List<ClusterNode>> peers() {
        Arbitrary<String> ids =
                Arbitraries.strings().withChars("0123456789abcdef").ofLength(40);
        Arbitrary<Slots> slots = Arbitraries.integers()
                .between(0, 16_000)
                .map(first -> new Slots.Range(first, first + first % 300))
                .list()
                .ofMaxSize(4)
                .map(Slots::new);
        return Combinators.combine(
                        ids,
                        Arbitraries.of("10.96.0.7", "fd00::7", "::1", ""),
                        Arbitraries.of(Role.class),
                        ids.optional(),
                        Arbitraries.longs().greaterOrEqual(0),
                        slots,
                        Arbitraries.of(Contact.class))
                .as(ClusterNode::new)
                .list()
                .ofMaxSize(6)
                .uniqueElements(ClusterNode::id);
    }

    private static String line(ClusterNode node) {
        return "%s %s:6379@16379 %s%s %s 0 0 %d %s %s"
                .formatted(
                        node.id(),
                        node.address(),
                        node.role() == Role.PRIMARY ? "master" : "slave",
                        node.contact() == Contact.FAILING ? ",fail" : "",
                        node.follows().orElse("-"),
                        node.epoch(),
                        node.contact() == Contact.CONNECTED ? "connected" : "disconnected",
                        node.slots().toString().replace(',', ' '))
                .strip();
    }

    @Test
    void aLinkWhosePingGoesUnansweredIsNotConnected() {
        String reply = """
                a 10.0.0.1:6379@16379 myself,master - 0 0 1 connected 0-16383
                b 10.0.0.2:6379@16379 slave a 5000 4000 1 connected
                """;

        assertThat(View.parse(reply, Instant.ofEpochMilli(5100))
                        .nodes()
                        .get("b")
                        .contact())
                .isEqualTo(ClusterNode.Contact.CONNECTED);
        assertThat(View.parse(reply, Instant.ofEpochMilli(6100))
                        .nodes()
                        .get("b")
                        .contact())
                .isEqualTo(ClusterNode.Contact.DISCONNECTED);
    }

    private static View parse(String reply) {
        return View.parse(reply, Instant.EPOCH);
    }
}

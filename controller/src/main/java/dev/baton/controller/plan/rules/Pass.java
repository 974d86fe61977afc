package dev.baton.controller.plan.rules;

import dev.baton.controller.model.Snapshot;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.topology.Shard;
import dev.baton.controller.plan.action.Effect;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a rule judges by: the snapshot, and the effects of the actions that this pass has allowed so far. */
public record Pass(Snapshot snapshot, List<Effect> allowed) {
    <E extends Effect> Stream<E> earlier(Class<E> kind) {
        return allowed.stream().filter(kind::isInstance).map(kind::cast);
    }

    /** A member of this shard that already goes, or hands over, in this pass. */
    Optional<Member> leaving(Shard shard) {
        return Stream.concat(
                        earlier(Effect.EndsServer.class).map(Effect.EndsServer::member),
                        earlier(Effect.PausesWrites.class).map(Effect.PausesWrites::primary))
                .filter(member -> member.shard() == shard.index())
                .findFirst();
    }
}

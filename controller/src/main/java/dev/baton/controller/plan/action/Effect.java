package dev.baton.controller.plan.action;

import dev.baton.controller.model.backup.Backup;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberId;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Slots;
import java.util.Optional;

/** Something that an action puts at risk. The safety rules judge these, and never look at the action. */
public sealed interface Effect {
    /** Ends a member's server, or commits to ending it. What it holds in memory goes with it. */
    record EndsServer(Member member) implements Effect {}

    /** A member's files will never be loaded again. */
    record GivesUpFiles(Member member) implements Effect {}

    /** A server drops what it holds, to sync from the source. */
    record EmptiesServer(Member member, Member source) implements Effect {}

    /** A member will move to this revision. It is {@code replaced} if its present server ends for that. */
    record StartsRevision(MemberId id, String revision, Optional<Member> replaced) implements Effect {}

    /** A primary pauses its writes, until its successor has taken over or given up. */
    record PausesWrites(Member primary, Member successor) implements Effect {}

    /** What this member holds becomes its shard's data, without the last primary's consent. */
    record ChoosesCopy(Member heir) implements Effect {}

    /** A member takes slots that no server hands to it. */
    record ClaimsSlots(Member heir, Slots slots) implements Effect {}

    /** A restarted primary begins to serve whatever its files hold. */
    record ResumesPrimary(Member held) implements Effect {}

    /** Slots change shards, with their keys. The source forks to send them. */
    record MovesSlots(Member source, Member target, Slots slots) implements Effect {}

    /** Every primary pauses its writes, and one server of each shard forks. */
    record TakesBackup(Backup backup) implements Effect {}

    /** A primary's claim outranks all that were made before. */
    record RaisesEpoch(Member primary) implements Effect {}

    /** A server will ignore this node. */
    record ForgetsNode(ClusterNode node) implements Effect {}
}

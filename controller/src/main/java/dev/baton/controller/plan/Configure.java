package dev.baton.controller.plan;

import static java.util.Comparator.comparing;

import dev.baton.controller.model.AppliedSettings;
import dev.baton.controller.model.Limits;
import dev.baton.controller.model.Member;
import dev.baton.controller.model.MemberPod;
import dev.baton.controller.model.Revisions;
import dev.baton.controller.model.Server;
import dev.baton.controller.model.ServerSettings;
import dev.baton.controller.model.Settings;
import dev.baton.controller.model.Shard;
import dev.baton.controller.model.Snapshot;
import dev.baton.controller.plan.Action.ApplySettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Gives each server its live settings: those that its revision has stored after a {@link SettingsTrial}, over the defaults
 * that follow from its pod's limits, under any {@link Overrides}.
 */
final class Configure implements Step {
    @Override
    public List<Move> propose(Snapshot snapshot) {
        Revisions revisions = snapshot.revisions();
        List<Move> moves = new ArrayList<>();
        boolean onTrial = false;
        if (!SettingsTrial.isAccepted(snapshot) && revisions.stored().containsKey(revisions.target())) {
            Optional<Wait> refusal = SettingsTrial.refusal(snapshot);
            onTrial = refusal.isEmpty();
            moves.addAll(refusal.<List<Move>>map(List::of).orElseGet(() -> SettingsTrial.next(snapshot)));
        }
        // Most members are alike, and a cluster can have hundreds.
        Map<Inputs, Due> known = new HashMap<>();
        for (Member member : snapshot.members().filter(Member::isUp).toList()) {
            if (!(onTrial && member.runs(revisions.target()))) {
                Inputs.of(snapshot, member)
                        .map(inputs -> known.computeIfAbsent(inputs, it -> it.due(snapshot)))
                        .filter(due -> !due.areOn(member))
                        .ifPresent(due -> moves.add(obstacle(snapshot, member)
                                .<Move>map(wait -> wait)
                                .orElseGet(() -> new ApplySettings(member, due.settings()))));
            }
        }
        return moves;
    }

    /** What a server's settings follow from, besides those that are given. */
    private record Inputs(String revision, Limits limits, Settings overrides) {
        static Optional<Inputs> of(Snapshot snapshot, Member member) {
            MemberPod pod = member.pod().orElseThrow();
            return snapshot.revisions()
                    .find(pod.revision())
                    .map(revision ->
                            new Inputs(pod.revision(), pod.limits(), Overrides.lasting(snapshot, member, revision)));
        }

        Settings with(Snapshot snapshot, Settings given) {
            return ServerSettings.of(snapshot.revisions().find(revision).orElseThrow(), limits, given)
                    .with(overrides);
        }

        Due due(Snapshot snapshot) {
            Settings stored = snapshot.revisions().settingsOf(revision);
            Settings settings = with(snapshot, stored);
            return new Due(stored, settings, settings.id());
        }
    }

    /** The settings that a server should have, and the stored ones among them. */
    private record Due(Settings stored, Settings settings, String id) {
        // Each new process gets stored settings again: the kubelet may have given it a file that was not up to date.
        boolean areOn(Member member) {
            AppliedSettings noted = noted(member);
            return noted.id().equals(id)
                    && member.serverIs(up -> noted.runId().isEmpty()
                            ? stored.values().isEmpty() && !up.usage().appendOnly()
                            : noted.runId().equals(up.vitals().runId()));
        }
    }

    static boolean lacksSettings(Snapshot snapshot, Member member) {
        return Inputs.of(snapshot, member)
                .filter(inputs -> !inputs.due(snapshot).areOn(member))
                .isPresent();
    }

    static Settings settingsFor(Snapshot snapshot, Member member, Settings given) {
        return Inputs.of(snapshot, member).orElseThrow().with(snapshot, given);
    }

    static boolean has(Member member, Settings settings) {
        AppliedSettings noted = noted(member);
        return member.serverIs(up -> noted.runId().equals(up.vitals().runId()))
                && noted.id().equals(settings.id());
    }

    static AppliedSettings noted(Member member) {
        return member.pod().orElseThrow().notes().settings();
    }

    static Optional<Wait> awaitsAppendOnlyFile(Member member) {
        return member.up()
                .map(Server.Up::usage)
                .filter(usage -> usage.appendOnly()
                        && usage.disk() != Server.Disk.FINE
                        && usage.disk() != Server.Disk.SNAPSHOT_FAILED)
                .map(usage -> Wait.inShard(
                        member.id().shard(),
                        Reason.CONVERGING,
                        "waiting for " + member + " to write its append-only file"));
    }

    private static Optional<Wait> obstacle(Snapshot snapshot, Member member) {
        Shard shard = snapshot.shardOf(member);
        Settings stored =
                snapshot.revisions().settingsOf(member.pod().orElseThrow().revision());
        if (Overrides.areInForceForHandOver(snapshot, member)) {
            return Optional.of(
                    Wait.inShard(shard.index(), Reason.CONVERGING, member + " gets its settings after the hand-over"));
        }
        boolean beginsToAppend =
                stored.isOn("appendonly") && member.serverIs(up -> !up.usage().appendOnly());
        return Capacity.ofSettings(snapshot, member, stored)
                .or(() -> beginsToAppend ? anotherCopyAtRisk(snapshot, member) : Optional.empty());
    }

    // Beginning an append-only file forks a server and fills its disk. A shard does that on one member at a time.
    private static Optional<Wait> anotherCopyAtRisk(Snapshot snapshot, Member member) {
        Shard shard = snapshot.shardOf(member);
        List<Member> alike = shard.members().stream()
                .filter(other ->
                        other.isUp() && other.runs(member.pod().orElseThrow().revision()))
                .sorted(comparing(shard::isPrimary))
                .toList();
        Member next = alike.stream()
                .filter(other -> other.serverIs(up -> !up.usage().appendOnly()))
                .findFirst()
                .orElseThrow();
        return alike.stream()
                .flatMap(other -> awaitsAppendOnlyFile(other).stream())
                .findFirst()
                .or(() -> next.is(member)
                        ? Optional.empty()
                        : Optional.of(Wait.inShard(
                                shard.index(), Reason.CONVERGING, member + " turns appendonly on after " + next)));
    }
}

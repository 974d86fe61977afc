package dev.baton.controller.act;

import dev.baton.acl.Command;
import dev.baton.acl.SystemUser;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.member.MemberPod;
import dev.baton.controller.model.member.SlotSizes;
import dev.baton.controller.observe.Observation;
import dev.baton.controller.plan.action.Action;
import dev.baton.controller.plan.action.Reason;
import dev.baton.controller.valkey.Connection;
import dev.baton.controller.valkey.Reply;
import dev.baton.controller.valkey.Request;
import dev.baton.controller.valkey.ValkeyException;
import java.util.ArrayList;
import java.util.List;

/** Moves slots between shards. */
record SlotActions(Observation.Seen seen) {
    private static final String BATCH = "100";
    private static final int BATCHES_PER_PASS = 50;

    private static final String TIMEOUT_MILLIS = "1000";

    SlotSizes measure(Action.MeasureSlots measure) throws ValkeyException {
        return new SlotMeter(seen.maintainer(measure.member()))
                .measure(measure.slots(), measure.soFar(), seen.snapshot().now());
    }

    // A shard with no slots has only what Baton gave it, which may be out of date by now.
    private void copyFunctions(Member source, Member target) throws ValkeyException, ActionException {
        var conflict = seen.snapshot().shardOf(target).vacant() ? Functions.Conflict.REPLACE : Functions.Conflict.KEEP;
        try {
            Functions.copy(seen.maintainer(source), seen.maintainer(target), conflict);
        } catch (ValkeyException e) {
            if (!e.reply().startsWith("ERR")) {
                throw e;
            }
            throw new ActionException(
                    Reason.MIGRATION_FAILING,
                    "%s cannot load the Functions of %s (%s), so the slots stay where they are. Give both the same libraries"
                            .formatted(target, source, e.reply()));
        }
    }

    void migrate(Action.Migrate migrate) throws ValkeyException, ActionException {
        copyFunctions(migrate.member(), migrate.target());
        switch (migrate.method()) {
            case ATOMIC -> start(migrate);
            case KEY_BY_KEY -> moveInTurn(migrate);
        }
    }

    // A slot that is left half-migrated is finished by a later pass.
    private void moveInTurn(Action.Migrate migrate) throws ValkeyException {
        long end = System.nanoTime() + Timings.MOVING_PER_PASS.toNanos();
        for (int slot : migrate.slots().stream().toArray()) {
            if (!finish(new Action.FinishSlot(migrate.member(), migrate.target(), slot))
                    || System.nanoTime() - end > 0) {
                return;
            }
        }
    }

    private void start(Action.Migrate migrate) throws ValkeyException {
        List<String> arguments = new ArrayList<>(List.of("SLOTSRANGE"));
        arguments.addAll(migrate.slots().bounds());
        arguments.addAll(List.of("NODE", id(migrate.target())));
        seen.connection(migrate.member()).send(new Request(Command.CLUSTER_MIGRATESLOTS, arguments));
    }

    /** Returns whether the slot has changed hands. It waits for the last key to leave, or that would be deleted. */
    boolean finish(Action.FinishSlot finish) throws ValkeyException {
        Member source = finish.member();
        Member target = finish.target();
        setSlot(target, finish.slot(), "IMPORTING", id(source));
        setSlot(source, finish.slot(), "MIGRATING", id(target));
        if (!moveKeys(finish)) {
            return false;
        }
        setSlot(target, finish.slot(), "NODE", id(target));
        setSlot(source, finish.slot(), "NODE", id(target));
        return true;
    }

    void setSlot(Member member, int slot, String... state) throws ValkeyException {
        List<String> arguments = new ArrayList<>(List.of(state));
        arguments.addFirst(String.valueOf(slot));
        arguments.addAll(List.of("TIMEOUT", TIMEOUT_MILLIS));
        seen.connection(member).send(new Request(Command.CLUSTER_SETSLOT, arguments));
    }

    /** Returns whether none is left. A migrating slot takes no new key, so one that is empty stays so. */
    private boolean moveKeys(Action.FinishSlot finish) throws ValkeyException {
        String ip = finish.target().pod().flatMap(MemberPod::ip).orElseThrow();
        Connection source = seen.maintainer(finish.member());
        Request nextKeys = Request.of(Command.CLUSTER_GETKEYSINSLOT, String.valueOf(finish.slot()), BATCH);
        String port = String.valueOf(seen.snapshot().network().listeners().peerPort());
        int database = 0;
        select(source, database);
        for (int batches = 0; batches < BATCHES_PER_PASS; ) {
            List<Reply> keys = source.send(nextKeys).items();
            if (!keys.isEmpty()) {
                // While the source has a key it serves it, so its copy is the current one.
                var arguments = new ArrayList<>(List.of(ip, port, "", String.valueOf(database), TIMEOUT_MILLIS));
                String password = source.password().reveal();
                arguments.addAll(List.of("REPLACE", "AUTH2", SystemUser.MAINTAINER.username(), password, "KEYS"));
                source.send(new Request(Command.MIGRATE, arguments, keys));
                batches++;
            } else if (!select(source, ++database)) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether the server has that database. */
    static boolean select(Connection server, int database) throws ValkeyException {
        try {
            server.send(Request.of(Command.SELECT, String.valueOf(database)));
            return true;
        } catch (ValkeyException e) {
            if (e.reply().contains("out of range") || e.reply().contains("not allowed in cluster mode")) {
                return false;
            }
            throw e;
        }
    }

    private static String id(Member member) {
        return member.answer().id();
    }
}

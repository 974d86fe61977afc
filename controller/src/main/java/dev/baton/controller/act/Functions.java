package dev.baton.controller.act;

import static java.util.stream.Collectors.toMap;

import dev.baton.acl.Command;
import dev.baton.controller.valkey.Connection;
import dev.baton.controller.valkey.Reply;
import dev.baton.controller.valkey.Request;
import dev.baton.controller.valkey.ValkeyException;
import java.util.List;
import java.util.Map;

/** Valkey moves a slot's keys, but not the Functions that clients call on them. */
final class Functions {
    private static final Request LIST = Request.of(Command.FUNCTION_LIST, "WITHCODE");

    /** What becomes of a library that both servers have, with different code. */
    enum Conflict {
        KEEP,
        REPLACE
    }

    private Functions() {}

    static void copy(Connection from, Connection to, Conflict conflict) throws ValkeyException {
        List<Reply> libraries = from.send(LIST).items();
        if (libraries.isEmpty()) {
            return;
        }
        Map<Reply, Reply> present = to.send(LIST).items().stream().collect(toMap(Functions::name, Functions::code));
        for (Reply library : libraries) {
            Reply code = present.get(name(library));
            if (code == null || (conflict == Conflict.REPLACE && !code.equals(code(library)))) {
                to.send(new Request(Command.FUNCTION_LOAD, List.of("REPLACE"), List.of(code(library))));
            }
        }
    }

    private static Reply name(Reply library) {
        return library.field("library_name");
    }

    private static Reply code(Reply library) {
        return library.field("library_code");
    }
}

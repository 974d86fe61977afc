package dev.baton.controller.valkey;

import dev.baton.acl.Command;
import java.util.List;

/**
 * A command from the catalogue, with its arguments.
 *
 * @param keys further arguments that a server gave, to be sent back byte for byte
 */
public record Request(Command command, List<String> arguments, List<Reply> keys) {
    public Request(Command command, List<String> arguments) {
        this(command, arguments, List.of());
    }

    public static Request of(Command command, String... arguments) {
        return new Request(command, List.of(arguments));
    }

    @Override
    public String toString() {
        // An argument may be a password.
        return command.aclName();
    }
}

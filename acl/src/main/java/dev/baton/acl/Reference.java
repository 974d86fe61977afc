package dev.baton.acl;

import java.util.Locale;

/** Prints docs/acl-reference.md. */
public final class Reference {

    private Reference() {}

    public static void main(String[] args) {
        StringBuilder page = new StringBuilder("""
                # System users

                Generated from the catalogue, `acl/src/main/java/dev/baton/acl/Command.java`, by `make generate`.
                [The ACL](acl.md) explains how these users reach the servers.
                """);
        for (SystemUser user : SystemUser.values()) {
            page.append("\n## `%s`\n\n%s.\n\n```\n%s\n```\n\n"
                    .formatted(user.username(), user.sender(), user.rules(Dialect.VALKEY_9, FullSync.SINGLE_CHANNEL)));
            page.append("| Command | Purpose |\n|---|---|\n");
            for (Command command : user.commands()) {
                String name = String.join(" ", command.words()).toUpperCase(Locale.ROOT);
                page.append("| `%s` | %s |\n".formatted(name, command.purpose()));
            }
        }
        System.out.print(page);
    }
}

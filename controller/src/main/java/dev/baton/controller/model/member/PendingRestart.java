package dev.baton.controller.model.member;

/**
 * Written on a pod from just before its server is stopped in place until it serves again.
 *
 * @param revision what it is to come up on
 * @param start the number of the {@link ServerStart} that will bring it there
 */
public record PendingRestart(String revision, int start) {
    static PendingRestart parse(String text) {
        String[] words = text.split(" ", 2);
        return new PendingRestart(words[0], Integer.parseInt(words[1]));
    }

    @Override
    public String toString() {
        return revision + " " + start;
    }
}

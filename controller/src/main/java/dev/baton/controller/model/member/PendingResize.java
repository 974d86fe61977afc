package dev.baton.controller.model.member;

/**
 * Written on a pod while its processor and memory are on their way to a revision's.
 *
 * @param asked Kubernetes has taken the request
 * @param maxmemory the most that its server may have meanwhile; zero if there is no most
 */
public record PendingResize(String revision, boolean asked, long maxmemory) {
    static PendingResize parse(String text) {
        String[] words = text.split(" ", 3);
        return new PendingResize(words[0], Boolean.parseBoolean(words[1]), Long.parseLong(words[2]));
    }

    @Override
    public String toString() {
        return revision + " " + asked + " " + maxmemory;
    }
}

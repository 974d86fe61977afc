package dev.baton.controller.simulator;

/**
 * What the pods' Secret holds.
 *
 * @param edition stands for all that needs no trial, such as a user's password
 * @param rules the one user's rules
 * @param step how many steps of rotation the system passwords have taken, three to a rotation
 */
record Acl(String edition, String rules, int step) {
    static final Acl NONE = new Acl("", "", 0);

    String version() {
        return edition + "/" + rules + "/" + step;
    }

    /** Whether a server with this ACL lets in one that signs in by the other. */
    boolean admits(Acl other) {
        int password = (other.step + 1) / 3;
        return password == step / 3 || password == (step + 2) / 3;
    }
}

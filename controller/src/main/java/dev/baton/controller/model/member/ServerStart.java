package dev.baton.controller.model.member;

/**
 * Written on a pod: what its start script is to run. A higher number makes it start its server again.
 *
 * @param image the one that this start is meant for. A container with another leaves it to its successor
 */
public record ServerStart(int number, String image) {
    static ServerStart parse(String text) {
        String[] words = text.split(" ", 2);
        return new ServerStart(Integer.parseInt(words[0]), words[1]);
    }

    @Override
    public String toString() {
        return number + " " + image;
    }
}

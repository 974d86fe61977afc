package dev.baton.controller.model.member;

import dev.baton.controller.model.server.ClusterNode;
import java.util.Optional;

/**
 * What a pod's start script is told: to report, or that the start with this token may go on.
 *
 * @param successor the node that it is to follow, which only the script reads back
 */
public record StartSignal(String word, Optional<ClusterNode> successor) {
    public static final StartSignal REPORT = new StartSignal("report", Optional.empty());

    static StartSignal parse(String text) {
        return new StartSignal(text.split(" ", 2)[0], Optional.empty());
    }

    @Override
    public String toString() {
        Optional<String> node = successor.map(it -> " " + it.id() + " " + it.epoch() + " " + it.slots());
        return word + node.orElse("").replace(',', ' ');
    }
}

package dev.baton.controller.plan.query;

import java.util.Optional;

/** How an outdated pod gets to the target revision. {@link Ways} picks the cheapest that is safe. */
public sealed interface Way {
    /** Its server runs on. */
    record Resize() implements Way {}

    /** Its server saves, stops and loads. It keeps its pod, address, id and copy, and no primary forks. */
    record Restart() implements Way {}

    /** Its pod is replaced. It says why no cheaper way will do, if the changed fields do not. */
    record NewPod(Optional<String> because) implements Way {}

    /** What happens to the member, as in "its turn to ...". */
    default String words() {
        return switch (this) {
            case Resize it -> "be resized live";
            case Restart it -> "restart in place";
            case NewPod it -> "get a new pod";
        };
    }
}

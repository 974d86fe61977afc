package dev.baton.chaos.workload;

import java.util.List;
import java.util.Optional;

/** A key that is written once. */
record FreshKey(int number, long acknowledgedAtMillis) implements History {

    @Override
    public List<Long> acknowledged() {
        return List.of(acknowledgedAtMillis);
    }

    @Override
    public List<Long> lost(List<Optional<String>> found) {
        return found.getFirst().equals(Optional.of(Keys.value(number))) ? List.of() : acknowledged();
    }
}

package dev.baton.chaos.workload;

import java.util.List;
import java.util.Optional;

/** What one writer did to one key, or to the keys of one transaction. Times are those of acknowledgements. */
sealed interface History permits FreshKey, Register, Counter, KeyGroup {

    /** The number of its first write, which names its keys. */
    int number();

    default List<String> keys(Keys keys) {
        return List.of(keys.single(number()));
    }

    List<Long> acknowledged();

    /** The writes that cannot have survived, given what its keys hold in the end. */
    List<Long> lost(List<Optional<String>> found);
}

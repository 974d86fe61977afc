package dev.baton.controller.model.member;

import dev.baton.controller.model.desired.Settings;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Written on a pod: which settings its server has been given.
 *
 * @param runId the process that took them
 * @param id empty while they are being applied
 * @param names every setting that may differ from its default there
 */
public record AppliedSettings(String runId, String id, List<String> names) {

    public static final AppliedSettings NONE = new AppliedSettings("", "", List.of());

    /** For a pod whose server has yet to start, from a file with these settings. */
    public static AppliedSettings inFile(Settings settings) {
        return NONE.taken("", settings);
    }

    /** No name is ever dropped: the next process may start from a file that still has it. */
    public AppliedSettings taken(String process, Settings settings) {
        return new AppliedSettings(process, settings.id(), aboutToTake(settings).names());
    }

    public AppliedSettings aboutToTake(Settings settings) {
        Set<String> all = new TreeSet<>(names);
        all.addAll(settings.values().keySet());
        return new AppliedSettings(runId, "", List.copyOf(all));
    }

    static AppliedSettings parse(String text) {
        String[] words = text.split(";", 4);
        return new AppliedSettings(words[0], words[1], List.copyOf(new TreeSet<>(Annotation.names(words[2]))));
    }

    @Override
    public String toString() {
        return runId + ";" + id + ";" + Annotation.list(names);
    }
}

package dev.baton.controller.model.member;

/**
 * In mode Replication, the word that makes one run of a server the primary. The one with the highest term counts.
 *
 * @param history the replication id that it began with
 * @param afterLoss it began with nothing, in a shard that had served before
 * @param fences its pod stops its writes if it is cut off
 */
public record Appointment(long term, String runId, String history, boolean afterLoss, boolean fences) {

    static Appointment parse(String text) {
        String[] words = text.split(" ", -1);
        return new Appointment(
                Long.parseLong(words[0]),
                words[1],
                words[2],
                Boolean.parseBoolean(words[3]),
                Boolean.parseBoolean(words[4]));
    }

    @Override
    public String toString() {
        return term + " " + runId + " " + history + " " + afterLoss + " " + fences;
    }
}

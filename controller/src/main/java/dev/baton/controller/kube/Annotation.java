package dev.baton.controller.kube;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.baton.controller.model.desired.Trial;
import dev.baton.controller.model.member.AppliedSettings;
import dev.baton.controller.model.member.HandOverRecord;
import dev.baton.controller.model.member.MemberRecord;
import dev.baton.controller.model.member.PendingStart;
import dev.baton.controller.model.member.SlotSizes;
import dev.baton.controller.model.member.SyncBaseline;
import dev.baton.controller.model.server.ClusterNode;
import dev.baton.controller.model.server.Slots;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The annotations in which Baton keeps its progress, so that any later operator can carry on. */
public enum Annotation {
    /** On a pod: the address that its server gives to clients. */
    ADDRESS("address"),
    /** On a pod: the last ACL that the kubelet was prompted to deliver. */
    ACL_VERSION("acl-version"),
    /** On a pod: its last attempt to hand over. */
    HAND_OVER("hand-over"),
    /** On a pod, for its stop script: its count of redirects, and since when it has had it, in seconds since 1970. */
    QUIET_SINCE("quiet-since"),
    /** On a pod, for its start script: a request for a report, or the release of one start. */
    START_SIGNAL("released-run"),
    /** On a pod: that its server, though blank, is to take replicas, since its new shard forms around it. */
    LEADS("leads"),
    /** On a pod: when its Service was first seen to list it. */
    LISTED_AT("listed-at"),
    /** On a pod: which of its labels came from the spec. */
    LABELS("labels"),
    /** On a pod: the live settings that its server has been given. */
    SETTINGS("settings"),
    /** On a pod: its primary's counts of full syncs and of overrun buffers, when it was first found slow to sync. */
    SYNC_BASELINE("sync-baseline"),
    /** On a primary's pod: the size of slots that are to move. */
    SLOT_SIZES("slot-sizes"),
    /** On a volume, and then on the pod that is to set its files aside: the uid of the pod that failed on them. */
    SET_ASIDE("set-aside"),
    /** On the accepted spec: users' rules that a server has just accepted. */
    TRIED_RULES("tried-rules"),
    /** On a member's Service: the revision that it is to come up on, then the uid of any pod that it replaces. */
    PENDING_START("arrival"),
    /** On a member's Service: that a surge added it. */
    TEMPORARY("temporary"),
    /** On a member's Service and volume: when it was removed. */
    RETIRED("retired"),
    /** On a revision: the trial of live settings that have not been stored. */
    TRIAL("trial"),
    /** On a revision: its place in the order in which revisions were proven. */
    PROOF("proof");

    private final String key;

    Annotation(String name) {
        this.key = "valkey.baton.dev/" + name;
    }

    public String key() {
        return key;
    }

    public Optional<String> on(HasMetadata object) {
        return Optional.ofNullable(object.getMetadata().getAnnotations().get(key));
    }

    /** As {@link #on(HasMetadata)}, but a note that someone has garbled counts as absent. */
    public <T> Optional<T> on(HasMetadata object, Function<String, T> parser) {
        try {
            return on(object).map(parser);
        } catch (IllegalArgumentException | DateTimeException | IndexOutOfBoundsException garbled) {
            return Optional.empty();
        }
    }

    public static MemberRecord readRecord(Pod pod) {
        Map<String, String> labels = pod.getMetadata().getLabels();
        return new MemberRecord(
                ACL_VERSION.on(pod).orElse(""),
                HAND_OVER.on(pod, Annotation::readHandOver),
                START_SIGNAL.on(pod).map(signal -> signal.split(" ", 2)[0]),
                LEADS.on(pod).isPresent(),
                "true".equals(labels.get(Labels.ROUTED)),
                LISTED_AT.on(pod, Instant::parse),
                LABELS.on(pod, Annotation::readNames).orElse(Set.of()).stream()
                        .filter(labels::containsKey)
                        .collect(toMap(name -> name, labels::get)),
                SETTINGS.on(pod, Annotation::readSettings).orElse(AppliedSettings.NONE),
                SYNC_BASELINE.on(pod, Annotation::readSyncBaseline),
                SLOT_SIZES.on(pod, Annotation::readSlotSizes),
                SET_ASIDE.on(pod));
    }

    /** Writes {@code TOKEN [ID EPOCH SLOTS...]}. */
    public static String writeRelease(String token, Optional<ClusterNode> successor) {
        return token
                + successor
                        .map(it -> " " + it.id() + " " + it.epoch() + " "
                                + it.slots().toString().replace(',', ' '))
                        .orElse("");
    }

    public static String writeNames(Collection<String> names) {
        return names.stream().sorted().collect(joining(","));
    }

    public static Set<String> readNames(String text) {
        return Arrays.stream(text.split(","))
                .map(String::strip)
                .filter(not(String::isEmpty))
                .collect(toSet());
    }

    /** Writes {@code RUN;ID;NAMES}. */
    public static String write(AppliedSettings applied) {
        return applied.runId() + ";" + applied.id() + ";" + writeNames(applied.names());
    }

    public static AppliedSettings readSettings(String text) {
        String[] parts = text.split(";", 4);
        return new AppliedSettings(
                parts[0], parts[1], readNames(parts[2]).stream().sorted().toList());
    }

    /** Writes {@code SETTINGS MEMBER RUN TIME ATTEMPT [ERROR]}. */
    public static String write(Trial trial) {
        return trial.settings() + " " + trial.member() + " " + trial.runId() + " " + trial.at() + " " + trial.attempt()
                + trial.error().map(error -> " " + error).orElse("");
    }

    public static Trial readTrial(String text) {
        String[] words = text.split(" ", 6);
        return new Trial(
                words[0],
                words[1],
                words[2],
                Instant.parse(words[3]),
                Integer.parseInt(words[4]),
                words.length > 5 ? Optional.of(words[5]) : Optional.empty());
    }

    public static String write(SyncBaseline baseline) {
        return baseline.episode() + " " + baseline.fullSyncs() + " " + baseline.bufferOverruns();
    }

    public static SyncBaseline readSyncBaseline(String text) {
        String[] words = text.split(" ", 3);
        return new SyncBaseline(words[0], Long.parseLong(words[1]), Long.parseLong(words[2]));
    }

    public static String write(SlotSizes sizes) {
        return sizes.slots() + " " + sizes.bytes() + " " + sizes.serverBytes() + " " + sizes.at();
    }

    public static SlotSizes readSlotSizes(String text) {
        String[] words = text.split(" ", 4);
        return new SlotSizes(
                Slots.parse(words[0]), Long.parseLong(words[1]), Long.parseLong(words[2]), Instant.parse(words[3]));
    }

    public static String write(PendingStart pendingStart) {
        return pendingStart.revision()
                + pendingStart.replaces().map(uid -> " " + uid).orElse("");
    }

    public static PendingStart readPendingStart(String text) {
        String[] words = text.split(" ", 2);
        return new PendingStart(words[0], words.length > 1 ? Optional.of(words[1]) : Optional.empty());
    }

    /** Writes {@code EPOCH TIME ATTEMPTS REDIRECTS[@TIME] [ERROR]}, with a dash for redirects not yet counted. */
    public static String write(HandOverRecord record) {
        return record.epoch() + " " + record.at() + " " + record.attempts() + " "
                + record.redirects().map(it -> it.count() + "@" + it.at()).orElse("-")
                + record.error().map(error -> " " + error).orElse("");
    }

    public static HandOverRecord readHandOver(String text) {
        String[] words = text.split(" ", 5);
        String[] redirects = words[3].split("@", 2);
        return new HandOverRecord(
                Long.parseLong(words[0]),
                Instant.parse(words[1]),
                Integer.parseInt(words[2]),
                words.length > 4 ? Optional.of(words[4]) : Optional.empty(),
                redirects.length > 1
                        ? Optional.of(
                                new HandOverRecord.Redirects(Long.parseLong(redirects[0]), Instant.parse(redirects[1])))
                        : Optional.empty());
    }
}

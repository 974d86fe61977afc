package dev.baton.controller.model.member;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** All that Baton remembers about a member, in the annotations of its pod, Service and volume. */
public record MemberRecord(Map<Annotation<?>, Object> values) {
    public static final MemberRecord EMPTY = new MemberRecord(Map.of());

    public static MemberRecord read(Function<Annotation.On, Map<String, String>> annotations) {
        Map<Annotation<?>, Object> values = new HashMap<>();
        Annotation.OF_A_MEMBER.forEach(
                it -> it.in(annotations.apply(it.on())).ifPresent(value -> values.put(it, value)));
        return new MemberRecord(values);
    }

    @SuppressWarnings("unchecked") // Each value was given or parsed by its own annotation.
    public <T> Optional<T> get(Annotation<T> annotation) {
        return Optional.ofNullable((T) values.get(annotation));
    }

    public MemberRecord with(Annotation.Change change) {
        Map<Annotation<?>, Object> changed = new HashMap<>(values);
        changed.compute(change.annotation(), (annotation, old) -> change.value().orElse(null));
        return new MemberRecord(changed);
    }
}

package dev.baton.controller.observe;

import dev.baton.controller.model.Drift;
import dev.baton.controller.render.SupportingObjects;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Compares the supporting objects with what they should be. */
final class Corrections {
    private Corrections() {}

    /** Everything derives from the passwords, so nothing else is written until those are stored. */
    static Map<Drift, HasMetadata> find(LiveObjects live, Secret passwords, List<HasMetadata> others) {
        Map<Drift, HasMetadata> corrections = new LinkedHashMap<>();
        compare(live, passwords, corrections);
        if (corrections.isEmpty()) {
            others.forEach(wanted -> compare(live, wanted, corrections));
            List<PodDisruptionBudget> budgets = others.stream()
                    .filter(PodDisruptionBudget.class::isInstance)
                    .map(PodDisruptionBudget.class::cast)
                    .toList();
            live.budgets().stream()
                    .filter(budget -> LiveObjects.named(
                                    budgets, budget.getMetadata().getName())
                            .isEmpty())
                    .forEach(budget -> corrections.put(drift(budget, Drift.State.SURPLUS), budget));
        }
        return corrections;
    }

    private static void compare(LiveObjects live, HasMetadata wanted, Map<Drift, HasMetadata> corrections) {
        Optional<? extends HasMetadata> found = live.find(wanted);
        if (found.isEmpty()) {
            corrections.put(drift(wanted, Drift.State.MISSING), wanted);
            return;
        }
        HasMetadata correct = SupportingObjects.corrected(found.get(), wanted);
        if (!correct.equals(found.get())) {
            corrections.put(drift(wanted, Drift.State.CHANGED), correct);
        }
    }

    private static Drift drift(HasMetadata object, Drift.State state) {
        return new Drift(object.getKind(), object.getMetadata().getName(), state);
    }
}

package dev.baton.controller.plan.rules;

import dev.baton.controller.model.backup.Backup;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.plan.action.Effect;
import dev.baton.controller.plan.action.Wait;
import java.util.Optional;

/** What waits for a backup. {@link SafetyRule} names each rule. */
final class BackupRules {
    private BackupRules() {}

    // Repair never waits, and nor does a primary whose pod is going anyway.
    static Optional<Wait> podStays(Effect.EndsServer effect, Pass pass) {
        return pass.snapshot().serves(effect.member()) ? untilItHasEnded(effect.member(), pass) : Optional.empty();
    }

    static Optional<Wait> primaryStays(Effect.PausesWrites effect, Pass pass) {
        return effect.primary().isStopping() ? Optional.empty() : untilItHasEnded(effect.primary(), pass);
    }

    static Optional<Wait> slotsStay(Effect.MovesSlots effect, Pass pass) {
        return untilItHasEnded(effect.source(), pass);
    }

    private static Optional<Wait> untilItHasEnded(Member member, Pass pass) {
        return pass.snapshot()
                .backups()
                .newest(Backup::isBeingTaken)
                .or(() -> pass.earlier(Effect.TakesBackup.class)
                        .map(Effect.TakesBackup::backup)
                        .findFirst())
                .flatMap(backup -> Wait.hold(member, member + " stays as it is until " + backup + " has ended"));
    }
}

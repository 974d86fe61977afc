package dev.baton.controller.simulator;

import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.MemberRecord;

/** An object in the API server on which Baton keeps a part of a member's record. */
abstract class Annotated {
    MemberRecord record = MemberRecord.EMPTY;

    final void annotate(Annotation.Change change) {
        record = record.with(change);
    }

    final boolean isRetired() {
        return record.get(Annotation.RETIRED).isPresent()
                || record.get(Annotation.VOLUME_RETIRED).isPresent();
    }
}

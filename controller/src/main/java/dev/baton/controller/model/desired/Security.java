package dev.baton.controller.model.desired;

import dev.baton.acl.UserLine;
import java.util.List;

/**
 * How users and passwords stand.
 *
 * @param untried users whose rules no server has accepted yet, and which the ACL therefore leaves as they were
 * @param rotating the system passwords have a step of rotation to take
 */
public record Security(List<UserLine> untried, List<String> userProblems, boolean rotating) {

    public static final Security SETTLED = new Security(List.of(), List.of(), false);
}

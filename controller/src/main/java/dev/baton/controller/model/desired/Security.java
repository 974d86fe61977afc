package dev.baton.controller.model.desired;

import dev.baton.acl.UserLine;
import java.util.List;
import java.util.Optional;

/**
 * How users, passwords and the certificate stand.
 *
 * @param untried users whose rules no server has accepted yet, and which the ACL therefore leaves as they were
 * @param hasCertificate false if TLS is on and no certificate has ever been usable
 * @param rotating the system passwords have a step of rotation to take
 */
public record Security(
        List<UserLine> untried,
        List<String> userProblems,
        Optional<String> certificateProblem,
        boolean hasCertificate,
        boolean rotating) {

    public static final Security SETTLED = new Security(List.of(), List.of(), Optional.empty(), true, false);
}

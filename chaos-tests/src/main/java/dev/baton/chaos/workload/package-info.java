/** What runs in the workload pod: the write ledger, clients on default settings, and the ACL witness. */
@NullMarked
package dev.baton.chaos.workload;

import org.jspecify.annotations.NullMarked;

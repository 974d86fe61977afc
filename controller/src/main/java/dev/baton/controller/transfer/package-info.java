/** What runs in a backup's Job, and in the init container of a restore. Only this code touches data or the store. */
@NullMarked
package dev.baton.controller.transfer;

import org.jspecify.annotations.NullMarked;

/** How servers listen and are reached, and the steps by which that changes. */
@NullMarked
package dev.baton.controller.model.network;

import org.jspecify.annotations.NullMarked;

/** What one Valkey server says of itself and of its peers. */
@NullMarked
package dev.baton.controller.model.server;

import org.jspecify.annotations.NullMarked;

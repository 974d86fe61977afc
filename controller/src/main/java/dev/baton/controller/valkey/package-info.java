/** The only code that talks to Valkey. It can send the catalogue's commands, as {@code _operator}, and nothing else. */
@NullMarked
package dev.baton.controller.valkey;

import org.jspecify.annotations.NullMarked;

/** The catalogue of Valkey commands that Baton sends, and the users generated from it. No I/O. */
@NullMarked
package dev.baton.acl;

import org.jspecify.annotations.NullMarked;

package dev.baton.controller.spec;

/** A field that Baton cannot accept. The message names the field, the cause and the cure. */
public final class InvalidSpecException extends Exception {
    InvalidSpecException(String field, String problem) {
        super("spec." + field + " " + problem);
    }
}

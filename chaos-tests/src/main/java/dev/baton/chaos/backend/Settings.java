package dev.baton.chaos.backend;

/** The environment variables that {@code scripts/with-cluster} sets. */
final class Settings {

    private Settings() {}

    static String required(String name) {
        String value = System.getenv(name);
        if (value == null || value.isEmpty()) {
            throw new IllegalStateException(name + " is not set: use `make scenarios` or `make demo`");
        }
        return value;
    }
}

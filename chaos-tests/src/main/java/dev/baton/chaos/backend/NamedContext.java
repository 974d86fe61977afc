package dev.baton.chaos.backend;

import io.fabric8.kubernetes.client.Config;

/** A cluster that the user named by its kubeconfig context. */
record NamedContext(String context) implements Backend {

    @Override
    public Config config() {
        Config config = Config.autoConfigure(context);
        // For a name that it does not find, fabric8 falls back to the current context.
        if (config.getCurrentContext() == null
                || !context.equals(config.getCurrentContext().getName())) {
            throw new IllegalStateException("the kubeconfig has no context named " + context);
        }
        return config;
    }

    /** The cluster pulls the image from the user's registry, or has it already. */
    @Override
    public void load(Image image) {}
}

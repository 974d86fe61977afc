/** The commands for people. They talk only to the Kubernetes API, so they need no route to the pods. */
@NullMarked
package dev.baton.controller.cli;

import org.jspecify.annotations.NullMarked;

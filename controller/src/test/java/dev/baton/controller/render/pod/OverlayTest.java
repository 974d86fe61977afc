package dev.baton.controller.render.pod;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.junit.jupiter.api.Test;

class OverlayTest {
    private static final Container BASE = container("""
            name: server
            args: [a]
            env: [{name: A, value: a}, {name: B, value: b}]
            ports: [{containerPort: 1, name: one}]
            volumeMounts: [{name: data, mountPath: /data}]
            securityContext: {readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
            """);

    @Test
    void whatIsNotGivenStays() {
        assertThat(Overlay.of(BASE, null, Container.class)).isEqualTo(BASE);
        assertThat(Overlay.of(BASE, container("name: server"), Container.class)).isEqualTo(BASE);
    }

    @Test
    void objectsAndKeyedListsAreMergedAndOtherListsReplaced() {
        Container top = container("""
                args: [b]
                env: [{name: A, valueFrom: {fieldRef: {fieldPath: x}}}]
                ports: [{containerPort: 2}]
                volumeMounts: [{name: data, mountPath: /again}]
                securityContext: {readOnlyRootFilesystem: false, capabilities: {add: [X]}}
                """);

        assertThat(Overlay.of(BASE, top, Container.class)).isEqualTo(container("""
                name: server
                args: [b]
                env: [{name: B, value: b}, {name: A, valueFrom: {fieldRef: {fieldPath: x}}}]
                ports: [{containerPort: 1, name: one}, {containerPort: 2}]
                volumeMounts: [{name: data, mountPath: /data}, {name: data, mountPath: /again}]
                securityContext: {readOnlyRootFilesystem: false, capabilities: {add: [X], drop: [ALL]}}
                """));
    }

    private static Container container(String yaml) {
        return new KubernetesSerialization().unmarshal(yaml, Container.class);
    }
}

package dev.baton.controller.render.pod;

import static java.util.stream.Collectors.toMap;

import dev.baton.controller.kube.ConfigMapData;
import dev.baton.controller.kube.ServerContainer;
import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.Annotation;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A server's config, which its pod carries in annotations and is shown as files. So one patch moves a pod to another
 * revision, and a container that crashes comes back on its own pod's config.
 */
public final class ConfigFiles {
    private static final String CONFIG = "valkey.conf";
    private static final KubernetesSerialization JSON = new KubernetesSerialization();

    static final List<String> NAMES = List.of(CONFIG, "live.conf", ConfigMapData.SETTINGS);

    private ConfigFiles() {}

    /** By file name. */
    public static Map<String, String> of(Revision revision, Settings accepted) {
        return Map.of(
                CONFIG,
                ValkeyConf.of(revision),
                "live.conf",
                ValkeyConf.live(revision, accepted),
                ConfigMapData.SETTINGS,
                JSON.asJson(accepted));
    }

    public static Map<String, String> annotations(Revision revision, Settings accepted) {
        Map<String, String> files = new HashMap<>(of(revision, accepted));
        // Only a pod that has these annotations has the socket's directory.
        files.merge(
                CONFIG, ValkeyConf.line("unixsocket", ServerContainer.SOCKET) + "unixsocketperm 777\n", String::concat);
        return files.entrySet().stream().collect(toMap(file -> Annotation.key(file.getKey()), Map.Entry::getValue));
    }
}

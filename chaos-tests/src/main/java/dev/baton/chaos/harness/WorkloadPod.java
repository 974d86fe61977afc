package dev.baton.chaos.harness;

import dev.baton.api.ValkeyClusterSpec;
import dev.baton.chaos.backend.Image;
import dev.baton.chaos.workload.Outcome;
import dev.baton.chaos.workload.Report;
import dev.baton.chaos.workload.Workload;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.PodResource;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The pod that writes to a cluster, reached through the API server's pod proxy. */
public final class WorkloadPod {

    /** Who writes. */
    public enum Clients {
        LEDGER_ONLY,
        /** The ledger without the ACL witness, whose polling would slow down what a benchmark measures. */
        UNWITNESSED,
        /** The same, with no pause between writes. */
        FLAT_OUT,
        /** Also Lettuce and Jedis on their default settings, each busy and idle. */
        WITH_DEFAULT_CLIENTS;

        public boolean witnessesAcl() {
            return this != UNWITNESSED && this != FLAT_OUT;
        }
    }

    private static final Duration TIME_LIMIT = Duration.ofMinutes(10);

    private final TestCluster cluster;
    private final String name;

    private WorkloadPod(TestCluster cluster, String name) {
        this.cluster = cluster;
        this.name = name;
    }

    /** Returns once the cluster has acknowledged enough writes for every shard to hold some. */
    public static WorkloadPod start(TestCluster cluster, Clients clients) {
        return start(cluster, clients, Map.of());
    }

    /** The same, with these variables in place of the app Secret's. */
    public static WorkloadPod start(TestCluster cluster, Clients clients, Map<String, String> variables) {
        Pod pod = cluster.client().getKubernetesSerialization().unmarshal(manifest(cluster, clients), Pod.class);
        cluster.testbed().backend().place(pod.getSpec());
        Optional.ofNullable(cluster.resource().get())
                .flatMap(it -> it.getSpec().serverCertificate())
                .ifPresent(tls -> pod.getSpec()
                        .getContainers()
                        .getFirst()
                        .getEnv()
                        .add(new EnvVarBuilder()
                                .withName("VALKEY_CA")
                                .withNewValueFrom()
                                .withNewSecretKeyRef(tls.caKey(), tls.secretName(), false)
                                .endValueFrom()
                                .build()));
        pod.getSpec()
                .getContainers()
                .getFirst()
                .getEnv()
                .replaceAll(it -> variables.containsKey(it.getName())
                        ? new EnvVar(it.getName(), variables.get(it.getName()), null)
                        : it);
        Pod created =
                cluster.client().resource(pod).inNamespace(cluster.namespace()).create();
        WorkloadPod workload = new WorkloadPod(cluster, created.getMetadata().getName());
        Waiting.upTo(Duration.ofMinutes(2), "the workload pod").until(workload::isReady);
        workload.awaitWrites(300);
        return workload;
    }

    /** Waits for this many more acknowledged writes. */
    public void awaitWrites(int count) {
        int wanted = ask("GET", "report").acknowledged() + count;
        Waiting.upTo(Duration.ofMinutes(1), count + " acknowledged writes")
                .until(() -> ask("GET", "report").acknowledged() >= wanted);
    }

    /** Stops the writes, wakes the idle applications, and has every acknowledged key read back. */
    public Outcome finish() {
        ask("POST", "finish");
        Report last = Waiting.upTo(Duration.ofMinutes(3), "the ledger to read its keys back")
                .until(() -> ask("GET", "report"), report -> report.outcome() != null);
        return Objects.requireNonNull(last.outcome());
    }

    /** The longest stall since this was last asked, in milliseconds. */
    public long lap() {
        return Long.parseLong(call("POST", "lap"));
    }

    public String ip() {
        return pod().require().getStatus().getPodIP();
    }

    public void delete() {
        pod().delete();
    }

    private static String manifest(TestCluster cluster, Clients clients) {
        return """
                apiVersion: v1
                kind: Pod
                metadata: {generateName: workload-}
                spec:
                  restartPolicy: Never
                  activeDeadlineSeconds: %6$d
                  terminationGracePeriodSeconds: 1
                  automountServiceAccountToken: false
                  enableServiceLinks: false
                  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
                  volumes: [{name: tmp, emptyDir: {}}]
                  containers:
                    - name: workload
                      image: "%1$s"
                      imagePullPolicy: IfNotPresent
                      env:
                        - {name: VALKEY_HOST, valueFrom: {secretKeyRef: {name: %2$s, key: host}}}
                        - {name: VALKEY_PORT, valueFrom: {secretKeyRef: {name: %2$s, key: port}}}
                        - {name: VALKEY_USERNAME, valueFrom: {secretKeyRef: {name: %2$s, key: username}}}
                        - {name: VALKEY_PASSWORD, valueFrom: {secretKeyRef: {name: %2$s, key: password}}}
                        - {name: VALKEY_KIND, value: "%9$s"}
                        - {name: DEFAULT_CLIENTS, value: "%3$s"}
                        - {name: TIME_LIMIT, value: "%4$s"}
                        - {name: WRITE_INTERVAL, value: "%7$s"}
                        - {name: ACL_WITNESS, value: "%8$s"}
                      readinessProbe: {tcpSocket: {port: %5$d}, periodSeconds: 1}
                      resources: {requests: {cpu: 200m, memory: 256Mi}, limits: {memory: 512Mi}}
                      volumeMounts: [{name: tmp, mountPath: /tmp}]
                      securityContext:
                        allowPrivilegeEscalation: false
                        readOnlyRootFilesystem: true
                        capabilities: {drop: [ALL]}
                """.formatted(
                        Image.workload().name(),
                        cluster.appSecret(),
                        clients == Clients.WITH_DEFAULT_CLIENTS,
                        TIME_LIMIT,
                        Workload.PORT,
                        TIME_LIMIT.plusMinutes(5).toSeconds(),
                        Duration.ofMillis(clients == Clients.FLAT_OUT ? 0 : 15),
                        clients.witnessesAcl(),
                        Optional.ofNullable(cluster.resource().get())
                                        .filter(it -> it.getSpec().mode() == ValkeyClusterSpec.Mode.REPLICATION)
                                        .isPresent()
                                ? "PRIMARY"
                                : "CLUSTER");
    }

    private boolean isReady() {
        Pod pod = pod().require();
        if ("Failed".equals(pod.getStatus().getPhase())) {
            throw new IllegalStateException("the workload pod failed:\n" + pod().getLog());
        }
        return Readiness.isPodReady(pod);
    }

    private PodResource pod() {
        return cluster.client().pods().inNamespace(cluster.namespace()).withName(name);
    }

    private Report ask(String method, String path) {
        return cluster.client().getKubernetesSerialization().unmarshal(call(method, path), Report.class);
    }

    private String call(String method, String path) {
        String uri =
                "/api/v1/namespaces/%s/pods/%s:%d/proxy/%s".formatted(cluster.namespace(), name, Workload.PORT, path);
        return cluster.client().raw(uri, method, method.equals("POST") ? "{}" : null);
    }
}

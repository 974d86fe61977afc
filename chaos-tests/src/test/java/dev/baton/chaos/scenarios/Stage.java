package dev.baton.chaos.scenarios;

import dev.baton.chaos.backend.Faults;
import dev.baton.chaos.harness.Evidence;
import dev.baton.chaos.harness.Nodes;
import dev.baton.chaos.harness.Operator;
import dev.baton.chaos.harness.TestCluster;
import dev.baton.chaos.harness.Testbed;
import dev.baton.chaos.harness.WorkloadPod.Clients;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.opentest4j.TestAbortedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a class of scenarios its clusters, checks the ACL after each scenario, and saves evidence of a failure. */
final class Stage implements BeforeEachCallback, AfterTestExecutionCallback, AfterEachCallback, AfterAllCallback {

    private static final Logger LOG = LoggerFactory.getLogger(Stage.class);

    private final Map<String, TestCluster> shared = new HashMap<>();
    private final List<TestCluster> own = new ArrayList<>();
    private final List<Run> runs = new ArrayList<>();
    private final List<Runnable> undo = new ArrayList<>();
    private Testbed testbed;
    private Scoreboard scoreboard;
    private String scenario;

    /** Skips the scenario on a back end that cannot break nodes and processes. */
    Faults faults() {
        return testbed.backend()
                .faults()
                .orElseGet(() -> Assumptions.abort("this back end cannot break nodes or processes"));
    }

    /** Skips the scenario on any back end but the sandbox, whose images, tools or faults it uses. */
    void needsSandbox() {
        Assumptions.assumeTrue(testbed.backend().faults().isPresent(), "only the sandbox can run this");
    }

    /** The name of a Valkey image on Debian, such as for 8.1. Skips the scenario on a back end that cannot build one. */
    String debianImage(String series) {
        return testbed.backend()
                .debianImage(series)
                .orElseGet(() -> Assumptions.abort("this back end cannot build images"));
    }

    Operator operator() {
        return testbed.operator();
    }

    /** The nodes. A scenario that changes them must be isolated, and is skipped on a cluster that may be someone's. */
    Nodes nodes() {
        needsSandbox();
        return new Nodes(testbed.client());
    }

    /** A namespace with no cluster in it yet. */
    TestCluster unborn(String name) {
        TestCluster cluster = testbed.newCluster(name);
        own.add(cluster);
        return cluster;
    }

    /** A ready cluster for this scenario alone. */
    TestCluster fresh(String spec) {
        TestCluster cluster = unborn("c");
        cluster.create(spec);
        cluster.awaitReady();
        return cluster;
    }

    /** A ready cluster that earlier scenarios of the class may have used, and edited, without failing. */
    TestCluster shared(String spec) {
        if (!shared.containsKey(spec)) {
            TestCluster cluster = fresh(spec);
            own.remove(cluster);
            shared.put(spec, cluster);
        }
        return shared.get(spec);
    }

    /** Runs after the scenario, whether it passes or not. */
    void afterwards(Runnable cleanUp) {
        undo.add(cleanUp);
    }

    Run underWrites(TestCluster cluster) {
        return underWrites(cluster, Clients.LEDGER_ONLY);
    }

    Run underWrites(TestCluster cluster, Clients clients) {
        return underWrites(cluster, clients, Map.of());
    }

    Run underWrites(TestCluster cluster, Clients clients, Map<String, String> variables) {
        Run run = new Run(scenario, cluster, clients, variables);
        runs.add(run);
        return run;
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        String method = context.getRequiredTestMethod().getName();
        scenario = context.getDisplayName().startsWith(method + "(")
                ? method
                : context.getDisplayName().replaceAll("\\W+", "-");
        scoreboard =
                context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).getOrComputeIfAbsent(Scoreboard.class);
        // The root store opens it once for all classes, and closes it after the last.
        testbed = context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(Testbed.class, key -> Testbed.open(), Testbed.class);
        LOG.info("{}: started", scenario);
    }

    @Override
    public void afterTestExecution(ExtensionContext context) {
        if (context.getExecutionException().isEmpty()) {
            runs.stream().filter(Run::witnessesAcl).forEach(Run::assertAclHeld);
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        Scoreboard.Result result = context.getExecutionException()
                .map(thrown ->
                        thrown instanceof TestAbortedException ? Scoreboard.Result.SKIPPED : Scoreboard.Result.FAILED)
                .orElse(Scoreboard.Result.PASSED);
        scoreboard.add(
                scenario,
                result,
                runs.stream().flatMap(run -> run.figures().stream()).toList());
        try {
            if (result == Scoreboard.Result.FAILED) {
                scoreboard.explain(scenario, context.getExecutionException().orElseThrow());
                own.addAll(shared.values());
                shared.clear();
                saveEvidence();
            } else {
                LOG.info("{}: {}", scenario, result);
            }
        } finally {
            undo.reversed().forEach(Runnable::run);
            undo.clear();
            runs.forEach(Run::close);
            runs.clear();
            own.forEach(TestCluster::close);
            own.clear();
        }
    }

    private void saveEvidence() {
        for (TestCluster cluster : own) {
            Evidence evidence = new Evidence(testbed.client(), scenario + "/" + cluster.namespace());
            runs.stream().filter(run -> run.cluster().equals(cluster)).forEach(run -> run.saveStory(evidence));
            Path saved = evidence.save(cluster);
            LOG.error("{}: failed; see {}", scenario, saved);
        }
    }

    @Override
    public void afterAll(ExtensionContext context) {
        shared.values().forEach(TestCluster::close);
        shared.clear();
    }
}

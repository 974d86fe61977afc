package dev.baton.controller.transfer;

import com.fasterxml.jackson.databind.JsonNode;
import dev.baton.acl.Password;
import dev.baton.controller.model.backup.Folder;
import dev.baton.controller.model.backup.JobResult;
import dev.baton.controller.model.backup.Order;
import dev.baton.controller.model.backup.TransferEnvironment;
import dev.baton.controller.model.network.Certificate;
import dev.baton.controller.valkey.BackupLine;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import software.amazon.awssdk.core.exception.SdkException;

/** {@code baton transfer}. Its result is the container's termination message. */
@Command(
        name = "transfer",
        hidden = true,
        description = "Takes, erases or fetches a backup, in a pod that Baton has made.")
public final class TransferCommand implements Callable<Integer> {
    private static final KubernetesSerialization JSON = new KubernetesSerialization();

    /** The kinds of {@link Order}. */
    enum Kind {
        TAKE,
        ERASE,
        FETCH
    }

    @Parameters(index = "0")
    private Kind kind = Kind.TAKE;

    @Parameters(index = "1")
    private String order = "";

    @Option(names = "--data")
    private Path data = Path.of("/data");

    @Option(names = "--result")
    private Path result = Path.of("/dev/termination-log");

    @Override
    public Integer call() throws IOException {
        Map<String, String> environment = System.getenv();
        // A pod's init containers run again when its node restarts, and by then the data is the cluster's own.
        if (kind == Kind.FETCH
                && environment.getOrDefault(TransferEnvironment.RESTORES, "").isEmpty()) {
            return 0;
        }
        CountDownLatch reported = new CountDownLatch(1);
        try {
            JobResult outcome = run(environment, reported);
            System.out.println(JSON.asJson(outcome));
            Files.writeString(result, JSON.asJson(outcome));
            return outcome.error() == null ? 0 : 1;
        } finally {
            reported.countDown();
        }
    }

    private JobResult run(Map<String, String> environment, CountDownLatch reported) {
        Folder folder = JSON.unmarshal(
                JSON.unmarshal(order, JsonNode.class).path("folder").toString(), Folder.class);
        try (Store store = Store.open(folder, environment)) {
            return switch (kind) {
                case TAKE -> {
                    BackupLine.Login login = new BackupLine.Login(
                            new Password(environment.getOrDefault(TransferEnvironment.PASSWORD, "")),
                            environment.getOrDefault(TransferEnvironment.AUTHORITIES, ""),
                            Optional.ofNullable(environment.get(TransferEnvironment.CHAIN))
                                    .map(chain -> new Certificate(
                                            chain, environment.getOrDefault(TransferEnvironment.KEY, ""), "")));
                    Copier copier = new Copier(JSON.unmarshal(order, Order.Take.class), store, login);
                    Runtime.getRuntime().addShutdownHook(new Thread(() -> abandon(copier, reported)));
                    yield copier.run();
                }
                case ERASE -> Eraser.run(JSON.unmarshal(order, Order.Erase.class), store);
                case FETCH -> Fetcher.run(JSON.unmarshal(order, Order.Fetch.class), store, data);
            };
        } catch (IOException | SdkException e) {
            return JobResult.failed(Store.explain(folder, e), true);
        }
    }

    // A pod that is told to stop has its grace period in which to remove its parts.
    private static void abandon(Copier copier, CountDownLatch reported) {
        copier.abandon("its Job was stopped");
        try {
            reported.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

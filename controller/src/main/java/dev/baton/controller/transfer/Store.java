package dev.baton.controller.transfer;

import static java.util.Objects.requireNonNullElse;

import dev.baton.api.S3;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.backup.Folder;
import dev.baton.controller.model.backup.TransferEnvironment;
import dev.baton.controller.valkey.Authorities;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import javax.net.ssl.TrustManager;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;
import software.amazon.awssdk.utils.Md5Utils;

/** One backup's folder in its store. */
record Store(S3Client client, Folder folder) implements AutoCloseable {
    private static final int MOST_CONNECTIONS = 128;

    static Store open(Folder folder, Map<String, String> environment) throws IOException {
        S3 s3 = folder.s3();
        var http = Apache5HttpClient.builder()
                .socketTimeout(Timings.TRANSFER_SILENCE)
                .maxConnections(MOST_CONNECTIONS);
        String authorities = environment.getOrDefault(TransferEnvironment.STORE_AUTHORITIES, "");
        if (!authorities.isBlank()) {
            TrustManager[] trusted = Authorities.trusting(authorities).getTrustManagers();
            http.tlsTrustManagersProvider(() -> trusted);
        }
        S3ClientBuilder client = S3Client.builder()
                .httpClientBuilder(http)
                .region(Region.of(requireNonNullElse(s3.region(), "us-east-1")))
                // Many stores know neither the newer checksums nor their encoding. All of them check an MD5.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(settings -> settings.chunkedEncodingEnabled(false));
        if (s3.endpoint() == null) {
            client.crossRegionAccessEnabled(true);
        } else {
            client.endpointOverride(URI.create(s3.endpoint().strip())).forcePathStyle(true);
        }
        if (s3.secretName() != null) {
            client.credentialsProvider(StaticCredentialsProvider.create(keys(s3.secretName(), environment)));
        }
        return new Store(client.build(), folder);
    }

    // A Secret that was made from a file often ends in a line break.
    private static AwsCredentials keys(String secret, Map<String, String> environment) throws IOException {
        UnaryOperator<String> value = name -> environment.getOrDefault(name, "").strip();
        String id = value.apply(TransferEnvironment.ACCESS_KEY);
        String key = value.apply(TransferEnvironment.SECRET_KEY);
        String token = value.apply(TransferEnvironment.SESSION_TOKEN);
        if (id.isEmpty() || key.isEmpty()) {
            throw new IOException(
                    "the Secret " + secret + " is missing, or lacks AWS_ACCESS_KEY_ID or AWS_SECRET_ACCESS_KEY");
        }
        return token.isEmpty() ? AwsBasicCredentials.create(id, key) : AwsSessionCredentials.create(id, key, token);
    }

    String bucket() {
        return folder.s3().bucket();
    }

    /** The files directly in the folder, by name. */
    SortedMap<String, S3Object> list() {
        String prefix = folder.key("");
        SortedMap<String, S3Object> files = new TreeMap<>();
        client.listObjectsV2Paginator(it -> it.bucket(bucket()).prefix(prefix).delimiter("/"))
                .contents()
                .forEach(file -> files.put(file.key().substring(prefix.length()), file));
        return files;
    }

    InputStream read(String file) {
        return client.getObject(it -> it.bucket(bucket()).key(folder.key(file)));
    }

    void write(String file, byte[] bytes) {
        client.putObject(
                it -> it.bucket(bucket()).key(folder.key(file)).contentMD5(Md5Utils.md5AsBase64(bytes)),
                RequestBody.fromBytes(bytes));
    }

    void delete(String file) {
        client.deleteObject(it -> it.bucket(bucket()).key(folder.key(file)));
    }

    /** A failure's cause, and its cure. */
    static String explain(Folder folder, Throwable failure) {
        S3 s3 = folder.s3();
        String store = requireNonNullElse(s3.endpoint(), "S3");
        if (failure instanceof S3Exception refusal) {
            String code = requireNonNullElse(refusal.awsErrorDetails().errorCode(), "status " + refusal.statusCode());
            if (code.equals("NoSuchBucket")) {
                return store + " has no bucket " + s3.bucket() + ". Create it, or correct s3.bucket";
            }
            String identity = s3.secretName() == null
                    ? "the service account's identity"
                    : "the keys in the Secret " + s3.secretName();
            return refusal.statusCode() == 403
                    ? store + " refuses " + identity + " (" + code + "). Check that, and its rights on " + folder
                    : store + " answers " + code + ": "
                            + refusal.awsErrorDetails().errorMessage();
        }
        String message = requireNonNullElse(failure.getMessage(), failure.toString());
        if (message.startsWith("Unable to load credentials")) {
            return "there are no credentials for " + store
                    + ". Set s3.secretName, or spec.serviceAccountName for workload identity";
        }
        return failure instanceof software.amazon.awssdk.core.exception.SdkException
                ? store + " cannot be reached (" + message + ")"
                : message;
    }

    @Override
    public void close() {
        client.close();
    }
}

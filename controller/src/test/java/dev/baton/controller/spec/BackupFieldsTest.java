package dev.baton.controller.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.api.S3;
import dev.baton.api.ValkeyClusterSpec;
import dev.baton.controller.fixture.Specs;
import dev.baton.controller.model.backup.Folder;
import dev.baton.controller.model.backup.Schedule;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackupFieldsTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        0 3 * * *         | UTC           | 2026-03-29T03:00:00Z
        '  0  3 * * * '   | Europe/Berlin | 2026-03-29T01:00:00Z
        */20 * * * *      | UTC           | 2026-03-28T12:20:00Z
        0 3 ? * MON       | UTC           | 2026-03-30T03:00:00Z
        0 3 * * sun       | UTC           | 2026-03-29T03:00:00Z
        0 3 * * 7         | UTC           | 2026-03-29T03:00:00Z
        0 0 1 * 1         | UTC           | 2026-03-30T00:00:00Z
        @daily            | UTC           | 2026-03-29T00:00:00Z
        """)
    void aScheduleIsReadAsACronJobsIs(String schedule, String zone, Instant next) {
        ValkeyClusterSpec spec =
                Specs.of("backup: {s3: {bucket: b}, schedule: '%s', timeZone: %s}".formatted(schedule, zone));

        assertThat(Schedule.of(spec.backup()).flatMap(it -> it.firstAfter(Instant.parse("2026-03-28T12:00:00Z"))))
                .contains(next);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        backup: {s3: {bucket: b}, schedule: '0 0 3 * * *'}              | backup.schedule cannot be read
        backup: {s3: {bucket: b}, schedule: '0 25 * * *'}               | backup.schedule cannot be read
        backup: {s3: {bucket: b}, schedule: 'nightly'}                  | backup.schedule cannot be read
        backup: {s3: {bucket: b}, schedule: '0 3 30 2 *'}               | never comes
        backup: {s3: {bucket: b}, timeZone: Berlin}                     | backup.timeZone is unknown
        backup: {s3: {bucket: b, endpoint: 'minio:9000'}}               | backup.s3.endpoint must be a URL
        backup: {s3: {bucket: b, endpoint: 'https://me:hunter2@minio'}} | no password in it
        bootstrap: {backup: {s3: {bucket: b, endpoint: x}, path: p}}    | bootstrap.backup.s3.endpoint
        """)
    void aMistakeIsNamed(String spec, String message) {
        assertThatThrownBy(() -> Validation.asked(Specs.of(spec)))
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        p   | shop/c/one                 | p/shop/c/one
        /p/ | p/shop/c/one               | p/shop/c/one
        p   | ' /shop/c/one/ '           | p/shop/c/one
        p   | s3://b/other/one           | other/one
        p   | p/shop/c/one/manifest.json | p/shop/c/one
        p   | prod/one                   | p/prod/one
        ''  | one//two                   | one/two
        """)
    void aPathMeansItsFolderHoweverItWasCopied(String prefix, String typed, String path) {
        assertThat(Folder.named(new S3("b", prefix, null, null, null), typed).path())
                .isEqualTo(path);
    }
}

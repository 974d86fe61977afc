package dev.baton.controller.transfer;

import java.util.List;
import java.util.regex.Pattern;

/**
 * The file that makes a folder a complete backup. It is written last, and erased first. Every later release must read it.
 *
 * @param format rises only when an older reader would get something wrong
 * @param time the instant that all files show
 */
record Manifest(int format, String cluster, String time, List<File> files) {
    static final String NAME = "manifest.json";
    static final int FORMAT = 1;

    /** The names of the other files. They tell how many there are, in case the manifest is missing. */
    static final Pattern FILE = Pattern.compile("shard-(\\d{1,3})-of-(\\d{1,3})\\.rdb");

    /** One shard's snapshot. */
    record File(String name, String slots, long keys, long bytes, String sha256, String valkeyVersion) {}

    static String fileName(int shard, int shards) {
        return "shard-" + shard + "-of-" + shards + ".rdb";
    }
}

package dev.baton.controller.model;

import dev.baton.acl.Sha256;
import dev.baton.api.ValkeyCluster;
import dev.baton.controller.model.member.MemberId;

/** One incarnation of a {@code ValkeyCluster}, and the names of the objects that belong to it. */
public record ClusterId(String namespace, String name, String uid) {

    // Above Valkey's usual bus port, and below the ports that Kubernetes and Linux hand out.
    private static final int FIRST_BUS_PORT = 16_400;
    private static final int BUS_PORTS = 13_600;

    public static ClusterId of(ValkeyCluster cluster) {
        var metadata = cluster.getMetadata();
        return new ClusterId(metadata.getNamespace(), metadata.getName(), metadata.getUid());
    }

    /** The Service where clients start, and the prefix of every other name. */
    public String service() {
        return name + "-valkey";
    }

    /** A Service's name in DNS. A pod's search path completes it under any cluster domain. */
    public String host(String service) {
        return service + "." + namespace + ".svc";
    }

    /**
     * The port of the cluster bus. Without TLS it has no password, and a server keeps sending MEET
     * to a lost peer's IP, and would merge with any other cluster whose pod inherited
     * that IP and listened on the same port. Running pods depend on this value.
     */
    public int busPort() {
        return FIRST_BUS_PORT + Integer.parseInt(Sha256.hex(toString()).substring(0, 7), 16) % BUS_PORTS;
    }

    /** What its volumes know it by. It stays when the cluster is created again, and differs for a copy. */
    public String volumeTag() {
        return Sha256.hex(toString()).substring(0, 8);
    }

    public String appSecret() {
        return service() + "-app";
    }

    public String systemSecret() {
        return service() + "-system";
    }

    public String aclSecret() {
        return service() + "-acl";
    }

    public String peersSecret() {
        return service() + "-peers";
    }

    public String policy() {
        return service() + "-allow-from";
    }

    /** Leads to the primary of a cluster with one shard. */
    public String primaryService() {
        return service() + "-primary";
    }

    /** Leads to the synced replicas, in mode Replication. */
    public String readService() {
        return service() + "-read";
    }

    public String meshService() {
        return service() + "-mesh";
    }

    public String scriptsConfigMap() {
        return service() + "-scripts";
    }

    public String specConfigMap() {
        return service() + "-spec";
    }

    public String revisionConfigMap(String revision) {
        return service() + "-rev-" + revision;
    }

    public String copierJob(String backupUid) {
        return service() + "-backup-" + backupUid.substring(0, 8);
    }

    public String eraserJob(String backupUid) {
        return service() + "-erase-" + backupUid.substring(0, 8);
    }

    public String budget(int shard) {
        return service() + "-" + shard;
    }

    public MemberId member(int shard, int index) {
        return new MemberId(service() + "-" + shard + "-" + index, shard, index);
    }

    @Override
    public String toString() {
        return namespace + "/" + name;
    }
}

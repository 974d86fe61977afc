package dev.baton.chaos.backend;

/** Faults that the Kubernetes API cannot cause. */
public interface Faults {

    /** What a server's process can be sent. */
    enum Signal {
        KILL,
        STOP,
        CONT
    }

    /** Signals the server's process in a member's pod, or the operator's in its own. */
    void signal(String namespace, String pod, Signal signal);

    /** Ends a member's pod with no hand-over and no save. The kubelet would restart a process that was only killed. */
    void destroy(String namespace, String pod);

    /** Kills every process of the node at once. */
    void powerOff(String node);

    void powerOn(String node);

    /** Partitions the node from all others. */
    void cut(String node);

    void mend(String node);

    /** Gives the node's next pod this IP, once it is free. */
    void reuseAddress(String node, String ip);
}

package dev.baton.chaos.scenarios;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A TCP relay on loopback that can fall silent, as a network does: it then passes on nothing, not even a close. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 128, InetAddress.getLoopbackAddress());
    private final List<Link> links = new CopyOnWriteArrayList<>();
    private final URI target;
    private boolean cut;

    Relay(URI target) throws IOException {
        this.target = target;
        Thread.startVirtualThread(this::accept);
    }

    String url() {
        return "https://127.0.0.1:" + listener.getLocalPort();
    }

    /** Silences for ever each connection that is open, or that is opened before {@link #mend}. */
    synchronized void cut() {
        cut = true;
        links.forEach(link -> link.silent = true);
    }

    synchronized void mend() {
        cut = false;
    }

    /** As {@link #cut}, but of those that are open it silences only the newest. */
    synchronized void cutNewestAndLater() {
        cut = true;
        links.getLast().silent = true;
    }

    private void accept() {
        try {
            while (true) {
                join(listener.accept());
            }
        } catch (IOException closed) {
            // The scenario is over.
        }
    }

    private synchronized void join(Socket near) throws IOException {
        Socket far = new Socket(target.getHost(), target.getPort());
        Link link = new Link(near, far);
        link.silent = cut;
        links.add(link);
        Thread.startVirtualThread(() -> link.carry(near, far));
        Thread.startVirtualThread(() -> link.carry(far, near));
    }

    @Override
    public void close() throws IOException {
        listener.close();
        links.forEach(Link::close);
    }

    private final class Link {
        private final Socket near;
        private final Socket far;
        private volatile boolean silent;

        Link(Socket near, Socket far) {
            this.near = near;
            this.far = far;
        }

        void carry(Socket from, Socket to) {
            byte[] buffer = new byte[16384];
            try {
                InputStream input = from.getInputStream();
                for (int count = input.read(buffer); count >= 0 && !silent; count = input.read(buffer)) {
                    to.getOutputStream().write(buffer, 0, count);
                }
            } catch (IOException reset) {
                // Passed on like any other end.
            }
            if (!silent) {
                close();
            }
        }

        void close() {
            links.remove(this);
            try {
                near.close();
                far.close();
            } catch (IOException ignored) {
                // Neither is used again.
            }
        }
    }
}

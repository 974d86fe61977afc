package dev.baton.controller.valkey;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.baton.acl.Command;
import dev.baton.acl.Password;
import dev.baton.acl.SystemUser;
import dev.baton.controller.model.Timings;
import dev.baton.controller.model.backup.Order;
import dev.baton.controller.model.network.Certificate;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/**
 * A backup Job's connection to one server, as {@code _backup}. It is a plain socket, since no client library reads the
 * stream that follows {@code PSYNC}. Sending and reading are apart, so that many servers can be asked at once.
 */
public final class BackupLine implements AutoCloseable {
    private static final int BUFFER = 1 << 16;
    private static final String UNTIL_MARK = "$EOF:";

    /** What a Job signs in with. The authorities are empty without TLS. */
    public record Login(Password password, String authorities, Optional<Certificate> identity) {}

    private final Order.Peer peer;
    private final Socket socket;
    private final DataInputStream in;

    private BackupLine(Order.Peer peer, Socket socket) throws IOException {
        this.peer = peer;
        this.socket = socket;
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    public static BackupLine open(Order.Peer peer, Login login) throws IOException {
        Socket socket = new Socket();
        try {
            socket.connect(new InetSocketAddress(peer.ip(), peer.port()), (int) Timings.REPLY.toMillis());
            socket.setTcpNoDelay(true);
            socket.setSoTimeout((int) Timings.TRANSFER_SILENCE.toMillis());
            BackupLine line =
                    new BackupLine(peer, peer.tlsName() == null ? socket : secure(socket, peer.tlsName(), login));
            line.ask(Request.of(
                    Command.AUTH, SystemUser.BACKUP.username(), login.password().reveal()));
            return line;
        } catch (IOException | GeneralSecurityException e) {
            socket.close();
            throw new IOException(
                    "cannot sign in to " + peer + " (" + e.getMessage()
                            + "). A NetworkPolicy must admit pods with the label valkey.baton.dev/backup-of",
                    e);
        }
    }

    private static Socket secure(Socket plain, String name, Login login) throws IOException, GeneralSecurityException {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(
                Authorities.presenting(login.identity()).getKeyManagers(),
                Authorities.trusting(login.authorities()).getTrustManagers(),
                null);
        SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(plain, name, plain.getPort(), true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        return socket;
    }

    public String ask(Request request) throws IOException {
        send(request);
        return read();
    }

    public void send(Request request) throws IOException {
        if (!request.command().isSentBy(SystemUser.BACKUP)) {
            throw new IllegalArgumentException(
                    "the catalogue does not give " + request + " to " + SystemUser.BACKUP.username());
        }
        List<String> words = Stream.concat(request.command().words().stream(), request.arguments().stream())
                .toList();
        String text = words.stream()
                .map(word -> "$" + word.getBytes(UTF_8).length + "\r\n" + word + "\r\n")
                .collect(joining("", "*" + words.size() + "\r\n", ""));
        socket.getOutputStream().write(text.getBytes(UTF_8));
    }

    /** The next reply, which must be a string. */
    public String read() throws IOException {
        String head = line();
        if (head.startsWith("-")) {
            throw new IOException(peer + " answered " + head.substring(1));
        }
        if (!head.startsWith("$")) {
            return head.substring(1);
        }
        byte[] text = new byte[Integer.parseInt(head.substring(1)) + 2];
        in.readFully(text);
        return new String(text, 0, text.length - 2, UTF_8);
    }

    /** Passes on the snapshot that follows {@code FULLRESYNC}. It ends at a length or, if it is on no disk, at a mark. */
    public void copySnapshot(OutputStream out) throws IOException {
        String head = line();
        byte[] mark = head.startsWith(UNTIL_MARK)
                ? head.substring(UNTIL_MARK.length()).getBytes(UTF_8)
                : new byte[0];
        long left = mark.length == 0 ? Long.parseLong(head.substring(1)) : Long.MAX_VALUE;
        byte[] buffer = new byte[BUFFER + mark.length];
        int held = 0;
        while (left > 0 && !(held > 0 && Arrays.equals(buffer, 0, held, mark, 0, mark.length))) {
            int count = readSome(buffer, held, (int) Math.min(BUFFER, left));
            left -= count;
            int passed = Math.max(0, held + count - mark.length);
            out.write(buffer, 0, passed);
            held += count - passed;
            System.arraycopy(buffer, passed, buffer, 0, held);
        }
    }

    // A server sends empty lines while it prepares a snapshot.
    private String line() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        byte[] next = new byte[1];
        while (next[0] != '\n' || line.toString(UTF_8).isBlank()) {
            line.write(next, 0, readSome(next, 0, 1));
        }
        return line.toString(UTF_8).strip();
    }

    private int readSome(byte[] buffer, int offset, int most) throws IOException {
        try {
            int count = in.read(buffer, offset, most);
            if (count < 0) {
                throw new EOFException("it closed the connection");
            }
            return count;
        } catch (IOException e) {
            throw new IOException(peer + " broke off (" + e.getMessage() + ")", e);
        }
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            // The server ends what it was doing for this connection either way.
        }
    }

    @Override
    public String toString() {
        return peer.name();
    }
}

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A server with three features, of which one leaks. The argument names one to turn off. */
public class Server {
    static final Map<Integer, byte[]> cache = new HashMap<>();
    static final List<Session> listeners = new ArrayList<>();
    static final byte[][] history = new byte[500][];

    static class Session {
        final byte[] buffer = new byte[1_000];
    }

    public static void main(String[] args) {
        String off = args.length > 0 ? args[0] : "";
        for (int request = 1; request <= 16_000; request++) {
            Session session = new Session();
            if (!off.equals("cache")) {
                cache.put(request % 500, new byte[1_000]);
            }
            if (!off.equals("listeners")) {
                listeners.add(session);
            }
            if (!off.equals("history")) {
                history[request % history.length] = new byte[1_000];
            }
            // What a full collection leaves is what is really reachable.
            if (request % 2_000 == 0) {
                System.gc();
            }
        }
        System.out.println("served all requests");
    }
}

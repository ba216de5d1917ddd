import java.io.*;
import java.nio.*;
import java.nio.file.*;
import java.util.concurrent.locks.LockSupport;

/** Paces requests at a fixed arrival rate, and records their times outside the heap. */
final class RequestLog {
    private final LongBuffer times;
    private final int rate;
    private final long origin;

    /** Request 0 is due now. */
    RequestLog(int requests, int perSecond) {
        times = ByteBuffer.allocateDirect(Math.multiplyExact(requests, 2 * Long.BYTES)).asLongBuffer();
        rate = perSecond;
        origin = System.nanoTime();
    }

    /** Waits until the request is due. A late one starts at once, so a pause leaves a queue behind. */
    void start(int request) {
        for (long early; (early = due(request) - now()) > 0; ) LockSupport.parkNanos(early);
        times.put(2 * request, now());
    }

    void end(int request) {
        times.put(2 * request + 1, now());
    }

    void write(Path file) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            out.write("due_ns,start_ns,end_ns\n");
            for (int i = 0; i < times.capacity() / 2; i++)
                out.write(due(i) + "," + times.get(2 * i) + "," + times.get(2 * i + 1) + "\n");
        }
    }

    private long due(int request) {
        return request * 1_000_000_000L / rate;
    }

    private long now() {
        return System.nanoTime() - origin;
    }
}

package gclab;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;

/**
 * Tells gclab which part of a program to measure, and how long its requests took. Copy this file into your sources. It
 * works on any JVM from Java 8, with or without gclab, and from any thread. All times are those of System.nanoTime().
 */
public final class Measure {
    private static final byte[] HEADER = "due_ns,start_ns,end_ns\n".getBytes(StandardCharsets.US_ASCII);
    private static final int LONGEST_RECORD = 3 * 21;
    /** Not System.err, which the program may redirect. */
    private static final FileOutputStream MARKERS = new FileOutputStream(FileDescriptor.err);
    private static final String REQUESTS_FILE = System.getProperty("gclab.requests");
    /** Set for HotSpot, whose log tells what was allocated only at each collection. */
    private static final boolean COUNTS_BYTES = Boolean.getBoolean("gclab.count_bytes");

    private static long origin = System.nanoTime(), iterationStart, bytesBefore = allocatedBytes();
    private static boolean hasBegun, hasEnded, isLastIteration;
    private static FileOutputStream requests;
    private static byte[] buffer;
    private static int used;

    private Measure() {}

    /** Begins the measured phase, of which a run has one. Returns the time. */
    public static synchronized long begin() {
        hasBegun = true;
        if (requests != null) dropRequests();
        bytesBefore = allocatedBytes();
        origin = System.nanoTime();
        mark("gclab.measured_from_ns=", origin);
        return origin;
    }

    /** Ends the measured phase. Without this call it ends with the program. */
    public static synchronized void end() {
        endAt(System.nanoTime());
    }

    /** Begins one of several repeats of the same work. The last is the measured phase. Returns the time. */
    public static synchronized long beginIteration(boolean isLast) {
        isLastIteration = isLast;
        iterationStart = isLast ? begin() : System.nanoTime();
        return iterationStart;
    }

    public static synchronized void endIteration() {
        long now = System.nanoTime();
        mark("gclab.iteration_ns=", now - iterationStart);
        if (isLastIteration) endAt(now);
    }

    /**
     * Records a request that arrived at {@code due}, and was served from {@code start} to {@code end}. It counts if it
     * was due and served within the measured phase. Records go to a file, and make no garbage.
     */
    public static void request(long due, long start, long end) {
        if (start - due < 0 || end - start < 0) throw new IllegalArgumentException("a request needs due <= start <= end");
        if (REQUESTS_FILE != null) record(due, start, end);
    }

    private static synchronized void record(long due, long start, long end) {
        if (hasEnded || hasBegun && due - origin < 0) return;
        if (requests == null) openRequests();
        if (used + LONGEST_RECORD > buffer.length) flush();
        append(due - origin, ',');
        append(start - origin, ',');
        append(end - origin, '\n');
    }

    private static void endAt(long time) {
        mark("gclab.measured_to_ns=", time);
        long bytes = allocatedBytes();
        if (bytes >= 0) mark("gclab.allocated_bytes=", bytes - bytesBefore);
        hasEnded = true;
        flush();
    }

    /** Negative if it is not wanted, or if the JVM is too old or too bare to tell. */
    private static long allocatedBytes() {
        if (!COUNTS_BYTES) return -1;
        try {
            return (Long) Class.forName("com.sun.management.ThreadMXBean").getMethod("getTotalThreadAllocatedBytes")
                    .invoke(ManagementFactory.getThreadMXBean());
        } catch (ReflectiveOperationException | LinkageError e) {
            return -1;
        }
    }

    private static void openRequests() {
        try {
            requests = new FileOutputStream(REQUESTS_FILE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        buffer = new byte[8192];
        write(requests, HEADER, HEADER.length);
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                flush();
            }
        });
    }

    private static void dropRequests() {
        used = 0;
        try {
            requests.getChannel().truncate(HEADER.length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void append(long number, char separator) {
        if (number < 0) buffer[used++] = '-';
        appendDigits(Math.abs(number));
        buffer[used++] = (byte) separator;
    }

    private static void appendDigits(long number) {
        if (number >= 10) appendDigits(number / 10);
        buffer[used++] = (byte) ('0' + number % 10);
    }

    private static synchronized void flush() {
        if (used > 0) write(requests, buffer, used);
        used = 0;
    }

    /** It joins strings by a call, since the first + of a run would link a call site, for milliseconds. */
    private static void mark(String name, long value) {
        byte[] line = name.concat(Long.toString(value)).concat("\n").getBytes(StandardCharsets.US_ASCII);
        write(MARKERS, line, line.length);
    }

    private static void write(FileOutputStream out, byte[] bytes, int length) {
        try {
            out.write(bytes, 0, length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

import gclab.Measure;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.concurrent.CountDownLatch;

/** Behaves in each of the ways that runs_test.py tries. */
public class Subject {
    static Object kept;

    static void fill() {
        for (Object[] chain = null; ; ) chain = new Object[] {chain, new byte[100_000]};
    }

    /** Allocates that many megabytes, and then spins until the thread has had that much CPU time in all. */
    static void work(int megabytes, int cpuMs) throws Exception {
        var threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + cpuMs * 1_000_000L;
        for (int i = 0; i < megabytes * 256; i++) kept = new byte[4096 - 16];
        while (threads.getCurrentThreadCpuTime() < end) Thread.onSpinWait();
    }

    static void phases(boolean usesClass) throws Exception {
        work(400, 350);
        Thread.sleep(30);
        long from = usesClass ? Measure.begin() : System.nanoTime();
        work(200, 250);
        if (usesClass) Measure.end();
        long to = System.nanoTime();
        Thread.sleep(30);
        work(400, 350);
        if (!usesClass) System.err.printf("gclab.measured_from_ns=%d%ngclab.measured_to_ns=%d%n", from, to);
    }

    static void requests() {
        for (int i = 0; i < 600; i++) {
            if (i == 400) Measure.begin();
            if (i == 407) Measure.end();
            long now = System.nanoTime();
            Measure.request(now, now + 1_000_000, now + 3_000_000);
        }
    }

    public static void main(String[] args) throws Exception {
        Thread filler = new Thread(Subject::fill);
        switch (args[0]) {
            case "worker-dies" -> { filler.start(); filler.join(); }
            case "main-waits" -> { filler.start(); new CountDownLatch(1).await(); }
            case "own-handler" -> { filler.setUncaughtExceptionHandler((thread, error) -> {}); filler.start(); filler.join(); }
            case "catches" -> { try { fill(); } catch (OutOfMemoryError e) { e.printStackTrace(); } }
            case "gives-up" -> { try { fill(); } catch (OutOfMemoryError e) { System.out.println(e); System.exit(-1); } }
            case "needs-8m" -> { Thread worker = new Thread(() -> kept = new byte[8 << 20]); worker.start(); worker.join(); }
            case "says" -> System.err.println(args[1].replace("NOW", Long.toString(System.nanoTime())));
            case "heap" -> System.out.println(Runtime.getRuntime().maxMemory());
            case "phases" -> phases(args[1].equals("class"));
            case "requests" -> requests();
            case "spins" -> work(0, 150);
            case "runs" -> new ProcessBuilder("sh", "-c", args[1]).start().waitFor();
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}

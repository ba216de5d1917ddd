import gclab.Measure;
import java.util.*;
import java.util.concurrent.*;

/** What every workload's driver shares: parameters, iterations, seeded randomness, threads and the checksum that it ends with. */
final class Driver {
    private final Map<String, String> parameters = new HashMap<>();
    private Checksum checksum = new Checksum();
    private boolean isLastIteration;

    /** Takes arguments of the form NAME=VALUE. */
    Driver(String[] args) {
        for (String arg : args) {
            String[] pair = arg.split("=", 2);
            parameters.put(pair[0], pair[1]);
        }
        // A library thread that dies, as of a full heap, would otherwise leave the run hanging or cut short unnoticed.
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            try {
                System.err.println(error instanceof OutOfMemoryError ? "java.lang.OutOfMemoryError" : "The workload failed");
                error.printStackTrace();
            } finally {
                Runtime.getRuntime().halt(1);
            }
        });
    }

    String text(String name) {
        return Objects.requireNonNull(parameters.get(name), name);
    }

    int number(String name) {
        return Integer.parseInt(text(name));
    }

    /** Each stream of one seed has its own sequence. */
    Random random(int stream) {
        return new Random(Long.parseUnsignedLong(text("seed")) * 1009 + stream);
    }

    interface Iteration {
        void run() throws Exception;
    }

    /** Does the same work as often as "iterations" says, times all of each, and prints the checksum. */
    void iterate(Iteration work) throws Exception {
        repeat(() -> {
            startClock();
            work.run();
            Measure.endIteration();
        });
    }

    /** As iterate, for work that times only a part of itself. */
    void repeat(Iteration work) throws Exception {
        int iterations = Integer.parseInt(parameters.getOrDefault("iterations", "1"));
        for (int i = 1; i <= iterations; i++) {
            String expected = checksum.toString();
            checksum = new Checksum();
            isLastIteration = i == iterations;
            work.run();
            if (i > 1 && !expected.equals(checksum.toString())) throw new IllegalStateException("iteration " + i + " has another checksum");
        }
        finish();
    }

    /** Returns the time. */
    long startClock() {
        return Measure.beginIteration(isLastIteration);
    }

    void check(Object value) {
        checksum.add(value);
    }

    interface Worker {
        void run(int thread, Checksum checksum) throws Exception;
    }

    /** Runs the worker on that many threads, and checks their results in an order that no schedule changes. */
    void inParallel(int threads, Worker worker) throws InterruptedException {
        List<Thread> started = new ArrayList<>();
        List<Checksum> results = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            int index = i;
            Checksum result = new Checksum();
            results.add(result);
            started.add(new Thread(() -> {
                try {
                    worker.run(index, result);
                } catch (Exception e) {
                    throw new CompletionException(e);
                }
            }));
        }
        started.forEach(Thread::start);
        for (Thread thread : started) thread.join();
        results.forEach(this::check);
    }

    void finish() {
        System.out.println("checksum ".concat(checksum.toString()));
    }
}

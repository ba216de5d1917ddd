import java.io.*;
import java.lang.management.*;
import java.lang.ref.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** A program with a known heap and known threads. It answers each command on standard input with one line. */
public class Target {
    static class Base { int shadowed = 1; long wide = -1L << 40; }

    static class Leaked extends Base {
        int shadowed = 2;
        boolean flag = true;
        byte tiny = -3;
        char letter = 'x';
        short small = -300;
        float single = 1.5f;
        double precise = -2.25;
        String text = "caf\u00e9 \u20ac";
        final int serial;
        Leaked(int serial) { this.serial = serial; }
    }

    static class InFrame {}
    static class InClassValue {}
    static class WeaklyHeld {}
    static class Left {}
    static class Right {}
    public static class Unloadable {}

    static class Finalizable {
        static final Semaphore started = new Semaphore(0), gate = new Semaphore(0), finished = new Semaphore(0);
        @Override protected void finalize() { started.release(); gate.acquireUninterruptibly(); finished.release(); }
    }

    static final List<Leaked> registry = new ArrayList<>();
    static final long[] large = new long[300_000];
    static final ClassValue<Object> values = new ClassValue<>() {
        @Override protected Object computeValue(Class<?> type) { return new InClassValue(); }
    };
    static final ReferenceQueue<Object> queue = new ReferenceQueue<>();
    static volatile Object sink;
    static Object kept;

    static void start(String name, Thread.State awaited, Runnable... bodies) {
        List<Thread> threads = new ArrayList<>();
        for (Runnable body : bodies) {
            Thread thread = new Thread(body, name + "-" + threads.size());
            thread.setDaemon(true);
            thread.start();
            threads.add(thread);
        }
        for (Thread thread : threads) {
            while (thread.getState() != awaited && thread.getState() != Thread.State.BLOCKED) Thread.yield();
        }
    }

    /** Spins, so that a thread's state changes only when it is stuck for good. */
    static void meet(CountDownLatch both) {
        both.countDown();
        while (both.getCount() > 0) Thread.yield();
    }

    static void outer(Object first, Object second, CountDownLatch both) {
        synchronized (first) {
            meet(both);
            inner(second);
        }
    }

    static void inner(Object lock) { synchronized (lock) { sink = lock; } }

    static synchronized void await() {
        InFrame local = new InFrame();
        try { Target.class.wait(); } catch (InterruptedException e) { sink = local; }
    }

    static void startThreads() {
        Object left = new Left(), right = new Right(), monitor = new Object();
        CountDownLatch one = new CountDownLatch(2), two = new CountDownLatch(2);
        start("monitor", Thread.State.BLOCKED, () -> outer(left, right, one), () -> outer(right, left, one));
        Lock lock = new ReentrantLock();
        start("mixed", Thread.State.WAITING, () -> { lock.lock(); meet(two); inner(monitor); },
              () -> { synchronized (monitor) { meet(two); lock.lock(); } });
        start("waiter", Thread.State.WAITING, Target::await);
    }

    static String figures() {
        Map<String, Object> figures = new TreeMap<>();
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            String name = pool.getName();
            String role = name.contains("Eden") ? "eden" : name.contains("Survivor") ? "survivor" : name.equals("Metaspace") ? "meta" : "old";
            MemoryUsage usage = pool.getUsage();
            figures.put(role, List.of(usage.getUsed(), usage.getCommitted()));
        }
        figures.put("loaded", ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount());
        figures.put("unloaded", ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
        return figures.toString().replaceAll("(\\w+)=", "\"$1\":");
    }

    static void loadAndDrop() throws Exception {
        URL[] path = {Target.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) { loader.loadClass("Target$Unloadable"); }
    }

    static String obey(String command) throws Exception {
        switch (command.split(" ")[0]) {
            case "figures": return figures();
            case "port": System.setProperty("com.sun.management.jmxremote.local.port", command.substring(5)); break;
            case "collect": System.gc(); break;
            case "verbose", "quiet": ManagementFactory.getMemoryMXBean().setVerbose(command.equals("verbose")); break;
            case "churn": for (int i = 0; i < 100_000; i++) sink = new byte[1000]; break;
            case "unload": loadAndDrop(); break;
            case "weak": kept = new WeakReference<>(new WeaklyHeld(), queue); break;
            case "finalizable":
                for (int i = 0; i < 6; i++) sink = new Finalizable();
                sink = null;
                System.gc();
                Finalizable.started.acquire();
                break;
            case "release": Finalizable.gate.release(6); break;
            case "finalized": Finalizable.finished.acquire(6); break;
            case "exhaust":
                try { for (List<long[]> all = new ArrayList<>(); ; ) all.add(new long[10_000]); } catch (OutOfMemoryError e) { break; }
            default: throw new IllegalArgumentException(command);
        }
        return "done";
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 1234; i++) registry.add(new Leaked(i));
        for (int i = 0; i < large.length; i++) large[i] = i * 3L;
        values.get(Left.class);
        startThreads();
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) System.out.println(obey(line));
    }
}

// flags: -Xmx64m -Dmarker=1
// The platform's management beans, in what must hold on any collector.
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

public class ManagementBeans {
    static final com.sun.management.ThreadMXBean THREADS = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final ReentrantLock UNCONTENDED = new ReentrantLock();
    static volatile Object kept;

    static void check(String what, Object value) { System.out.println(what + " " + value); }
    static long collections() { return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum(); }

    static long heapTotal(java.util.function.Function<MemoryPoolMXBean, MemoryUsage> usage) {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(p -> p.getType() == MemoryType.HEAP).mapToLong(p -> usage.apply(p).getUsed()).sum();
    }

    static void memory() {
        int size = 8 << 20;
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        long before = collections();
        kept = new byte[size];
        memory.gc();
        check("counted", collections() > before);
        check("used", memory.getHeapMemoryUsage().getUsed() >= size && heapTotal(MemoryPoolMXBean::getCollectionUsage) >= size);
        kept = null;
        memory.gc();
        check("freed", heapTotal(MemoryPoolMXBean::getUsage) < size);
        check("peak remembered", heapTotal(MemoryPoolMXBean::getPeakUsage) >= size);
        ManagementFactory.getMemoryPoolMXBeans().forEach(MemoryPoolMXBean::resetPeakUsage);
        check("peak reset", heapTotal(MemoryPoolMXBean::getPeakUsage) < size);
        check("max", memory.getHeapMemoryUsage().getMax() == Runtime.getRuntime().maxMemory());
        check("non-heap", memory.getNonHeapMemoryUsage().getUsed() > 0);
        check("metaspace", ManagementFactory.getMemoryPoolMXBeans().stream().filter(p -> p.getName().equals("Metaspace"))
            .map(p -> p.getType() + " " + p.getUsage().getMax() + " " + p.getCollectionUsage() + " " + List.of(p.getMemoryManagerNames())).toList());
        check("collectors have pools", ManagementFactory.getGarbageCollectorMXBeans().stream().allMatch(c -> c.getMemoryPoolNames().length > 0 && c.getCollectionTime() >= 0));
    }

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void meet(CountDownLatch latch) {
        latch.countDown();
        while (latch.getCount() > 0) Thread.yield();
    }

    static List<String> describe(long[] ids) {
        return Arrays.stream(THREADS.getThreadInfo(ids, true, true)).map(i -> i.getThreadName() + " " + i.getThreadState() + " on " + i.getLockInfo().getClassName()
            + " of " + i.getLockOwnerName() + " holding " + i.getLockedMonitors().length + "+" + i.getLockedSynchronizers().length).sorted().toList();
    }

    static void deadlocks() throws InterruptedException {
        check("no deadlock", THREADS.findDeadlockedThreads() == null);
        Object first = new Object(), second = new int[0], third = new Object();
        ReentrantLock lock = new ReentrantLock();
        CountDownLatch ready = new CountDownLatch(4);
        Thread a = start("a", () -> { synchronized (first) { meet(ready); synchronized (second) { kept = first; } } });
        start("b", () -> { synchronized (second) { meet(ready); synchronized (first) { kept = first; } } });
        start("c", () -> { synchronized (third) { meet(ready); lock.lock(); } });
        start("d", () -> { lock.lock(); meet(ready); synchronized (third) { kept = first; } });
        long[] ids;
        for (int i = 0; ((ids = THREADS.findDeadlockedThreads()) == null || ids.length < 4) && i < 2000; i++) Thread.sleep(5);
        System.gc();
        check("monitors", describe(THREADS.findMonitorDeadlockedThreads()));
        check("all", describe(ids));
        check("blocked count", THREADS.getThreadInfo(a.getId()).getBlockedCount() > 0);
        check("other's time", THREADS.getThreadCpuTime(a.getId()) > 0);
    }

    static void threads() throws InterruptedException {
        long self = Thread.currentThread().getId(), started = THREADS.getTotalStartedThreadCount(), bytes = THREADS.getCurrentThreadAllocatedBytes();
        kept = new byte[1 << 20];
        check("allocated", THREADS.getThreadAllocatedBytes(new long[] {self})[0] - bytes >= 1 << 20);
        check("times", THREADS.getCurrentThreadUserTime() >= 0 && THREADS.getCurrentThreadCpuTime() > 0);
        THREADS.setThreadCpuTimeEnabled(false);
        check("time when off", THREADS.getCurrentThreadCpuTime());
        THREADS.setThreadCpuTimeEnabled(true);
        Thread ended = start("ended", () -> {});
        ended.join();
        check("started", THREADS.getTotalStartedThreadCount() > started);
        check("unknown thread", THREADS.getThreadInfo(1 << 30) + " " + THREADS.getThreadCpuTime(1 << 30) + " " + THREADS.getThreadInfo(ended.getId()));
        check("counts", THREADS.getPeakThreadCount() >= THREADS.getThreadCount() && THREADS.getThreadCount() > THREADS.getDaemonThreadCount());
        Thread.sleep(1);
        UNCONTENDED.lock();
        ThreadInfo info = Arrays.stream(THREADS.dumpAllThreads(true, true)).filter(i -> i.getThreadId() == self).findAny().get();
        check("self", info.getThreadState() + " " + (info.getWaitedCount() > 0) + " " + info.getLockedSynchronizers().length + " "
            + Arrays.stream(info.getStackTrace()).filter(e -> e.getClassName().equals("ManagementBeans")).map(StackTraceElement::getMethodName).toList());
        check("depth", THREADS.getThreadInfo(self, 2).getStackTrace().length + " " + THREADS.getThreadInfo(self).getStackTrace().length);
    }

    public static void main(String[] args) throws Exception {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        check("arguments", runtime.getInputArguments().contains("-Dmarker=1"));
        check("pid", runtime.getPid() == ProcessHandle.current().pid());
        check("clock", runtime.getUptime() >= 0 && runtime.getStartTime() <= System.currentTimeMillis() && runtime.getStartTime() > 1e12);
        check("processors", ManagementFactory.getOperatingSystemMXBean().getAvailableProcessors() == Runtime.getRuntime().availableProcessors());
        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        long loaded = classes.getTotalLoadedClassCount();
        new Object() {};
        check("classes", classes.getTotalLoadedClassCount() > loaded);
        HotSpotDiagnosticMXBean diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        check("flags", diagnostics.getVMOption("UseCompressedOops").getValue() + " " + diagnostics.getVMOption("ObjectAlignmentInBytes").getValue());
        try { diagnostics.getVMOption("NoSuchFlag"); } catch (IllegalArgumentException e) { check("unknown flag", e.getMessage()); }
        memory();
        threads();
        deadlocks();
        check("through the server", ManagementFactory.getPlatformMBeanServer().getAttribute(new javax.management.ObjectName("java.lang:type=Memory"), "Verbose"));
    }
}

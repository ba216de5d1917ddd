// flags: -Xmx32m
// configs: g1 copying
// A thread that holds many locks knows which, while they move. A walk of a deep stack goes on from batch to batch.
import java.lang.management.ManagementFactory;
import java.util.*;

public class DeepLocksAndWalks {
    static final Random RANDOM = new Random(1);
    static final Object[] LOCKS = new Object[300];
    static final int[] HOLDS = new int[LOCKS.length];
    static int steps, wrong;

    /** Goes up and down at random, and takes some locks again that it holds already. */
    static void wander(int depth) throws InterruptedException {
        int chosen = RANDOM.nextInt(LOCKS.length);
        synchronized (LOCKS[chosen]) {
            HOLDS[chosen]++;
            do {
                int asked = RANDOM.nextInt(LOCKS.length);
                if (Thread.holdsLock(LOCKS[asked]) != HOLDS[asked] > 0) wrong++;
                if (HOLDS[asked] == 0) LOCKS[asked] = new Object();
                if (++steps % 5000 == 0) { System.gc(); LOCKS[chosen].wait(1); }
                if (steps > 30_000 || depth == 400 || RANDOM.nextInt(100) < (steps / 2000 % 2 == 0 ? 35 : 65)) break;
                wander(depth + 1);
            } while (true);
            HOLDS[chosen]--;
        }
    }

    static Object atDepth(int depth, java.util.function.Supplier<Object> action) { return depth == 0 ? action.get() : atDepth(depth - 1, action); }

    public static void main(String[] args) throws Exception {
        Arrays.setAll(LOCKS, i -> new Object());
        while (steps < 30_000) wander(0);
        System.out.println("wrong answers: " + wrong);

        Object outer = new Object(), awaited = new Object();
        Thread waiter = new Thread(() -> { synchronized (outer) { synchronized (awaited) { synchronized (awaited) {
            try { awaited.wait(); } catch (InterruptedException e) { System.out.println("holds it again: " + Thread.holdsLock(awaited)); }
        } } } });
        waiter.start();
        while (waiter.getState() != Thread.State.WAITING) Thread.yield();
        var info = ManagementFactory.getThreadMXBean().getThreadInfo(new long[] {waiter.getId()}, true, false)[0];
        System.out.println("a waiter holds " + info.getLockedMonitors().length + ", and its monitor's owner is " + info.getLockOwnerName());
        waiter.interrupt();
        waiter.join();

        System.out.println(atDepth(2000, () -> StackWalker.getInstance().walk(frames -> {
            Map<String, Integer> counts = new TreeMap<>();
            frames.forEach(frame -> { if (counts.merge(frame.getMethodName().replaceAll("\\d", ""), 1, Integer::sum) % 1000 == 0) System.gc(); });
            return counts;
        })));
    }
}

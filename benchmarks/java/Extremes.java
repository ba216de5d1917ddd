import java.lang.ref.WeakReference;
import java.util.*;

/**
 * Heaps that push one cost of a collector far. The argument "size" says how far. Each case makes its heap, calls
 * System.gc() so that all of it is old, and then causes the pauses that are to be measured.
 */
public class Extremes {
    static final int COLLECTIONS = 3;
    static SplittableRandom random = new SplittableRandom(1);
    static Object kept;
    static volatile boolean done;

    /** 32 bytes on either VM. */
    static final class Node {
        Node left, right;
        long value;
        int depth;
    }

    static void collectAll() {
        for (int i = 0; i <= COLLECTIONS; i++) System.gc();
    }

    static long allocateGarbage(long megabytes) {
        long total = 0;
        for (long i = 0; i < megabytes << 8; i++) total += new byte[4080].length;
        return total;
    }

    static Node tree(int nodes) {
        if (nodes == 0) return null;
        Node node = new Node();
        node.left = tree(nodes / 2);
        node.right = tree(nodes - 1 - nodes / 2);
        return node;
    }

    /** Frees a tenth all over the heap before each collection, so that the collection has to move the rest. */
    static long compact(Object[] parts) {
        kept = parts;
        for (int i = 0; i < COLLECTIONS; i++) {
            System.gc();
            for (int part = i; part < parts.length; part += 10) parts[part] = null;
            allocateGarbage(1);
        }
        System.gc();
        return parts.length;
    }

    /** Megabytes of trees, each in the order in which it is traced. */
    static long trees(int megabytes) {
        Node[] trees = new Node[megabytes * 32];
        for (int i = 0; i < trees.length; i++) trees[i] = tree(1024);
        return compact(trees);
    }

    /** Megabytes of nodes that point anywhere. */
    static long graph(int megabytes) {
        Node[] nodes = new Node[(int) (((long) megabytes << 20) / 36)];
        for (int i = 0; i < nodes.length; i++) nodes[i] = new Node();
        for (Node node : nodes) {
            int target = random.nextInt(nodes.length);
            if (target % 10 >= COLLECTIONS) node.left = nodes[target];
        }
        return compact(nodes);
    }

    /** Megabytes of hash maps from strings to small arrays. */
    static long maps(int megabytes) {
        Object[] maps = new Object[megabytes * 6];
        for (int i = 0; i < maps.length; i++) {
            Map<String, int[]> map = new HashMap<>();
            for (int key = 0; key < 1000; key++) map.put(Integer.toString(random.nextInt()), new int[key % 32]);
            maps[i] = map;
        }
        return compact(maps);
    }

    /** So many threads that compute or sleep, and must all stop for each pause. */
    static long threads(int count) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(new Thread(() -> {
                while (!done) {
                    for (int step = 0; step < 2000; step++) Long.hashCode(step);
                    java.util.concurrent.locks.LockSupport.parkNanos(count * 500_000L);
                }
            }));
        }
        threads.forEach(Thread::start);
        System.gc();
        long total = allocateGarbage(1500);
        done = true;
        for (Thread thread : threads) thread.join();
        return total;
    }

    /** So many weak references, of which a quarter is cleared by each collection. */
    static long weak(int count) {
        Object[] referents = new Object[count];
        WeakReference<?>[] references = new WeakReference<?>[count];
        for (int i = 0; i < count; i++) references[i] = new WeakReference<>(referents[i] = new Object());
        kept = referents;
        for (int round = 0; round <= COLLECTIONS; round++) {
            System.gc();
            for (int i = round; i < count; i += 4) referents[i] = null;
        }
        return Arrays.stream(references).filter(reference -> reference.get() != null).count();
    }

    /** One array of so many references, to a thousand objects, in full collections and then in young ones. */
    static long array(int length) {
        Object[] array = new Object[length];
        for (int i = 0; i < 1000; i++) array[i] = new Node();
        for (int filled = 1000; filled < length; filled *= 2) {
            System.arraycopy(array, 0, array, filled, Math.min(filled, length - filled));
        }
        kept = array;
        collectAll();
        for (int i = 0; i < 2000; i++) {
            array[random.nextInt(length)] = new Node();
            allocateGarbage(1);
        }
        return length;
    }

    /** Young collections with the same survivors and dirty cards, beside megabytes of old objects that never change. */
    static long old(int megabytes) {
        Object[] old = new Object[megabytes << 10];
        for (int i = 0; i < old.length; i++) old[i] = new Object[252];
        kept = old;
        System.gc();
        for (int i = 0; i < 1000; i++) {
            old[i % 8] = tree(4096);
            allocateGarbage(1);
        }
        return old.length;
    }

    /** Young collections beside so many loaded classes. */
    static long classes(int count) throws Exception {
        java.net.URL[] path = {Extremes.class.getProtectionDomain().getCodeSource().getLocation()};
        List<Class<?>> classes = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            classes.add(Class.forName(Node.class.getName(), true, new java.net.URLClassLoader(path, null)));
        }
        kept = classes;
        System.gc();
        return allocateGarbage(1000);
    }

    public static void main(String[] args) throws Exception {
        Driver driver = new Driver(args);
        driver.check(Extremes.class.getDeclaredMethod(driver.text("case"), int.class).invoke(null, driver.number("size")));
        driver.finish();
    }
}

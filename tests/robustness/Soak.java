import java.io.*;
import java.lang.ref.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.function.*;
import java.util.zip.*;

/**
 * Threads that do all that a collector and a VM can get wrong, and check their own data. After each round they end, and
 * a line gives the steps taken, the heap that is left after a collection, and the resident memory.
 *
 * <p>Usage: Soak ROUNDS MILLISECONDS_A_ROUND. The status is 1 for wrong data, and 3 if the heap is too small.
 * -Dsabotage=wrong, hang, leak or native-leak puts in a fault, to test whoever judges the run.
 */
public class Soak {
    static final String SABOTAGE = System.getProperty("sabotage", "");

    static void require(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }

    /** A tree whose every node knows what it must hold. */
    static class Node {
        final long seed;
        final int hash = System.identityHashCode(this);
        final long[] seal;
        Node left, right;

        Node(long seed, int depth) {
            this.seed = seed;
            seal = new long[1 + (int) (seed >>> 8 & 7)];
            Arrays.fill(seal, ~seed);
            if (depth == 0) return;
            left = new Node(seed * 31 + 1, depth - 1);
            right = new Node(seed * 37 + 2, depth - 1);
        }

        /** Returns the number of nodes. */
        int check() {
            require(hash == System.identityHashCode(this), "an identity hash changed");
            require(seal.length == 1 + (seed >>> 8 & 7) && seal[0] == ~seed && seal[seal.length - 1] == ~seed, "a node changed");
            return left == null ? 1 : 1 + left.check() + right.check();
        }
    }

    // Subtrees move between old trees, held for a while by one thread's stack alone.
    static final Node[] forest = new Node[2048];
    static final Object[] locks = new Object[16];

    static void shuffle(Random random) {
        int from = random.nextInt(forest.length), to = random.nextInt(forest.length);
        synchronized (locks[Math.min(from % locks.length, to % locks.length)]) {
            synchronized (locks[Math.max(from % locks.length, to % locks.length)]) {
                if (random.nextInt(4) == 0) forest[from] = new Node(random.nextLong(), 3);
                Node moved = forest[from].left;
                forest[from].left = forest[to].right;
                forest[to].right = new Node(moved.seed, 0);
                require(moved.check() == 7, "a subtree lost nodes");
                forest[to].right = moved;
                require(forest[from].check() == 15, "a tree lost nodes");
            }
        }
    }

    static final Map<Integer, Node> cache = new ConcurrentHashMap<>();
    static final NavigableMap<String, Node> index = new TreeMap<>();
    static final Lock indexLock = new ReentrantLock();

    static void useMaps(Random random) {
        int key = random.nextInt(1000);
        Node node = cache.compute(key, (same, old) -> old == null || old.check() == 3 ? new Node(same, 0) : new Node(same, 1));
        String name = ("key " + key).intern();
        indexLock.lock();
        try {
            Node old = index.put(name, node);
            require(old == null || old.seed == key && index.floorKey(name) == name, "the index or a string changed");
        } finally {
            indexLock.unlock();
        }
        Long.toString(random.nextLong()).intern();
    }

    /** Each message is the monitor on which its sender waits for the answer. */
    static void converse(Random random) throws InterruptedException {
        Node[] messages = new Node[20];
        for (int i = 0; i < messages.length; i++) messages[i] = new Node(random.nextLong(), 0);
        Thread partner = new Thread(() -> {
            for (Node message : messages) {
                synchronized (message) {
                    message.right = new Node(message.seed + 1, 2);
                    message.notifyAll();
                }
            }
        });
        partner.start();
        for (Node message : messages) {
            synchronized (message) {
                while (message.right == null) message.wait();
                require(message.right.seed == message.seed + 1 && message.right.check() == 7, "a wrong answer");
            }
        }
        partner.join();
    }

    static final ReferenceQueue<Node> queue = new ReferenceQueue<>();
    static final Map<Reference<Node>, Long> watched = new HashMap<>();
    static final Node[] held = new Node[64];
    static final List<Reference<Node>> softs = new ArrayList<>(Collections.nCopies(200, new SoftReference<>(null)));

    static void useReferences(Random random) throws InterruptedException {
        for (Reference<?> cleared; (cleared = queue.poll()) != null; ) {
            Long seed = watched.remove(cleared);
            require(seed != null && cleared.refersTo(null), "a reference was queued twice, or not cleared");
            Node alive = held[(int) (seed & 63)];
            require(alive == null || alive.seed != seed, "a reference to a live object was cleared");
        }
        Node soft = softs.get(random.nextInt(softs.size())).get();
        require(soft == null || soft.check() == 7, "a soft referent changed");
        if (watched.size() > 1000) {
            Thread.sleep(1);
            return;
        }
        Node node = new Node(random.nextLong(), 2);
        held[(int) (node.seed & 63)] = node;
        watched.put(random.nextBoolean() ? new WeakReference<>(node, queue) : new PhantomReference<>(node, queue), node.seed);
        softs.set(random.nextInt(softs.size()), new SoftReference<>(new Node(random.nextLong(), 2)));
    }

    static final Semaphore unfinalized = new Semaphore(300);

    static class Mortal {
        static volatile Mortal revived;
        final Node node = new Node(System.nanoTime(), 1);
        boolean finalized;

        @SuppressWarnings("deprecation")
        @Override protected void finalize() {
            try {
                require(!finalized && node.check() == 3, "an object was finalized twice, or too late");
            } catch (Throwable failure) {
                fail(failure);
            }
            finalized = true;
            revived = this;
            unfinalized.release();
        }
    }

    static void useFinalizers(Random random) throws InterruptedException {
        if (unfinalized.tryAcquire(2, TimeUnit.MILLISECONDS)) new Mortal();
        Mortal revived = Mortal.revived;
        require(revived == null || revived.node.check() == 3, "a revived object changed");
    }

    public static class Plugin implements LongUnaryOperator {
        static final long[] STATE = {7};

        public long applyAsLong(long value) { return value * 3 + STATE[0]++; }
    }

    static byte[] pluginBytes;
    static final LongUnaryOperator[] plugins = new LongUnaryOperator[8];

    static void loadClass(Random random) throws Exception {
        Class<?> type = new ClassLoader() {
            Class<?> define() { return defineClass(null, pluginBytes, 0, pluginBytes.length); }
        }.define();
        var plugin = (LongUnaryOperator) type.getConstructor().newInstance();
        for (long i = 0; i < 500; i++) require(plugin.applyAsLong(i) == 4 * i + 7, "a new class has another's statics");
        LongUnaryOperator old = plugins[random.nextInt(plugins.length)];
        require(old == null || old.applyAsLong(0) >= 507, "a class that is in use lost its statics");
        plugins[random.nextInt(plugins.length)] = plugin;
        Thread.sleep(2);
    }

    static final Object[][] tables = new Object[2][0];

    static void useLargeArrays(Random random) throws InterruptedException {
        try {
            checkLargeArrays(random);
        } catch (OutOfMemoryError tooFragmented) {
            // A collector that moves nothing may have room, but not in one piece.
        }
        Thread.sleep(1);
    }

    static void checkLargeArrays(Random random) {
        long[] numbers = new long[random.nextInt(100_000)];
        for (int i = 0; i < numbers.length; i += 61) require(numbers[i]++ == 0, "a new array is not zeroed");
        int which = random.nextInt(tables.length);
        Object[] table = tables[which] = Arrays.copyOf(tables[which], random.nextInt(150_000));
        for (int i = 0; i < table.length; i += 509) {
            require(table[i] == null || ((Node) table[i]).seed == i && ((Node) table[i]).check() == 1, "an element changed");
            if (random.nextBoolean()) table[i] = new Node(i, 0);
        }
        for (int i = 0; i < numbers.length; i += 61) require(numbers[i] == 1, "a large array changed");
    }

    static void throwFrom(int depth, Node node) {
        Node local = new Node(depth, 0);
        synchronized (local) {
            try {
                if (depth == 0) throw new IllegalStateException(Long.toString(node.seed));
                throwFrom(depth - 1, node);
            } finally {
                local.check();
            }
        }
    }

    static int overflow(Node node) { return overflow(node) + node.hash; }

    static void throwExceptions(Random random) {
        Node node = new Node(random.nextLong(), 1);
        try {
            if (random.nextInt(500) == 0) overflow(node);
            throwFrom(random.nextInt(40), node);
        } catch (IllegalStateException thrown) {
            require(Long.parseLong(thrown.getMessage()) == node.seed, "an exception changed");
            require(thrown.getStackTrace()[0].getMethodName().equals("throwFrom"), "a stack trace changed");
        } catch (StackOverflowError expected) {
            node.check();
        }
    }

    /** zlib works on the arrays in place, within JNI's critical regions. */
    static void zip(Random random) throws IOException {
        byte[] plain = new byte[random.nextInt(20_000)];
        for (int i = 0; i < plain.length; i += 7) plain[i] = (byte) random.nextInt(4);
        var packed = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(packed)) {
            out.write(plain);
        }
        ByteBuffer direct = ByteBuffer.allocateDirect(64).putInt(0, plain.length);
        try (var in = new GZIPInputStream(new ByteArrayInputStream(packed.toByteArray()))) {
            require(Arrays.equals(in.readAllBytes(), plain) && direct.getInt(0) == plain.length, "zipped data changed");
        }
    }

    static volatile Node litter;

    static void litter(Random random) {
        litter = new Node(random.nextLong(), 4);
        for (int i = 0; i < 20; i++) require(new long[100 * i].length == 100 * i, "an array has the wrong length");
    }

    interface Activity {
        void step(Random random) throws Exception;
    }

    static final List<Activity> ACTIVITIES = List.of(Soak::shuffle, Soak::shuffle, Soak::useMaps, Soak::useMaps,
            Soak::converse, Soak::useReferences, Soak::useFinalizers, Soak::loadClass, Soak::useLargeArrays,
            Soak::throwExceptions, Soak::zip, Soak::litter);

    static boolean isOutOfMemory(Throwable failure) {
        return failure != null && (failure instanceof OutOfMemoryError || isOutOfMemory(failure.getCause()));
    }

    static synchronized void fail(Throwable failure) {
        if (isOutOfMemory(failure)) Runtime.getRuntime().halt(3);
        try {
            failure.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    static long runRound(int round, long milliseconds) throws InterruptedException {
        long end = System.nanoTime() + milliseconds * 1_000_000;
        AtomicLong steps = new AtomicLong();
        List<Thread> threads = new ArrayList<>();
        for (Activity activity : ACTIVITIES) {
            Random random = new Random(round * 100 + threads.size());
            threads.add(new Thread(() -> {
                try {
                    do {
                        activity.step(random);
                        steps.incrementAndGet();
                    } while (System.nanoTime() < end);
                } catch (Exception failure) {
                    fail(failure);
                }
            }));
        }
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
        return steps.get();
    }

    static final List<Object> leaked = new ArrayList<>();

    static void sabotage() throws InterruptedException {
        switch (SABOTAGE) {
            case "wrong" -> Arrays.stream(forest).forEach(tree -> tree.right.seal[0]++);
            case "hang" -> Thread.currentThread().join();
            case "leak" -> leaked.add(new byte[200_000]);
            case "native-leak" -> leaked.add(ByteBuffer.allocateDirect(4 << 20));
            default -> {}
        }
    }

    static long residentBytes() throws IOException {
        try (var in = new FileInputStream("/proc/self/statm")) {
            return 4096 * Long.parseLong(new String(in.readNBytes(100)).split(" ")[1]);
        }
    }

    public static void main(String[] args) throws Exception {
        // fail() must not need a class that there is no room to load.
        isOutOfMemory(new Error());
        Class.forName("java.lang.Shutdown");
        Runtime runtime = Runtime.getRuntime();
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> fail(failure));
        pluginBytes = Soak.class.getResourceAsStream("Soak$Plugin.class").readAllBytes();
        Arrays.setAll(forest, seed -> new Node(seed, 3));
        Arrays.setAll(locks, unused -> new Object());
        for (int round = 0; round < Integer.parseInt(args[0]); round++) {
            sabotage();
            long steps = runRound(round, Long.parseLong(args[1]));
            Arrays.fill(tables, new Object[0]);
            System.gc();
            System.runFinalization();
            System.gc();
            System.out.println(steps + " " + (runtime.totalMemory() - runtime.freeMemory()) + " " + residentBytes());
        }
    }
}

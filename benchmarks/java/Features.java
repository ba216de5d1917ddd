import java.io.*;
import java.lang.invoke.*;
import java.lang.ref.WeakReference;
import java.lang.reflect.*;
import java.lang.reflect.Proxy;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.function.*;
import java.util.regex.Pattern;
import java.util.stream.*;
import java.util.zip.CRC32;

/** Times one feature of the VM at a time, and prints nanoseconds for each operation. Usage: Features [NAME...] */
public class Features {
    interface Operation { long run(int i) throws Throwable; }
    interface Shape { int area(); }
    record Square(int side) implements Shape { public int area() { return side * side; } }
    record Strip(int side) implements Shape { public int area() { return side; } }
    record Dot() implements Shape { public int area() { return 0; } }

    static final Map<String, Operation> operations = new LinkedHashMap<>();
    static final Object lock = new Object();
    static volatile Object sink;
    static int counter;
    static volatile int shared;
    static boolean asked;
    static final MethodHandle TWICE;
    static final VarHandle SHARED, LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    static {
        try {
            TWICE = MethodHandles.lookup().findStatic(Features.class, "twice", MethodType.methodType(int.class, int.class));
            SHARED = MethodHandles.lookup().findStaticVarHandle(Features.class, "shared", int.class);
        } catch (ReflectiveOperationException e) { throw new IllegalStateException(e); }
    }

    /** Has a lambda and a concatenation to link, each time that it is defined. */
    public static class Linked implements Callable<String> {
        public String call() { Supplier<String> text = () -> "at " + System.nanoTime() + ':' + 1.5f * hashCode(); return text.get(); }
    }

    /** Defines one class anew, and leaves all others to its parent. */
    static class Fresh extends ClassLoader {
        Fresh() { super(Features.class.getClassLoader()); }
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static byte[] bytesOf(Class<?> type) throws IOException {
        try (var in = Features.class.getResourceAsStream(type.getName() + ".class")) { return in.readAllBytes(); }
    }

    public static int twice(int value) { return value * 2; }
    static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
    static int rethrow(int depth, RuntimeException made) { if (depth == 0) throw made; try { return rethrow(depth - 1, made) + 1; } finally { counter++; } }
    static int overflow() { return overflow() + 1; }
    static int fail(int depth) { if (depth == 0) throw new IllegalStateException(); return fail(depth - 1) + 1; }

    static long onThreads(int count, Runnable work) throws InterruptedException {
        List<Thread> threads = Stream.generate(() -> new Thread(work)).limit(count).toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
        return count;
    }

    static void addCalls() throws Exception {
        Shape[] shapes = {new Square(2), new Strip(3), new Dot()};
        Method method = Features.class.getMethod("twice", int.class);
        Field field = Features.class.getDeclaredField("counter");
        MethodHandle handle = MethodHandles.lookup().unreflect(method);
        MethodHandle bound = MethodHandles.filterReturnValue(MethodHandles.insertArguments(handle, 0, 3), handle);
        Shape proxy = (Shape) Proxy.newProxyInstance(Shape.class.getClassLoader(), new Class<?>[] {Shape.class}, (p, m, a) -> 1);
        operations.put("recursion", i -> fib(12));
        operations.put("interface-call", i -> shapes[i % 3].area());
        operations.put("lambda", i -> ((IntUnaryOperator) x -> x + i).applyAsInt(2));
        operations.put("method-handle", i -> (int) handle.invokeExact(i) + (int) bound.invokeExact());
        operations.put("constant-handle", i -> (int) TWICE.invokeExact(i));
        operations.put("generic-handle", i -> (Long) handle.asType(MethodType.methodType(Long.class, int.class).changeReturnType(long.class)).invoke((Object) i));
        operations.put("reflective-lookup", i -> Class.forName("java.util.BitSet").getConstructor().newInstance().hashCode());
        operations.put("reflection", i -> (int) method.invoke(null, i) + field.getInt(null));
        operations.put("proxy", i -> proxy.area());
        operations.put("jni", i -> { CRC32 crc = new CRC32(); crc.update(i); return crc.getValue(); });
        operations.put("jni-double", i -> (long) StrictMath.atan(i));
        operations.put("jni-array", i -> { CRC32 crc = new CRC32(); crc.update(new byte[16]); return crc.getValue(); });
        operations.put("jni-string", i -> new File("/").isDirectory() ? 1 : 0);
        operations.put("type-test", i -> (shapes[i % 3] instanceof Comparable ? 1 : 0) + ((Object) operations instanceof Serializable ? 1 : 0));
        operations.put("record-methods", i -> shapes[0].hashCode() + (shapes[0].equals(shapes[1]) ? 1 : 0));
    }

    static void addExceptions() throws Exception {
        Method failing = Features.class.getDeclaredMethod("fail", int.class);
        operations.put("throw", i -> { try { return fail(8); } catch (IllegalStateException e) { return 1; } });
        RuntimeException made = new IllegalStateException();
        operations.put("deep-throw", i -> { try { return fail(500); } catch (IllegalStateException e) { return 1; } });
        operations.put("rethrow", i -> { try { return rethrow(20, made); } catch (IllegalStateException e) { return 1; } });
        operations.put("native-throw", i -> { try { System.arraycopy(new int[0], 0, new int[0], 0, 1); return 0; } catch (RuntimeException e) { return 1; } });
        operations.put("reflective-throw", i -> { try { return (int) failing.invoke(null, 2); } catch (InvocationTargetException e) { return 1; } });
        operations.put("stack-overflow", i -> { try { return overflow(); } catch (StackOverflowError e) { return 1; } });
        operations.put("implicit-throw", i -> { try { return (new int[0])[i]; } catch (RuntimeException e) { return 1; } });
        operations.put("missing-class", i -> { try { return Class.forName("no.Such").hashCode(); } catch (Exception e) { return 1; } });
        operations.put("stack-trace", i -> new Throwable().getStackTrace().length);
        operations.put("stack-walker", i -> StackWalker.getInstance().walk(Stream::count));
    }

    static void addTextAndArrays() throws Exception {
        String text = "the quick brown fox jumps over the lazy dog ".repeat(5), copy = new String(text.toCharArray());
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        int[] numbers = new Random(1).ints(1000).toArray(), others = numbers.clone();
        double[] reals = new Random(2).doubles(1000).toArray();
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        Pattern words = Pattern.compile("\\b[a-z]*o[a-z]+");
        BigInteger big = BigInteger.TEN.pow(600);
        operations.put("concatenation", i -> ("item " + i + " of " + text.charAt(3)).length());
        operations.put("string-search", i -> text.indexOf("lazy cat") + text.indexOf('!') + text.compareTo(copy) + (text.equals(copy) ? 1 : 0));
        operations.put("string-coding", i -> new String(bytes, StandardCharsets.UTF_8).getBytes(StandardCharsets.UTF_8).length + new String(text.toCharArray()).hashCode());
        operations.put("intern", i -> Integer.toString(i).intern().length());
        operations.put("array-loop", i -> { long sum = 0; for (int number : numbers) sum += number; return sum; });
        operations.put("integer-loop", i -> { long x = i + 1; for (int n = 0; n < 1000; n++) { x ^= x << 13; x ^= x >>> 7; x = x * 31 + n; } return x; });
        operations.put("double-loop", i -> { for (int n = 1; n < reals.length; n++) reals[n] = reals[n] > 9 ? 1 : reals[n] * 0.5 + reals[n - 1]; return (long) reals[9]; });
        operations.put("switch-loop", i -> { int x = i; for (int number : numbers) switch (number & 3) { case 0 -> x += 3; case 1 -> x ^= 5; case 2 -> x <<= 1; default -> x--; } return x; });
        operations.put("matrix", i -> new int[8][8].length);
        operations.put("byte-view", i -> (long) LONGS.get(bytes, i & 63));
        operations.put("digest", i -> digest.digest(bytes)[0]);
        operations.put("regex", i -> words.matcher(text).results().count());
        operations.put("format", i -> String.format(Locale.ROOT, "%5d %s %.2f", i, "a", i / 7.0).length());
        operations.put("array-library", i -> { Arrays.fill(new int[1000], i); return Arrays.equals(numbers, others) ? 1 : 0; });
        operations.put("byte-buffer", i -> ByteBuffer.wrap(bytes).putLong(8, i).getInt(8));
        operations.put("big-integer", i -> big.multiply(big).bitLength());
        operations.put("math", i -> (long) (Math.sin(i) * Math.exp(i % 9) + Math.sqrt(i) + Math.fma(i, 2.0, 1)));
        operations.put("stream", i -> IntStream.range(0, 20).boxed().filter(x -> x % 2 == 0).collect(Collectors.toList()).size());
        operations.put("weak-reference", i -> (sink = new WeakReference<>(new Object())).hashCode());
    }

    static void addThreads() throws Exception {
        AtomicReference<Object> atomic = new AtomicReference<>(lock);
        Map<Integer, Integer> map = new ConcurrentHashMap<>();
        ExecutorService other = Executors.newSingleThreadExecutor(work -> { Thread t = new Thread(work); t.setDaemon(true); return t; });
        Lock reentrant = new ReentrantLock();
        Object turn = new Object();
        Thread answering = new Thread(() -> {
            synchronized (turn) {
                for (;; asked = false, turn.notify()) {
                    try { while (!asked) turn.wait(); } catch (InterruptedException e) { return; }
                }
            }
        });
        answering.setDaemon(true);
        answering.start();
        operations.put("lock", i -> { synchronized (lock) { return counter++; } });
        operations.put("contended-lock", i -> onThreads(4, () -> { for (int n = 0; n < 20_000; n++) synchronized (lock) { counter++; } }));
        operations.put("contended-reentrant", i -> onThreads(4, () -> { for (int n = 0; n < 20_000; n++) { reentrant.lock(); counter++; reentrant.unlock(); } }));
        operations.put("wait-notify", i -> { synchronized (turn) { asked = true; turn.notify(); while (asked) turn.wait(); } return 1; });
        operations.put("static-var-handle", i -> (int) SHARED.getAndAdd(1));
        operations.put("var-handle", i -> atomic.compareAndSet(lock, lock) ? 1 : 0);
        operations.put("concurrent-map", i -> map.merge(i & 1023, 1, Integer::sum));
        operations.put("hand-off", i -> other.submit(() -> i).get());
        operations.put("thread-start", i -> onThreads(1, () -> {}));
    }

    static void addClasses() throws Exception {
        byte[] small = bytesOf(Linked.class), large = bytesOf(Features.class);
        operations.put("define-class", i -> new Fresh().define(small).getModifiers());
        operations.put("verify-class", i -> new Fresh().define(large).getDeclaredConstructors().length);
        operations.put("link-call-sites", i -> ((Callable<?>) new Fresh().define(small).getConstructor().newInstance()).call().hashCode());
    }

    /** Doubles the count until a round takes a tenth of a second, and gives that round's mean. */
    static double nanoseconds(Operation operation) throws Throwable {
        for (int count = 1; ; count *= 2) {
            long start = System.nanoTime(), sum = 0;
            for (int i = 0; i < count; i++) sum += operation.run(i);
            long elapsed = System.nanoTime() - start;
            sink = sum;
            if (elapsed > 100_000_000 && count > 2) return (double) elapsed / count;
        }
    }

    public static void main(String[] args) throws Throwable {
        addCalls();
        addExceptions();
        addTextAndArrays();
        addThreads();
        addClasses();
        for (String name : args.length > 0 ? List.of(args) : operations.keySet()) {
            System.out.printf(Locale.ROOT, "%-20s %12.1f%n", name, nanoseconds(operations.get(name)));
        }
    }
}
